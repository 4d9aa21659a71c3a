// wgmma in every type and layout, and mma on values that try its rounding and on sparse matrices.
#include "cases.cuh"

#include <functional>

constexpr unsigned GROUP_THREADS = 128, MATRIX_WORDS = 3072, MOST_SUMS = 12;

// A lies in the first half of shared memory, and B in the second.
struct Product {
    const uint4 *shared;
    const uint32_t *a, *b, *nibbles; // each thread's registers, four of each
    uint32_t *sums;
    uint64_t a_descriptor, b_descriptor;
    uint32_t accumulates;
};

#define SUMS_2 "{%0, %1}"
#define SUMS_4 "{%0, %1, %2, %3}"
#define SUMS_6 "{%0, %1, %2, %3, %4, %5}"
#define SUMS_12 "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11}"
#define A_IN_2 "{%12, %13}"
#define A_IN_4 "{%12, %13, %14, %15}"
#define B_IN_1 "{%16}"
#define B_IN_2 "{%16, %17}"
#define B_IN_4 "{%16, %17, %18, %19}"
#define A_SHARED "%20"
#define SPARSE(selector) ", %22, " #selector

#define WGMMA(name, sums, a, sparsity, options)                                                            \
    "{.reg .pred p; setp.ne.b32 p, %23, 0; wgmma.fence.sync.aligned; wgmma.mma_async" name " " sums ", " a \
    ", %21" sparsity ", p" options "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;}"
#define DENSE(name, sums, a, options) WGMMA(".sync.aligned.m64" name, sums, a, "", options)
#define THINNED(name, sums, a, selector, options) WGMMA(".sp.sync.aligned.m64" name, sums, a, SPARSE(selector), options)
#define MMA(name, sums, a, b) "mma.sync.aligned.m16n8" name " " sums ", " a ", " b ", " sums ";"
#define SPARSE_MMA(name, sums, a, b, selector) \
    "mma.sp::ordered_metadata.sync.aligned.m16n8" name " " sums ", " a ", " b ", " sums SPARSE(selector) ";"

