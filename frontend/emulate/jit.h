/* Compiles PTX and links GPU code while a program runs, as the driver's just-in-time compiler does. The toolkit's ptxas
 * and nvlink do the work. */
#ifndef FRONTEND_EMULATE_JIT_H
#define FRONTEND_EMULATE_JIT_H

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* Zeros leave the choice to the compiler. */
struct jit_options {
    uint32_t max_registers;
    uint32_t optimization_level; /* one more than the level */
    const char *load_cache;      /* "ca" or "cg": whether global loads go through L1 */
    bool is_relocatable;         /* it will be linked */
};

struct code_file {
    char *data; /* to be freed */
    size_t bytes;
    const char *extension; /* by which the linker knows the kind: "cubin", "fatbin", "o" or "a" */
};

/* The 80 of ".target sm_80", or 0 if the text names no target. */
uint32_t ptx_target_sm(const char *ptx);

/* A failure quotes the compiler. */
bool jit_compile(const char *ptx, uint32_t target_sm, struct jit_options options, struct code_file *cubin,
                 struct error *error);
bool jit_link(const struct code_file *inputs, size_t count, uint32_t target_sm, struct code_file *cubin,
              struct error *error);

#endif
