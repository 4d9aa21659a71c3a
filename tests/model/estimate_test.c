#include "archs/card.h"
#include "common/numbers.h"
#include "model/estimate.h"
#include "tests/support/test.h"

#include <math.h>
#include <string.h>

static struct arch card(const char *name)
{
    struct arch arch;
    struct error error;
    CU_ASSERT_FATAL(arch_load(name, &arch, &error));
    return arch;
}

static struct estimate planned(const struct arch *arch, struct op op, enum cache_start cache)
{
    struct estimate made = {0};
    struct error error;
    CU_ASSERT_FATAL(op_complete(&op, &error) && estimate_op(arch, &fitted_constants, &op, cache, &made, &error));
    return made;
}

static struct kernel_result estimate(const struct arch *arch, struct op op, enum cache_start cache)
{
    return planned(arch, op, cache).kernel;
}

static struct op gemm(double m, double n, double k, enum data_type dtype)
{
    return (struct op){.kind = OP_GEMM, .dtype = dtype, .b_is_transposed = true, .m = m, .n = n, .k = k};
}

TEST(work_and_traffic_are_counted_as_by_hand)
{
    struct error error;
    struct op conv = {
        .kind = OP_CONV, .batch = 2, .channels = 3, .height = 8, .filters = 4, .filter_h = 3, .pad_h = 1, .pad_w = 1};
    struct op attention = {
        .kind = OP_ATTENTION, .dtype = TYPE_BF16, .heads = 8, .kv_heads = 2, .head_dim = 64, .seq_q = 4, .causal = 1};
    CU_ASSERT(op_complete(&conv, &error) && op_complete(&attention, &error));
    CU_ASSERT_EQUAL(op_amounts(&conv).flops, 2 * (2 * 4 * 8 * 8) * (3 * 3 * 3));
    CU_ASSERT_EQUAL(amounts_bytes(op_amounts(&conv)), 4 * (2 * 3 * 64 + 4 * 27 + 2 * 4 * 64));
    CU_ASSERT_EQUAL(op_amounts(&attention).flops, 2 * 2 * 8 * (1 + 2 + 3 + 4) * 64);
    CU_ASSERT_EQUAL(amounts_bytes(op_amounts(&attention)), 2 * 4 * 64 * (8 + 2 + 2 + 8));
}

/* 108 SMs take 108 tiles at once, and one row of tiles more needs a second wave. */
TEST(one_tile_past_a_wave_costs_more_than_its_work)
{
    struct arch a100 = card("a100");
    a100.clock.is_pinned = true;
    a100.library.splits_k = false;
    double whole_us = estimate(&a100, gemm(9 * 128, 12 * 256, 8192, TYPE_FP16), CACHE_WARM).time_us;
    CU_ASSERT(estimate(&a100, gemm(9 * 128 + 8, 12 * 256, 8192, TYPE_FP16), CACHE_WARM).time_us > 1.08 * whole_us);
}

TEST(a_long_thin_product_is_split_and_unaligned_rows_cost_time)
{
    struct arch h100 = card("h100");
    CU_ASSERT(planned(&h100, gemm(128, 128, 65536, TYPE_BF16), CACHE_WARM).plan.splits > 8);
    CU_ASSERT(estimate(&h100, gemm(4096, 4096, 4095, TYPE_BF16), CACHE_WARM).time_us >
              1.5 * estimate(&h100, gemm(4096, 4096, 4096, TYPE_BF16), CACHE_WARM).time_us);
}

TEST(the_power_limit_lowers_the_clock_unless_it_is_pinned)
{
    struct arch t4 = card("t4");
    struct kernel_result limited = estimate(&t4, gemm(8192, 8192, 8192, TYPE_FP32), CACHE_WARM);
    CU_ASSERT(limited.is_power_limited);
    CU_ASSERT_DOUBLE_EQUAL(limited.energy_j / limited.sustained_us * 1e6, 70, 2);
    t4.clock.is_pinned = true;
    CU_ASSERT_EQUAL(estimate(&t4, gemm(8192, 8192, 8192, TYPE_FP32), CACHE_WARM).clock_mhz, 1590);
}

