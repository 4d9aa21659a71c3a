// Grids that are long enough for several of the emulator's threads, and whose blocks depend on each other in every way.
// They must behave as if their blocks ran one after another. With an argument, two blocks fault.
#include "expect.cuh"

#include <cooperative_groups.h>
#include <cstdint>
#include <ctime>

constexpr int BLOCKS = 384, THREADS = 64, ITEMS = BLOCKS * THREADS;

__host__ __device__ unsigned scramble(unsigned bits)
{
    bits = (bits ^ (bits >> 16)) * 0x9e3779b1U;
    return bits ^ (bits >> 13);
}

// Several hundred instructions that the compiler must keep. It gives 0.
__device__ unsigned dawdle()
{
    unsigned bits = threadIdx.x + 1;
#pragma unroll 1
    for (int i = 0; i < 100; i++)
        bits = scramble(bits);
    return bits == 0;
}

__device__ int item()
{
    return blockIdx.x * blockDim.x + threadIdx.x + dawdle();
}

__global__ void neighbouring_bytes(unsigned char *bytes)
{
    int i = item();
    bytes[i % THREADS * BLOCKS + i / THREADS] += 1 + i / THREADS % 7;
}

__global__ void last_writer_wins(int *slots)
{
    slots[item() % 1000] = blockIdx.x;
}

// A race: from block 100 on, each reads what the one before it wrote.
__global__ void chain(int *links)
{
    int i = item();
    links[i] = blockIdx.x < 100 ? 1 : links[i - THREADS] + 1;
}

// A thread that saw the 0 from before the launch would never end.
__global__ void endless_if_stale(unsigned *steps)
{
    int i = item();
    unsigned step = blockIdx.x < 100 ? 1 : steps[i - THREADS], bits = 0;
    for (uint64_t sum = 0; sum < 4; sum += step)
        bits = scramble(bits + 1);
    steps[i] = 1 + (bits == 0);
}

__host__ __device__ float addend(int i)
{
    return float(scramble(i) % 1000) * (i % 3 ? 1e-3F : 1e3F);
}

__global__ void add_floats(float *sum)
{
    atomicAdd(sum, addend(item()));
}

__global__ void read_own_sum(int *sums, int *seen, int zero)
{
    int i = item();
    atomicAdd(&sums[i], 5);
    seen[i] = sums[i + zero];
}

__global__ void late_tickets(int *counter, int *tickets)
{
    int i = item();
    if (blockIdx.x >= 200)
        tickets[atomicAdd(counter, 1)] = i;
}

// One block waits for a later one.
__global__ void wait_for_later(volatile int *flags)
{
    int i = item();
    while (blockIdx.x == 150 && !flags[i + THREADS])
        continue;
    flags[i] = blockIdx.x == 150 ? 2 : 1;
}

__global__ void call_the_driver(int *values)
{
    int i = item();
    if (i % (100 * THREADS) != 0)
        return;
    int *own = static_cast<int *>(malloc(sizeof(int)));
    *own = i;
    printf("block %d allocated %d\n", blockIdx.x, own != nullptr);
    values[i / (100 * THREADS)] = *own;
    free(own);
}

// Blocks must not inherit a stack from whichever block a thread ran before.
__global__ void read_unset_stack(int *values, int index)
{
    volatile int unset[8];
    int i = item();
    values[i] = unset[(index + i) % 8];
    unset[(index + i) % 8] = i + 1;
}

__global__ void __cluster_dims__(2) swap_in_cluster(int *values)
{
    __shared__ int own[THREADS];
    auto cluster = cooperative_groups::this_cluster();
    int i = own[threadIdx.x] = item();
    cluster.sync();
    values[i] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
    cluster.sync();
}

template <typename T> __device__ void use(unsigned char *place, bool writes, unsigned &state)
{
    T value;
    memset(&value, int(state), sizeof value);
    T *aligned = reinterpret_cast<T *>(place - reinterpret_cast<uintptr_t>(place) % sizeof(T));
    if (writes)
        *aligned = value;
    else
        value = *aligned;
    for (size_t i = 0; i < sizeof value; i++)
        state = state * 31 + reinterpret_cast<unsigned char *>(&value)[i];
}

// Accesses of every size and stride, mostly in a block's own stretch, which is not aligned. Some stray anywhere.
constexpr int STRETCH_BYTES = 1616;

