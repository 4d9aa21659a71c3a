// Tensor cores, matrix loads and asynchronous copies.
#include "rows.cuh"

// The bits of a fragment's registers, folded into one value.
template <typename T, int COUNT> __device__ uint64_t fold(const T (&registers)[COUNT])
{
    uint64_t folded = 0;
    for (int i = 0; i < COUNT; i++)
        folded = (folded << 32 | folded >> 32) * (i == 2 ? 0x9e3779b1U : 1) + registers[i];
    return folded;
}

#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define B4 "{%8, %9, %10, %11}"
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define D8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define MMA_OF(size, op, D, A, B, from, sums, rest)                                                              \
    {                                                                                                            \
        bits_##size d[4] = {sums[0], sums[1], sums[2], sums[3]};                                                 \
        asm volatile("mma" op " " D ", " A ", " B ", " D rest ";"                                                \
                     : "+" #size(d[0]), "+" #size(d[1]), "+" #size(d[2]), "+" #size(d[3])                        \
                     : #size(from[0]), #size(from[1]), #size(from[2]), #size(from[3]), #size(from[4]),           \
                       #size(from[5]), #size(from[6]), #size(from[7]), "r"(0x4e9dc8e4));                         \
        rows.put("mma" op " " #from, fold(d));                                                                   \
    }
#define MMA(shape, types, D, A, B, from, sums) \
    MMA_OF(r, ".sync.aligned." shape ".row.col" types, D, A, B, from, sums, "")
#define DMMA(shape, D, A, B) MMA_OF(l, ".sync.aligned." shape ".row.col.f64.f64.f64.f64", D, A, B, doubles, doubles, "")
#define QUAD_MMA(types, D, sums)                                                                                \
    {                                                                                                           \
        uint32_t d[8];                                                                                          \
        memcpy(d, sums, sizeof d);                                                                              \
        asm volatile("mma.sync.aligned.m8n8k4" types " " D ", {%8, %9}, {%10, %11}, " D ";"                     \
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7]) \
                     : "r"(short_halves[0]), "r"(short_halves[1]), "r"(short_halves[2]), "r"(short_halves[3])); \
        rows.put("mma.m8n8k4" types, fold(d));                                                                  \
    }
#define LOAD_MATRICES(form, D)                                                        \
    {                                                                                 \
        uint32_t d[4] = {};                                                           \
        asm volatile("ldmatrix.sync.aligned.m8n8" form ".shared.b16 " D ", [%4];"     \
                     : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "r"(row) : "memory"); \
        rows.put("ldmatrix" form, fold(d));                                           \
    }

__device__ inline uint32_t scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x9e3779b1U;
    return (bits ^ bits >> 13) * 0x85ebca77U;
}

