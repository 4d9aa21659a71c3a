/* Streaming kernels in the usual style, one element to a thread, for the DRAM, L2 and copy topics. */
#ifndef VALIDATE_MICRO_STREAMS_CUH
#define VALIDATE_MICRO_STREAMS_CUH

#include "validate/micro/device.cuh"

template <typename Element, int READS, int WRITES>
static __global__ void stream_elements(const Element *in, Element *result, size_t count, unsigned *out)
{
    size_t i = thread_id();
    unsigned sum = (unsigned)i;
#pragma unroll
    for (int array = 0; array < READS; array++)
        sum += fold(in[array * count + i]);
#pragma unroll
    for (int array = 0; array < WRITES; array++)
        result[array * count + i] = filled<Element>(sum);
    if (WRITES == 0)
        keep(sum, out);
}

/* Moves `bytes` in all (a little less if they do not divide), at the start of the arena. */
template <typename Element, int READS, int WRITES, bool IN_PLACE = false> static void stream(size_t bytes)
{
    const unsigned threads = 256;
    size_t count = bytes / (READS + WRITES) / sizeof(Element) / threads * threads;
    Element *in = (Element *)gpu().arena;
    launch(stream_elements<Element, READS, WRITES>, {unsigned(count / threads), threads}, in,
           IN_PLACE ? in : in + READS * count, count, gpu().out);
}

struct StreamKind {
    const char *name;
    void (*run)(size_t bytes);
};

static const StreamKind STREAM_KINDS[] = {
    {"read", stream<uint4, 1, 0>},
    {"write", stream<uint4, 0, 1>},
    {"copy", stream<uint4, 1, 1>},
    {"read2_write1", stream<uint4, 2, 1>},
    {"read3_write1", stream<uint4, 3, 1>},
    {"read1_write2", stream<uint4, 1, 2>},
    {"update", stream<uint4, 1, 1, true>},
    {"read4", stream<uint4, 4, 0>},
    {"write4", stream<uint4, 0, 4>},
    {"read_4_bytes", stream<unsigned, 1, 0>},
    {"copy_4_bytes", stream<unsigned, 1, 1>},
    {"read2_write1_4_bytes", stream<unsigned, 2, 1>},
};

/* One thread on the chosen SM times a load from each address in turn. */
static __global__ void time_each_load(unsigned sm, const char *first, size_t stride, unsigned count, unsigned *out)
{
    if (sm_id() != sm)
        return;
    unsigned *times = (unsigned *)shared_data + 1;
#pragma unroll 1
    for (unsigned i = 0; i < count; i++)
        times[i] = timed_load<load_l1>(first + i * stride);
    for (unsigned i = 0; i < count; i++)
        out[i] = times[i];
}

static inline Series load_latencies(unsigned sm, size_t offset, size_t stride, unsigned count)
{
    launch(time_each_load, whole_gpu(1), sm, gpu().arena + offset, stride, count, gpu().out);
    return readings(count);
}

#endif
