// Scans, compaction and sorting passes: many barriers, shuffles and votes.
#include "../case.cuh"

#include <utility>

__global__ void scan_doubling(const int *in, int *out)
{
    __shared__ int sums[2][1024];
    int t = threadIdx.x, side = 0;
    sums[0][t] = in[global_thread()];
    __syncthreads();
    for (int distance = 1; distance < 1024; distance *= 2, side ^= 1) {
        sums[side ^ 1][t] = sums[side][t] + (t >= distance ? sums[side][t - distance] : 0);
        __syncthreads();
    }
    out[global_thread()] = sums[side][t];
}

// The work-efficient scan, with no padding: its strides give up to 16-way bank conflicts.
__global__ void scan_tree(const int *in, int *out)
{
    __shared__ int tree[1024];
    int t = threadIdx.x, base = blockIdx.x * 1024;
    tree[t] = in[base + t];
    tree[t + 512] = in[base + t + 512];
    for (int stride = 1; stride < 1024; stride *= 2) {
        __syncthreads();
        int node = (t + 1) * 2 * stride - 1;
        if (node < 1024)
            tree[node] += tree[node - stride];
    }
    for (int stride = 256; stride > 0; stride /= 2) {
        __syncthreads();
        int node = (t + 1) * 2 * stride - 1;
        if (node + stride < 1024)
            tree[node + stride] += tree[node];
    }
    __syncthreads();
    out[base + t] = tree[t];
    out[base + t + 512] = tree[t + 512];
}

__global__ void sort_bitonic_block(const int *in, int *out)
{
    __shared__ int keys[1024];
    unsigned t = threadIdx.x;
    keys[t] = in[blockIdx.x * 1024 + t];
    keys[t + 512] = in[blockIdx.x * 1024 + t + 512];
    for (unsigned size = 2; size <= 1024; size *= 2)
        for (unsigned distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            unsigned low = 2 * t - (t & (distance - 1));
            int a = keys[low], b = keys[low + distance];
            bool rising = (low & size) == 0;
            keys[low] = rising ? min(a, b) : max(a, b);
            keys[low + distance] = rising ? max(a, b) : min(a, b);
        }
    __syncthreads();
    out[blockIdx.x * 1024 + t] = keys[t];
    out[blockIdx.x * 1024 + t + 512] = keys[t + 512];
}

__global__ void sort_within_warps(const int *in, int *out)
{
    int key = in[global_thread()], lane = threadIdx.x % 32;
    for (int size = 2; size <= 32; size *= 2)
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int other = __shfl_xor_sync(FULL_WARP, key, distance);
            key = ((lane & size) == 0) == ((lane & distance) == 0) ? min(key, other) : max(key, other);
        }
    out[global_thread()] = key;
}

static void run_on_tiles(Case &c, void (*kernel)(const int *, int *), int tiles, int threads)
{
    int *in = c.uniform<int>(tiles * 1024, -1e6F, 1e6F), *out = c.zeros<int>(tiles * 1024);
    c.run([&] { kernel<<<tiles, threads>>>(in, out); });
    c.result(out, tiles * 1024);
}

CASE(scan_doubling_blocks, WARM_AND_COLD) { run_on_tiles(c, scan_doubling, 1024, 1024); }
CASE(scan_tree_conflicts, WARM) { run_on_tiles(c, scan_tree, 2048, 512); }
CASE(sort_bitonic_blocks, WARM) { run_on_tiles(c, sort_bitonic_block, 600, 512); }
CASE(sort_warps_by_shuffle, WARM) { run_on_tiles(c, sort_within_warps, 2048, 1024); }

// The sum over the block's earlier threads.
__device__ int block_prefix(int value, int &total)
{
    __shared__ int of_warp[32];
    int lane = threadIdx.x % 32, inclusive = value;
    for (int distance = 1; distance < 32; distance *= 2) {
        int lower = __shfl_up_sync(FULL_WARP, inclusive, distance);
        inclusive += lane >= distance ? lower : 0;
    }
    if (lane == 31)
        of_warp[threadIdx.x / 32] = inclusive;
    __syncthreads();
    int mine = lane < blockDim.x / 32 ? of_warp[lane] : 0;
    total = warp_sum(mine);
    return inclusive - value + warp_sum(lane < threadIdx.x / 32 ? mine : 0);
}