// Generations round sums differently. The short values have sums that are exact, so they hold for every target.
FAMILY(matrix)
{
    uint32_t bits[8], short_halves[8], short_brains[8], short_floats[8], halves[8], brains[8], floats[8], bytes[8];
    uint64_t doubles[8];
    for (int i = 0; i < 8; i++) {
        bits[i] = scramble(thread_index() * 8 + i + 1);
        short_halves[i] = bits[i] & 0x82008200 | 0x3c003c00;
        short_brains[i] = bits[i] & 0x80608060 | 0x3f803f80;
        short_floats[i] = bits[i] & 0x80600000 | 0x3f800000;
        halves[i] = bits[i] & 0x9fff9fff | 0x20002000;
        brains[i] = bits[i] & 0x83ff83ff | 0x3c003c00;
        floats[i] = bits[i] & 0x83ffffff | 0x3c000000;
        bytes[i] = bits[i] & 0x8c8c8c8c | 0x30303030;
        doubles[i] = uint64_t(bits[i] & 0x803fffff | 0x3fc00000) << 32 | scramble(bits[i]);
    }
    uint32_t extremes[4] = {0x7fffff00, 0x80000100};
    MMA("m16n8k8", ".f32.f16.f16.f32", D4, A2, B1, short_halves, short_floats)
    MMA("m16n8k8", ".f16.f16.f16.f16", D2, A2, B1, short_halves, short_halves)
    MMA("m8n8k16", ".s32.s8.u8.s32", D2, A1, B1, bits, bits)
    MMA("m8n8k16", ".satfinite.s32.s8.s8.s32", D2, A1, B1, bits, extremes)
    MMA("m8n8k32", ".s32.s4.u4.s32", D2, A1, B1, bits, bits)
    MMA("m8n8k128", ".s32.b1.b1.s32.xor.popc", D2, A1, B1, bits, bits)
    QUAD_MMA(".row.col.f32.f16.f16.f32", D8, short_floats) QUAD_MMA(".col.row.f32.f16.f16.f32", D8, short_floats)
    QUAD_MMA(".row.row.f16.f16.f16.f16", D4, short_halves)
#if __CUDA_ARCH__ >= 800
    MMA("m16n8k16", ".f32.f16.f16.f32", D4, A4, B2, short_halves, short_floats)
    MMA("m16n8k16", ".f16.f16.f16.f16", D2, A4, B2, short_halves, short_halves)
    MMA("m16n8k16", ".f32.bf16.bf16.f32", D4, A4, B2, short_brains, short_floats)
    MMA("m16n8k8", ".f32.bf16.bf16.f32", D4, A2, B1, short_brains, short_floats)
    MMA("m16n8k8", ".f32.tf32.tf32.f32", D4, A4, B2, short_floats, short_floats)
    MMA("m16n8k4", ".f32.tf32.tf32.f32", D4, A2, B1, short_floats, short_floats)
    MMA("m16n8k16", ".s32.u8.s8.s32", D4, A2, B1, bits, bits) MMA("m16n8k32", ".s32.s8.s8.s32", D4, A4, B2, bits, bits)
    MMA("m16n8k64", ".s32.s4.s4.s32", D4, A4, B2, bits, bits)
    MMA("m16n8k256", ".s32.b1.b1.s32.and.popc", D4, A4, B2, bits, bits)
    MMA_OF(r, ".sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", D4, A4, B4, short_halves,
           short_floats, ", %12, 1")
    MMA_OF(r, ".sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", D4, A2, B2, short_halves,
           short_floats, ", %12, 2")
    DMMA("m8n8k4", D2, A1, B1)
#endif
#if __CUDA_ARCH__ >= 890
    MMA("m16n8k32", ".f32.e4m3.e5m2.f32", D4, A4, B2, bytes, short_floats)
#endif
#if __CUDA_ARCH__ >= 900
    MMA("m16n8k16", ".f32.f16.f16.f32", D4, A4, B2, halves, floats)
    MMA("m16n8k16", ".f16.f16.f16.f16", D2, A4, B2, halves, halves)
    MMA("m16n8k8", ".f32.f16.f16.f32", D4, A2, B1, halves, floats)
    MMA("m16n8k16", ".f32.bf16.bf16.f32", D4, A4, B2, brains, floats)
    MMA("m16n8k8", ".f32.tf32.tf32.f32", D4, A4, B2, floats, floats)
    MMA("m16n8k16", ".f32.f16.f16.f32", D4, A4, B2, bits, bits)
    MMA("m16n8k16", ".f32.bf16.bf16.f32", D4, A4, B2, bits, bits)
    DMMA("m16n8k4", D4, A2, B1) DMMA("m16n8k8", D4, A4, B2)
#endif
}

FAMILY(tile)
{
    __shared__ uint4 tile[BLOCK_THREADS];
    uint32_t bits = scramble(thread_index() + 1);
    uint32_t row = __cvta_generic_to_shared(&tile[threadIdx.x ^ 5]);
    tile[threadIdx.x] = make_uint4(bits, bits * 3, bits * 5, bits * 7);
    __syncthreads();
    LOAD_MATRICES(".x1", "{%0}") LOAD_MATRICES(".x2", D2) LOAD_MATRICES(".x4", D4)
    LOAD_MATRICES(".x1.trans", "{%0}") LOAD_MATRICES(".x4.trans", D4)
    ONE("movmatrix.sync.aligned.m8n8.trans.b16", r, "r"(bits))
    const uint32_t(&mine)[4] = *reinterpret_cast<uint32_t(*)[4]>(&tile[threadIdx.x]);
#define STAGED(name, text, ...)                           \
    __syncthreads();                                      \
    asm volatile(text ::"r"(row), __VA_ARGS__ : "memory"); \
    __syncthreads();                                      \
    rows.put(name, fold(mine));
#if __CUDA_ARCH__ >= 800
    size_t from = __cvta_generic_to_global(&rows.table->values[2][thread_index() & ~1U]);
    STAGED("cp.async 16", "cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;", "l"(from))
    STAGED("cp.async 4", "cp.async.ca.shared.global [%0+4], [%1+8], 4; cp.async.wait_all;", "l"(from))
    STAGED("cp.async some", "cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.wait_all;", "l"(from), "r"(bits % 17))
    STAGED("cp.async 3 of 8", "cp.async.ca.shared.global [%0], [%1], 8, 3; cp.async.wait_all;", "l"(from))
#endif
#if __CUDA_ARCH__ >= 900
    STAGED("stmatrix", "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %2, %1};", "r"(bits), "r"(~bits))
    STAGED("stmatrix.trans", "stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};", "r"(bits), "r"(~bits))
#endif
}
