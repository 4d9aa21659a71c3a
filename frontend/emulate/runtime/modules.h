/* The kernels and variables that a program registers before main. A module is loaded at its first use. */
#ifndef FRONTEND_EMULATE_RUNTIME_MODULES_H
#define FRONTEND_EMULATE_RUNTIME_MODULES_H

#include "frontend/emulate/runtime/runtime.h"

struct module {
    const void *fatbin;
    struct machine_module *loaded; /* or NULL */
    uint32_t virtual_sm;
};

/* A kernel with what the program has set for it. */
struct CUkern_st {
    const void *host_stub;
    const char *name;
    struct module *module;
    struct machine_kernel *kernel; /* NULL until function_find has given it out */
    int max_dynamic_shared_bytes;  /* negative for the default */
    int carveout_percent;
    enum cudaFuncCache cache_preference;
    struct dimensions cluster; /* zeros if none is required */
    int cluster_policy, allows_large_clusters;
};

/* By its host stub or its handle. If NULL, the call has been refused with cudaErrorInvalidDeviceFunction. */
struct CUkern_st *function_find(const void *stub_or_handle);
/* NULL for a kernel that the host never named. */
struct CUkern_st *function_of_kernel(const struct machine_kernel *kernel);

/* The device address of `bytes` from `offset` on in a __device__, __constant__ or __managed__ variable. */
cudaError_t variable_address(const void *symbol, size_t offset, size_t bytes, void **address);

/* Calls `visit` for each variable of the modules that are loaded. */
typedef void memory_visitor(void *context, const uint8_t *data, uint64_t bytes);
void variables_visit(memory_visitor *visit, void *context);

/* Gives the variables their first values again. */
void variables_reset(void);

#endif
