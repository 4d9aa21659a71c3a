// What-if curves: one kernel, the same work at every point, and one thing that varies.
// A case is named CURVE_X, and `warpclock validate --suite curves` joins the points.
#include "../case.cuh"

#include <deque>
#include <string>

using Body = void (*)(Case &);

static void add_point(const char *curve, int x, Caches caches, Body body)
{
    static std::deque<std::string> names;
    names.push_back(std::string(curve) + "_" + std::to_string(x));
    all_cases().push_back({names.back().c_str(), caches, body});
}

template <void (*RUN)(Case &, int), int... XS> static bool add_curve(const char *curve, Caches caches)
{
    (add_point(curve, XS, caches, [](Case &c) { RUN(c, XS); }), ...);
    return true;
}

constexpr int LINE_WORDS = 32, STEP_WORDS = 32 * LINE_WORDS;

// One warp makes dependent loads round the data, which is all zeros. Each lane has a line and a bank of its own.
__global__ void walk(const unsigned *data, unsigned words, int steps, unsigned *ends)
{
    if (threadIdx.x >= 32)
        return;
    const unsigned *mine = data + threadIdx.x * (LINE_WORDS + 1);
    unsigned at = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        at += mine[at] + STEP_WORDS;
        at = at < words ? at : 0;
    }
    ends[threadIdx.x] = at;
}

// Blocks of 1024 threads are two to an SM, so the driver's carve-out follows from what one block asks for.
template <typename Kernel> static int shared_bytes_for(Kernel kernel, int carveout_kib)
{
    int bytes = (carveout_kib / 2 - 1) * KI;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    return bytes;
}

template <int STEPS, int CARVEOUT_KIB> static void run_walk(Case &c, int kib)
{
    unsigned words = kib * (KI / 4), *data = c.zeros<unsigned>(words), *ends = c.zeros<unsigned>(32);
    int shared_bytes = shared_bytes_for(walk, CARVEOUT_KIB);
    c.run([&] { walk<<<1, 1024, shared_bytes>>>(data, words, STEPS, ends); });
    c.result(ends, 32);
}

// Once round the largest size.
static void run_long_walk(Case &c, int mib) { run_walk<96 * KI / 4, 8>(c, mib * KI); }

template <int CARVEOUT_KIB> static bool add_l1_curve(const char *curve)
{
    return add_curve<run_walk<1024, CARVEOUT_KIB>, 16, 32, 48, 56, 64, 80, 96, 128, 144, 160, 192, 224, 240, 256, 288,
                     384, 512>(curve, WARM);
}

// Threads sum `loads` elements each, a whole grid apart. They go round the data, which is a whole number of grids.
__global__ void sum_round(const uint4 *data, unsigned count, int loads, unsigned *sums)
{
    unsigned sum = 0, at = global_thread();
#pragma unroll 4
    for (int i = 0; i < loads; i++) {
        uint4 item = __ldcg(data + at);
        sum += item.x ^ item.y ^ item.z ^ item.w;
        at += grid_threads();
        at -= at < count ? 0 : count;
    }
    if (sum == 1)
        *sums = sum;
}

static void run_sum_round(Case &c, int mib)
{
    constexpr int BLOCKS = 128, THREADS = 1024, GRID_MIB = BLOCKS * THREADS * sizeof(uint4) / MI, TOTAL_MIB = 192;
    unsigned count = mib * (MI / sizeof(uint4)), *sums = c.zeros<unsigned>(1);
    uint4 *data = c.zeros<uint4>(count);
    c.run([&] { sum_round<<<BLOCKS, THREADS>>>(data, count, TOTAL_MIB / GRID_MIB, sums); });
    c.result(sums, 1);
}

__global__ void read_strided(const unsigned *data, size_t stride_words, unsigned *sums)
{
    unsigned sum = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        sum += data[((blockIdx.x * 4 + i) * blockDim.x + threadIdx.x) * stride_words];
    if (sum == 1)
        *sums = sum;
}

static void run_strided(Case &c, int stride_bytes)
{
    unsigned *data = c.zeros<unsigned>(size_t(MI) * stride_bytes / 4), *sums = c.zeros<unsigned>(1);
    c.run([&] { read_strided<<<MI / 4 / 256, 256>>>(data, stride_bytes / 4, sums); });
    c.result(sums, 1);
}

// One load in flight for each thread. `stride` is in elements.
__global__ void sum_dependent(const uint2 *data, unsigned count, int stride, unsigned *sums)
{
    unsigned at = global_thread();
#pragma unroll 1
    while (at < count) {
        uint2 item = data[size_t(at) * stride];
        at += grid_threads() + item.x + item.y;
    }
    if (at == ~0U)
        *sums = at;
}

static void run_occupancy(Case &c, int warps_per_sm)
{
    constexpr int SMS = 132, COUNT = 4 * MI;
    uint2 *data = c.zeros<uint2>(COUNT);
    unsigned *sums = c.zeros<unsigned>(1);
    int blocks_per_sm = warps_per_sm > 32 ? 2 : 1;
    c.run([&] { sum_dependent<<<SMS * blocks_per_sm, 32 * warps_per_sm / blocks_per_sm>>>(data, COUNT, 1, sums); });
    c.result(sums, 1);
}

// One SM misses on a line for each lane. A miss holds a line of L1, so a small L1 has few in flight.
static void run_misses(Case &c, int carveout_kib)
{
    constexpr int COUNT = 32 * KI, STRIDE = 128 / sizeof(uint2);
    uint2 *data = c.zeros<uint2>(COUNT * STRIDE);
    unsigned *sums = c.zeros<unsigned>(1);
    int shared_bytes = shared_bytes_for(sum_dependent, carveout_kib);
    c.run([&] { sum_dependent<<<1, 1024, shared_bytes>>>(data, COUNT, STRIDE, sums); });
    c.result(sums, 1);
}

static const bool CURVES[] = {
    add_l1_curve<8>("latency_at_carveout_8_by_kib"),
    add_l1_curve<100>("latency_at_carveout_100_by_kib"),
    add_l1_curve<196>("latency_at_carveout_196_by_kib"),
    add_curve<run_long_walk, 2, 8, 16, 20, 24, 28, 32, 36, 40, 48, 56, 64, 96>("latency_by_mib", WARM),
    add_curve<run_sum_round, 4, 8, 16, 24, 32, 38, 44, 48, 56, 64, 96, 192>("bandwidth_by_mib", WARM),
    add_curve<run_strided, 4, 8, 16, 32, 64, 128, 256, 512, 1024>("bandwidth_by_stride", COLD),
    add_curve<run_occupancy, 1, 2, 4, 8, 12, 16, 24, 32, 48, 64>("bandwidth_by_warps", COLD),
    add_curve<run_misses, 8, 32, 64, 100, 132, 164, 196, 228>("bandwidth_by_carveout", COLD),
};
