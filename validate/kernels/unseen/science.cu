// Scientific kernels, which the timing model was never tuned on.
#include "../case.cuh"

__global__ void stream_and_collide(const double *in, double *out, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    double flows[9], density = 0, across = 0, down = 0;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        flows[i] = in[(i * side + (y - dy + side) % side) * side + (x - dx + side) % side];
        density += flows[i];
        across += dx * flows[i];
        down += dy * flows[i];
    }
    across /= density;
    down /= density;
#pragma unroll
    for (int i = 0; i < 9; i++) {
        double along = (i % 3 - 1) * across + (i / 3 - 1) * down, weight = i == 4  ? 4.0 / 9
                                                                           : i % 2 ? 1.0 / 9
                                                                                   : 1.0 / 36;
        double rest = weight * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (across * across + down * down));
        out[(i * side + y) * side + x] = flows[i] + 1.6 * (rest - flows[i]);
    }
}

CASE(lattice_boltzmann_1024, WARM)
{
    int side = 1024, count = 9 * side * side;
    double *in = c.uniform<double>(count, 0.05F, 0.2F), *out = c.zeros<double>(count);
    c.run([&] { stream_and_collide<<<dim3(side / 128, side), 128>>>(in, out, side); });
    c.result(out, count);
}

constexpr int TILE = 32;

__global__ void shorten_paths(const int *in, int *out, int nodes)
{
    __shared__ int from[TILE][TILE], to[TILE][TILE];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y, best = in[y * nodes + x];
    from[threadIdx.y][threadIdx.x] = in[y * nodes + threadIdx.x];
    to[threadIdx.y][threadIdx.x] = in[threadIdx.y * nodes + x];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
        best = min(best, from[threadIdx.y][k] + to[k][threadIdx.x]);
    out[y * nodes + x] = best;
}

CASE(floyd_warshall_round_1536, WARM)
{
    int nodes = 1536, *in = c.uniform<int>(nodes * nodes, 1, 1000), *out = c.zeros<int>(nodes * nodes);
    c.run([&] { shorten_paths<<<dim3(nodes / TILE, nodes / TILE), dim3(TILE, TILE)>>>(in, out, nodes); });
    c.result(out, nodes * nodes);
}

__global__ void coulomb_potential(const float4 *atoms, float *potential, int atom_count)
{
    float x = 0.1F * (global_thread() % 256), y = 0.1F * (global_thread() / 256), sum = 0;
    for (int i = 0; i < atom_count; i++) {
        float4 atom = atoms[i];
        sum += atom.w * rsqrtf((x - atom.x) * (x - atom.x) + (y - atom.y) * (y - atom.y) + atom.z * atom.z);
    }
    potential[global_thread()] = sum;
}

CASE(coulomb_grid_300_atoms, WARM)
{
    float *atoms = c.uniform<float>(4 * 300, 1, 20), *potential = c.zeros<float>(256 * 384);
    c.run([&] { coulomb_potential<<<768, 128>>>((float4 *)atoms, potential, 300); });
    c.result(potential, 256 * 384);
}

__global__ void nearest_fingerprint(const uint4 *library, const uint4 *queries, int *distances, int query_count)
{
    uint4 own = library[global_thread()];
    for (int i = 0; i < query_count; i++) {
        uint4 query = queries[i];
        int distance =
            __popc(own.x ^ query.x) + __popc(own.y ^ query.y) + __popc(own.z ^ query.z) + __popc(own.w ^ query.w);
        distance = __reduce_min_sync(FULL_WARP, distance);
        if (threadIdx.x % 32 == 0)
            atomicMin(&distances[i * 64 + blockIdx.x % 64], distance);
    }
}

CASE(hamming_search_24_queries, WARM)
{
    unsigned *library = c.uniform<unsigned>(4 * 160 * KI, 0, 4e9F), *queries = c.uniform<unsigned>(4 * 24, 0, 4e9F);
    int *distances = c.uniform<int>(24 * 64, 200, 201);
    c.run([&] { nearest_fingerprint<<<640, 256>>>((uint4 *)library, (uint4 *)queries, distances, 24); });
    c.result(distances, 24 * 64);
}