// The formats of A, B and the sums, and the instruction. The options of a wgmma are the signs of A and B, and whether
// each is transposed.
#define PRODUCT_FORMS(FORM)                                                                                \
    FORM(F16, F16, F32, DENSE("n24k16.f32.f16.f16", SUMS_12, A_IN_4, ", 1, 1, 0"))                         \
    FORM(F16, F16, F32, DENSE("n24k16.f32.f16.f16", SUMS_12, A_IN_4, ", -1, 1, 1"))                        \
    FORM(F16, F16, F32, DENSE("n8k16.f32.f16.f16", SUMS_4, A_SHARED, ", 1, -1, 0, 0"))                     \
    FORM(F16, F16, F32, DENSE("n24k16.f32.f16.f16", SUMS_12, A_SHARED, ", -1, -1, 1, 1"))                  \
    FORM(F16, F16, F16, DENSE("n24k16.f16.f16.f16", SUMS_6, A_SHARED, ", -1, 1, 1, 0"))                    \
    FORM(BF16, BF16, F32, DENSE("n24k16.f32.bf16.bf16", SUMS_12, A_SHARED, ", 1, 1, 0, 1"))                \
    FORM(F32, F32, F32, DENSE("n24k8.f32.tf32.tf32", SUMS_12, A_SHARED, ", 1, -1"))                        \
    FORM(F32, F32, F32, DENSE("n8k8.f32.tf32.tf32", SUMS_4, A_IN_4, ", 1, 1"))                             \
    FORM(E4M3, E4M3, F32, DENSE("n24k32.f32.e4m3.e4m3", SUMS_12, A_IN_4, ", 1, 1"))                        \
    FORM(E5M2, E4M3, F32, DENSE("n24k32.f32.e5m2.e4m3", SUMS_12, A_SHARED, ", -1, 1"))                     \
    FORM(E4M3, E5M2, F16, DENSE("n24k32.f16.e4m3.e5m2", SUMS_6, A_SHARED, ", 1, -1"))                      \
    FORM(INTEGERS, INTEGERS, INTEGERS, DENSE("n24k32.s32.s8.u8", SUMS_12, A_SHARED, ""))                   \
    FORM(INTEGERS, INTEGERS, INTEGERS, DENSE("n8k32.satfinite.s32.u8.s8", SUMS_4, A_IN_4, ""))             \
    FORM(INTEGERS, INTEGERS, INTEGERS, DENSE("n24k256.s32.b1.b1.and.popc", SUMS_12, A_SHARED, ""))         \
    FORM(F16, F16, F32, THINNED("n24k32.f32.f16.f16", SUMS_12, A_IN_4, 0, ", 1, 1, 0"))                    \
    FORM(F16, F16, F32, THINNED("n24k32.f32.f16.f16", SUMS_12, A_IN_4, 1, ", 1, 1, 1"))                    \
    FORM(BF16, BF16, F32, THINNED("n8k32.f32.bf16.bf16", SUMS_4, A_SHARED, 1, ", -1, 1, 1, 0"))            \
    FORM(F32, F32, F32, THINNED("n8k16.f32.tf32.tf32", SUMS_4, A_SHARED, 1, ", 1, 1"))                     \
    FORM(E4M3, E5M2, F32, THINNED("n8k64.f32.e4m3.e5m2", SUMS_4, A_SHARED, 0, ", 1, 1"))                   \
    FORM(INTEGERS, INTEGERS, INTEGERS, THINNED("n8k64.s32.s8.s8", SUMS_4, A_IN_4, 0, ""))                  \
    FORM(F16, F16, F32, MMA("k16.row.col.f32.f16.f16.f32", SUMS_4, A_IN_4, B_IN_2))                        \
    FORM(F16, F16, F16, MMA("k16.row.col.f16.f16.f16.f16", SUMS_2, A_IN_4, B_IN_2))                        \
    FORM(BF16, BF16, F32, MMA("k16.row.col.f32.bf16.bf16.f32", SUMS_4, A_IN_4, B_IN_2))                    \
    FORM(BF16, BF16, F32, MMA("k8.row.col.f32.bf16.bf16.f32", SUMS_4, A_IN_2, B_IN_1))                     \
    FORM(F32, F32, F32, MMA("k8.row.col.f32.tf32.tf32.f32", SUMS_4, A_IN_4, B_IN_2))                       \
    FORM(E4M3, E5M2, F32, MMA("k32.row.col.f32.e4m3.e5m2.f32", SUMS_4, A_IN_4, B_IN_2))                    \
    FORM(F16, F16, F32, SPARSE_MMA("k32.row.col.f32.f16.f16.f32", SUMS_4, A_IN_4, B_IN_4, 1))              \
    FORM(BF16, BF16, F32, SPARSE_MMA("k16.row.col.f32.bf16.bf16.f32", SUMS_4, A_IN_2, B_IN_2, 3))          \
    FORM(F32, F32, F32, SPARSE_MMA("k16.row.col.f32.tf32.tf32.f32", SUMS_4, A_IN_4, B_IN_4, 1))            \
    FORM(F32, F32, F32, SPARSE_MMA("k8.row.col.f32.tf32.tf32.f32", SUMS_4, A_IN_2, B_IN_2, 2))             \
    FORM(INTEGERS, INTEGERS, INTEGERS, SPARSE_MMA("k32.row.col.s32.s8.u8.s32", SUMS_4, A_IN_2, B_IN_2, 1)) \
    FORM(INTEGERS, INTEGERS, INTEGERS, SPARSE_MMA("k64.row.col.s32.s8.s8.s32", SUMS_4, A_IN_4, B_IN_4, 0))

#define PRODUCT_KERNEL(a_format, b_format, sum_format, text)                                                         \
    {a_format, b_format, sum_format, text,                                                                           \
     launcher([] __device__(uint32_t * d, uint4 a, uint4 b, uint64_t from_a, uint64_t from_b, uint32_t nibbles,      \
                            uint32_t adds) {                                                                         \
         asm volatile(text                                                                                           \
                      : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]),          \
                        "+r"(d[7]), "+r"(d[8]), "+r"(d[9]), "+r"(d[10]), "+r"(d[11])                                 \
                      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "l"(from_a), \
                        "l"(from_b), "r"(nibbles), "r"(adds)                                                         \
                      : "memory");                                                                                   \
     })},

