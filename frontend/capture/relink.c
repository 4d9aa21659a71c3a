/* Copies the cubin with the longer code in place of the old, and mends what depends on it: file offsets, the stack and
 * register counts, and relocations. Those of shared variables are applied here, so that the driver leaves them alone.
 */
#include "frontend/capture/relink.h"

#include "common/numbers.h"

#include <elf.h>
#include <stddef.h>
#include <string.h>

enum { RELOCATION_64 = 2, RELOCATION_GENERIC_64 = 4, RELOCATION_LOW_32 = 56, RELOCATION_HIGH_32 = 57 };
enum { IMMEDIATE_OFFSET = 4, OLD_REGISTER_COUNT_SHIFT = 24 };

struct image_copy {
    const struct cubin *cubin;
    const struct code_piece *piece;
    uint8_t *image;
    uint64_t text_end, growth; /* the old code's end in the file, and what was inserted there */
};

/* Fields may be unaligned. */
static uint64_t get(const uint8_t *place, size_t bytes)
{
    uint64_t value = 0;
    memcpy(&value, place, bytes);
    return value;
}

static void put(uint8_t *place, size_t bytes, uint64_t value)
{
    memcpy(place, &value, bytes);
}

#define FIELD(base, type, member) (base) + offsetof(type, member), sizeof(((type *)0)->member)

static uint64_t shifted(const struct image_copy *copy, uint64_t old_offset)
{
    return old_offset >= copy->text_end ? old_offset + copy->growth : old_offset;
}

static uint8_t *section_data(const struct image_copy *copy, uint32_t section)
{
    return copy->image + shifted(copy, copy->cubin->sections[section].file_offset);
}

static uint8_t *section_header(const struct image_copy *copy, uint32_t section)
{
    return copy->image + get(FIELD(copy->image, Elf64_Ehdr, e_shoff)) + section * sizeof(Elf64_Shdr);
}

static void shift_field(const struct image_copy *copy, uint8_t *place, size_t bytes)
{
    put(place, bytes, shifted(copy, get(place, bytes)));
}

static void grow_field(uint8_t *place, size_t bytes, uint64_t growth)
{
    put(place, bytes, get(place, bytes) + growth);
}

static bool shift_headers(const struct image_copy *copy, struct error *error)
{
    uint64_t segments = get(FIELD(copy->image, Elf64_Ehdr, e_phoff));
    uint64_t segment_count = get(FIELD(copy->image, Elf64_Ehdr, e_phnum));
    if (segments > copy->cubin->bytes || segment_count * sizeof(Elf64_Phdr) > copy->cubin->bytes - segments)
        return fail(error, "its cubin's program headers are damaged");
    shift_field(copy, FIELD(copy->image, Elf64_Ehdr, e_phoff));
    shift_field(copy, FIELD(copy->image, Elf64_Ehdr, e_shoff));
    for (uint64_t i = 0; i < segment_count; i++) {
        uint8_t *segment = copy->image + shifted(copy, segments + i * sizeof(Elf64_Phdr));
        uint64_t start = get(FIELD(segment, Elf64_Phdr, p_offset));
        if (start < copy->text_end && start + get(FIELD(segment, Elf64_Phdr, p_filesz)) >= copy->text_end) {
            grow_field(FIELD(segment, Elf64_Phdr, p_filesz), copy->growth);
            grow_field(FIELD(segment, Elf64_Phdr, p_memsz), copy->growth);
        }
        shift_field(copy, FIELD(segment, Elf64_Phdr, p_offset));
    }
    for (uint32_t i = 0; i < copy->cubin->section_count; i++)
        shift_field(copy, FIELD(section_header(copy, i), Elf64_Shdr, sh_offset));
    return true;
}

/* The older flavour of ELF also has the register count in the section's header. */
static void resize_text(const struct image_copy *copy, uint64_t text_bytes)
{
    uint8_t *header = section_header(copy, copy->piece->section);
    uint8_t *symbol = section_data(copy, copy->cubin->symbol_section) + copy->piece->symbol * sizeof(Elf64_Sym);
    put(FIELD(header, Elf64_Shdr, sh_size), text_bytes);
    put(FIELD(symbol, Elf64_Sym, st_size), text_bytes);
    uint64_t registers = get(FIELD(header, Elf64_Shdr, sh_info)) >> OLD_REGISTER_COUNT_SHIFT;
    if (registers && registers < PROBE_REGISTER_COUNT)
        grow_field(FIELD(header, Elf64_Shdr, sh_info), (PROBE_REGISTER_COUNT - registers) << OLD_REGISTER_COUNT_SHIFT);
}

