/* The program's modules, with the kernels and variables that it has named. A module is loaded at its first use. */
#ifndef FRONTEND_EMULATE_CORE_MODULES_H
#define FRONTEND_EMULATE_CORE_MODULES_H

#include "frontend/emulate/core/memory.h"

/* These three need no call to have entered the core, and start nothing. So a program may fork before it uses CUDA.
 * `symbol` is what the host calls a variable by; it reaches a __managed__ one through `managed_pointer` instead. */
struct module *module_create(const void *fatbin);
void module_add_function(struct module *module, const void *host_stub, const char *name);
void module_add_variable(struct module *module, const char *name, const void *symbol, void **managed_pointer);

void module_load(struct module *module);

/* By its host stub or its handle. If NULL, the call has been refused with STATUS_INVALID_FUNCTION. */
struct CUkern_st *function_find(const void *stub_or_handle);
/* NULL for a kernel that the host never named. */
struct CUkern_st *function_of_kernel(const struct machine_kernel *kernel);

/* The device address of `bytes` from `offset` on in a __device__, __constant__ or __managed__ variable. */
enum status variable_address(const void *symbol, size_t offset, size_t bytes, void **address);
enum status variable_size(size_t *bytes, const void *symbol);

/* Calls `visit` for each variable of the modules that are loaded. */
void variables_visit(memory_visitor *visit, void *context);

/* Gives the variables their first values again. */
void variables_reset(void);

#endif
