// A benchmark as Triton's do_bench makes one, with results that it checks. `benchmark TURNS` prints microseconds.
#include "../../runtime/programs/expect.cuh"

#include <vector>

constexpr int COUNT = 1 << 18, FLUSH_VECTORS = 1 << 20, THREADS = 256; // 1 MiB and 16 MiB, for an L2 of 4 MiB

__constant__ int offset;

__global__ void flush(int4 *cache) { cache[blockIdx.x * THREADS + threadIdx.x] = {}; }

__global__ void add(int4 *to, const int4 *from, int amount)
{
    int4 value = from[blockIdx.x * THREADS + threadIdx.x];
    to[blockIdx.x * THREADS + threadIdx.x] = {value.x + amount + offset, value.y, value.z, value.w};
}

static int *input, *scratch, *output, *cache;

static void run(int *to, const int *from, int amount, int blocks = COUNT / 4 / THREADS)
{
    add<<<blocks, THREADS>>>((int4 *)to, (const int4 *)from, amount);
}

// The time of the last turn.
static float microseconds(int turns, bool flushes)
{
    std::vector<cudaEvent_t> events(2 * turns);
    for (int turn = 0; turn < turns; turn++) {
        cudaEventCreate(&events[2 * turn]), cudaEventCreate(&events[2 * turn + 1]);
        if (flushes)
            flush<<<FLUSH_VECTORS / THREADS, THREADS>>>((int4 *)cache);
        else
            for (int i = 0; i < 3; i++)
                run(output, input, 1);
        cudaEventRecord(events[2 * turn]), run(output, input, 1), cudaEventRecord(events[2 * turn + 1]);
    }
    CHECK(cudaDeviceSynchronize());
    float ms;
    for (int turn = 0; turn < turns; turn++)
        CHECK(cudaEventElapsedTime(&ms, events[2 * turn], events[2 * turn + 1]));
    return 1000 * ms;
}

// Each launch here is repeated, and must still see what others have written since.
static void check_results()
{
    for (int turn = 0; turn < 12; turn++) { // memory goes round in a cycle
        run(scratch, input, 1, 1), run(scratch, scratch, 10, 1), run(output, scratch, 100, 1);
        EXPECT(fetch(output) == 111);
        run(scratch, input, 2, 1), run(output, scratch, 100, 1);
        EXPECT(fetch(output) == 102 && fetch(scratch) == 2);
    }
    for (int turn = 1; turn <= 40; turn++) { // it never comes back
        run(scratch, scratch, 10, 1);
        EXPECT(fetch(scratch) == 2 + 10 * turn);
    }
    for (int turn = 0; turn < 6; turn++) { // a large memset that is repeated, on the same memory or not
        if (turn % 3 == 2)
            run(cache, input, 7, 1);
        CHECK(cudaMemset(cache, turn / 4, 16 * FLUSH_VECTORS));
        EXPECT(fetch(cache) == turn / 4 * 0x01010101);
    }
    for (int value : {5, 5, 5, 6, 5}) {
        CHECK(cudaMemcpyToSymbol(offset, &value, sizeof value));
        run(output, input, 1, 1);
        EXPECT(fetch(output) == 1 + value);
        CHECK(cudaMemset(output, 0, sizeof value));
    }
}

int main(int, char **words)
{
    input = zeros<int>(COUNT), scratch = zeros<int>(COUNT), output = zeros<int>(COUNT);
    cache = zeros<int>(4 * FLUSH_VECTORS);
    printf("cold %.2f\n", microseconds(atoi(words[1]), true));
    printf("warm %.2f\n", microseconds(atoi(words[1]), false));
    check_results();
}
