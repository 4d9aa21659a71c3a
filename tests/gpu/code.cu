// Kernels whose code is hard to probe.
#include "scenario.cuh"

#include <cooperative_groups.h>

constexpr unsigned BLOCKS = 6, THREADS = 96, WORDS = BLOCKS * THREADS;

static void run_on_words(void (*kernel)(unsigned *))
{
    unsigned *words = counting_words(WORDS);
    kernel<<<BLOCKS, THREADS>>>(words);
    print_words(words, WORDS);
}

extern "C" __global__ void strided(unsigned *words)
{
    if (threadIdx.x % 2 == 0)
        words[3 * grid_thread()] = threadIdx.x;
}

SCENARIO(addresses)
{
    unsigned *words = counting_words(3 * WORDS);
    strided<<<BLOCKS, THREADS>>>(words);
    print_words(words, 3 * WORDS);
}

extern "C" __global__ void shaped(unsigned *words)
{
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    words[block * 105 + (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x] *= block;
}

SCENARIO(shapes)
{
    unsigned *words = counting_words(24 * 105);
    shaped<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>(words);
    print_words(words, 24 * 105);
}

extern "C" __global__ void diverging(unsigned *words)
{
    unsigned n = words[grid_thread()] + 1, steps = 0;
    if (n % 7 == 0)
        return;
    for (; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    words[grid_thread()] = steps;
}

SCENARIO(divergence) { run_on_words(diverging); }

extern "C" __global__ void switching(unsigned *words)
{
    unsigned n = words[grid_thread()];
    asm volatile("{\n"
                 ".reg .u32 way;\n"
                 "rem.u32 way, %0, 3;\n"
                 "ways: .branchtargets first, second, third;\n"
                 "brx.idx way, ways;\n"
                 "first: mul.lo.u32 %0, %0, %0; bra done;\n"
                 "second: brev.b32 %0, %0; bra done;\n"
                 "third: popc.b32 %0, %0;\n"
                 "done:\n}"
                 : "+r"(n));
    words[grid_thread()] = n;
}

SCENARIO(jump_table) { run_on_words(switching); }

__device__ __noinline__ unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ __noinline__ unsigned cube(unsigned n) { return n * n * n; }

__device__ unsigned (*functions[])(unsigned) = {fibonacci, cube};

extern "C" __global__ void calling(unsigned *words)
{
    unsigned n = words[grid_thread()];
    words[grid_thread()] = functions[n % 2](n % 9) + __float_as_uint(1.0f / n);
}

SCENARIO(calls) { run_on_words(calling); }

__constant__ unsigned weights[16];
__device__ unsigned total = 5;

extern "C" __global__ void weighing(unsigned *words)
{
    static __device__ unsigned calls;
    atomicAdd(&total, words[grid_thread()] *= weights[threadIdx.x % 16]);
    if (grid_thread() == 0)
        words[0] = ++calls;
}

SCENARIO(variables)
{
    for (unsigned turn = 1; turn <= 2; turn++) {
        unsigned values[16] = {turn, 2, 3 * turn, 4}, sum = 0;
        check(cudaMemcpyToSymbol(weights, values, sizeof values));
        run_on_words(weighing);
        check(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
        printf("%u\n", sum);
    }
}

__device__ __noinline__ void bump(unsigned *anywhere) { *anywhere += 3; }

extern "C" __global__ void reaching(unsigned *words)
{
    __shared__ unsigned shared[THREADS];
    unsigned local[40], *own = &words[grid_thread()], n = *own;
    for (unsigned i = 0; i < 40; i++)
        local[i] = n * i;
    shared[threadIdx.x] = n;
    bump(n % 3 == 0 ? own : n % 3 == 1 ? &shared[threadIdx.x] : &local[n % 40]);
    __syncthreads();
    *own += local[n % 40] + shared[THREADS - 1 - threadIdx.x];
}

SCENARIO(spaces) { run_on_words(reaching); }

extern "C" __global__ void meeting(unsigned *words)
{
    unsigned n = words[grid_thread()];
    if (n % 3)
        n = __shfl_xor_sync(~0U, cube(n), 1);
    else
        n = __shfl_xor_sync(~0U, n + 9, 1);
    words[grid_thread()] = n;
}

SCENARIO(collectives) { run_on_words(meeting); }

extern "C" __global__ void printing(unsigned *words)
{
    if (grid_thread() == 7)
        printf("word %u\n", words[7]);
}

SCENARIO(printing) { run_on_words(printing); }

extern "C" __global__ void enduring(unsigned *words)
{
    for (unsigned turn = 0; turn < 20000; turn++)
        __stcg(&words[grid_thread()], __ldcg(&words[grid_thread()]) * 5 + turn);
}

// Each warp fills its ring many times over.
SCENARIO(long_run) { run_on_words(enduring); }

// The last word says whose turn it is.
extern "C" __global__ void taking_turns(unsigned *words)
{
    volatile unsigned *turn = &words[WORDS - 1];
    if (threadIdx.x > 0)
        return;
    while (*turn != WORDS - 1 + blockIdx.x)
        continue;
    __threadfence();
    __stcg(words, __ldcg(words) * 3 + blockIdx.x);
    __threadfence();
    *turn = WORDS + blockIdx.x;
}

SCENARIO(semaphore) { run_on_words(taking_turns); }

extern "C" __global__ void swapping(unsigned *words)
{
    unsigned other = words[WORDS - 1 - grid_thread()];
    cooperative_groups::this_grid().sync();
    words[grid_thread()] = other;
}

SCENARIO(cooperative)
{
    unsigned *words = counting_words(WORDS);
    void *arguments[] = {&words};
    check(cudaLaunchCooperativeKernel((void *)swapping, BLOCKS, THREADS, arguments));
    print_words(words, WORDS);
}
