// Stream capture and graphs.

static cudaStreamCaptureStatus capture_status;

// What the call returns during a capture in which `event` was recorded, and how the capture then ends.
template <class Call> static void print_capture(const char *text, cudaStreamCaptureMode mode, Call call)
{
    cudaGraph_t captured;
    cudaStreamBeginCapture(stream, mode), idle<<<1, 1, 0, stream>>>(), cudaEventRecord(event, stream);
    cudaError_t status = call(), ending = cudaStreamEndCapture(stream, &captured);
    printf("mode %d, %s: %s, ends %s\n", mode, text, name_of(status), name_of(ending));
    cudaGetLastError();
}
#define IN_MODE(mode, ...) print_capture(#__VA_ARGS__, cudaStreamCaptureMode##mode, [] { return __VA_ARGS__; })
#define CAPTURING(...) IN_MODE(Global, __VA_ARGS__), IN_MODE(Relaxed, __VA_ARGS__)

template <class Call> static cudaError_t on_thread(Call call)
{
    cudaError_t status;
    std::thread([&] { status = call(); }).join();
    return status;
}

static cudaError_t allocate() { return cudaMalloc(&pointer, 4); }
static cudaError_t end_capture() { return cudaStreamEndCapture(stream, &graph); }

static cudaError_t allocate_in_mode(cudaStreamCaptureMode mode)
{
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t status = allocate();
    cudaThreadExchangeStreamCaptureMode(&mode);
    return status;
}

static cudaError_t wait_from_other_capture(cudaEvent_t awaited)
{
    cudaStreamBeginCapture(side, cudaStreamCaptureModeRelaxed);
    cudaError_t status = cudaStreamWaitEvent(side, awaited);
    printf("the other capture ends %s; ", name_of(cudaStreamEndCapture(side, &graph)));
    return status;
}

static void spoil() { cudaStreamQuery(stream), cudaGetLastError(); }