static void raise_resources(const struct image_copy *copy)
{
    const struct cubin_section *section = cubin_find_section(copy->cubin, ".nv.info", "");
    struct cubin_attribute attribute;
    for (size_t position = 0; cubin_next_attribute(section, &position, &attribute);) {
        uint32_t value = cubin_attribute_word(&attribute, 1);
        if (!attribute.payload || attribute.value < 8 || cubin_attribute_word(&attribute, 0) != copy->piece->symbol ||
            value == UINT32_MAX) /* a stack that recursion leaves unknown */
            continue;
        uint8_t *place = copy->image + shifted(copy, (uint64_t)(attribute.payload - copy->cubin->image)) + 4;
        if (attribute.id == CUBIN_REGISTER_COUNT)
            put(place, 4, max_u64(value, PROBE_REGISTER_COUNT));
        else if (attribute.id == CUBIN_FRAME_SIZE || attribute.id == CUBIN_MIN_STACK_SIZE ||
                 attribute.id == CUBIN_MAX_STACK_SIZE)
            put(place, 4, value + PROBE_STACK_BYTES);
    }
}

/* False for a kind that this does not know. */
static bool apply(uint8_t *place, uint64_t room_bytes, struct cubin_relocation relocation, uint64_t address)
{
    if (room_bytes < sizeof address)
        return false;
    if (relocation.type == RELOCATION_64 || relocation.type == RELOCATION_GENERIC_64) {
        put(place, 8, address + (relocation.has_addend ? (uint64_t)relocation.addend : get(place, 8)));
        return true;
    }
    if (relocation.type != RELOCATION_LOW_32 && relocation.type != RELOCATION_HIGH_32)
        return false;
    address += relocation.has_addend ? (uint64_t)relocation.addend : 0;
    put(place + IMMEDIATE_OFFSET, 4, relocation.type == RELOCATION_HIGH_32 ? address >> 32 : address);
    return true;
}

static bool relocate(const struct image_copy *copy, uint32_t index, const struct probed_code *probed,
                     const uint64_t *variable_addresses, struct error *error)
{
    const struct cubin_section *section = &copy->cubin->sections[index];
    size_t count = cubin_relocation_count(section), kept = 0;
    if (!count || section->info >= copy->cubin->section_count || strstr(section->name, "debug"))
        return true;
    const struct cubin_section *target = &copy->cubin->sections[section->info];
    size_t entry_bytes = section->type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    bool is_in_code = section->info == copy->piece->section;
    for (size_t i = 0; i < count; i++) {
        struct cubin_relocation relocation = cubin_relocation(section, i);
        if (!target->data || relocation.offset >= target->bytes || relocation.symbol >= copy->cubin->symbol_count)
            return fail(error, "its cubin's relocations are damaged");
        uint64_t offset = relocation.offset, address = variable_addresses ? variable_addresses[relocation.symbol] : 0;
        if (is_in_code)
            offset = (uint64_t)probed->places[offset / SASS_INSTRUCTION_BYTES] * SASS_INSTRUCTION_BYTES +
                     offset % SASS_INSTRUCTION_BYTES;
        if (address &&
            apply(section_data(copy, section->info) + offset, target->bytes - relocation.offset, relocation, address))
            continue;
        if (address && (target->flags & SHF_EXECINSTR))
            return fail(error, "it reaches a variable by a relocation of type %u", relocation.type);
        uint8_t *entry = section_data(copy, index) + kept++ * entry_bytes;
        memcpy(entry, section->data + i * entry_bytes, entry_bytes);
        put(FIELD(entry, Elf64_Rel, r_offset), offset);
    }
    put(FIELD(section_header(copy, index), Elf64_Shdr, sh_size), kept * entry_bytes);
    return true;
}

uint8_t *relink(const struct cubin *cubin, const struct code_piece *piece, const struct probed_code *probed,
                const uint64_t *variable_addresses, size_t *image_bytes, struct error *error)
{
    const struct cubin_section *text = &cubin->sections[piece->section];
    uint64_t text_bytes = probed->assembler.words.count * SASS_INSTRUCTION_BYTES;
    struct image_copy copy = {cubin, piece, NULL, text->file_offset + text->bytes, text_bytes - text->bytes};
    *image_bytes = cubin->bytes + copy.growth;
    copy.image = malloc(*image_bytes);
    if (!copy.image) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    memcpy(copy.image, cubin->image, text->file_offset);
    memcpy(copy.image + text->file_offset, probed->assembler.words.items, text_bytes);
    memcpy(copy.image + copy.text_end + copy.growth, cubin->image + copy.text_end, cubin->bytes - copy.text_end);

    bool is_done = shift_headers(&copy, error);
    for (uint32_t i = 0; is_done && i < cubin->section_count; i++)
        is_done = relocate(&copy, i, probed, variable_addresses, error);
    if (!is_done) {
        free(copy.image);
        return NULL;
    }
    resize_text(&copy, text_bytes);
    raise_resources(&copy);
    return copy.image;
}
