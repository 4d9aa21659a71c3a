// Host code that is hard to follow: streams, graphs, threads, processes and bad endings.
#include "scenario.cuh"

#include <csignal>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <vector>

constexpr unsigned WORDS = 256, BYTES = WORDS * sizeof(unsigned);

extern "C" __global__ void scale(unsigned *words, unsigned factor)
{
    words[grid_thread()] = words[grid_thread()] * factor + 1;
}

extern "C" __global__ void combine(unsigned *words, const unsigned *others)
{
    words[grid_thread()] ^= others[grid_thread()];
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void order(cudaStream_t earlier, cudaStream_t later)
{
    cudaEvent_t event;
    check(cudaEventCreate(&event));
    check(cudaEventRecord(event, earlier));
    check(cudaStreamWaitEvent(later, event));
}

// A memset, two kernels side by side, and one that needs both.
static void fork_and_join(unsigned *words, cudaStream_t stream, unsigned factor)
{
    cudaStream_t side = new_stream();
    check(cudaMemsetAsync(words, 1, 64, stream));
    order(stream, side);
    scale<<<1, WORDS, 0, stream>>>(words, factor);
    scale<<<2, WORDS / 2, 0, side>>>(words + WORDS, 5);
    order(side, stream);
    combine<<<1, WORDS, 0, stream>>>(words, words + WORDS);
}

SCENARIO(streams)
{
    unsigned *words = counting_words(2 * WORDS), *pinned = nullptr;
    cudaStream_t stream = new_stream();
    check(cudaMallocHost(&pinned, BYTES));
    fork_and_join(words, stream, 3);
    check(cudaMemcpyAsync(pinned, words, BYTES, cudaMemcpyDeviceToHost, stream));
    print_words(words, WORDS);
}

static cudaGraph_t captured_graph(unsigned *words, cudaStream_t stream, unsigned factor)
{
    cudaGraph_t graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    fork_and_join(words, stream, factor);
    check(cudaStreamEndCapture(stream, &graph));
    return graph;
}

SCENARIO(captured_graph)
{
    unsigned *words = counting_words(2 * WORDS);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = captured_graph(words, stream, 3);
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo result;
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphDestroy(graph));
    check(cudaGraphLaunch(executable, stream));
    check(cudaGraphExecUpdate(executable, captured_graph(words, stream, 7), &result));
    check(cudaGraphLaunch(executable, stream));
    print_words(words, WORDS);
    check(cudaGraphExecDestroy(executable));
}

SCENARIO(built_graph)
{
    unsigned *words = counting_words(2 * WORDS), factor = 3;
    void *arguments[] = {&words, &factor};
    cudaKernelNodeParams kernel = {(void *)scale, 1, WORDS, 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t first, copy, child;
    cudaGraphExec_t executable;
    check(cudaGraphCreate(&graph, 0));
    check(cudaGraphAddKernelNode(&first, graph, nullptr, 0, &kernel));
    check(cudaGraphAddMemcpyNode1D(&copy, graph, &first, 1, words + WORDS, words, BYTES, cudaMemcpyDeviceToDevice));
    check(cudaGraphAddChildGraphNode(&child, graph, &copy, 1, captured_graph(words, new_stream(), 9)));
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphLaunch(executable, nullptr));
    factor = 11;
    check(cudaGraphExecKernelNodeSetParams(executable, first, &kernel));
    check(cudaGraphLaunch(executable, nullptr));
    check(cudaGraphNodeSetEnabled(executable, first, 0));
    check(cudaGraphLaunch(executable, nullptr));
    print_words(words, WORDS);
}

SCENARIO(allocating_graph)
{
    unsigned *words = counting_words(WORDS), *scratch = nullptr;
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    check(cudaMallocAsync(&scratch, BYTES, stream));
    check(cudaMemsetAsync(scratch, 7, BYTES, stream));
    combine<<<1, WORDS, 0, stream>>>(words, scratch);
    check(cudaFreeAsync(scratch, stream));
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph));
    check(cudaGraphLaunch(executable, stream));
    print_words(words, WORDS);
}

SCENARIO(threads)
{
    unsigned *words = counting_words(4 * WORDS);
    std::vector<std::thread> threads;
    for (unsigned i = 0; i < 4; i++)
        threads.emplace_back([=] {
            for (unsigned turn = 0; turn < 5; turn++)
                scale<<<1, WORDS, 0, cudaStreamPerThread>>>(words + i * WORDS, i + turn);
            check(cudaStreamSynchronize(cudaStreamPerThread));
        });
    for (std::thread &thread : threads)
        thread.join();
    print_words(words, 4 * WORDS);
}

SCENARIO(region)
{
    unsigned *words = counting_words(2 * WORDS);
    nvtxRangePushA("step");
    scale<<<1, WORDS>>>(words, 3);
    check(cudaProfilerStart());
    nvtxRangePushA("layer 1");
    scale<<<2, WORDS>>>(words, 5);
    nvtxRangePop();
    combine<<<1, WORDS>>>(words, words + WORDS);
    check(cudaProfilerStop());
    scale<<<1, WORDS>>>(words, 7);
    nvtxRangePop();
    print_words(words, WORDS);
}

static unsigned *scale_once()
{
    unsigned *words = counting_words(WORDS);
    scale<<<1, WORDS>>>(words, 3);
    print_words(words, WORDS);
    return words;
}

// Launches that differ only in their pointer, one with another factor, and a large grid.
SCENARIO(repeats)
{
    constexpr unsigned LARGE_BLOCKS = 65536;
    unsigned *words = counting_words(LARGE_BLOCKS * WORDS);
    for (unsigned i = 0; i < 5; i++)
        scale<<<1, WORDS>>>(words + i * WORDS, i < 4 ? 3 : 5);
    scale<<<LARGE_BLOCKS, WORDS>>>(words, 3);
    print_words(words, LARGE_BLOCKS * WORDS);
}

#ifdef __CUDACC_RDC__
extern "C" __global__ void delegate(unsigned *words) { scale<<<1, WORDS>>>(words, 7); }

// A kernel that launches from the device, between two of its module that do not.
SCENARIO(children)
{
    unsigned *words = scale_once();
    delegate<<<1, 1>>>(words);
    scale<<<1, WORDS>>>(words, 5);
    print_words(words, WORDS);
}
#endif

SCENARIO(reset)
{
    scale_once();
    check(cudaDeviceReset());
    scale_once();
}

SCENARIO(bad_launch)
{
    scale<<<1, 2048>>>(scale_once(), 3);
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
    scale_once();
}

SCENARIO(crash)
{
    scale_once();
    raise(SIGKILL);
}

SCENARIO(fault)
{
    combine<<<1, WORDS>>>(scale_once(), nullptr);
    check(cudaDeviceSynchronize());
}