static void captures()
{
    static cudaStream_t made;
    static cudaEvent_t made_event;
    static cudaFuncAttributes function;
    set_up();
    cudaEventRecord(other_event, side), idle<<<1, 1, 0, side>>>(), cudaDeviceSynchronize();
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), idle<<<1, 1, 0, stream>>>(), end_capture();
    cudaGraphInstantiate(&executable, graph);
    CAPTURING(allocate());
    CAPTURING(cudaMalloc(&pointer, 0));
    CAPTURING(cudaFree(nullptr));
    allocate(), CAPTURING(cudaFree(pointer));
    CAPTURING(cudaMallocPitch(&pointer, &size, 4, 4));
    CAPTURING(cudaMallocHost(&pointer, 4));
    CAPTURING(cudaFreeHost(pointer));
    CAPTURING(cudaHostRegister(pageable, 4096, 0));
    CAPTURING(cudaHostUnregister(pageable));
    CAPTURING(cudaMallocAsync(&pointer, 4, side));
    CAPTURING(cudaFreeAsync(pointer, side));
    CAPTURING(cudaFreeAsync(other_device, stream));
    CAPTURING(cudaEventQuery(event));
    CAPTURING(cudaEventSynchronize(event));
    CAPTURING(cudaEventElapsedTime(&milliseconds, other_event, event));
    CAPTURING(cudaEventQuery(other_event));
    CAPTURING(cudaEventSynchronize(other_event));
    CAPTURING(cudaEventElapsedTime(&milliseconds, other_event, other_event));
    CAPTURING(cudaStreamWaitEvent(stream, other_event));
    CAPTURING(cudaStreamWaitEvent(stream, other_event, cudaEventWaitExternal));
    CAPTURING(cudaStreamWaitEvent(nullptr, event));
    CAPTURING(cudaEventRecord(other_event, nullptr));
    CAPTURING(wait_from_other_capture(event));
    CAPTURING(cudaStreamQuery(stream));
    CAPTURING(cudaStreamQuery(side));
    CAPTURING(cudaStreamQuery(nullptr));
    CAPTURING(cudaStreamSynchronize(side));
    CAPTURING(cudaDeviceSynchronize());
    CAPTURING(cudaStreamIsCapturing(nullptr, &capture_status));
    CAPTURING(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CAPTURING(cudaStreamWaitEvent(side, event), cudaStreamEndCapture(side, &graph));
    CAPTURING(cudaStreamAddCallback(stream, no_callback, nullptr, 0));
    CAPTURING(cudaLaunchHostFunc(stream, nothing, nullptr));
    CAPTURING(cudaMemcpy(device, pageable, 4, cudaMemcpyDefault));
    CAPTURING(cudaMemset(device, 0, 4));
    CAPTURING(cudaMemcpyAsync(pageable, device, 4, cudaMemcpyDefault, stream));
    CAPTURING(cudaMemcpyAsync(pageable, device, 4, cudaMemcpyDefault, side));
    CAPTURING(cudaMemcpyAsync(nullptr, device, 4, cudaMemcpyDefault, stream));
    CAPTURING(cudaLaunchKernel(idle, 1, 2048, nullptr, 0, stream));
    CAPTURING(cudaGraphLaunch(executable, stream));
    CAPTURING(cudaGraphLaunch(executable, side));
    CAPTURING(cudaGraphUpload(executable, stream));
    CAPTURING(cudaStreamCreate(&made), cudaStreamDestroy(made));
    CAPTURING(cudaEventCreate(&made_event), cudaEventDestroy(made_event));
    CAPTURING(cudaStreamGetFlags(stream, &flags));
    CAPTURING(cudaMemGetInfo(&size, &size));
    CAPTURING(cudaFuncGetAttributes(&function, idle));
    CAPTURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    CAPTURING(spoil(), cudaLaunchKernel(idle, 1, 1, nullptr, 0, stream));
    CAPTURING(spoil(), cudaMemsetAsync(device, 0, 4, stream));
    CAPTURING(spoil(), cudaEventRecord(event, stream));
    CAPTURING(spoil(), cudaStreamWaitEvent(side, event));
    CAPTURING(spoil(), cudaStreamSynchronize(stream));
    CAPTURING(spoil(), allocate());
    IN_MODE(ThreadLocal, allocate());
    IN_MODE(Global, allocate_in_mode(cudaStreamCaptureModeRelaxed));
    IN_MODE(Global, allocate_in_mode(cudaStreamCaptureModeThreadLocal));
    IN_MODE(Global, on_thread(allocate));
    IN_MODE(ThreadLocal, on_thread(allocate));
    IN_MODE(Global, on_thread([] { return allocate_in_mode(cudaStreamCaptureModeThreadLocal); }));
    IN_MODE(Relaxed, on_thread(end_capture));
    IN_MODE(Relaxed, cudaSuccess);
    SHOW(cudaEventQuery(event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&milliseconds, event, event));
    SHOW(cudaStreamWaitEvent(side, event));
    SHOW(wait_from_other_capture(event));
    SHOW(cudaEventRecord(event, stream), cudaEventSynchronize(event));
    cudaStreamBeginCapture(side, cudaStreamCaptureModeGlobal);
    SHOW(cudaStreamIsCapturing(nullptr, &capture_status));
    SHOW(cudaMemcpy(device, pageable, 4, cudaMemcpyDefault));
    SHOW(cudaMemset(device, 0, 4));
    LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaStreamEndCapture(side, &graph));
    IN_MODE(Global, on_thread(end_capture));
    IN_MODE(Global, cudaStreamGetCaptureInfo(stream, &capture_status, nullptr, &graph), cudaGraphDestroy(graph));
}

