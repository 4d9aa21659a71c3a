/* Checks a cubin's ELF structure and reads its sections, symbols, attributes and relocations. */
#include "frontend/sass/cubin.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { CUDA_MACHINE = 190, FIRST_WIDE_FLAGS_ABI = 8, KERNEL_SYMBOL_FLAG = 0x10, ATTRIBUTE_HAS_PAYLOAD = 4 };
enum { SECTION_GLOBAL = SHT_LOPROC + 7, SECTION_LOCAL = SHT_LOPROC + 9, SECTION_SHARED = SHT_LOPROC + 10 };

static bool damaged(struct error *error, const char *part)
{
    return fail(error, "a cubin is damaged: %s; rebuild the program", part);
}

static bool holds(const struct cubin *cubin, uint64_t offset, uint64_t bytes)
{
    return offset <= cubin->bytes && bytes <= cubin->bytes - offset;
}

static const char *string_at(const struct cubin_section *table, uint64_t offset)
{
    if (!table->data || offset >= table->bytes || !memchr(table->data + offset, 0, table->bytes - offset))
        return NULL;
    return (const char *)table->data + offset;
}

static Elf64_Shdr section_header(const struct cubin *cubin, const Elf64_Ehdr *elf, size_t index)
{
    Elf64_Shdr header;
    memcpy(&header, cubin->image + elf->e_shoff + index * sizeof header, sizeof header);
    return header;
}

static bool has_file_bytes(uint32_t type)
{
    return type != SHT_NULL && type != SHT_NOBITS && type != SECTION_GLOBAL && type != SECTION_LOCAL &&
           type != SECTION_SHARED;
}

static bool read_sections(struct cubin *cubin, const Elf64_Ehdr *elf, struct error *error)
{
    if (elf->e_shentsize != sizeof(Elf64_Shdr) || !holds(cubin, elf->e_shoff, sizeof(Elf64_Shdr)))
        return damaged(error, "it has no section table");
    Elf64_Shdr first = section_header(cubin, elf, 0); /* holds the counts that overflow the ELF header */
    uint64_t count = elf->e_shnum ? elf->e_shnum : first.sh_size;
    uint32_t names = elf->e_shstrndx == SHN_XINDEX ? first.sh_link : elf->e_shstrndx;
    if (count > UINT32_MAX || names >= count || !holds(cubin, elf->e_shoff, count * sizeof first))
        return damaged(error, "its section table is cut short");
    cubin->sections = calloc(count, sizeof *cubin->sections);
    if (!cubin->sections)
        return fail_out_of_memory(error);
    cubin->section_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        Elf64_Shdr from = section_header(cubin, elf, i);
        if (has_file_bytes(from.sh_type) && !holds(cubin, from.sh_offset, from.sh_size))
            return damaged(error, "a section lies past its end");
        cubin->sections[i] =
            (struct cubin_section){.type = from.sh_type,
                                   .link = from.sh_link,
                                   .info = from.sh_info,
                                   .flags = from.sh_flags,
                                   .file_offset = from.sh_offset,
                                   .bytes = from.sh_size,
                                   .alignment = from.sh_addralign,
                                   .data = has_file_bytes(from.sh_type) ? cubin->image + from.sh_offset : NULL};
        if (from.sh_type == SHT_SYMTAB)
            cubin->symbol_section = (uint32_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        cubin->sections[i].name = string_at(&cubin->sections[names], section_header(cubin, elf, i).sh_name);
        if (!cubin->sections[i].name)
            return damaged(error, "a section has no name");
    }
    return true;
}

static uint32_t symbol_section(const struct cubin *cubin, const Elf64_Sym *symbol, size_t index)
{
    if (symbol->st_shndx != SHN_XINDEX)
        return symbol->st_shndx;
    const struct cubin_section *wide = cubin_find_section(cubin, ".symtab_shndx", "");
    uint32_t section = 0;
    if (wide && wide->data && index < wide->bytes / sizeof section)
        memcpy(&section, wide->data + index * sizeof section, sizeof section);
    return section;
}

static bool read_symbols(struct cubin *cubin, struct error *error)
{
    const struct cubin_section *table = &cubin->sections[cubin->symbol_section];
    if (table->type != SHT_SYMTAB || table->link >= cubin->section_count)
        return damaged(error, "it has no symbol table");
    size_t count = table->bytes / sizeof(Elf64_Sym);
    cubin->symbols = calloc(count + 1, sizeof *cubin->symbols);
    if (!cubin->symbols)
        return fail_out_of_memory(error);
    cubin->symbol_count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        Elf64_Sym from;
        memcpy(&from, table->data + i * sizeof from, sizeof from);
        uint32_t section = symbol_section(cubin, &from, i);
        cubin->symbols[i] = (struct cubin_symbol){.name = string_at(&cubin->sections[table->link], from.st_name),
                                                  .value = from.st_value,
                                                  .bytes = from.st_size,
                                                  .section = section < cubin->section_count ? section : 0,
                                                  .type = ELF64_ST_TYPE(from.st_info),
                                                  .other = from.st_other};
        if (!cubin->symbols[i].name)
            return damaged(error, "a symbol has no name");
    }
    return true;
}

