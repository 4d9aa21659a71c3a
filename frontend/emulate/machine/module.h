/* A loaded cubin: where its sections lie, and what its symbols and relocations come to. */
#ifndef FRONTEND_EMULATE_MACHINE_MODULE_H
#define FRONTEND_EMULATE_MACHINE_MODULE_H

#include "frontend/emulate/machine/state.h"
#include "frontend/sass/listing.h"

struct machine_program;

struct machine_module {
    struct machine *machine;
    struct cubin cubin;
    uint64_t code_base;  /* a code section's address is this plus its offset in the image */
    uint64_t *addresses; /* of each section; 0 for those that are not loaded */
    ARRAY(struct machine_kernel *) kernels;
    char **listings; /* of each code section, as nvdisasm would print it alone; NULL until it is known */
    uint32_t nvdisasm_runs;
};

struct machine_kernel {
    struct machine_module *module;
    struct cubin_kernel info;
    struct machine_program *program; /* from its first launch on */
};

enum { RESERVED_SHARED_BYTES = 1024 };

void module_free(struct machine_module *module);

bool module_section_is_code(const struct cubin_section *section);

/* Applies the relocations of section `index` to `data`, a copy of it. */
bool module_relocate(const struct machine_module *module, uint32_t index, uint8_t *data, struct error *error);

/* The name of the undefined function that has this address, or NULL. */
const char *module_system_function(const struct machine_module *module, uint64_t address);

#endif
