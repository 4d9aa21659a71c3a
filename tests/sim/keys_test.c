/* Each engine feels exactly the keys that the parameter table says it reads. A new key needs no row here if a probe
 * feels it. */
#include "archs/engines.h"
#include "common/text.h"
#include "model/workload.h"
#include "sim/config.h"
#include "tests/sim/samples.h"

#include <stdio.h>
#include <string.h>

/* These say what the card is. Every engine takes them, though no time depends on them. */
static const char *const labels[] = {"name", "title", "generation", "evidence", "baseline.analytic_only"};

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
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_FP64, .m = 512, .n = 512, .k = 512}},
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_TF32, .m = 512, .n = 512, .k = 512}},
    {"h100", {.kind = OP_GEMM, .dtype = TYPE_FP8, .m = 512, .n = 512, .k = 512}},
    {"t4", {.kind = OP_GEMM, .dtype = TYPE_INT8, .m = 512, .n = 512, .k = 512}},
    {"t4", {.kind = OP_GEMM, .dtype = TYPE_FP64, .m = 512, .n = 512, .k = 512}},
    {"p100", {.kind = OP_GEMM, .dtype = TYPE_FP16, .m = 512, .n = 512, .k = 512}},
    {"h100", {.kind = OP_SOFTMAX, .rows = 512, .cols = 65536}},
    {"h100", {.kind = OP_SOFTMAX, .rows = 1024, .cols = 128}},
    {"xeon-8480", {.kind = OP_GEMM, .m = 1000, .n = 1000, .k = 1000}},
    {"xeon-8480", {.kind = OP_SOFTMAX, .rows = 512, .cols = 1000}},
};

