/* Every key of the parameter table changes some prediction. A new key needs no row here if a sample feels it. */
#include "common/text.h"
#include "model/workload.h"
#include "sim/config.h"
#include "tests/sim/samples.h"

#include <stdio.h>
#include <string.h>

/* Labels, and what only emulated programs are told. */
static const char *const idle_keys[] = {"name",
                                        "title",
                                        "generation",
                                        "evidence",
                                        "dram.bus_width",
                                        "l2.persisting_share",
                                        "l2.policy_window",
                                        "host.integrated",
                                        "dram.ecc",
                                        "cluster.blocks_per_sm",
                                        "cluster.lone_sms"};

/* These need a trace of their own, and have it in the tests of occupancy, other targets and several GPUs. */
static const char *const keys_tested_apart[] = {"sm.barriers", "pipes.guard_latency", "peer.bandwidth"};

/* Texts and lists, by the end of their keys. Other values are worked out from their range. */
static const char *const other_values[][2] = {
    {".scheduler", "lrr"},      {".replacement", "rrip"}, {".index", "modulo"},
    {".write_policy", "evict"}, {".gpc_sizes", "2"},      {".carveouts", "228 KiB"},
};

static const struct {
    const char *gpu;
    struct op op;
} operators[] = {
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_BF16, .m = 4096, .n = 4096, .k = 4096}},
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_BF16, .m = 8, .n = 8192, .k = 8192}},
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_BF16, .m = 128, .n = 128, .k = 65536}},
    {"a100", {.kind = OP_GEMM, .m = 32, .n = 4096, .k = 4096}},
    {"h100", {.kind = OP_SOFTMAX, .rows = 8192, .cols = 8192}},
    {"h100", {.kind = OP_CONV, .batch = 32, .channels = 512, .height = 28, .filters = 512, .filter_h = 3}},
    {"h100",
     {.kind = OP_CONV_DGRAD,
      .dtype = TYPE_FP16,
      .batch = 32,
      .channels = 256,
      .height = 56,
      .filters = 256,
      .filter_h = 3,
      .stride_h = 2}},
    {"t4", {.kind = OP_GEMM, .dtype = TYPE_FP16, .m = 4096, .n = 4096, .k = 4096}},
    {"p4", {.kind = OP_GEMM, .dtype = TYPE_INT8, .m = 512, .n = 512, .k = 512}},
    {"xeon-8480", {.kind = OP_GEMM, .m = 1000, .n = 1000, .k = 1000}},
    {"xeon-8480", {.kind = OP_SOFTMAX, .rows = 512, .cols = 1000}},
};

/* A trace for the simulator, or else an operator for the model. */
struct probe {
    struct card card;
    struct trace *trace;
    struct step step;
    uint64_t digest;
};

static uint64_t digest_with(uint64_t digest, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        digest = mix_bits(digest + bits + 1);
    }
    return digest;
}

/* Of times, counters and energy. A bound is left out: a key must change more than the report of its own limit. */
static uint64_t digest_of_result(const struct result *result)
{
    const double totals[] = {result->span_us, result->wall_us, result->energy_j, (double)result->notes.count};
    uint64_t digest = digest_with(1, totals, COUNT_OF(totals));
    for (size_t i = 0; i < result->kernels.count; i++) {
        digest = digest_with(digest, &result->kernels.items[i].start_us, 1);
        digest = digest_with(digest, result->kernels.items[i].counters, COUNTER_COUNT);
    }
    for (size_t i = 0; i < result->copies.count; i++)
        digest = digest_with(digest, &result->copies.items[i].start_us, 1);
    return digest;
}

/* 0 if the work is refused. */
static uint64_t digest_of(const struct probe *probe, const struct arch *arch)
{
    struct error error;
    struct result result = {0};
    struct step step = probe->step;
    bool is_done = probe->trace ? predict_trace(probe->trace, arch, &(struct prediction_options){0}, &result, &error)
                                : predict_workload(&(struct workload){.steps = {.items = &step, .count = 1}}, arch,
                                                   CACHE_COLD, &result, &error);
    uint64_t digest = is_done ? digest_of_result(&result) : 0;
    result_free(&result);
    return digest;
}

enum { TRIES = 4, TRACE_COUNT = 6, PROBE_COUNT = TRACE_COUNT + COUNT_OF(operators) };

/* A quarter, four times as much, and then the least and a great deal more. */
static struct value_text value_to_try(const struct parameter *parameter, const struct arch *arch, unsigned try)
{
    static const double factors[TRIES] = {0.25, 4, 0, 64};
    if (parameter_is_quantity(parameter))
        return scaled_value(parameter, arch, factors[try]);
    struct value_text value = {""};
    if (parameter->type == PARAMETER_FLAG && !try)
        text_append(value.text, sizeof value.text, "%d", !*(const bool *)((const char *)arch + parameter->offset));
    for (size_t i = 0; i < COUNT_OF(other_values) && !try; i++)
        if (text_ends_with(parameter->key, other_values[i][0]))
            text_append(value.text, sizeof value.text, "%s", other_values[i][1]);
    return value;
}

static bool changes_something(const struct parameter *parameter, const struct probe *probes)
{
    for (unsigned try = 0; try < TRIES; try++)
        for (const struct probe *probe = probes; probe < probes + PROBE_COUNT; probe++) {
            struct card card = probe->card;
            struct error error;
            if (parameter_parse(parameter, value_to_try(parameter, &card.arch, try).text, &card.arch, &error) &&
                sim_check_card(&card, &error) && digest_of(probe, &card.arch) != probe->digest)
                return true;
        }
    return false;
}

static bool is_among(const char *key, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!strcmp(key, keys[i]))
            return true;
    return false;
}

static bool is_idle(const char *key)
{
    return is_among(key, idle_keys, COUNT_OF(idle_keys));
}

static void make_probes(struct probe *probes)
{
    struct traffic traffic;
    struct error error;
    probes[0].trace = cluster_trace();
    probes[1].trace = program_trace();
    probes[2].trace = random_memory_trace(0, 12, 128, 32, &traffic);
    probes[3].trace = arithmetic_trace(90);
    probes[4].trace = arithmetic_trace(80);
    probes[5].trace = contention_trace();
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        probes[i].card =
            i < TRACE_COUNT ? small_card() : card_for((struct setup){.gpu = operators[i - TRACE_COUNT].gpu});
        if (i >= TRACE_COUNT) {
            probes[i].step.op = operators[i - TRACE_COUNT].op;
            CU_ASSERT(op_complete(&probes[i].step.op, &error));
        }
        probes[i].digest = digest_of(&probes[i], &probes[i].card.arch);
        CU_ASSERT(probes[i].digest && probes[i].digest == digest_of(&probes[i], &probes[i].card.arch));
    }
}

TEST(every_key_changes_a_prediction)
{
    struct probe probes[PROBE_COUNT] = {0};
    make_probes(probes);
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++)
        if (!is_among(parameter->key, keys_tested_apart, COUNT_OF(keys_tested_apart)) &&
            changes_something(parameter, probes) == is_idle(parameter->key)) {
            fprintf(stderr, "%s %s\n", parameter->key, is_idle(parameter->key) ? "is not idle" : "changes nothing");
            CU_FAIL("a key has no effect on the samples of tests/sim/samples.c, or one that it should not have");
        }
    for (size_t i = 0; i < PROBE_COUNT; i++) {
        if (probes[i].trace)
            trace_close(probes[i].trace);
        card_free(&probes[i].card);
    }
}
