/* Takes a kernel from its cubin through the listing, the sites and the probes, and into a new cubin. */
#include "frontend/capture/instrument.h"

#include "frontend/capture/relink.h"

#include <string.h>

static void mark_entry(bool *is_entry, const struct code_piece *piece, uint64_t offset_bytes)
{
    if (offset_bytes / SASS_INSTRUCTION_BYTES < piece->count)
        is_entry[piece->first + offset_bytes / SASS_INSTRUCTION_BYTES] = true;
}

/* The attribute holds, for each branch, its offset, a zero, a count and the targets. False if there is none. */
static bool mark_branch_targets(bool *is_entry, const struct cubin *cubin, const struct code_piece *piece)
{
    const struct cubin_section *attributes = cubin_find_section(cubin, ".nv.info.", cubin->symbols[piece->symbol].name);
    bool is_listed = false;
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(attributes, &position, &attribute);) {
        size_t word_count = attribute.id == CUBIN_INDIRECT_BRANCH_TARGETS ? attribute.value / sizeof(uint32_t) : 0;
        for (size_t word = 0; word < word_count; is_listed = true) {
            size_t end = word + 3 + cubin_attribute_word(&attribute, word + 2);
            for (word += 3; word < end && word < word_count; word++)
                mark_entry(is_entry, piece, cubin_attribute_word(&attribute, word));
        }
    }
    return is_listed;
}

static void mark_entries(bool *is_entry, const struct sass_listing *listing, const struct cubin *cubin,
                         const struct code_piece *piece)
{
    for (uint32_t i = 0; i < cubin->symbol_count; i++)
        if (cubin->symbols[i].section == piece->section)
            mark_entry(is_entry, piece, cubin->symbols[i].value);
    if (mark_branch_targets(is_entry, cubin, piece))
        return;
    for (uint32_t i = piece->first; i < piece->first + piece->count; i++)
        if (sass_is(&listing->instructions[i], "BRX BRXU"))
            memset(is_entry + piece->first, true, piece->count); /* it could lead anywhere */
}

static bool plan_sites(struct instrumented_kernel *kernel, const struct cubin *cubin, const code_pieces *pieces,
                       struct error *error)
{
    bool *is_entry = calloc(kernel->listing.count, sizeof *is_entry);
    if (!is_entry)
        return fail_out_of_memory(error);
    for (size_t i = 0; i < pieces->count; i++)
        mark_entries(is_entry, &kernel->listing, cubin, &pieces->items[i]);
    bool is_done = sites_plan(&kernel->sites, &kernel->listing, &kernel->code.code, is_entry, error);
    free(is_entry);
    return is_done;
}

static bool read_code(struct instrumented_kernel *kernel, const struct cubin *cubin, const code_pieces *pieces,
                      struct error *error)
{
    bool is_done = pieces_disassemble(pieces, cubin, &kernel->listing, error);
    for (size_t i = 0; is_done && i < pieces->count; i++)
        is_done = sass_lines_append(&kernel->lines, cubin, pieces->items[i].section, error);
    return is_done && sass_code_build(kernel->name, &kernel->listing, &kernel->lines, &kernel->code, error) &&
           wait_plan_build(&kernel->waits, &kernel->listing, &kernel->code, error);
}

/* Goes on from the image that the previous piece left, if there is one. */
static bool probe_piece(struct instrumented_kernel *kernel, const struct cubin *original,
                        const struct code_piece *piece, const uint64_t *variable_addresses,
                        const struct ring_layout *layout, struct error *error)
{
    struct cubin previous = {0};
    struct probed_code probed;
    if (kernel->image && !cubin_open(&previous, kernel->image, kernel->image_bytes, error))
        return false;
    uint8_t *image = NULL;
    if (probes_add(&probed, &kernel->listing, &kernel->code.code, &kernel->sites, piece, layout, error))
        image = relink(kernel->image ? &previous : original, piece, &probed, variable_addresses, &kernel->image_bytes,
                       error);
    probed_code_free(&probed);
    cubin_close(&previous);
    free(kernel->image);
    kernel->image = image;
    return image;
}

bool instrument_kernel(struct instrumented_kernel *kernel, const struct cubin *cubin, const char *name,
                       const uint64_t *variable_addresses, const struct ring_layout *layout, struct error *error)
{
    code_pieces pieces = {0};
    *kernel = (struct instrumented_kernel){.name = strdup(name)};
    if (!kernel->name)
        return fail_out_of_memory(error);
    if (!encoding_of(cubin->target_sm))
        return fail(error, "it is compiled for sm_%u, and capture knows sm_75 to sm_90", cubin->target_sm);
    bool is_done = pieces_find(&pieces, cubin, name, error) && read_code(kernel, cubin, &pieces, error) &&
                   plan_sites(kernel, cubin, &pieces, error);
    for (size_t i = 0; is_done && i < pieces.count; i++)
        is_done = probe_piece(kernel, cubin, &pieces.items[i], i + 1 == pieces.count ? variable_addresses : NULL,
                              layout, error);
    array_free(&pieces);
    return is_done;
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