static bool check_relocations(const struct cubin *cubin, struct error *error)
{
    for (size_t i = 0; i < cubin->section_count; i++) {
        const struct cubin_section *section = &cubin->sections[i];
        for (size_t j = 0; j < cubin_relocation_count(section); j++)
            if (section->info >= cubin->section_count || cubin_relocation(section, j).symbol >= cubin->symbol_count)
                return damaged(error, "a relocation names what is not there");
    }
    return true;
}

bool cubin_open(struct cubin *cubin, const void *image, size_t bytes, struct error *error)
{
    *cubin = (struct cubin){.image = image, .bytes = bytes};
    Elf64_Ehdr elf;
    if (bytes < sizeof elf)
        return damaged(error, "it is shorter than an ELF header");
    memcpy(&elf, image, sizeof elf);
    if (memcmp(elf.e_ident, ELFMAG, SELFMAG) != 0 || elf.e_ident[EI_CLASS] != ELFCLASS64 ||
        elf.e_machine != CUDA_MACHINE)
        return damaged(error, "it is not a 64-bit CUDA ELF file");
    cubin->abi_version = elf.e_ident[EI_ABIVERSION];
    cubin->target_sm = (cubin->abi_version >= FIRST_WIDE_FLAGS_ABI ? elf.e_flags >> 8 : elf.e_flags) & 0xff;
    if (read_sections(cubin, &elf, error) && read_symbols(cubin, error) && check_relocations(cubin, error))
        return true;
    cubin_close(cubin);
    return false;
}

void cubin_close(struct cubin *cubin)
{
    free(cubin->sections);
    free(cubin->symbols);
    *cubin = (struct cubin){0};
}

const struct cubin_section *cubin_find_section(const struct cubin *cubin, const char *prefix, const char *suffix)
{
    size_t length = strlen(prefix);
    for (size_t i = 0; i < cubin->section_count; i++) {
        const char *name = cubin->sections[i].name;
        if (strncmp(name, prefix, length) == 0 && strcmp(name + length, suffix) == 0)
            return &cubin->sections[i];
    }
    return NULL;
}

const struct cubin_symbol *cubin_find_symbol(const struct cubin *cubin, const char *name)
{
    const struct cubin_symbol *found = NULL;
    for (size_t i = 0; i < cubin->symbol_count && !(found && found->section); i++)
        if (strcmp(cubin->symbols[i].name, name) == 0)
            found = &cubin->symbols[i];
    return found;
}

bool cubin_is_kernel(const struct cubin_symbol *symbol)
{
    return symbol->type == STT_FUNC && symbol->section && (symbol->other & KERNEL_SYMBOL_FLAG);
}

bool cubin_next_attribute(const struct cubin_section *section, size_t *position, struct cubin_attribute *attribute)
{
    if (!section || !section->data || *position + 4 > section->bytes)
        return false;
    const uint8_t *head = section->data + *position;
    bool has_payload = head[0] == ATTRIBUTE_HAS_PAYLOAD;
    *attribute = (struct cubin_attribute){head[1], (uint16_t)(head[2] | head[3] << 8), has_payload ? head + 4 : NULL};
    *position += 4 + (has_payload ? attribute->value : 0);
    return *position <= section->bytes;
}

uint32_t cubin_attribute_word(const struct cubin_attribute *attribute, size_t index)
{
    uint32_t word = 0;
    if (attribute->payload && index < attribute->value / sizeof word)
        memcpy(&word, attribute->payload + index * sizeof word, sizeof word);
    return word;
}

static size_t relocation_bytes(const struct cubin_section *section)
{
    return section->type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
}

size_t cubin_relocation_count(const struct cubin_section *section)
{
    return section->type == SHT_RELA || section->type == SHT_REL ? section->bytes / relocation_bytes(section) : 0;
}

struct cubin_relocation cubin_relocation(const struct cubin_section *section, size_t index)
{
    Elf64_Rela from = {0};
    memcpy(&from, section->data + index * relocation_bytes(section), relocation_bytes(section));
    return (struct cubin_relocation){from.r_offset, ELF64_R_TYPE(from.r_info), ELF64_R_SYM(from.r_info), from.r_addend,
                                     section->type == SHT_RELA};
}
