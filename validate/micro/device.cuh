/* Clocks, identities and memory accesses that the compiler neither moves nor merges. */
#ifndef VALIDATE_MICRO_DEVICE_CUH
#define VALIDATE_MICRO_DEVICE_CUH

#include "validate/micro/harness.cuh"

#define DEVICE static __device__ __forceinline__

extern __shared__ __align__(1024) char shared_data[];

/* No result has this value, but the compiler cannot know that. */
constexpr unsigned NEVER = 0x9e3779b1U;

DEVICE uint64_t wide_cycles()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(now)::"memory");
    return now;
}

/* The top bit is always zero. Using it keeps the compiler from reading the clock through the slow uniform path. */
DEVICE unsigned cycles()
{
    uint64_t now = wide_cycles();
    return (unsigned)now ^ (unsigned(now >> 32) & 0x80000000U);
}

DEVICE unsigned nanoseconds()
{
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
    return (unsigned)now;
}

DEVICE unsigned sm_id()
{
    unsigned id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

DEVICE unsigned warp_slot()
{
    unsigned slot;
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
    return slot;
}

DEVICE unsigned lane_id()
{
    return threadIdx.x % WARP;
}

DEVICE unsigned warp_id()
{
    return threadIdx.x / WARP;
}

DEVICE unsigned thread_id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

DEVICE void spin(unsigned start, unsigned duration_cycles)
{
    while (cycles() - start < duration_cycles) {
    }
}

/* Keeps the work behind `value` from being optimized away. */
DEVICE void keep(unsigned value, unsigned *out)
{
    if (value == NEVER)
        out[OUT_WORDS - 1] = value;
}

/* Holds the warp until `value` has arrived. It takes the first word of dynamic shared memory. */
DEVICE void await(unsigned value)
{
    asm volatile("st.volatile.shared.u32 [%0], %1;" ::"r"(shared_address(shared_data)), "r"(value) : "memory");
}

/* The clock once the whole block is here. A warp runs on past a plain barrier until it touches memory, so this one
 * returns a value to wait for. */
DEVICE unsigned start_block()
{
    if (__syncthreads_count(1) == 0)
        __trap();
    return cycles();
}

/* The whole block's time since `start`, as the reading of that block. */
DEVICE void finish_block(unsigned start, unsigned *out)
{
    unsigned end = start_block();
    if (threadIdx.x == 0)
        out[blockIdx.x] = end - start;
}

DEVICE unsigned scramble(unsigned x)
{
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

DEVICE unsigned fold(unsigned value)
{
    return value;
}

DEVICE unsigned fold(uint2 value)
{
    return value.x ^ value.y;
}

DEVICE unsigned fold(uint4 value)
{
    return value.x ^ value.y ^ value.z ^ value.w;
}

template <typename Element> DEVICE Element filled(unsigned word)
{
    if constexpr (sizeof(Element) == sizeof(uint4))
        return make_uint4(word, word + 1, word + 2, word + 3);
    else
        return word;
}

/* Does nothing, but its kernel is given the registers of the path that it does not take. */
template <int VALUES> DEVICE void claim_registers(volatile unsigned *never)
{
    if (blockIdx.y == 0)
        return;
    unsigned values[VALUES];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        values[i] = never[i];
#pragma unroll
    for (int i = 0; i < VALUES; i++)
        never[i] = values[i];
}

/* A type whose `run` is one instruction, which sets %0 from itself, %1 and %2. */
#define OPERATION(Name, Type, constraint, text)                                         \
    struct Name {                                                                       \
        using Value = Type;                                                             \
        DEVICE void run(Type &target, Type a, Type b)                                   \
        {                                                                               \
            asm volatile(text : "+" constraint(target) : constraint(a), constraint(b)); \
        }                                                                               \
    }

/* A load that is served by L2. */
DEVICE unsigned load_l2(const void *address)
{
    unsigned value;
    asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

/* A load that may stay in L1. */
DEVICE unsigned load_l1(const void *address)
{
    unsigned value;
    asm volatile("ld.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
    return value;
}

/* The latency of one load, plus the few cycles of `await` and a clock read. */
template <unsigned (*LOAD)(const void *)> DEVICE unsigned timed_load(const void *address)
{
    unsigned start = cycles();
    await(LOAD(address));
    return cycles() - start;
}

#endif