__global__ void scan_by_shuffle(const int4 *in, int4 *out, int *totals)
{
    int4 v = in[global_thread()];
    int total, before = block_prefix(v.x + v.y + v.z + v.w, total);
    out[global_thread()] = make_int4(before, before + v.x, before + v.x + v.y, before + v.x + v.y + v.z);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

__global__ void add_block_offsets(int4 *values, const int *offsets)
{
    int4 v = values[global_thread()];
    int offset = offsets[blockIdx.x];
    values[global_thread()] = make_int4(v.x + offset, v.y + offset, v.z + offset, v.w + offset);
}

CASE(scan_in_three_launches, WARM_AND_COLD)
{
    int blocks = 2048, count = blocks * 1024;
    int *in = c.uniform<int>(count, 0, 100), *out = c.zeros<int>(count);
    int *totals = c.zeros<int>(blocks), *offsets = c.zeros<int>(blocks), *grand_total = c.zeros<int>(1);
    c.run([&] {
        scan_by_shuffle<<<blocks, 256>>>((int4 *)in, (int4 *)out, totals);
        scan_by_shuffle<<<1, blocks / 4>>>((int4 *)totals, (int4 *)offsets, grand_total);
        add_block_offsets<<<blocks, 256>>>((int4 *)out, offsets);
    });
    c.result(out, count);
}

__global__ void compact_positive(const int *in, int *out)
{
    int value = in[global_thread()], total;
    int place = block_prefix(value > 0, total);
    if (value > 0)
        out[blockIdx.x * blockDim.x + place] = value;
}

CASE(compact_blocks, WARM_AND_COLD) { run_on_tiles(c, compact_positive, 400, 1024); }

__global__ void bitonic_global_step(int *keys, unsigned size, unsigned distance)
{
    unsigned t = global_thread(), low = 2 * t - (t & (distance - 1));
    int a = keys[low], b = keys[low + distance];
    bool rising = (low & size) == 0;
    keys[low] = rising ? min(a, b) : max(a, b);
    keys[low + distance] = rising ? max(a, b) : min(a, b);
}

CASE(sort_bitonic_global_steps, WARM)
{
    int count = 2 * MI;
    int *keys = c.uniform<int>(count, -1e6F, 1e6F);
    c.run([&] {
        for (unsigned distance = count / 2; distance > 0; distance /= 16)
            bitonic_global_step<<<count / 512, 256>>>(keys, count, distance);
    });
    c.result(keys, count);
}

constexpr int DIGITS = 16;

// `starts` gives where each warp's keys of each digit begin.
__global__ void radix_scatter(const unsigned *keys, const unsigned *starts, unsigned *sorted)
{
    unsigned key = keys[global_thread()], digit = key % DIGITS;
    unsigned peers = __match_any_sync(FULL_WARP, digit);
    unsigned rank = __popc(peers & ((1U << threadIdx.x % 32) - 1));
    sorted[starts[digit * (grid_threads() / 32) + global_thread() / 32] + rank] = key;
}

CASE(sort_radix_scatter, WARM_AND_COLD)
{
    unsigned count = 192 * KI, warps = count / 32, sum = 0;
    std::vector<unsigned> keys(count), starts(DIGITS * warps);
    for (unsigned i = 0; i < count; i++) {
        keys[i] = c.random_bits();
        starts[keys[i] % DIGITS * warps + i / 32]++;
    }
    for (unsigned &start : starts)
        start = std::exchange(sum, sum + start);
    unsigned *device_keys = c.upload(keys), *device_starts = c.upload(starts), *sorted = c.zeros<unsigned>(count);
    c.run([&] { radix_scatter<<<count / 256, 256>>>(device_keys, device_starts, sorted); });
    c.result(sorted, count);
}
