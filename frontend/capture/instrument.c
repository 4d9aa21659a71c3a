/* Takes a kernel from its cubin through the listing, the sites and the probes, and into a new cubin. */
#include "frontend/capture/instrument.h"

#include "frontend/capture/relink.h"

#include <elf.h>
#include <string.h>

static void mark_entry(bool *is_entry, const struct sass_listing *listing, uint64_t offset_bytes)
{
    if (offset_bytes / SASS_INSTRUCTION_BYTES < listing->count)
        is_entry[offset_bytes / SASS_INSTRUCTION_BYTES] = true;
}

/* The attribute holds, for each branch, its offset, a zero, a count and the targets. False if there is none. */
static bool mark_branch_targets(bool *is_entry, const struct sass_listing *listing, const struct cubin_kernel *entry)
{
    bool is_listed = false;
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(entry->attributes, &position, &attribute);) {
        size_t word_count = attribute.id == CUBIN_INDIRECT_BRANCH_TARGETS ? attribute.value / sizeof(uint32_t) : 0;
        for (size_t word = 0; word < word_count; is_listed = true) {
            size_t end = word + 3 + cubin_attribute_word(&attribute, word + 2);
            for (word += 3; word < end && word < word_count; word++)
                mark_entry(is_entry, listing, cubin_attribute_word(&attribute, word));
        }
    }
    return is_listed;
}

static bool contains(const struct sass_listing *listing, const char *opcodes, const char *modifier)
{
    for (uint32_t i = 0; i < listing->count; i++)
        if (sass_is(&listing->instructions[i], opcodes) &&
            (!modifier || sass_has_modifier(&listing->instructions[i], modifier)))
            return true;
    return false;
}

static bool plan_sites(struct instrumented_kernel *kernel, const struct cubin *cubin, const struct cubin_kernel *entry,
                       struct error *error)
{
    const struct sass_listing *listing = &kernel->listing;
    bool *is_entry = calloc(listing->count, sizeof *is_entry);
    if (!is_entry)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < cubin->symbol_count; i++)
        if (cubin->symbols[i].section == entry->section)
            mark_entry(is_entry, listing, cubin->symbols[i].value);
    if (!mark_branch_targets(is_entry, listing, entry) && contains(listing, "BRX BRXU", NULL))
        memset(is_entry, true, listing->count); /* they could lead anywhere */
    bool is_done = sites_plan(&kernel->sites, listing, &kernel->code.code, is_entry, error);
    free(is_entry);
    return is_done;
}

/* Absolute calls that can only lead into the driver, as for printf, leave just that code untraced. */
static bool check_calls(const struct sass_listing *listing, const struct cubin *cubin, struct error *error)
{
    if (!contains(listing, "CALL", "ABS"))
        return true;
    for (uint32_t i = 0; i < cubin->symbol_count; i++) {
        const struct cubin_symbol *symbol = &cubin->symbols[i];
        if (symbol->type == STT_FUNC && symbol->section && symbol->value == 0 && !cubin_is_kernel(symbol))
            return fail(error, "it calls functions that were compiled apart from it; build it without -rdc and -G");
    }
    return true;
}

static bool read_code(struct instrumented_kernel *kernel, const struct cubin *cubin, const struct cubin_kernel *entry,
                      struct error *error)
{
    const struct cubin_section *text = &cubin->sections[entry->section];
    return sass_disassemble(text->data, text->bytes, cubin->target_sm, &kernel->listing, error) &&
           check_calls(&kernel->listing, cubin, error) &&
           sass_lines_append(&kernel->lines, cubin, entry->section, error) &&
           sass_code_build(kernel->name, &kernel->listing, &kernel->lines, &kernel->code, error) &&
           wait_plan_build(&kernel->waits, &kernel->listing, &kernel->code, error);
}

bool instrument_kernel(struct instrumented_kernel *kernel, const struct cubin *cubin, const char *name,
                       const uint64_t *variable_addresses, const struct ring_layout *layout, struct error *error)
{
    struct cubin_kernel entry;
    struct probed_code probed = {0};
    *kernel = (struct instrumented_kernel){.name = strdup(name)};
    if (!kernel->name)
        return fail_out_of_memory(error);
    if (!encoding_of(cubin->target_sm))
        return fail(error, "it is compiled for sm_%u, and capture knows sm_75 to sm_90", cubin->target_sm);
    if (!cubin_kernel_open(cubin, name, &entry, error))
        return false;
    bool is_done = read_code(kernel, cubin, &entry, error) && plan_sites(kernel, cubin, &entry, error) &&
                   probes_add(&probed, &kernel->listing, &kernel->code.code, &kernel->sites, layout, error);
    if (is_done)
        kernel->image = relink(cubin, &entry, &probed, variable_addresses, &kernel->image_bytes, error);
    probed_code_free(&probed);
    cubin_kernel_close(&entry);
    return kernel->image;
}

void instrumented_kernel_free(struct instrumented_kernel *kernel)
{
    array_free(&kernel->sites);
    wait_plan_free(&kernel->waits);
    sass_code_free(&kernel->code);
    sass_lines_free(&kernel->lines);
    sass_listing_free(&kernel->listing);
    free(kernel->name);
    free(kernel->image);
    *kernel = (struct instrumented_kernel){0};
}