template <typename Instruction> __global__ void multiply(Product product, Instruction instruction)
{
    __shared__ alignas(1024) uint4 shared[2 * MATRIX_WORDS / 4];
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < 2 * MATRIX_WORDS / 4; i += GROUP_THREADS)
        shared[i] = product.shared[i];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    uint32_t *sums = product.sums + threadIdx.x * MOST_SUMS, d[MOST_SUMS], start = shared_address(shared) / 16;
    for (unsigned i = 0; i < MOST_SUMS; i++)
        d[i] = sums[i];
    instruction(d, ((const uint4 *)product.a)[threadIdx.x], ((const uint4 *)product.b)[threadIdx.x],
                product.a_descriptor + start, product.b_descriptor + start + MATRIX_WORDS / 4,
                product.nibbles[threadIdx.x], product.accumulates);
    for (unsigned i = 0; i < MOST_SUMS; i++)
        sums[i] = d[i];
}

template <typename Instruction> std::function<void(Product)> launcher(Instruction instruction)
{
    return [=](Product product) { multiply<<<1, GROUP_THREADS>>>(product, instruction); };
}

// Any start and strides that stay within the matrix's words. Only a later case has a base offset.
inline uint64_t draw_descriptor(Draws &draws, uint64_t swizzle, bool has_base_offset)
{
    uint64_t period = swizzle ? 128 >> swizzle : 8, within_row = swizzle == 1 || swizzle == 2 ? 2 : 0;
    uint64_t start = period * draws.between(0, 1) + within_row * draws.between(0, 1);
    uint64_t base_offset = has_base_offset ? draws.between(0, 7) : 0;
    start += has_base_offset ? 8 * draws.between(0, 7) : 0;
    uint64_t leading = period * draws.between(1, 64 / period), stride = period * draws.between(1, 64 / period);
    return start | leading << 16 | stride << 32 | base_offset << 49 | swizzle << 62;
}

// A nibble names two of four places, in order. A TF32 takes two neighbouring ones.
inline Words draw_nibbles(Draws &draws, bool is_tf32)
{
    const uint32_t choices[] = {0x4, 0xe, 0x8, 0xc, 0x9, 0xd};
    Words words(GROUP_THREADS);
    for (uint32_t &word : words)
        for (int shift = 0; shift < 32; shift += 4)
            word |= choices[draws.between(0, is_tf32 ? 1 : 5)] << shift;
    return words;
}

// Such as "wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32".
inline std::string instruction_name(const std::string &text)
{
    size_t start = text[0] == '{' ? text.find("wgmma.mma") : 0;
    return text.substr(start, text.find(' ', start) - start);
}

// Each form meets every spread of values and every swizzle, and then base offsets.
inline void products_family()
{
    const struct {
        Format a, b, sum;
        std::string text;
        std::function<void(Product)> launch;
    } forms[] = {PRODUCT_FORMS(PRODUCT_KERNEL)};
    for (unsigned number = 0; number < std::size(forms); number++) {
        const auto &form = forms[number];
        for (unsigned i = 0; i < 8; i++) {
            Draws draws(100 * number + i);
            Spread spread = i < SPREAD_COUNT ? Spread(i) : WIDE;
            Words shared = draw_words(draws, MATRIX_WORDS, form.a, spread);
            Words b_words = draw_words(draws, MATRIX_WORDS, form.b, spread);
            shared.insert(shared.end(), b_words.begin(), b_words.end());
            Words c = draw_words(draws, GROUP_THREADS * MOST_SUMS, form.sum, spread);
            for (unsigned j = 0; !form.sum.exponent_bits && j < c.size(); j += 2)
                c[j] = 0x80000000 + c[j] % 0x20000 - 0x10000; // near where sums saturate
            DeviceWords matrices(shared), sums(c),
                nibbles(draw_nibbles(draws, form.a.exponent_bits && form.a.bits == 32));
            Product product = {(const uint4 *)matrices.data, matrices.data, matrices.data + MATRIX_WORDS, nibbles.data,
                               sums.data};
            product.a_descriptor = draw_descriptor(draws, (i + 1) % 4, i >= 4);
            product.b_descriptor = draw_descriptor(draws, i % 4, i >= 4);
            product.accumulates = i != 5 && (i != TINY || number % 2);
            form.launch(product);
            report(std::to_string(number) + " " + instruction_name(form.text), sums.read());
        }
    }
}
