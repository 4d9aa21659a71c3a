/* Reads a cubin of either ELF flavour (ABI version 7 or 8). Every offset is checked once, on opening, so users of
 * these structs may trust them. Everything points into the caller's image, which must outlive it. */
#ifndef FRONTEND_SASS_CUBIN_H
#define FRONTEND_SASS_CUBIN_H

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct cubin_section {
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, file_offset, bytes, alignment;
    const uint8_t *data; /* NULL if the file holds no bytes for it, as for shared memory and zeroed variables */
};

struct cubin_symbol {
    const char *name;
    uint64_t value, bytes;
    uint32_t section;    /* 0 if undefined or special */
    uint8_t type, other; /* STT_ and st_other */
};

struct cubin {
    const uint8_t *image;
    size_t bytes;
    uint32_t target_sm; /* 90 for sm_90 and sm_90a */
    uint32_t abi_version;
    uint32_t section_count, symbol_count;
    uint32_t symbol_section; /* the index of .symtab */
    struct cubin_section *sections;
    struct cubin_symbol *symbols;
};

bool cubin_open(struct cubin *cubin, const void *image, size_t bytes, struct error *error);
void cubin_close(struct cubin *cubin);

/* The section named `prefix` followed by `suffix`, or NULL. */
const struct cubin_section *cubin_find_section(const struct cubin *cubin, const char *prefix, const char *suffix);
/* Prefers a defined symbol. NULL if there is none. */
const struct cubin_symbol *cubin_find_symbol(const struct cubin *cubin, const char *name);
bool cubin_is_kernel(const struct cubin_symbol *symbol);

enum cubin_attribute_id {
    CUBIN_MAX_THREADS = 0x05,
    CUBIN_PARAMETER_BANK = 0x0a,
    CUBIN_EXTERNAL_SYMBOLS = 0x0f,
    CUBIN_REQUIRED_THREADS = 0x10,
    CUBIN_FRAME_SIZE = 0x11,
    CUBIN_MIN_STACK_SIZE = 0x12,
    CUBIN_PARAMETER = 0x17,
    CUBIN_MAX_STACK_SIZE = 0x23,
    CUBIN_REGISTER_COUNT = 0x2f,
    CUBIN_INDIRECT_BRANCH_TARGETS = 0x34,
    CUBIN_CLUSTER_SHAPE = 0x3d,
    CUBIN_LARGE_PARAMETER = 0x45,
    CUBIN_BARRIER_COUNT = 0x4c,
};

struct cubin_attribute {
    uint8_t id;
    uint16_t value; /* the payload's bytes, or the value of an attribute that has none */
    const uint8_t *payload;
};

/* Walks a .nv.info section, which may be NULL: start `*position` at 0. False at its end. */
bool cubin_next_attribute(const struct cubin_section *section, size_t *position, struct cubin_attribute *attribute);
/* The payload's 32-bit word `index`, or 0 past its end. */
uint32_t cubin_attribute_word(const struct cubin_attribute *attribute, size_t index);

struct cubin_relocation {
    uint64_t offset; /* in the section that the relocation section's `info` names; not checked against its size */
    uint32_t type, symbol;
    int64_t addend;
    bool has_addend; /* if not, the addend is what the place holds */
};

/* 0 for a section that is neither SHT_REL nor SHT_RELA. */
size_t cubin_relocation_count(const struct cubin_section *section);
struct cubin_relocation cubin_relocation(const struct cubin_section *section, size_t index);

struct cubin_parameter {
    uint32_t offset_bytes, bytes; /* counted from parameter_base */
};

struct cubin_kernel {
    const char *name;
    uint32_t symbol, section; /* indices of its symbol and of its .text section, which also holds its subroutines */
    const struct cubin_section *attributes; /* .nv.info.NAME, or NULL */
    uint32_t registers;
    uint32_t barrier_count;
    uint32_t stack_bytes;          /* per thread; 0 where recursion leaves it unknown */
    uint32_t shared_section_bytes; /* static shared memory; on sm_90 this includes the driver's first KiB, unless 0 */
    uint32_t max_threads;          /* from __launch_bounds__, or 0 */
    uint32_t cluster[3];           /* from __cluster_dims__, or zeros */
    uint32_t parameter_base, parameter_bytes; /* in constant bank 0 */
    uint32_t parameter_count;
    struct cubin_parameter *parameters; /* in the order of the declaration */
};

bool cubin_kernel_open(const struct cubin *cubin, const char *name, struct cubin_kernel *kernel, struct error *error);
void cubin_kernel_close(struct cubin_kernel *kernel);
/* Whether its code has a call of a function that the driver supplies, such as "vprintf". */
bool cubin_kernel_calls(const struct cubin *cubin, const struct cubin_kernel *kernel, const char *function);

#endif
