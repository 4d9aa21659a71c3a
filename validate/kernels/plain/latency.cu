// Kernels that leave the GPU waiting: dependent loads, few warps, uneven blocks and tails.
#include "../case.cuh"

__global__ void chase(const unsigned *next, unsigned *ends, size_t spacing, int hops)
{
    unsigned node = global_thread();
    for (int hop = 0; hop < hops; hop++)
        node = next[node * spacing];
    ends[global_thread()] = node;
}

__global__ void spread_links(const unsigned *links, unsigned *next, size_t spacing)
{
    next[global_thread() * spacing] = links[global_thread()];
}

// One random cycle through `nodes` nodes that lie `spacing` words apart.
static void run_chase(Case &c, size_t nodes, size_t spacing, int blocks, int threads, int hops)
{
    std::vector<unsigned> order = c.permutation(nodes), links(nodes);
    for (size_t i = 0; i < nodes; i++)
        links[order[i]] = order[(i + 1) % nodes];
    unsigned *next = c.zeros<unsigned>(nodes * spacing), *ends = c.zeros<unsigned>(blocks * threads);
    spread_links<<<nodes / 256, 256>>>(c.upload(links), next, spacing);
    c.run([&] { chase<<<blocks, threads>>>(next, ends, spacing, hops); });
    c.result(ends, blocks * threads);
}

CASE(list_walk_one_thread, WARM_AND_COLD) { run_chase(c, 64 * KI, 32, 1, 1, 2500); }
CASE(list_walk_64_warps, WARM_AND_COLD) { run_chase(c, 256 * KI, 64, 64, 32, 50); }
CASE(list_walk_in_l1, WARM) { run_chase(c, 4 * KI, 1, 1, 32, 2000); }

__global__ void binary_search(const unsigned *sorted, int count, const unsigned *keys, int *places)
{
    unsigned key = keys[global_thread()];
    int low = 0, high = count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[global_thread()] = low;
}

CASE(binary_search_1m, WARM_AND_COLD)
{
    int count = 1000000, queries = 8 * KI;
    unsigned *sorted = c.generate<unsigned>(count, [](int i) { return 3 * i; }), *keys = c.indices(queries, 3 * count);
    int *places = c.zeros<int>(queries);
    c.run([&] { binary_search<<<queries / 128, 128>>>(sorted, count, keys, places); });
    c.result(places, queries);
}

__global__ void probe_table(const unsigned *table, unsigned slots, unsigned *found)
{
    unsigned key = 2 * global_thread() + 1, slot = scramble(key) % slots;
    while (table[slot] != 0 && table[slot] != key)
        slot = (slot + 1) % slots;
    found[global_thread()] = table[slot] == key;
}

CASE(hash_table_probe, WARM_AND_COLD)
{
    unsigned slots = 512 * KI, queries = 32 * KI;
    std::vector<unsigned> table(slots);
    for (unsigned key = 3; key < 3 * slots * 0.6; key += 3) {
        unsigned slot = scramble(key) % slots;
        while (table[slot] != 0)
            slot = (slot + 1) % slots;
        table[slot] = key;
    }
    unsigned *device_table = c.upload(table), *found = c.zeros<unsigned>(queries);
    c.run([&] { probe_table<<<queries / 256, 256>>>(device_table, slots, found); });
    c.result(found, queries);
}

// A forward sweep of one tridiagonal system per thread: a division on the critical path of every step.
__global__ void tridiagonal_sweep(const float *diagonal, const float *right, float *out, int length)
{
    float pivot = 1, value = 0;
    for (int k = 0, i = global_thread(); k < length; k++, i += grid_threads()) {
        pivot = 1 / (diagonal[i] - pivot);
        value = (right[i] - value) * pivot;
        out[i] = value;
    }
}

CASE(tridiagonal_sweeps, WARM_AND_COLD)
{
    int systems = 2048, length = 512, count = systems * length;
    float *diagonal = c.uniform<float>(count, 3, 4), *right = c.uniform<float>(count), *out = c.zeros<float>(count);
    c.run([&] { tridiagonal_sweep<<<systems / 64, 64>>>(diagonal, right, out, length); });
    c.result(out, count);
}

// Block b takes `steps + b * growth` steps.
__global__ void integrate_orbit(float *out, int steps, int growth)
{
    float position = 1 + threadIdx.x * 1e-3F, speed = 0;
    for (int left = steps + blockIdx.x * growth; left > 0; left--) {
        speed -= 0.01F * position * rsqrtf(1 + position * position);
        position += 0.01F * speed;
    }
    out[global_thread()] = position;
}

static void run_orbits(Case &c, int blocks, int threads, int steps, int growth, int shared_bytes)
{
    float *out = c.zeros<float>(blocks * threads);
    c.run([&] { integrate_orbit<<<blocks, threads, shared_bytes>>>(out, steps, growth); });
    c.result(out, blocks * threads);
}

CASE(orbit_one_warp, WARM) { run_orbits(c, 1, 32, 30000, 0, 0); }
CASE(orbit_tail_wave, WARM) { run_orbits(c, 270, 1024, 80, 0, 0); }
CASE(orbit_uneven_blocks, WARM) { run_orbits(c, 700, 64, 20, 1, 40 * KI); }
CASE(orbit_tiny_blocks, WARM) { run_orbits(c, 60000, 8, 4, 0, 0); }

// Edit distance along anti-diagonals: a barrier after every few instructions.
__global__ void edit_distance(const int *first, const int *second, int *distances)
{
    __shared__ int diagonals[3][257], letters[256];
    int t = threadIdx.x, mine = first[global_thread()];
    letters[t] = second[global_thread()];
    diagonals[0][t + 1] = diagonals[1][t + 1] = diagonals[2][t + 1] = t + 1;
    for (int step = 0; step < 511; step++) {
        int *now = diagonals[step % 3], *last = diagonals[(step + 2) % 3], *older = diagonals[(step + 1) % 3];
        if (t == 0) {
            older[0] = step;
            last[0] = step + 1;
        }
        __syncthreads();
        if (step >= t && step - t < 256)
            now[t + 1] = min(min(last[t], last[t + 1]) + 1, older[t] + (mine != letters[step - t]));
    }
    if (t == 255)
        distances[blockIdx.x] = diagonals[510 % 3][256];
}

CASE(edit_distance_wavefront, WARM)
{
    int pairs = 40;
    int *first = c.uniform<int>(pairs * 256, 0, 4), *second = c.uniform<int>(pairs * 256, 0, 4);
    int *distances = c.zeros<int>(pairs);
    c.run([&] { edit_distance<<<pairs, 256>>>(first, second, distances); });
    c.result(distances, pairs);
}
