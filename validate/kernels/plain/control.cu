// Hard control flow and code: divergence, jump tables, calls, local memory and code beyond the instruction caches.
#include "../case.cuh"

__global__ void mandelbrot(int *turns, int side, int limit)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, turn = 0;
    float real = 3.0F * x / side - 2, imaginary = 3.0F * y / side - 1.5F, a = 0, b = 0;
    for (; turn < limit && a * a + b * b < 4; turn++) {
        float next = a * a - b * b + real;
        b = 2 * a * b + imaginary;
        a = next;
    }
    turns[y * side + x] = turn;
}

CASE(mandelbrot_640, WARM)
{
    int side = 640;
    int *turns = c.zeros<int>(side * side);
    c.run([&] { mandelbrot<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(turns, side, 256); });
    c.result(turns, side * side);
}

static void run_per_thread(Case &c, void (*kernel)(unsigned *, int), int blocks, int threads, int argument)
{
    unsigned *out = c.zeros<unsigned>(blocks * threads);
    c.run([&] { kernel<<<blocks, threads>>>(out, argument); });
    c.result(out, blocks * threads);
}

__global__ void collatz(unsigned *lengths, int first)
{
    unsigned length = 0;
    for (uint64_t n = first + global_thread(); n != 1; length++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    lengths[global_thread()] = length;
}

CASE(collatz_lengths, WARM) { run_per_thread(c, collatz, 300, 256, 1000000); }

// Lanes take eight different ways through every step.
__global__ void interpret(unsigned *out, int steps)
{
    unsigned value = global_thread();
    for (int step = 0; step < steps; step++)
        switch ((threadIdx.x * 5 + step) % 8) {
        case 0:
            value = scramble(value);
            break;
        case 1:
            value = value / (step + 3) + 77;
            break;
        case 2:
            value = __brev(value) + __popc(value);
            break;
        case 3:
            value = __float_as_uint(sqrtf(float(value)));
            break;
        case 4:
            value = scramble(scramble(value) + step);
            break;
        case 5:
            value = __umulhi(value, 0xdeadbeef) ^ value << 3;
            break;
        case 6:
            value += __clz(value) * step;
            break;
        default:
            value = value % (step + 11) * value;
            break;
        }
    out[global_thread()] = value;
}

CASE(switch_eight_ways, WARM) { run_per_thread(c, interpret, 264, 256, 24); }

__device__ __noinline__ unsigned mix_pair(unsigned a, unsigned b) { return scramble(a) + (b ^ a >> 5); }

__device__ __noinline__ unsigned mix_tree(unsigned seed, int depth)
{
    return depth == 0 ? seed : mix_pair(mix_tree(seed + 1, depth - 1), mix_tree(seed * 3, depth - 1));
}

__global__ void call_recursively(unsigned *out, int depth) { out[global_thread()] = mix_tree(global_thread(), depth); }

CASE(recursive_calls, WARM) { run_per_thread(c, call_recursively, 500, 128, 5); }

// The index is known only at run time, so the array lives in local memory.
__global__ void local_table(unsigned *out, int steps)
{
    unsigned table[64], sum = 0;
    for (int k = 0; k < 64; k++)
        table[k] = global_thread() * k;
    for (int step = 0; step < steps; step++) {
        sum += table[step * 37 % 64];
        table[(step * 11 + 5) % 64] = sum;
    }
    out[global_thread()] = sum;
}

CASE(local_array, WARM_AND_COLD) { run_per_thread(c, local_table, 400, 256, 100); }

// Two blocks of 1024 threads leave 32 registers a thread, too few for the state.
__global__ void __launch_bounds__(1024, 2) spill_registers(unsigned *out, int rounds)
{
    constexpr int WORDS = 40;
    unsigned state[WORDS], sum = 0;
#pragma unroll
    for (int k = 0; k < WORDS; k++)
        state[k] = global_thread() + k * rounds;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int k = 0; k < WORDS; k++)
            state[k] = state[k] * state[(k + 7) % WORDS] + state[(k + 19) % WORDS];
#pragma unroll
    for (unsigned word : state)
        sum += word;
    out[global_thread()] = sum;
}

CASE(register_spills, WARM) { run_per_thread(c, spill_registers, 264, 1024, 8); }

// About 3,500 instructions with no branch.
template <int PART> __device__ __forceinline__ void mix_at_length(unsigned &a, unsigned &b, float &x, float &y)
{
#pragma unroll
    for (int k = PART * 768; k < (PART + 1) * 768; k++) {
        a = a * (2 * k + 3) + b;
        b = (b ^ a) & ~(k << 4);
        x = x * 0.5F + y;
        y = y * 0.25F + k;
    }
}

template <int... PARTS> __global__ void straight_code(unsigned *out, int rounds)
{
    unsigned a = global_thread(), b = a * 3;
    float x = a, y = b;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
        (mix_at_length<PARTS>(a, b, x, y), ...);
    out[global_thread()] = a + b + __float_as_uint(x + y);
}

CASE(code_of_55kb, WARM_AND_COLD) { run_per_thread(c, straight_code<0>, 264, 128, 1); }
CASE(code_of_165kb_looped, WARM) { run_per_thread(c, straight_code<0, 1, 2>, 132, 64, 3); }