static double attention_us(const char *name)
{
    struct arch arch = card(name);
    struct op op = {.kind = OP_ATTENTION, .dtype = TYPE_FP32, .batch = 8, .heads = 12, .head_dim = 64, .seq_q = 1024};
    return estimate(&arch, op, CACHE_WARM).time_us;
}

TEST(fp32_attention_is_faster_on_the_stronger_card)
{
    static const char *const pairs[][2] = {{"h100", "a100"},    {"a100", "v100"}, {"v100", "p100"},
                                           {"rtx4090", "a10g"}, {"a10g", "t4"},   {"a10g", "p100"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        CU_ASSERT(attention_us(pairs[i][0]) < attention_us(pairs[i][1]));
}

TEST(only_what_fits_l2_gains_from_a_warm_cache)
{
    struct arch l40s = card("l40s");
    struct op small = {.kind = OP_ELEMENTWISE, .cols = 1 << 21}, large = {.kind = OP_ELEMENTWISE, .cols = 1 << 28};
    CU_ASSERT(estimate(&l40s, small, CACHE_WARM).time_us < 0.6 * estimate(&l40s, small, CACHE_COLD).time_us);
    CU_ASSERT_DOUBLE_EQUAL(estimate(&l40s, large, CACHE_WARM).time_us / estimate(&l40s, large, CACHE_COLD).time_us, 1,
                           0.02);
    CU_ASSERT_EQUAL(estimate(&l40s, large, CACHE_WARM).limiter, LIMITER_DRAM);
}

static double random_size(uint64_t *seed, unsigned most_bits)
{
    uint64_t bits = mix_bits(++*seed);
    return (double)(1 + (bits >> 8) % (UINT64_C(1) << bits % (most_bits + 1)));
}

static struct op random_op(uint64_t *seed)
{
    struct op op = {.kind = (enum op_kind)(mix_bits(++*seed) % OP_KIND_COUNT),
                    .dtype = *seed % 3 ? TYPE_FP16 : TYPE_FP32};
    if (op.kind == OP_GEMM)
        return gemm(random_size(seed, 16), random_size(seed, 16), random_size(seed, 16), op.dtype);
    if (op_is_convolution(op.kind)) {
        op.channels = random_size(seed, 10);
        op.filters = random_size(seed, 10);
        op.filter_h = random_size(seed, 3);
        op.height = op.filter_h + random_size(seed, 8);
        op.stride_h = op.stride_w = random_size(seed, 1);
    } else if (op_multiplies_matrices(op.kind)) {
        op.kv_heads = random_size(seed, 5);
        op.heads = op.kv_heads * random_size(seed, 4);
        op.head_dim = random_size(seed, 9);
        op.seq_q = random_size(seed, 14);
        op.seq_kv = random_size(seed, 16);
        op.causal = (double)(*seed % 2);
    } else {
        op.rows = random_size(seed, 18);
        op.cols = random_size(seed, 18);
    }
    return op;
}

/* GeForce cards run up to 15% above their boost clock, and Winograd's method skips arithmetic. */
TEST(no_operator_on_any_card_beats_the_hardware_or_is_not_a_number)
{
    struct card_list list = {0};
    struct error error;
    CU_ASSERT_FATAL(card_list_load("all,baselines", &list, &error));
    uint64_t seed = 1;
    for (size_t turn = 0; turn < 100 * list.cards.count; turn++) {
        const struct arch *arch = &list.cards.items[turn % list.cards.count].arch;
        struct op op = random_op(&seed);
        struct kernel_result made = estimate(arch, op, CACHE_COLD);
        CU_ASSERT(op_complete(&op, &error) && isfinite(made.time_us) && made.energy_j > 0 && isfinite(made.energy_j));
        CU_ASSERT(arch->clock.is_pinned || made.energy_j / made.sustained_us * 1e6 <= 1.001 * arch->power.limit_w);
        CU_ASSERT(made.time_us >= 1e6 * op_amounts(&op).input_bytes / arch->dram.bandwidth_bytes_per_s);
        CU_ASSERT(op.kind != OP_GEMM || made.time_us * 1.15 >= 1e6 * op_amounts(&op).flops / made.op.peak_flops_per_s);
    }
    card_list_free(&list);
}
