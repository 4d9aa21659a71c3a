/* The stand-in for CUDA's driver API. Like the runtime, it is a thin layer over frontend/emulate/core/. Many of its
 * calls have a twin in the runtime whose structs are laid out alike, as numbers.c checks; those call the twin. */
#ifndef FRONTEND_EMULATE_DRIVER_API_H
#define FRONTEND_EMULATE_DRIVER_API_H

#include "frontend/emulate/core/contexts.h"
#include "frontend/emulate/runtime/api.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

CUresult result_of_status(enum status status);
const char *name_of_result(enum status status);

/* The status with which a call of the runtime has ended. */
#define twin(call) status_of_code(call)

/* What must have happened before a call. Each includes those above it. */
enum prerequisite {
    NEEDS_NOTHING,
    NEEDS_INIT,    /* cuInit, or any call of the runtime */
    NEEDS_DEVICE,  /* no kernel has failed */
    NEEDS_CONTEXT, /* the thread has a current one */
};

enum status driver_admit(enum prerequisite prerequisite);

#define RESULT_IF_REFUSED(check)              \
    do {                                      \
        enum status refusal = (check);        \
        if (refusal != STATUS_OK)             \
            return result_of_status(refusal); \
    } while (0)

/* The first statement of an entry point. It enters the core, and leaves it when the function ends. */
#define DRIVER_ENTRY                                              \
    __attribute__((cleanup(core_leave), unused)) bool is_nested = \
        core_enter((struct api_call){__func__, name_of_result})

/* These define an entry point whose whole work is one expression, which gives its status. */
#define DRIVER_CALL_THAT(prerequisite, signature, status) \
    CUresult signature                                    \
    {                                                     \
        DRIVER_ENTRY;                                     \
        RESULT_IF_REFUSED(driver_admit(prerequisite));    \
        return result_of_status(status);                  \
    }
#define DRIVER_CALL(signature, status) DRIVER_CALL_THAT(NEEDS_CONTEXT, signature, status)
#define DEVICE_CALL(signature, status) DRIVER_CALL_THAT(NEEDS_DEVICE, signature, status)
#define QUERY_CALL(signature, status) DRIVER_CALL_THAT(NEEDS_INIT, signature, status)

#endif
