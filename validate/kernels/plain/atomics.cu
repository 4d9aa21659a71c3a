// Atomics on global and shared memory. Floating-point inputs are whole numbers, so the order cannot change a sum.
#include "../case.cuh"

__global__ void histogram_global(const unsigned *samples, unsigned *bins)
{
    atomicAdd(&bins[samples[global_thread()]], 1);
}

static void run_histogram(Case &c, int count, int bin_count)
{
    unsigned *samples = c.indices(count, bin_count), *bins = c.zeros<unsigned>(bin_count);
    c.run([&] { histogram_global<<<count / 256, 256>>>(samples, bins); });
    c.result(bins, bin_count);
}

CASE(histogram_global_256_bins, WARM) { run_histogram(c, 192 * KI, 256); }
CASE(histogram_global_1m_bins, WARM_AND_COLD) { run_histogram(c, 160 * KI, MI); }

__global__ void histogram_shared(const unsigned *samples, unsigned *bins, int count)
{
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = global_thread(); i < count; i += grid_threads())
        atomicAdd(&local[samples[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

static void run_shared_histogram(Case &c, unsigned *samples, int count, int blocks)
{
    unsigned *bins = c.zeros<unsigned>(256);
    c.run([&] { histogram_shared<<<blocks, 256>>>(samples, bins, count); });
    c.result(bins, 256);
}

CASE(histogram_shared_random, WARM_AND_COLD) { run_shared_histogram(c, c.indices(256 * KI, 256), 256 * KI, 32); }

CASE(histogram_shared_smooth, WARM)
{
    int count = 4 * MI;
    run_shared_histogram(c, c.generate<unsigned>(count, [](int i) { return i / 8 % 256; }), count, 528);
}

template <typename T> __global__ void accumulate(const int *in, T *sums, unsigned slots)
{
    atomicAdd(&sums[global_thread() % slots], T(in[global_thread()]));
}

template <typename T> static void run_accumulate(Case &c, int count, unsigned slots)
{
    int *in = c.uniform<int>(count, 0, 4);
    T *sums = c.zeros<T>(slots);
    c.run([&] { accumulate<<<count / 256, 256>>>(in, sums, slots); });
    c.result(sums, slots);
}

CASE(atomic_float_one_address, WARM) { run_accumulate<float>(c, 128 * KI, 1); }
CASE(atomic_float_coalesced, WARM_AND_COLD) { run_accumulate<float>(c, 3 * MI, MI); }
CASE(atomic_double_1024_slots, WARM) { run_accumulate<double>(c, MI, 1024); }

__global__ void take_tickets(unsigned *counters, unsigned *tickets, int rounds)
{
    unsigned taken = 0;
    for (int round = 0; round < rounds; round++) {
        unsigned ticket = 0;
        if (threadIdx.x % 32 == 0)
            ticket = atomicAdd(&counters[blockIdx.x % 4 * 64], 1);
        taken += __shfl_sync(FULL_WARP, ticket, 0);
    }
    tickets[global_thread()] = taken;
}

CASE(atomic_tickets, WARM)
{
    unsigned *counters = c.zeros<unsigned>(256), *tickets = c.zeros<unsigned>(200 * 128);
    c.run([&] { take_tickets<<<200, 128>>>(counters, tickets, 50); });
    c.result(counters, 256);
}

__global__ void largest_by_warp(const int *in, int *largest)
{
    int value = in[global_thread()];
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_down_sync(FULL_WARP, value, distance));
    if (threadIdx.x % 32 == 0)
        atomicMax(largest, value);
}

CASE(atomic_max_per_warp, WARM_AND_COLD)
{
    int count = 2 * MI;
    int *in = c.uniform<int>(count, 0, 1e9F), *largest = c.zeros<int>(1);
    c.run([&] { largest_by_warp<<<count / 512, 512>>>(in, largest); });
    c.result(largest, 1);
}
