/* The stand-in for CUDA's runtime API: a thin layer over frontend/emulate/core/. Its own helpers return the core's
 * statuses too. Only an entry point returns a cudaError_t, and gets that from `reply`. */
#ifndef FRONTEND_EMULATE_RUNTIME_API_H
#define FRONTEND_EMULATE_RUNTIME_API_H

#include "frontend/emulate/core/entry.h"

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#define EXPORTED __attribute__((visibility("default")))

cudaError_t code_of_status(enum status status);
enum status status_of_code(cudaError_t code);
const char *name_of_status(enum status status);

/* The code for the program. An error also becomes the thread's last one, which cudaGetLastError gives, unless
 * the program's own call was to another API. */
cudaError_t reply(enum status status);

/* A call of the program's own that needs the device also makes the primary context current, if none is. */
enum status runtime_admit(bool needs_device, bool is_nested);

#define REPLY_IF_REFUSED(check)        \
    do {                               \
        enum status refusal = (check); \
        if (refusal != STATUS_OK)      \
            return reply(refusal);     \
    } while (0)

/* The first statement of an entry point. It enters the core, and leaves it when the function ends. */
#define RUNTIME_ENTRY                                             \
    __attribute__((cleanup(core_leave), unused)) bool is_nested = \
        core_enter((struct api_call){__func__, name_of_status})
#define RUNTIME_CALL_WITHOUT_DEVICE \
    RUNTIME_ENTRY;                  \
    REPLY_IF_REFUSED(runtime_admit(false, is_nested))
#define RUNTIME_CALL \
    RUNTIME_ENTRY;   \
    REPLY_IF_REFUSED(runtime_admit(true, is_nested))

/* These define an entry point whose whole work is one expression, which gives its status. */
#define CALL(signature, status) \
    cudaError_t signature       \
    {                           \
        RUNTIME_CALL;           \
        return reply(status);   \
    }
#define CALL_WITHOUT_DEVICE(signature, status) \
    cudaError_t signature                      \
    {                                          \
        RUNTIME_CALL_WITHOUT_DEVICE;           \
        return reply(status);                  \
    }

/* On a GPU a host function has a thread of its own, so the errors of its calls are not the caller's. */
void call_with_own_errors(cudaHostFn_t function, void *data);

#endif
