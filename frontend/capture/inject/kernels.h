/* The program's kernels, each with the probed copy that runs in its place. All but kernels_start need the recording's
 * lock. */
#ifndef FRONTEND_CAPTURE_INJECT_KERNELS_H
#define FRONTEND_CAPTURE_INJECT_KERNELS_H

#include "frontend/capture/inject/contexts.h"
#include "frontend/capture/instrument.h"

/* A __constant__ variable, of which the copy has its own. */
struct mirrored_constant {
    CUdeviceptr original, copy;
    size_t bytes;
};

struct kernel {
    CUfunction original;
    uint64_t context_id, cubin_serial;
    char *name;
    bool is_wanted;            /* by --kernel */
    struct error refusal;      /* why it cannot be traced; empty until that is known */
    CUfunc_cache cache_config; /* as cuFuncSetCacheConfig left it */
    CUmodule copy_module;
    CUfunction copy; /* NULL until it is first launched */
    struct instrumented_kernel instrumented;
    uint32_t code_id, barrier_count;
    ARRAY(struct mirrored_constant) constants;
};

bool kernels_start(struct error *error);
bool kernels_are_filtered(void);

/* NULL if the handle is no kernel's. Valid until the next call. */
struct kernel *kernel_of(CUfunction handle);

int kernel_attribute(const struct kernel *kernel, CUfunction_attribute attribute);

/* Makes the copy if there is none, and gives it the original's attributes and constants, in stream order. */
bool kernel_ready_copy(struct kernel *kernel, const struct context *context, CUstream stream, struct error *error);

#endif