static void graphs()
{
    cudaGraph_t other, clone;
    cudaGraphNode_t empty, kernel, copy, fill, rows, made, stranger, found[4];
    cudaGraphEdgeData edge = {}, edges[4];
    cudaGraphExecUpdateResultInfo update;
    cudaKernelNodeParams launch = {(void *)idle, 1, 1};
    set_up();
    cudaMemsetParams one_row = {device, 0, 0, 4, 16, 1}, two_rows = {device, 256, 0, 4, 16, 2}, changed;
    cudaGraphCreate(&graph, 0), cudaGraphCreate(&other, 0), cudaGraphAddEmptyNode(&stranger, other, nullptr, 0);
    SHOW(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(&made, graph, nullptr, 1));
    SHOW(cudaGraphAddEmptyNode(&made, graph, &stranger, 1));
    found[0] = found[1] = empty;
    SHOW(cudaGraphAddEmptyNode(&made, graph, found, 2));
    SHOW(cudaGraphAddKernelNode(&kernel, graph, &empty, 1, &launch));
    SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, device, pinned, 4, cudaMemcpyDefault));
    SHOW(cudaGraphAddMemcpyNode1D(&made, other, nullptr, 0, device, pinned, 0, cudaMemcpyDefault));
    SHOW(cudaGraphAddMemsetNode(&fill, graph, &copy, 1, &one_row));
    SHOW(cudaGraphAddMemsetNode(&rows, graph, &fill, 1, &two_rows));
    SHOW(changed = one_row, changed.width = 0, cudaGraphAddMemsetNode(&made, other, nullptr, 0, &changed));
    SHOW(changed = one_row, changed.dst = (char *)device + 1,
         cudaGraphAddMemsetNode(&made, other, nullptr, 0, &changed));
    SHOW(cudaGraphAddEventRecordNode(&made, other, nullptr, 0, nullptr));
    SHOW(cudaGraphAddDependencies(graph, &empty, &kernel, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, &empty, &empty, nullptr, 1));
    SHOW(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
    SHOW(cudaGraphRemoveDependencies(graph, &empty, &copy, nullptr, 1));
    SHOW(size = 4, cudaGraphGetEdges(graph, nullptr, nullptr, edges, &size));
    SHOW(size = 4, cudaGraphGetEdges(graph, found, nullptr, nullptr, &size));
    SHOW(size = 4, cudaGraphNodeGetDependencies(kernel, nullptr, edges, &size));
    SHOW(size = 0, cudaGraphGetNodes(graph, found, &size));
    SHOW(cudaGraphKernelNodeSetParams(copy, &launch));
    SHOW(cudaGraphInstantiate(&executable, graph, 16));
    SHOW(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUpload));
    SHOW(cudaGraphInstantiate(&executable, graph, 1 | cudaGraphInstantiateFlagDeviceLaunch));
    SHOW(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    SHOW(cudaGraphNodeSetEnabled(executable, empty, 0));
    SHOW(cudaGraphNodeGetEnabled(executable, empty, &flags));
    SHOW(cudaGraphNodeSetEnabled(executable, stranger, 0));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, device, pinned, 8, cudaMemcpyDefault));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, device, pinned, 0, cudaMemcpyDefault));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, device, other_device, 4, cudaMemcpyDefault));
    SHOW(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, device, pageable, 4, cudaMemcpyDefault));
    cudaMemcpy3DParms box = volume(64, 8, {}, {32, 8, 2});
    SHOW(box.srcPtr.ptr = pinned, cudaGraphExecMemcpyNodeSetParams(executable, copy, &box));
    SHOW(cudaGraphExecMemsetNodeSetParams(executable, fill, &two_rows));
    SHOW(changed = one_row, changed.width = 8, cudaGraphExecMemsetNodeSetParams(executable, fill, &changed));
    SHOW(changed = one_row, changed.dst = pinned, cudaGraphExecMemsetNodeSetParams(executable, fill, &changed));
    SHOW(changed = two_rows, changed.width = 8, cudaGraphExecMemsetNodeSetParams(executable, rows, &changed));
    SHOW(changed = two_rows, changed.value = 1, cudaGraphExecMemsetNodeSetParams(executable, rows, &changed));
    SHOW(cudaGraphExecUpdate(executable, other, &update));
    VALUE(update.result), VALUE(update.errorNode != nullptr);
    cudaGraphClone(&clone, graph), cudaGraphNodeFindInClone(&made, rows, clone);
    SHOW(cudaGraphNodeFindInClone(&stranger, rows, other));
    SHOW(changed = two_rows, changed.height = 3, cudaGraphMemsetNodeSetParams(made, &changed));
    SHOW(cudaGraphExecUpdate(executable, clone, &update));
    VALUE(update.result), VALUE(update.errorNode == made);
    SHOW(cudaGraphAddDependencies(graph, &rows, &empty, nullptr, 1));
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphInstantiate(&executable, graph, 0));
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch),
        cudaGraphAddKernelNode(&made, graph, nullptr, 0, &launch);
    cudaGraphAddEmptyNode(&empty, graph, nullptr, 0);
    edge.from_port = cudaGraphKernelNodePortProgrammatic, edge.type = cudaGraphDependencyTypeProgrammatic;
    SHOW(cudaGraphAddDependencies(graph, &empty, &made, &edge, 1));
    SHOW(cudaGraphAddDependencies(graph, &kernel, &made, &edge, 1));
    SHOW(size = 4, cudaGraphNodeGetDependencies(made, found, nullptr, &size));
    SHOW(cudaGraphNodeGetDependencies(made, nullptr, nullptr, &size));
    VALUE(size = 4, cudaGraphNodeGetDependentNodes(kernel, found, edges, &size), edges[0].type);
    SHOW(cudaGraphRemoveDependencies(graph, &kernel, &made, nullptr, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &kernel, &made, &edge, 1));
    SHOW(cudaGraphLaunch(nullptr, stream));
    SHOW(cudaGraphExecDestroy(nullptr));
    SHOW(cudaGraphDestroy(nullptr));
}