__global__ void wander(unsigned char *bytes, unsigned *states, unsigned strays_of_4096)
{
    unsigned state = threadIdx.x, choice = blockIdx.x * 2 + threadIdx.x / 32;
#pragma unroll 1
    for (int i = 0; i < 16; i++) {
        choice = scramble(choice + 1);
        unsigned size = choice % 5, stride = (choice >> 3) % 3 << size, start = (choice >> 5) % 512;
        unsigned owner = choice >> 20 < strays_of_4096 ? scramble(choice) % BLOCKS : blockIdx.x;
        unsigned char *place = bytes + owner * STRETCH_BYTES + start + threadIdx.x % 32 * stride;
        bool writes = choice >> 14 & 1;
        if (choice >> 15 & 1 && scramble(state) % 4 == 0)
            continue;
        size == 0   ? use<uint8_t>(place, writes, state)
        : size == 1 ? use<uint16_t>(place, writes, state)
        : size == 2 ? use<uint32_t>(place, writes, state)
        : size == 3 ? use<uint2>(place, writes, state)
                    : use<uint4>(place, writes, state);
    }
    states[blockIdx.x * THREADS + threadIdx.x] = state;
}

__global__ void two_faults(int *values)
{
    int i = item();
    values[blockIdx.x == 190 || blockIdx.x == 260 ? i + (1 << 28) : i] = 1;
}

static double cpu_s(clockid_t clock)
{
    timespec used;
    clock_gettime(clock, &used);
    return used.tv_sec + used.tv_nsec * 1e-9;
}

static void wander_and_print(unsigned strays_of_4096)
{
    unsigned char *bytes = managed_zeros<unsigned char>(BLOCKS * STRETCH_BYTES);
    unsigned *states = managed_zeros<unsigned>(ITEMS), hash = 0;
    wander<<<BLOCKS, THREADS>>>(bytes, states, strays_of_4096);
    expect("wandering", cudaDeviceSynchronize() == cudaSuccess);
    for (int i = 0; i < BLOCKS * STRETCH_BYTES; i++)
        hash = scramble(hash + bytes[i] + states[i % ITEMS]);
    printf("%u strays: %08x\n", strays_of_4096, hash);
}

int main(int argc, char **)
{
    auto zeros = [] { return managed_zeros<int>(ITEMS); };
    int *a = zeros(), *b = zeros();
    if (argc > 1) {
        two_faults<<<BLOCKS, THREADS>>>(a);
        return cudaDeviceSynchronize();
    }
    unsigned char *bytes = managed_zeros<unsigned char>(ITEMS);
    neighbouring_bytes<<<BLOCKS, THREADS>>>(bytes);
    expect_each("neighbouring bytes", bytes, ITEMS, [](int i) { return 1 + i % BLOCKS % 7; });
    double all_threads_s = cpu_s(CLOCK_PROCESS_CPUTIME_ID);
    fprintf(stderr, "other threads %s\n", all_threads_s > cpu_s(CLOCK_THREAD_CPUTIME_ID) ? "ran" : "did not run");

    last_writer_wins<<<BLOCKS, THREADS>>>(a);
    expect_each("the last writer", a, 1000, [](int i) { return ((ITEMS - 1 - i) / 1000 * 1000 + i) / THREADS; });
    chain<<<BLOCKS, THREADS>>>(a = zeros());
    expect_each("a chain", a, ITEMS, [](int i) { return i / THREADS < 100 ? 1 : i / THREADS - 98; });
    endless_if_stale<<<BLOCKS, THREADS>>>(reinterpret_cast<unsigned *>(a = zeros()));
    expect_each("a loop on fresh values", a, ITEMS, [](int) { return 1; });

    float *sum = managed_zeros<float>(1), wanted = 0;
    for (int i = 0; i < ITEMS; i++)
        wanted += addend(i);
    add_floats<<<BLOCKS, THREADS>>>(sum);
    expect_each("floats, added in order", sum, 1, [&](int) { return wanted; });
    read_own_sum<<<BLOCKS, THREADS>>>(zeros(), b, 0);
    expect_each("a thread's own atomic", b, ITEMS, [](int) { return 5; });
    late_tickets<<<BLOCKS, THREADS>>>(a = zeros(), zeros());
    expect_each("tickets", a, 1, [](int) { return (BLOCKS - 200) * THREADS; });
    wait_for_later<<<BLOCKS, THREADS>>>(a = zeros());
    expect_each("waiting", a, ITEMS, [](int i) { return i / THREADS == 150 ? 2 : 1; });

    call_the_driver<<<BLOCKS, THREADS>>>(a = zeros());
    expect_each("malloc", a, 4, [](int i) { return i * 100 * THREADS; });
    read_unset_stack<<<BLOCKS, THREADS>>>(a = zeros(), 3);
    expect_each("fresh stacks", a, ITEMS, [](int) { return 0; });
    swap_in_cluster<<<BLOCKS, THREADS>>>(a = zeros());
    expect_each("clusters", a, ITEMS, [](int i) { return i ^ THREADS; });
    for (unsigned strays : {0, 4, 400})
        wander_and_print(strays);
    return verdict();
}
