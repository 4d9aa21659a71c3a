// Graphs: captured over two streams, built by hand, nested, and updated.
#include "expect.cuh"

static cudaStream_t stream;

static void launch(cudaGraphExec_t executable)
{
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
}

// A diamond: the first kernel, two side by side, and a copy.
static cudaGraph_t capture(int *numbers, int digit)
{
    cudaStream_t side;
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    CHECK(cudaStreamCreate(&side));
    CHECK(cudaEventCreate(&fork));
    CHECK(cudaEventCreate(&join));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, stream>>>(numbers, 1);
    CHECK(cudaEventRecord(fork, stream));
    CHECK(cudaStreamWaitEvent(side, fork));
    append<<<1, 1, 0, side>>>(numbers + 1, digit);
    append<<<1, 1, 0, stream>>>(numbers, 2);
    CHECK(cudaEventRecord(join, side));
    CHECK(cudaStreamWaitEvent(stream, join));
    CHECK(cudaMemcpyAsync(numbers + 2, numbers + 1, sizeof(int), cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void captured()
{
    int *numbers = zeros<int>(3);
    cudaGraph_t graph = capture(numbers, 7);
    size_t nodes, roots, edges;
    CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
    CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
    CHECK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    EXPECT(nodes == 4 && roots == 1 && edges == 4 && fetch(numbers) == 0);
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo outcome;
    CHECK(cudaGraphInstantiate(&executable, graph));
    CHECK(cudaGraphDestroy(graph));
    launch(executable);
    CHECK(cudaGraphExecUpdate(executable, capture(numbers, 8), &outcome));
    launch(executable);
    EXPECT(fetch(numbers) == 1212 && fetch(numbers + 2) == 78);
    CHECK(cudaGraphExecDestroy(executable));
}

// The nodes are added last first.
static void by_hand()
{
    int *number = zeros<int>(1), digit = 4, calls = 0;
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams kernel = {(void *)append, 1, 1, 0, arguments, nullptr};
    cudaMemsetParams three = {number, 0, 3, 4, 1, 1};
    cudaHostNodeParams host = {[](void *count) { ++*(int *)count; }, &calls};
    cudaGraph_t graph, inner;
    cudaGraphNode_t nodes[4], inner_node;
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphCreate(&inner, 0));
    CHECK(cudaGraphAddKernelNode(&inner_node, inner, nullptr, 0, &kernel));
    CHECK(cudaGraphAddHostNode(&nodes[3], graph, nullptr, 0, &host));
    CHECK(cudaGraphAddChildGraphNode(&nodes[2], graph, nullptr, 0, inner));
    digit = 5;
    CHECK(cudaGraphAddKernelNode(&nodes[1], graph, nullptr, 0, &kernel));
    CHECK(cudaGraphAddMemsetNode(&nodes[0], graph, nullptr, 0, &three));
    CHECK(cudaGraphAddDependencies(graph, nodes, nodes + 1, nullptr, 3));
    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph));
    launch(executable);
    EXPECT(fetch(number) == 354 && calls == 1);
    digit = 6;
    CHECK(cudaGraphExecKernelNodeSetParams(executable, nodes[1], &kernel));
    launch(executable);
    EXPECT(fetch(number) == 364 && calls == 2);
}

int main()
{
    CHECK(cudaStreamCreate(&stream));
    captured();
    by_hand();
    puts("passed");
}
