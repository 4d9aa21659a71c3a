/* The tensor core's arithmetic, without CUDA. tests/e2e/machine_hopper.sh compares it with a GPU's. */
#include "frontend/emulate/machine/isa/halves.h"
#include "frontend/emulate/machine/isa/tensor_core.h"
#include "tests/support/test.h"

struct product {
    union lanes a[2], b[2], c[2];
};

/* Of 8 by 8 sums over two tiles, which Ampere adds in two steps and Hopper in one. */
static struct machine_op op_for(enum type type, enum type sum_type, unsigned steps, unsigned kept_bits)
{
    uint16_t k = (uint16_t)(2 * TILE_ROW_BITS / type_bits(type));
    return (struct machine_op){
        .types = {type, type},
        .shape = {TILE_ROWS, TILE_ROWS, k, sum_type, (uint8_t)(k / steps), .kept_bits = (uint8_t)kept_bits}};
}

static void multiply(const struct machine_op *op, const struct product *product, bool uses_doubles, union lanes d[2])
{
    struct factor a, b;
    memset(d, 0, 2 * sizeof *d);
    tensor_core_load_a(op, product->a, NULL, 0, &a);
    tensor_core_load_b(op, product->b, &b);
    if (uses_doubles)
        b.are_special[0] = 1;
    tensor_core_multiply(op, &a, &b, product->c, d);
}

static float first_sum(uint32_t a_half, uint32_t b_half, float c, unsigned steps, unsigned kept_bits)
{
    struct machine_op op = op_for(TYPE_F16, TYPE_F32, steps, kept_bits);
    union lanes a = broadcast(a_half * 0x10001), b = broadcast(b_half * 0x10001), d[2];
    multiply(&op, &(struct product){{a, a}, {b, b}, {broadcast(bits_of_float(c))}}, false, d);
    return d[0].f[0];
}

TEST(products_below_the_kept_bits_are_lost_one_by_one)
{
    uint32_t large = half_of_float(0x1p-12F), small = half_of_float(0x1p-13F);
    CU_ASSERT_EQUAL(first_sum(large, small, 1, 1, 25), 1 + 16 * 0x1p-25F);
    CU_ASSERT_EQUAL(first_sum(large, small, 1, 2, 24), 1);
    CU_ASSERT_EQUAL(first_sum(small | HALF_SIGN, small, 1, 1, 25), 1);
}

/* Each product is 4 - 2^-8 + 2^-20, so the total in fixed point passes 2^31. */
TEST(the_largest_total_does_not_overflow)
{
    uint32_t almost_two = half_of_float(2 - 0x1p-10F);
    CU_ASSERT_EQUAL(first_sum(almost_two, almost_two, 1.5F, 1, 25), 65.5F - 0x1p-4F + 0x1p-16F);
}

/* The exponents' fields lie within four of `centre`, taken round their range. Some elements are zeros. */
static void fill(union lanes tiles[2], enum type type, uint32_t centre, uint64_t *seed)
{
    unsigned bits = type_bits(type), fraction_bits = bits == 32 ? 23 : (unsigned)format_of(type).fraction_bits;
    uint32_t field = low_bits(bits - 1) & ~low_bits(fraction_bits);
    for (unsigned i = 0; i < 2 * WARP_LANES; i++) {
        uint32_t word = 0;
        for (unsigned shift = 0; shift < 32; shift += bits) {
            uint64_t random = mix_bits(++*seed);
            uint32_t exponent = (centre + (uint32_t)(random >> 32) % 4) << fraction_bits & field;
            word |= random >> 60 ? (((uint32_t)random & low_bits(bits) & ~field) | exponent) << shift : 0;
        }
        tiles[i / WARP_LANES].u[i % WARP_LANES] = word;
    }
}

TEST(floats_and_doubles_give_the_same_bits_over_the_whole_range)
{
    const struct machine_op ops[] = {
        op_for(TYPE_F16, TYPE_F32, 1, 25),  op_for(TYPE_F16, TYPE_F32, 2, 24),  op_for(TYPE_F16, TYPE_F16, 2, 24),
        op_for(TYPE_BF16, TYPE_F32, 1, 25), op_for(TYPE_BF16, TYPE_F32, 2, 24), op_for(TYPE_TF32, TYPE_F32, 2, 24),
        op_for(TYPE_E4M3, TYPE_F32, 1, 13), op_for(TYPE_E5M2, TYPE_F32, 2, 13), op_for(TYPE_E5M2, TYPE_F16, 1, 13),
    };
    uint64_t seed = 0;
    for (const struct machine_op *op = ops; op < ops + COUNT_OF(ops); op++) {
        unsigned differing = 0;
        for (unsigned i = 0; i < 1000; i++) {
            struct product product;
            union lanes in_floats[2], in_doubles[2];
            uint32_t random = (uint32_t)mix_bits(++seed);
            fill(product.a, op->types[0], random & 0xff, &seed);
            fill(product.b, op->types[1], random >> 8 & 0xff, &seed);
            fill(product.c, op->shape.sum_type, i % 2 ? random >> 16 : 110 + (random >> 16) % 32, &seed);
            multiply(op, &product, false, in_floats);
            multiply(op, &product, true, in_doubles);
            differing += memcmp(in_floats[0].u, in_doubles[0].u, sizeof in_floats[0].u) != 0 ||
                         memcmp(in_floats[1].u, in_doubles[1].u, sizeof in_floats[1].u) != 0;
        }
        CU_ASSERT_EQUAL(differing, 0);
    }
}
