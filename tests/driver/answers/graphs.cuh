// Graphs: their nodes, their memory and their user objects.

static CUgraph graph, other_graph;
static CUgraphExec executable, other_executable;
static CUgraphNode node, other_node;

static long long node_types(CUgraph of)
{
    CUgraphNode nodes[8];
    CUgraphNodeType type;
    size_t count = 8;
    long long digits = 1;
    cuGraphGetNodes(of, nodes, &count);
    for (size_t i = 0; i < count; i++)
        cuGraphNodeGetType(nodes[i], &type), digits = digits * 100 + type;
    return digits;
}

static void graph_nodes()
{
    set_up(), cuGraphCreate(&graph, 0);
    void *arguments[] = {&device, &number};
    CUDA_KERNEL_NODE_PARAMS kernel = {store, 2, 1, 1, 1, 1, 1, 0, arguments}, found_kernel;
    CUDA_MEMSET_NODE_PARAMS fill = {device + 4, 0, 3, 4, 1, 1}, found_fill;
    CUDA_MEMCPY3D copy = {}, found_copy;
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = device,
    copy.dstDevice = device + 8;
    copy.WidthInBytes = 8, copy.Height = copy.Depth = 1;
    CUgraphNode both[2], last;
    number = 30;
    SHOW(cuGraphAddKernelNode(&both[0], graph, nullptr, 0, &kernel));
    SHOW(cuGraphAddMemsetNode(&both[1], graph, nullptr, 0, &fill, context));
    SHOW(cuGraphAddMemcpyNode(&node, graph, both, 2, &copy, context));
    CUgraphNodeParams general = {CU_GRAPH_NODE_TYPE_EVENT_RECORD};
    general.eventRecord.event = event;
    SHOW(cuGraphAddNode(&last, graph, &node, nullptr, 1, &general));
    VALUE(node_types(graph));
    BOTH(cuGraphKernelNodeGetParams(both[0], &found_kernel), found_kernel.func == store);
    VALUE(*(int *)found_kernel.kernelParams[1] * 10 + found_kernel.gridDimX);
    BOTH(cuGraphMemsetNodeGetParams(both[1], &found_fill), found_fill.value * 10 + found_fill.elementSize);
    BOTH(cuGraphMemcpyNodeGetParams(node, &found_copy), (found_copy.dstDevice - device) * 10 + found_copy.WidthInBytes);
    SHOW(cuGraphKernelNodeGetParams(node, &found_kernel));
    CUevent found_event;
    BOTH(cuGraphEventRecordNodeGetEvent(last, &found_event), found_event == event);
    SHOW(cuGraphEventWaitNodeGetEvent(last, &found_event));
    CUkernelNodeAttrValue value = {};
    value.priority = -2;
    SHOW(cuGraphKernelNodeSetAttribute(both[0], CU_LAUNCH_ATTRIBUTE_PRIORITY, &value));
    BOTH(cuGraphKernelNodeGetAttribute(both[0], CU_LAUNCH_ATTRIBUTE_PRIORITY, &value), value.priority);
    BOTH(cuGraphKernelNodeGetAttribute(both[0], CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &value), value.clusterDim.x);
    SHOW(cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value));
    CUDA_GRAPH_INSTANTIATE_PARAMS wishes = {CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY};
    cuuint64_t found_flags;
    BOTH(cuGraphInstantiateWithParams(&executable, graph, &wishes), wishes.result_out);
    BOTH(cuGraphExecGetFlags(executable, &found_flags), found_flags);
    BOTH(cuGraphLaunch(executable, stream), word_at(device + 8) + word_at(device + 12));
    number = 50;
    SHOW(cuGraphExecKernelNodeSetParams(executable, both[0], &kernel));
    general = {CU_GRAPH_NODE_TYPE_MEMSET}, general.memset = {device + 4, 0, 4, 4, 1, 1, context};
    SHOW(cuGraphExecNodeSetParams(executable, both[1], &general));
    SHOW(cuGraphNodeSetParams(both[0], &general));
    BOTH(cuGraphLaunch(executable, stream), word_at(device + 8) + word_at(device + 12));
    SHOW(cuGraphDebugDotPrint(graph, "graph.dot", 0));
    VALUE(strstr(contents("graph.dot"), "digraph") && strstr(contents("graph.dot"), "store"));
    SHOW(cuGraphDebugDotPrint(graph, "none/graph.dot", 0));
    SHOW(cuStreamUpdateCaptureDependencies(stream, &last, nullptr, 1, 0));
    SHOW(cuStreamBeginCaptureToGraph(stream, graph, &last, nullptr, 1, CU_STREAM_CAPTURE_MODE_GLOBAL));
    run(store, device + 8, 60, stream);
    SHOW(cuStreamUpdateCaptureDependencies(stream, &node, nullptr, 1, CU_STREAM_ADD_CAPTURE_DEPENDENCIES));
    run(store, device + 12, 1, stream);
    BOTH(cuStreamEndCapture(stream, &other_graph), other_graph == graph);
    BOTH(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &size), size);
    cuGraphInstantiate(&executable, graph, 0);
    BOTH(cuGraphLaunch(executable, stream), word_at(device + 8) + word_at(device + 12));
}

