/* What the handlers of the program's driver calls share. */
#ifndef FRONTEND_CAPTURE_INJECT_CALLS_H
#define FRONTEND_CAPTURE_INJECT_CALLS_H

#include "frontend/capture/inject/libraries.h"
#include "frontend/capture/inject/newer_calls.h"

#include <string.h>

/* A handler sees each call twice: before the driver does, and after. Its own calls are not passed to any handler. */
typedef void call_handler(CUpti_CallbackId id, const CUpti_CallbackData *call);

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
/* Programs built with a default stream for each thread call twins, whose parameters are laid out alike. */
#define CASE_STREAMED(name) \
    case CALL(name):        \
    case CALL(name##_ptsz)
#define CASE_BLOCKING(name) \
    case CALL(name):        \
    case CALL(name##_ptds)

/* Before the call, a change to these changes what the driver does. */
#define PARAMETERS(name) ((name##_params *)call->functionParams)

static inline bool call_is_starting(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_ENTER;
}

static inline CUresult call_result(const CUpti_CallbackData *call)
{
    return *(const CUresult *)call->functionReturnValue;
}

static inline bool call_has_succeeded(const CUpti_CallbackData *call)
{
    return !call_is_starting(call) && call_result(call) == CUDA_SUCCESS;
}

/* A handle that means the same in our own calls. */
static inline CUstream call_stream(const CUpti_CallbackData *call, CUstream stream)
{
    if (stream)
        return stream;
    return strstr(call->functionName, "_pt") ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

#endif
