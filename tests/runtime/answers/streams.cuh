// Streams, events, and which calls make the host wait.

static cudaError_t set_window(size_t bytes, float hit_ratio, cudaAccessProperty on_miss)
{
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow = {device, bytes, hit_ratio, cudaAccessPropertyPersisting, on_miss};
    return cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
}

static cudaError_t set_attribute(cudaStreamAttrID id, int setting)
{
    cudaStreamAttrValue value = {};
    value.priority = setting;
    return cudaStreamSetAttribute(stream, id, &value);
}

static void streams()
{
    cudaStream_t made;
    cudaEvent_t made_event;
    set_up();
    SHOW(cudaStreamCreateWithFlags(&made, 2));
    SHOW(cudaStreamCreateWithPriority(&made, 0, -100));
    VALUE(cudaStreamGetPriority(made, &number), number);
    SHOW(cudaStreamDestroy(cudaStreamLegacy));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaEventCreateWithFlags(&made_event, 8));
    SHOW(cudaEventCreateWithFlags(&made_event, cudaEventInterprocess));
    SHOW(cudaEventCreateWithFlags(&made_event, cudaEventInterprocess | cudaEventDisableTiming));
    SHOW(cudaEventRecordWithFlags(event, stream, 2));
    SHOW(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    SHOW(cudaStreamWaitEvent(stream, event, 2));
    SHOW(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    SHOW(cudaStreamWaitEvent(stream, nullptr));
    SHOW(cudaEventSynchronize(other_event));
    SHOW(cudaEventQuery(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaEventElapsedTime(nullptr, event, event));
    SHOW(cudaStreamAddCallback(stream, no_callback, nullptr, 1));
    SHOW(set_window(4096, 0.5, cudaAccessPropertyStreaming));
    SHOW(set_window(4096, 1.5, cudaAccessPropertyStreaming));
    SHOW(set_window(4096, -1, cudaAccessPropertyStreaming));
    SHOW(set_window(4096, 0.5, cudaAccessPropertyPersisting));
    SHOW(set_window(1 << 30, 0.5, cudaAccessPropertyStreaming));
    SHOW(set_window(0, 0, cudaAccessPropertyNormal));
    SHOW(set_attribute(cudaLaunchAttributeCooperative, 1));
    SHOW(set_attribute(cudaStreamAttrID(99), 1));
    SHOW(set_attribute(cudaStreamAttributeSynchronizationPolicy, 9));
    SHOW(set_attribute(cudaStreamAttributeSynchronizationPolicy, cudaSyncPolicySpin));
    SHOW(set_attribute(cudaStreamAttributeMemSyncDomain, 2));
    SHOW(set_attribute(cudaStreamAttributePriority, -2));
    VALUE(cudaStreamGetPriority(stream, &number), number);
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureMode(3)));
    cudaStreamCaptureMode mode = cudaStreamCaptureMode(3);
    SHOW(cudaThreadExchangeStreamCaptureMode(&mode));
    SHOW(cudaLaunchHostFunc(stream, nullptr, nullptr));
}

static void call_from_host_function(void *)
{
    SHOW(cudaGetDevice(&number));
    SHOW(cudaMalloc(&pointer, 4));
    SHOW(cudaEventQuery(other_event));
    SHOW(cudaMemsetAsync(device, 0, 4, side));
    LAUNCH(idle<<<1, 1, 0, side>>>());
}

static void host_functions()
{
    set_up();
    cudaLaunchHostFunc(stream, call_from_host_function, nullptr);
    SHOW(cudaStreamSynchronize(stream));
}

// On a GPU the sleep must outlast any call that does not wait. The emulator's calls take no simulated time.
static int sleep_milliseconds = 1;

__global__ void sleeping(int milliseconds)
{
    for (int i = 0; i < 10 * milliseconds; i++)
        __nanosleep(100000);
}