/* A trace for replay or its model, or else an operator. */
struct probe {
    enum key_reader engine;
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

/* As in a profile: between copies, and once more in a graph. */
static bool predict_operator(struct step step, const struct arch *arch, struct result *result, struct error *error)
{
    struct step steps[] = {
        {.kind = STEP_COPY, .copy = {.kind = COPY_HOST_TO_DEVICE, .bytes = MIB, .host_is_pinned = true}},
        {.kind = STEP_COPY, .copy = {.kind = COPY_DEVICE_TO_HOST, .bytes = MIB}},
        step,
        {.op = step.op, .is_in_graph = true},
        {.op = step.op, .is_in_graph = true},
    };
    struct workload workload = {.steps = {.items = steps, .count = COUNT_OF(steps)}};
    return predict_workload(&workload, arch, CACHE_PROGRAM, result, error);
}

/* 0 if the work is refused. */
static uint64_t digest_of(const struct probe *probe, const struct arch *arch)
{
    struct error error;
    struct result result = {0};
    struct prediction_options options = {.methods.models_the_rest = probe->engine == ENGINE_TRACE_MODEL};
    bool is_done = probe->trace ? predict_trace(probe->trace, arch, &options, &result, &error)
                                : predict_operator(probe->step, arch, &result, &error);
    uint64_t digest = is_done ? digest_of_result(&result) : 0;
    result_free(&result);
    return digest;
}

enum { TRIES = 4, TRACE_COUNT = 7, PROBE_COUNT = TRACE_COUNT + COUNT_OF(operators) };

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

static bool changes_something(const struct parameter *parameter, const struct probe *probes, size_t count)
{
    for (unsigned try = 0; try < TRIES; try++)
        for (const struct probe *probe = probes; probe < probes + count; probe++) {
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

/* What the samples lack: a guard in code for another target, dot products, a queue for a pipe, clusters that
 * must be resized to fit the GPCs, and a second GPU. */
static struct trace *two_gpu_trace(void)
{
    static const char *const lines[] = {"ISETP.GE.AND P0 = R0",
                                        "@P0 FADD R1 = R2",
                                        "IDP.4A R3 = R1",
                                        "MUFU.EX2 R4 = R0 ; write=0",
                                        "MUFU.EX2 R5 = R0 ; write=0",
                                        "MUFU.EX2 R6 = R0 ; write=0",
                                        "BAR.SYNC",
                                        "EXIT",
                                        NULL};
    struct trace_writer *writer = build_begin();
    build_kernel(writer, &(struct test_kernel){.lines = lines, .blocks = 200, .threads = 32, .target_sm = 80});
    build_kernel(writer,
                 &(struct test_kernel){.lines = lines,
                                       .blocks = 200,
                                       .threads = 32,
                                       .operation.launch = {.cluster = {4, 1, 1}, .flags = LAUNCH_COOPERATIVE}});
    build_operation(writer, &(struct operation){OPERATION_COPY, .copy = {COPY_DEVICE_TO_DEVICE, .bytes = MIB},
                                                .destination_device = 1});
    return build_end(writer);
}

static size_t make_probes(enum key_reader engine, struct probe *probes)
{
    struct traffic traffic;
    struct error error;
    size_t count = engine == ENGINE_OPERATOR_MODEL ? COUNT_OF(operators) : TRACE_COUNT;
    if (engine != ENGINE_OPERATOR_MODEL) {
        probes[0].trace = cluster_trace();
        probes[1].trace = program_trace();
        probes[2].trace = random_memory_trace(0, 12, 128, 32, &traffic);
        probes[3].trace = arithmetic_trace(90);
        probes[4].trace = arithmetic_trace(80);
        probes[5].trace = contention_trace();
        probes[6].trace = two_gpu_trace();
    }
    for (size_t i = 0; i < count; i++) {
        probes[i].engine = engine;
        probes[i].card = probes[i].trace ? small_card() : card_for((struct setup){.gpu = operators[i].gpu});
        /* Some keys only say how power follows the card's size and clock. */
        if (i == 0)
            CU_ASSERT(card_set(&probes[i].card, "sm.clock", "2.1 GHz", "test", &error) &&
                      card_set(&probes[i].card, "l2.size", "1 MiB", "test", &error) &&
                      card_set(&probes[i].card, "sm.count", "6", "test", &error));
        /* The probes are far shorter than the times over which a real card averages its load. */
        if (probes[i].trace && i == 3)
            CU_ASSERT(card_set(&probes[i].card, "power.window", "1 us", "test", &error) &&
                      card_set(&probes[i].card, "power.limit", "30", "test", &error) &&
                      card_set(&probes[i].card, "clock.droop_time", "1 us", "test", &error));
        if (!probes[i].trace) {
            probes[i].step.op = operators[i].op;
            CU_ASSERT(op_complete(&probes[i].step.op, &error));
        }
        probes[i].digest = digest_of(&probes[i], &probes[i].card.arch);
        CU_ASSERT(probes[i].digest && probes[i].digest == digest_of(&probes[i], &probes[i].card.arch));
    }
    return count;
}

static void try_every_key(enum key_reader engine)
{
    struct probe probes[PROBE_COUNT] = {0};
    size_t count = make_probes(engine, probes);
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        bool is_read = parameter->engines & engine;
        if (is_among(parameter->key, labels, COUNT_OF(labels))) {
            CU_ASSERT(is_read);
        } else if (changes_something(parameter, probes, count) != is_read) {
            fprintf(stderr, "%s %s in %s\n", parameter->key, is_read ? "changes nothing" : "has an effect",
                    describe_engines(engine).text);
            CU_FAIL("the parameter table is wrong about a key, or no probe feels it");
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (probes[i].trace)
            trace_close(probes[i].trace);
        card_free(&probes[i].card);
    }
}

TEST(replay_feels_the_keys_that_it_is_said_to_read)
{
    try_every_key(ENGINE_REPLAY);
}

TEST(the_trace_model_feels_the_keys_that_it_is_said_to_read)
{
    try_every_key(ENGINE_TRACE_MODEL);
}

TEST(the_operator_model_feels_the_keys_that_it_is_said_to_read)
{
    try_every_key(ENGINE_OPERATOR_MODEL);
}
