/* Functions of the program that a stream calls. */
#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/runtime/api.h"

struct callback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
};

CALL(cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData),
     fn ? work_submit(stream, &(struct work){WORK_HOST, .host = {fn, userData, call_with_own_errors}}) : refuse_null())

static void call_back(void *context)
{
    const struct callback *callback = context;
    callback->function(callback->stream, code_of_status(failure_status()), callback->data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *userData, unsigned flags)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    enum status status = found ? capture_check_stream(found) : STATUS_INVALID_HANDLE;
    if (!status && (!callback || flags))
        return reply(refuse(STATUS_INVALID_VALUE, "it needs a function, and flags of 0"));
    if (!status)
        host_function_run(
            (struct host_function){call_back, &(struct callback){callback, stream, userData}, call_with_own_errors});
    return reply(status);
}
