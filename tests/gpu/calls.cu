// Calls that move data, order work or change how a kernel runs, beyond the everyday ones.
#include "scenario.cuh"

#include <cstdlib>
#include <cuda.h>

constexpr unsigned WORDS = 256, BYTES = WORDS * sizeof(unsigned);

extern "C" __global__ void add_one(unsigned *words) { words[grid_thread()]++; }
extern "C" __global__ void add_two(unsigned *words) { words[grid_thread()] += 2; }

template <typename... Arguments> static void driver(const char *name, Arguments... arguments)
{
    auto function = reinterpret_cast<CUresult (*)(Arguments...)>(driver_function(name));
    CUresult result = function ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
    if (result != CUDA_SUCCESS) {
        fprintf(stderr, "%s: %d\n", name, result);
        exit(EXIT_FAILURE);
    }
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static cudaEvent_t new_event()
{
    cudaEvent_t event;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return event;
}

static CUcontext current_context()
{
    CUcontext context;
    driver("cuCtxGetCurrent", &context);
    return context;
}

// Each version of the batch, with two copies each.
SCENARIO(batches)
{
    struct {
        unsigned access_order = 1, hints_and_flags[5] = {};
    } in_stream_order;
    unsigned *words = counting_words(4 * WORDS);
    unsigned *destinations[] = {words, words + WORDS}, *sources[] = {words + 2 * WORDS, words + 3 * WORDS};
    size_t bytes[] = {BYTES, 64}, count = 2, attribute_count = 1, first = 0, failed = 0;
    cudaStream_t stream = new_stream();
    add_one<<<4, WORDS, 0, stream>>>(words);
    driver("cuMemcpyBatchAsync", destinations, sources, bytes, count, &in_stream_order, &first, attribute_count,
           &failed, stream);
    driver("cuMemcpyBatchAsync_v2", sources, destinations, bytes, count, &in_stream_order, &first, attribute_count,
           stream);
    print_words(words, 4 * WORDS);
}

#if CUDART_VERSION >= 13000
// 8 x 4 elements of an array of float2, and a box of 16 x 4 x 2 bytes.
SCENARIO(boxes)
{
    unsigned *words = counting_words(2 * WORDS);
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
    cudaMemcpy3DBatchOp boxes[2] = {};
    for (cudaMemcpy3DBatchOp &box : boxes) {
        box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
        box.src.op.ptr.ptr = words;
        box.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    }
    boxes[0].dst.type = cudaMemcpyOperandTypeArray;
    check(cudaMallocArray(&boxes[0].dst.op.array.array, &format, 8, 4));
    boxes[0].extent = {8, 4, 1};
    boxes[1].dst.op.ptr.ptr = words + WORDS;
    boxes[1].extent = {16, 4, 2};
    cudaStream_t stream = new_stream();
    add_one<<<1, WORDS, 0, stream>>>(words);
    check(cudaMemcpy3DBatchAsync(2, boxes, 0, stream));
    print_words(words, 2 * WORDS);
}
#endif

// Two streams, and then one that is new and must follow both.
SCENARIO(context_events)
{
    unsigned *words = counting_words(2 * WORDS);
    cudaEvent_t event = new_event();
    add_one<<<1, WORDS, 0, new_stream()>>>(words);
    add_one<<<1, WORDS, 0, new_stream()>>>(words + WORDS);
    driver("cuCtxRecordEvent", current_context(), event);
    driver("cuCtxWaitEvent", current_context(), event);
    add_two<<<2, WORDS, 0, new_stream()>>>(words);
    print_words(words, 2 * WORDS);
}

// A flag, and then an event that a launch records, each order two streams.
SCENARIO(signals)
{
    unsigned *words = counting_words(WORDS), *flag = counting_words(1);
    cudaStream_t first = new_stream(), second = new_stream(), third = new_stream();
    add_one<<<1, WORDS, 0, first>>>(words);
    driver("cuStreamWriteValue32_v2", first, flag, 2U, 0U);
    driver("cuStreamWaitValue32_v2", second, flag, 1U, 0U);
    cudaLaunchAttribute attribute = {cudaLaunchAttributeLaunchCompletionEvent};
    attribute.val.launchCompletionEvent.event = new_event();
    cudaLaunchConfig_t config = {1, WORDS, 0, second, &attribute, 1};
    check(cudaLaunchKernelEx(&config, add_two, words));
    check(cudaStreamWaitEvent(third, attribute.val.launchCompletionEvent.event));
    add_one<<<1, 1, 0, third>>>(flag);
    print_words(words, WORDS);
}

// A peer copy between two contexts, which one GPU is enough for.
SCENARIO(peer_contexts)
{
    unsigned *words = counting_words(WORDS), *others = nullptr;
    CUcontext own = current_context(), other;
    driver("cuCtxCreate_v2", &other, 0U, 0);
    driver("cuMemAlloc_v2", &others, size_t{BYTES});
    driver("cuCtxPopCurrent_v2", &other);
    add_one<<<1, WORDS, 0, new_stream()>>>(words);
    driver("cuMemcpyPeer", others, other, words, own, size_t{BYTES});
    add_two<<<1, WORDS, 0, new_stream()>>>(counting_words(WORDS));
    driver("cuCtxDestroy_v2", other);
    print_words(words, WORDS);
}

// Each wish takes the place of the one before, for add_one alone.
SCENARIO(cache_configs)
{
    unsigned *words = counting_words(WORDS);
    cudaKernel_t kernel;
    add_one<<<1, WORDS>>>(words);
    check(cudaDeviceSetCacheConfig(cudaFuncCachePreferEqual));
    add_one<<<1, WORDS>>>(words);
    check(cudaGetKernel(&kernel, (const void *)add_one));
    driver("cuKernelSetCacheConfig", kernel, CU_FUNC_CACHE_PREFER_SHARED, 0);
    add_one<<<1, WORDS>>>(words);
    check(cudaFuncSetCacheConfig(add_one, cudaFuncCachePreferL1));
    add_one<<<1, WORDS>>>(words);
    check(cudaFuncSetAttribute(add_one, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
    add_one<<<1, WORDS>>>(words);
    add_two<<<1, WORDS>>>(words);
    print_words(words, WORDS);
}

SCENARIO(l2_window)
{
    unsigned *words = counting_words(WORDS);
    cudaStream_t stream = new_stream();
    cudaStreamAttrValue value = {};
    value.accessPolicyWindow = {words, BYTES, 1, cudaAccessPropertyStreaming, cudaAccessPropertyStreaming};
    check(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    add_one<<<1, WORDS, 0, stream>>>(words);
    print_words(words, WORDS);
}
