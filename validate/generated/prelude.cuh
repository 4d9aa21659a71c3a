// What generated kernels are written with. Their paths and addresses never depend on data, so a trace is the same
// whatever the buffers hold. A dependence on a loaded value is made by masking it with `zero`, which is always 0.
#include <cstdint>

#define PARAMETERS char *buffer0, char *buffer1, char *buffer2, unsigned zero, float scale, float shift
#define INLINE static __device__ __forceinline__

extern __shared__ __align__(128) char shared_memory[];
__constant__ unsigned constants[16384];

INLINE unsigned scramble(unsigned x)
{
    x *= 0x9e3779b1;
    return (x ^ x >> 15) * 0x85ebca6b;
}

// A number below `limit` that looks random.
INLINE unsigned pick(unsigned key, unsigned limit)
{
    return __umulhi(scramble(key), limit);
}

INLINE unsigned shared_address(unsigned offset)
{
    return (unsigned)__cvta_generic_to_shared(shared_memory) + offset;
}

INLINE unsigned add_as_floats(unsigned a, unsigned b)
{
    return __float_as_uint(__uint_as_float(a) + __uint_as_float(b));
}

INLINE void start_bulk_copy(unsigned target, const char *source, unsigned bytes, unsigned barrier)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(target),
        "l"(source), "r"(bytes), "r"(barrier)
        : "memory");
}

INLINE void wait_for_phase(unsigned barrier, unsigned parity)
{
    for (unsigned is_done = 0; !is_done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(is_done)
                     : "r"(barrier), "r"(parity)
                     : "memory");
}

// The data is all zeros, so nothing is written and L2 ends up full of clean lines.
extern "C" __global__ void read_other_data(uint4 *data)
{
    uint4 item = data[blockIdx.x * blockDim.x + threadIdx.x];
    if (item.x | item.y | item.z | item.w)
        data[0] = item;
}