static long long graph_mib(CUgraphMem_attribute attribute)
{
    cuuint64_t bytes = 0;
    cuCtxSynchronize(), cuDeviceGetGraphMemAttribute(0, attribute, &bytes);
    return bytes / MIB;
}

static void graph_memory()
{
    CUDA_MEM_ALLOC_NODE_PARAMS wish = {{CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}}}, found;
    CUgraph clone;
    set_up(), cuGraphCreate(&graph, 0), cuGraphCreate(&other_graph, 0);
    SHOW(cuGraphAddMemAllocNode(&node, graph, nullptr, 0, &wish));
    wish.bytesize = 64 * MIB;
    long long before = free_mib();
    BOTH(cuGraphAddMemAllocNode(&node, graph, nullptr, 0, &wish), before - free_mib());
    BOTH(cuGraphMemAllocNodeGetParams(node, &found), found.dptr == wish.dptr && found.bytesize == wish.bytesize);
    CUDA_MEMSET_NODE_PARAMS fill = {wish.dptr, 0, 8, 4, 1, 1};
    SHOW(cuGraphAddMemsetNode(&other_node, graph, &node, 1, &fill, context));
    SHOW(cuGraphClone(&clone, graph));
    SHOW(cuGraphRemoveDependencies(graph, &node, &other_node, nullptr, 1));
    SHOW(cuGraphDestroyNode(other_node));
    SHOW(cuGraphAddChildGraphNode(&other_node, other_graph, nullptr, 0, graph));
    SHOW(cuGraphAddMemFreeNode(&other_node, other_graph, nullptr, 0, device));
    SHOW(cuGraphInstantiate(&executable, graph, 0));
    SHOW(cuGraphInstantiate(&other_executable, graph, 0));
    VALUE(graph_mib(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT));
    BOTH(cuGraphLaunch(executable, stream), word_at(wish.dptr));
    VALUE(graph_mib(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuMemFreeAsync(wish.dptr, stream));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuMemFree(wish.dptr));
    SHOW(cuMemFree(wish.dptr));
    SHOW(cuGraphExecDestroy(executable));
    SHOW(cuGraphInstantiate(&executable, graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuGraphLaunch(executable, stream));
    SHOW(cuGraphAddMemFreeNode(&other_node, other_graph, nullptr, 0, wish.dptr));
    BOTH(cuGraphMemFreeNodeGetParams(other_node, &address), address == wish.dptr);
    SHOW(cuGraphAddMemFreeNode(&other_node, other_graph, nullptr, 0, wish.dptr));
    SHOW(cuGraphInstantiate(&other_executable, other_graph, 0));
    SHOW(cuGraphLaunch(other_executable, stream));
    SHOW(cuGraphLaunch(other_executable, stream));
    VALUE(graph_mib(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
    BOTH(cuDeviceGraphMemTrim(0), graph_mib(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
    VALUE(graph_mib(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH));
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    SHOW(cuMemAllocAsync(&address, 4, stream));
    run(store, address, 23, stream), cuMemcpyDtoDAsync(device, address, 4, stream);
    SHOW(cuMemFreeAsync(address, stream));
    BOTH(cuStreamEndCapture(stream, &graph), node_types(graph));
    cuGraphInstantiate(&executable, graph, 0), cuGraphLaunch(executable, stream);
    BOTH(cuGraphLaunch(executable, stream), word_at(device));
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    SHOW(cuMemFreeAsync(device, stream));
    SHOW(cuStreamEndCapture(stream, &graph));
}

// The driver calls a destructor on a thread of its own, a little later.
static int destroyed()
{
    cuCtxSynchronize(), usleep(50000);
    return number;
}

static void user_objects()
{
    CUuserObject object;
    CUhostFn count = [](void *counter) { ++*(int *)counter; };
    set_up(), cuGraphCreate(&graph, 0), cuGraphAddEmptyNode(&node, graph, nullptr, 0);
    SHOW(cuUserObjectCreate(&object, &number, count, 1, 0));
    SHOW(cuUserObjectCreate(&object, &number, count, 0, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    SHOW(cuUserObjectCreate(&object, &number, count, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    SHOW(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    BOTH(cuUserObjectRelease(object, 1), destroyed());
    cuGraphInstantiate(&executable, graph, 0), cuGraphClone(&other_graph, graph);
    BOTH(cuGraphDestroy(graph), destroyed());
    BOTH(cuGraphReleaseUserObject(other_graph, object, 1), destroyed());
    BOTH(cuGraphExecDestroy(executable), destroyed());
}
