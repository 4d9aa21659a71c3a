/* Functions of the program that a stream calls. They run at once, on the thread that gave them to it. */
#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/streams.h"

struct callback {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
};

/* On a GPU it has a thread of its own, so the errors of its calls are not the caller's. */
void host_function_run(struct cudaHostNodeParams host)
{
    cudaError_t last_error = cudaGetLastError();
    runtime.is_in_host_function = true;
    host.fn(host.userData);
    runtime.is_in_host_function = false;
    refuse_quietly(last_error);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void *userData)
{
    RUNTIME_CALL;
    return fn ? work_submit(stream, &(struct work){cudaGraphNodeTypeHost, .host = {fn, userData}}) : refuse_null();
}

static void call_back(void *context)
{
    const struct callback *callback = context;
    callback->function(callback->stream, failure_status(), callback->data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *userData, unsigned flags)
{
    RUNTIME_CALL;
    struct CUstream_st *found = stream_find(stream);
    cudaError_t status = found ? capture_check_stream(found) : cudaErrorInvalidResourceHandle;
    if (!status && (!callback || flags))
        return refuse(cudaErrorInvalidValue, "it needs a function, and flags of 0");
    if (!status)
        host_function_run((struct cudaHostNodeParams){call_back, &(struct callback){callback, stream, userData}});
    return status;
}
