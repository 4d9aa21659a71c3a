/* Seeded library calls: sound ones against the simulated L2, and wild ones against the checks. */
#include "tests/sim/calls.h"
#include "tests/traces/random_kernel.h"

#include <math.h>

#define GPU "sm.count=4;l2.size=1 MiB;dram.channels=4"
enum { TENSORS_IN_USE = 8, CALLS = 150, SEEDS = 6, WILD_CALLS = 600 };

static uint64_t below(uint64_t *state, uint64_t limit)
{
    return next_random(state) % limit;
}

/* A kernel between two calls makes the first one's lines go into the real L2. */
static double dram_bytes_of_calls(uint64_t seed, bool has_kernels)
{
    static const char *const lines[] = {"EXIT", NULL};
    struct trace_writer *writer = build_begin();
    uint64_t elements[TENSORS_IN_USE];
    for (size_t i = 0; i < TENSORS_IN_USE; i++)
        elements[i] = 4096 * (1 + below(&seed, 16));
    for (size_t i = 0; i < CALLS; i++) {
        uint64_t from = below(&seed, TENSORS_IN_USE), to = below(&seed, TENSORS_IN_USE);
        build_call(writer, (struct operation){.operator_name = "aten::copy_", .module = from % 2 ? "Net.0" : "Net.1.a"},
                   "elementwise",
                   TENSORS(READ("x", "fp32", DATA_BASE + from * MIB, elements[from]),
                           WRITTEN("y", "fp32", DATA_BASE + to * MIB, elements[to])),
                   NULL);
        if (has_kernels)
            build_kernel(writer, &(struct test_kernel){.lines = lines});
    }
    struct result result = simulate_trace(build_end(writer), (struct setup){.settings = GPU});
    double bytes = 0;
    FOR_EACH (kernel, &result.kernels)
        bytes += kernel->is_call ? kernel->counters[COUNTER_DRAM_READ_BYTES] : 0;
    result_free(&result);
    return bytes;
}

TEST(the_list_of_extents_misses_about_as_often_as_the_real_l2)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        double listed = dram_bytes_of_calls(seed, false), real = dram_bytes_of_calls(seed, true);
        ASSERT_NEAR(listed, real, 0.1);
    }
}

static uint64_t wild_size(uint64_t *state)
{
    return below(state, 4) ? 1 + below(state, 4) : UINT64_C(1) << below(state, 41);
}

static struct call_tensor wild_tensor(uint64_t *state, const char *role, uint32_t rank, const uint64_t *sizes)
{
    static const char *const types[] = {"fp32", "bf16", "fp16", "fp64", "fp8e4m3", "int8", "int4", "complex64", "b1"};
    struct call_tensor tensor = {role, types[below(state, COUNT_OF(types))], (uint32_t)(1 + below(state, 3)),
                                 below(state, 4) ? next_random(state) >> below(state, 64) : 0,
                                 .rank = below(state, 40) ? rank : (uint32_t)below(state, LIMIT_TENSOR_RANK + 1)};
    for (uint32_t i = 0; i < tensor.rank; i++) {
        tensor.sizes[i] = below(state, 40) ? sizes[i] : wild_size(state);
        tensor.strides[i] = wild_size(state) - 1;
    }
    return tensor;
}

/* False if the writer refuses it. */
static bool add_wild_call(struct trace_writer *writer, uint64_t *state)
{
    static const struct {
        const char *op, *roles[3];
        uint32_t rank;
    } shapes[] = {{"gemm", {"a", "b", "d"}, 3},         {"conv", {"x", "w", "y"}, 4},
                  {"conv_dgrad", {"dx", "w", "dy"}, 3}, {"conv_wgrad", {"x", "dw", "dy"}, 5},
                  {"batchnorm", {"x", "y", "z"}, 4},    {"attention_backward", {"q", "k", "v"}, 4},
                  {"attention", {"q", "k", "v"}, 4},    {"rnn", {"x", "w", "y"}, 3},
                  {"rnn_wgrad", {"x", "dw", "dy"}, 3},  {"reduce", {"x", "y", "z"}, 2},
                  {"elementwise", {"x", "y", "z"}, 1},  {"unheard_of", {"x", "y", "z"}, 0}};
    static const char *const keys[] = {"pad_w", "stride_h", "dilation_w", "hidden", "layers", "projection", "causal"};
    size_t shape = below(state, COUNT_OF(shapes));
    uint64_t sizes[LIMIT_TENSOR_RANK];
    for (size_t i = 0; i < LIMIT_TENSOR_RANK; i++)
        sizes[i] = i == 2 && !shape ? sizes[1] : wild_size(state);
    struct call_tensor tensors[3];
    struct call_setting settings[3];
    for (size_t i = 0; i < COUNT_OF(tensors); i++) {
        tensors[i] = wild_tensor(state, shapes[shape].roles[i], shapes[shape].rank, sizes);
        settings[i].key = keys[below(state, COUNT_OF(keys))];
        settings[i].number = (double)wild_size(state) - (below(state, 20) ? 0 : 1.5);
        settings[i].text = NULL;
    }
    struct library_call call = {shapes[shape].op, "test", COUNT_OF(tensors), COUNT_OF(settings), tensors, settings};
    struct error error;
    return trace_writer_add_call(writer, &(struct operation){0}, "wild", &call, &error);
}

TEST(a_wild_call_gets_a_finite_time_or_an_error)
{
    struct arch arch = arch_for((struct setup){.settings = GPU});
    unsigned timed = 0, refused = 0;
    for (uint64_t seed = 1; seed <= WILD_CALLS; seed++) {
        uint64_t state = seed;
        struct trace_writer *writer = build_begin();
        if (!add_wild_call(writer, &state)) {
            trace_writer_discard(writer);
            continue;
        }
        struct trace *trace = build_end(writer);
        struct result result = {0};
        struct error error = {""};
        struct prediction_options options = {.replay.cache = CACHE_WARM, .methods.models_the_rest = seed % 2};
        bool is_timed = predict_trace(trace, &arch, &options, &result, &error);
        CU_ASSERT(is_timed ? result.time_us > 0 && isfinite(result.time_us + result.energy_j + result.wall_us)
                           : strstr(error.message, "wild") != NULL);
        ++*(is_timed ? &timed : &refused);
        result_free(&result);
        trace_close(trace);
    }
    CU_ASSERT(timed > WILD_CALLS / 4 && refused > WILD_CALLS / 20);
}
