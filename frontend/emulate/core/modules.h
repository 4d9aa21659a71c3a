/* The program's modules, with the kernels and variables that it has named. A module is loaded at its first use. */
#ifndef FRONTEND_EMULATE_CORE_MODULES_H
#define FRONTEND_EMULATE_CORE_MODULES_H

#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/fatbin.h"

/* These three need no call to have entered the core, and start nothing. So a program may fork before it uses CUDA.
 * `symbol` is what the host calls a variable by; it reaches a __managed__ one through `managed_pointer` instead. */
struct module *module_create(const void *fatbin);
void module_add_function(struct module *module, const void *host_stub, const char *name);
void module_add_variable(struct module *module, const char *name, const void *symbol, void **managed_pointer);

void module_load(struct module *module);

/* What code is compiled for: the card's own target, or the nearest that is emulated. */
uint32_t module_target_sm(void);

/* A module that is loaded at once, with all the kernels and variables of its code. It keeps the cubin. */
struct module *module_of_code(const struct gpu_code *code);
/* If NULL, the call has been refused with STATUS_INVALID_HANDLE. */
struct module *module_find(const void *handle);
enum status module_unload(const void *handle);

/* These take a module's handle and a mangled name. Either pointer of a variable may be NULL. */
enum status module_function(struct CUkern_st **function, const void *handle, const char *name);
enum status module_variable(void **address, size_t *bytes, const void *handle, const char *name);

/* By its host stub or its handle. If NULL, the call has been refused with STATUS_INVALID_FUNCTION. */
struct CUkern_st *function_find(const void *stub_or_handle);
/* NULL for a kernel that the host never named. */
struct CUkern_st *function_of_kernel(const struct machine_kernel *kernel);

/* The device address of `bytes` from `offset` on in a __device__, __constant__ or __managed__ variable. */
enum status variable_address(const void *symbol, size_t offset, size_t bytes, void **address);
enum status variable_size(size_t *bytes, const void *symbol);

/* Calls `visit` with the device address of each variable that the program can name in the module. */
void variables_visit(const struct module *module, void (*visit)(uint64_t address, uint64_t bytes));

/* Gives the variables their first values again. */
void variables_reset(void);

#endif
