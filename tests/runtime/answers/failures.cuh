// What calls return once a kernel has failed.

__global__ void asserting(unsigned limit)
{
    if (threadIdx.x == 0)
        printf("before the assertion\n");
    assert(threadIdx.x < limit);
}

__global__ void trapping() { __trap(); }

static void report(cudaStream_t, cudaError_t status, void *) { printf("the callback gets %s\n", name_of(status)); }
static void announce(void *) { puts("the host function runs"); }

static void after_failure()
{
    cudaDeviceProp properties;
    cudaFuncAttributes function;
    cudaPointerAttributes found;
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(on_thread(cudaGetLastError));
    SHOW(on_thread(allocate));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaStreamQuery(side));
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventQuery(other_event));
    SHOW(cudaEventElapsedTime(&milliseconds, other_event, other_event));
    SHOW(cudaEventCreate(&event));
    SHOW(cudaEventDestroy(other_event));
    SHOW(cudaStreamDestroy(side));
    SHOW(cudaMemcpy(pageable, device, 4, cudaMemcpyDefault));
    LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaFree(device));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaMemGetInfo(&size, &size));
    SHOW(cudaGetDevice(&number));
    SHOW(cudaGetDeviceCount(&number));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceFlags(&flags));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 0));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize));
    SHOW(cudaRuntimeGetVersion(&number));
    SHOW(cudaDriverGetVersion(&number));
    SHOW(cudaFuncGetAttributes(&function, idle));
    SHOW(cudaPointerGetAttributes(&found, device));
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&device, 4));
    LAUNCH(store<<<1, 1>>>(device, 7));
    SHOW(cudaMemcpy(pageable, device, 4, cudaMemcpyDefault));
    VALUE(pageable[0]);
}

// The sleep keeps the failure from showing before the host waits.
static void assertion()
{
    cudaFuncAttributes function;
    set_up();
    cudaFuncGetAttributes(&function, asserting), cudaEventRecord(other_event), cudaDeviceSynchronize();
    *pinned = 0, cudaLaunchHostFunc(stream, nothing, nullptr);
    sleeping<<<1, 1, 0, stream>>>(sleep_milliseconds);
    LAUNCH(asserting<<<1, 4, 0, stream>>>(2));
    LAUNCH(store<<<1, 1, 0, stream>>>(pinned, 1));
    SHOW(cudaLaunchHostFunc(stream, announce, nullptr));
    SHOW(cudaStreamSynchronize(stream));
    VALUE(*pinned);
    after_failure();
}

static void trap()
{
    set_up();
    cudaEventRecord(other_event);
    trapping<<<1, 1>>>();
    SHOW(cudaMemcpy(pageable, device, 4, cudaMemcpyDefault));
    SHOW(cudaStreamAddCallback(stream, report, nullptr, 0));
    after_failure();
}
