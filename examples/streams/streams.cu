// Copies chunks in, works on them and copies them out: all in one stream, then each in its own.
#include "../lesson.cuh"

#ifndef CHUNKS
#define CHUNKS 4
#endif

constexpr int SIZE = 1 << 20, CHUNK = SIZE / CHUNKS, ROUNDS = 24;
static_assert(SIZE % CHUNKS == 0, "CHUNKS must be a power of two");
constexpr int BLOCKS = 16, BLOCK = 512; // far too few to fill a GPU, so that several launches fit side by side

__host__ __device__ inline unsigned scramble(unsigned value)
{
    for (int round = 0; round < ROUNDS; round++)
        value = value * value + 2654435761u * value + 1;
    return value;
}

__global__ void work(unsigned *values)
{
    for (int i = thread_index(); i < CHUNK; i += BLOCKS * BLOCK)
        values[i] = scramble(values[i]);
}

static void run(int stream_count, const std::vector<unsigned> &expected)
{
    unsigned *in, *out;
    check(cudaMallocHost(&in, SIZE * sizeof *in));
    check(cudaMallocHost(&out, SIZE * sizeof *out));
    for (int i = 0; i < SIZE; i++)
        in[i] = i;
    DeviceArray<unsigned> device(SIZE);
    std::vector<cudaStream_t> streams(stream_count);
    for (cudaStream_t &stream : streams)
        check(cudaStreamCreate(&stream));
    float time_us = microseconds_of([&] {
        for (int first = 0; first < SIZE; first += CHUNK) {
            cudaStream_t stream = streams[first / CHUNK % stream_count];
            check(cudaMemcpyAsync(device + first, in + first, CHUNK * sizeof *in, cudaMemcpyHostToDevice, stream));
            work<<<BLOCKS, BLOCK, 0, stream>>>(device + first);
            check(cudaMemcpyAsync(out + first, device + first, CHUNK * sizeof *out, cudaMemcpyDeviceToHost, stream));
        }
    });
    verify("work", std::vector<unsigned>(out, out + SIZE), expected);
    printf("%d stream%s: %.1f us\n", stream_count, stream_count == 1 ? "" : "s", time_us);
    for (cudaStream_t stream : streams)
        check(cudaStreamDestroy(stream));
    check(cudaFreeHost(in));
    check(cudaFreeHost(out));
}

int main()
{
    std::vector<unsigned> expected(SIZE);
    for (int i = 0; i < SIZE; i++)
        expected[i] = scramble(i);
    run(1, expected);
    run(CHUNKS, expected);
}