// The host has waited if a kernel that it launches after the call, on an unrelated stream, ends after the sleep.
template <class Call> static void print_wait(const char *text, Call call)
{
    static cudaEvent_t start, slept, later;
    if (!start)
        cudaEventCreate(&start), cudaEventCreate(&slept), cudaEventCreate(&later), sleeping<<<1, 1>>>(0);
    cudaDeviceSynchronize();
    cudaEventRecord(start, stream), sleeping<<<1, 1, 0, stream>>>(sleep_milliseconds), cudaEventRecord(slept, stream);
    cudaEventRecord(event, stream);
    cudaError_t status = call(), last = cudaGetLastError();
    idle<<<1, 1, 0, side>>>(), cudaEventRecord(later, side), cudaDeviceSynchronize();
    float sleep, until_later;
    cudaEventElapsedTime(&sleep, start, slept), cudaEventElapsedTime(&until_later, start, later);
    printf("%s: %s, last %s, %s\n", text, name_of(status), name_of(last),
           until_later > 0.9 * sleep ? "waits" : "returns");
}
#define WAIT(...) print_wait(#__VA_ARGS__, [] { return __VA_ARGS__; })

static cudaError_t poll_until_ready()
{
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        continue;
    return cudaEventQuery(event);
}

static void waits()
{
    static cudaStream_t made;
    set_up();
    WAIT(cudaStreamQuery(stream));
    WAIT(cudaStreamQuery(nullptr));
    WAIT(cudaStreamQuery(side));
    WAIT(cudaEventQuery(event));
    WAIT(poll_until_ready());
    WAIT(cudaStreamSynchronize(stream));
    WAIT(cudaStreamSynchronize(nullptr));
    WAIT(cudaStreamSynchronize(side));
    WAIT(cudaEventSynchronize(event));
    WAIT(cudaMalloc(&pointer, 1 << 20));
    WAIT(cudaFree(pointer + 1));
    WAIT(cudaFree(pointer));
    WAIT(cudaFree(nullptr));
    WAIT(cudaMallocAsync(&pointer, 1 << 20, stream));
    WAIT(cudaFreeAsync(pointer, stream));
    WAIT(cudaMallocAsync(&pointer, 1 << 20, stream));
    WAIT(cudaFree(pointer));
    WAIT(cudaMallocHost(&pointer, 1 << 20));
    WAIT(cudaFreeHost(pointer));
    WAIT(cudaHostRegister(pageable, sizeof pageable, 0));
    WAIT(cudaHostUnregister(pageable));
    WAIT(cudaMemset(device, 0, 4));
    WAIT(cudaMemset(pinned, 0, 4));
    WAIT(cudaMemsetAsync(pinned, 0, 4, stream));
    WAIT(cudaMemcpy(device, other_device, 4, cudaMemcpyDefault));
    WAIT(cudaMemcpy(device, pageable, 4, cudaMemcpyDefault));
    WAIT(cudaMemcpy(device, pageable, 1 << 16, cudaMemcpyDefault));
    WAIT(cudaMemcpy(device, pageable, 1 << 20, cudaMemcpyDefault));
    WAIT(cudaMemcpy(device, pinned, 4, cudaMemcpyDefault));
    WAIT(cudaMemcpy(pinned, device, 4, cudaMemcpyDefault));
    WAIT(cudaMemcpy(pageable, pinned, 4, cudaMemcpyDefault));
    WAIT(cudaMemcpy(pageable, device, 0, cudaMemcpyDefault));
    WAIT(cudaMemcpyToSymbol(variable, pageable, 4));
    WAIT(cudaMemcpyAsync(device, pageable, 4, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(device, pageable, 1 << 16, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(device, pageable, 1 << 20, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(pageable, device, 4, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(pageable, device, 0, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(pinned, device, 4, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(pageable, pinned, 4, cudaMemcpyDefault, stream));
    WAIT(cudaMemcpyAsync(pinned, pinned + 1, 4, cudaMemcpyDefault, stream));
    WAIT(cudaLaunchHostFunc(stream, nothing, nullptr));
    WAIT(cudaStreamAddCallback(stream, no_callback, nullptr, 0));
    WAIT(cudaStreamCreate(&made), cudaStreamWaitEvent(made, event), cudaStreamDestroy(made));
    WAIT(cudaMemGetInfo(&size, &size));
    WAIT(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    WAIT(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    WAIT(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 24));
    WAIT(cudaSetDeviceFlags(cudaDeviceSyncMemops));
    WAIT(cudaMemset(device, 0, 4));
    WAIT(cudaMemcpy(device, other_device, 4, cudaMemcpyDefault));
}
