/* Traces of several GPUs. The answers are worked out by hand from the settings, or from the same kernel run alone. */
#include "common/numbers.h"
#include "predict/predict.h"
#include "tests/sim/simulate.h"

#include <math.h>

#define SETTINGS                                                                                                     \
    "sm.count=2;clock.pinned=true;host.launch_cost=4 us;host.copy_cost=2 us;host.wait_cost=3 us;launch.gap=1 us;"    \
    "host.engine_gap=5 us;host.copy_latency=0 us;host.pinned_bandwidth=1 GB/s;host.duplex_gain=2;peer.bandwidth=10 " \
    "GB/s;"

enum { HOST_COPY_US = 100, PEER_COPY_US = 10, COPY_BYTES = HOST_COPY_US * 1000, READ_BYTES = 128 * 256 };

static const struct setup setup = {.settings = SETTINGS};

/* Eight full blocks keep the FP32 lanes of both SMs busy. */
static void add_busy_kernel(struct trace_writer *writer, struct operation operation)
{
    static const char *const lines[] = {"FFMA R4 = R0 R1 R2", "EXIT", NULL};
    static const uint64_t turns = 400;
    build_kernel(writer, &(struct test_kernel){lines, loop_warp, &turns, 8, 1024, .operation = operation});
}

static void add_tiny_kernel(struct trace_writer *writer, struct operation operation)
{
    static const char *const lines[] = {"EXIT", NULL};
    build_kernel(writer, &(struct test_kernel){lines, .operation = operation});
}

static void reading_warp(struct test_warp *warp)
{
    warp_access(warp, 0, DATA_BASE + 128 * warp->index, 4);
    warp_run(warp, 1, 1);
}

static void add_reading_kernel(struct trace_writer *writer, struct operation operation)
{
    static const char *const lines[] = {"LDG.E R2 = R4:2 ; write=0 sets=1", "EXIT ; wait=0", NULL};
    build_kernel(writer, &(struct test_kernel){lines, reading_warp, NULL, 32, 256, .operation = operation});
}

static void add_upload(struct trace_writer *writer, uint32_t stream, uint32_t device, uint32_t thread)
{
    build_operation(writer,
                    &(struct operation){OPERATION_COPY, stream, .device = device, .thread = thread,
                                        .copy = {COPY_HOST_TO_DEVICE, .bytes = COPY_BYTES, .host_is_pinned = true}});
}

static void add_peer_copy(struct trace_writer *writer, uint32_t stream, uint32_t from, uint32_t to)
{
    build_operation(writer,
                    &(struct operation){OPERATION_COPY, stream,
                                        .copy = {COPY_DEVICE_TO_DEVICE, DATA_BASE, 2 * DATA_BASE, .bytes = COPY_BYTES},
                                        .device = from, .destination_device = to, .source_device = from});
}

static double span_us(struct trace_writer *writer, const char *settings)
{
    struct result result = simulate_trace(build_end(writer), (struct setup){.settings = settings});
    double us = result.span_us;
    result_free(&result);
    return us;
}

static struct result two_busy_kernels(uint32_t second_device)
{
    struct trace_writer *writer = build_begin();
    add_busy_kernel(writer, (struct operation){.stream = 0});
    add_busy_kernel(writer, (struct operation){.stream = 1, .device = second_device});
    return simulate_trace(build_end(writer), setup);
}

TEST(each_gpu_has_its_own_sms)
{
    struct trace_writer *writer = build_begin();
    add_busy_kernel(writer, (struct operation){0});
    struct result alone = simulate_trace(build_end(writer), setup);
    struct result apart = two_busy_kernels(1), together = two_busy_kernels(0);
    ASSERT_NEAR(apart.time_us, alone.time_us, 1e-9);
    ASSERT_NEAR(apart.busy_us, 2 * alone.time_us, 1e-9);
    CU_ASSERT(apart.device_count == 2 && apart.kernels.items[1].device == 1);
    CU_ASSERT(together.time_us > 1.8 * alone.time_us);
    result_free(&alone);
    result_free(&apart);
    result_free(&together);
}

/* Of two kernels in two streams of one GPU, by formula. */
static double modelled_time_ratio(void (*add_kernel)(struct trace_writer *, struct operation))
{
    struct trace_writer *writer = build_begin();
    add_kernel(writer, (struct operation){.stream = 0});
    add_kernel(writer, (struct operation){.stream = 1});
    struct trace *trace = build_end(writer);
    struct arch arch = arch_for(setup);
    struct result result = {0};
    struct error error;
    CU_ASSERT_FATAL(
        predict_trace(trace, &arch, &(struct prediction_options){.methods.models_the_rest = true}, &result, &error));
    double ratio = result.time_us / result.kernels.items[0].time_us;
    result_free(&result);
    trace_close(trace);
    return ratio;
}

TEST(modelled_kernels_overlap_only_where_the_gpu_has_room)
{
    CU_ASSERT(modelled_time_ratio(add_busy_kernel) > 1.8);
    CU_ASSERT(modelled_time_ratio(add_tiny_kernel) < 1.2);
}

/* GPU 0 has nothing to do until its upload ends, and must not have skipped ahead when GPU 1 frees a kernel for it. */
TEST(a_kernel_starts_when_the_other_gpu_frees_it)
{
    struct trace_writer *writer = build_begin();
    add_upload(writer, 0, 0, 0);
    add_tiny_kernel(writer, (struct operation){.stream = 0});
    add_busy_kernel(writer, (struct operation){.stream = 1, .device = 1});
    add_tiny_kernel(writer, (struct operation){.stream = 2, .dependence_count = 1, .dependences = (uint32_t[]){2}});
    struct result result = simulate_trace(build_end(writer), setup);
    const struct kernel_result *awaited = &result.kernels.items[1], *waiter = &result.kernels.items[2];
    ASSERT_NEAR(waiter->start_us, awaited->start_us + awaited->time_us + 5, 1e-3);
    CU_ASSERT(waiter->start_us + waiter->time_us < HOST_COPY_US / 2.0);
    result_free(&result);
}

/* GPU 0 reads a buffer twice and GPU 1 reads the same addresses. Then GPU 2 gets them by a peer copy, and reads them.
 */
static void expect_own_caches(struct trace_methods methods)
{
    struct trace_writer *writer = build_begin();
    add_reading_kernel(writer, (struct operation){0});
    add_reading_kernel(writer, (struct operation){0});
    add_reading_kernel(writer, (struct operation){.stream = 1, .dependence_count = 1, (uint32_t[]){1}, .device = 1});
    add_peer_copy(writer, 1, 1, 2);
    add_reading_kernel(writer, (struct operation){.stream = 2, .dependence_count = 1, (uint32_t[]){3}, .device = 2});
    struct trace *trace = build_end(writer);
    struct arch arch = arch_for(setup);
    struct result result = {0};
    struct error error;
    CU_ASSERT_FATAL(predict_trace(trace, &arch, &(struct prediction_options){.methods = methods}, &result, &error));
    const double expected_bytes[] = {READ_BYTES, 0, READ_BYTES, 0};
    for (size_t i = 0; i < COUNT_OF(expected_bytes); i++)
        CU_ASSERT_DOUBLE_EQUAL(result.kernels.items[i].counters[COUNTER_DRAM_READ_BYTES], expected_bytes[i],
                               0.05 * READ_BYTES);
    result_free(&result);
    trace_close(trace);
}

TEST(each_gpu_has_its_own_l2)
{
    expect_own_caches((struct trace_methods){0});
    expect_own_caches((struct trace_methods){.models_the_rest = true});
}

TEST(each_gpu_has_its_own_host_link)
{
    struct trace_writer *writer = build_begin();
    add_upload(writer, 0, 0, 0);
    add_upload(writer, 1, 1, 0);
    add_upload(writer, 2, 1, 0);
    ASSERT_NEAR(span_us(writer, SETTINGS), 2 * HOST_COPY_US, 1e-6);
}

/* An upload to GPU 1, and beside it copies from 0 to 1, from 1 to 0 and from 2 to 1. */
static struct trace_writer *crossing_copies(void)
{
    struct trace_writer *writer = build_begin();
    add_peer_copy(writer, 0, 0, 1);
    add_peer_copy(writer, 1, 1, 0);
    add_peer_copy(writer, 2, 2, 1);
    add_upload(writer, 3, 1, 0);
    return writer;
}

TEST(peer_copies_take_turns_on_each_way_of_their_link)
{
    struct result result = simulate_trace(build_end(crossing_copies()), setup);
    const double starts_us[] = {0, 0, PEER_COPY_US, 0};
    for (size_t i = 0; i < COUNT_OF(starts_us); i++)
        CU_ASSERT_DOUBLE_EQUAL(result.copies.items[i].start_us, starts_us[i], 1e-6);
    ASSERT_NEAR(result.copies.items[0].time_us, PEER_COPY_US, 1e-6);
    CU_ASSERT_STRING_EQUAL(result.copies.items[0].kind, "peer_to_peer");
    result_free(&result);
}

TEST(peers_without_a_link_use_their_host_links)
{
    ASSERT_NEAR(span_us(crossing_copies(), SETTINGS "peer.bandwidth=0 GB/s"), 3 * HOST_COPY_US, 1e-6);
}

/* An upload and a wait for it, and then an upload from that thread to that GPU. */
static void expect_after_wait(uint32_t thread, uint32_t device, double expected_span_us, double wall_us)
{
    struct trace_writer *writer = build_begin();
    add_upload(writer, 0, 0, 0);
    build_operation(writer, &(struct operation){OPERATION_HOST_WAIT, .dependence_count = 1, (uint32_t[]){0}});
    add_upload(writer, 1, device, thread);
    struct result result = simulate_trace(build_end(writer), setup);
    ASSERT_NEAR(result.span_us, expected_span_us, 1e-6);
    ASSERT_NEAR(result.wall_us, wall_us, 1e-6);
    result_free(&result);
}

TEST(a_host_wait_holds_back_its_own_thread_and_its_own_gpu)
{
    const double serial_us = 2 * HOST_COPY_US + 1, serial_wall_us = 2 + serial_us + 3 + 2;
    expect_after_wait(0, 1, serial_us, serial_wall_us);
    expect_after_wait(7, 0, serial_us, serial_wall_us);
    expect_after_wait(7, 1, HOST_COPY_US, 2 + HOST_COPY_US);
}

enum { RANDOM_GPUS = 3, RANDOM_STEPS = 6 };

/* The GPUs' steps take turns in the trace. Each GPU has one stream and one thread, and its steps follow from the seed.
 */
static struct result run_random_programs(uint64_t seed, uint32_t first_gpu, uint32_t end_gpu, struct setup how)
{
    struct trace_writer *writer = build_begin();
    for (uint64_t step = 0; step < RANDOM_STEPS; step++) {
        for (uint32_t gpu = first_gpu; gpu < end_gpu; gpu++) {
            struct operation operation = {.stream = gpu - first_gpu, .device = gpu, .thread = gpu};
            uint64_t choice = mix_bits((seed * RANDOM_STEPS + step) * RANDOM_GPUS + gpu) % 3;
            if (choice == 0)
                add_upload(writer, operation.stream, gpu, gpu);
            else
                (choice == 1 ? add_tiny_kernel : add_reading_kernel)(writer, operation);
        }
    }
    return simulate_trace(build_end(writer), how);
}

TEST(gpus_that_share_nothing_run_as_each_would_alone)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct setup how = {.settings = SETTINGS, .cache = seed % 3, .threads = 1 + seed};
        struct result all = run_random_programs(seed, 0, RANDOM_GPUS, how);
        double busy_us = 0, wall_us = 0, energy_j = 0;
        for (uint32_t gpu = 0; gpu < RANDOM_GPUS; gpu++) {
            struct result alone = run_random_programs(seed, gpu, gpu + 1, how);
            busy_us += alone.time_us;
            energy_j += alone.energy_j;
            wall_us = fmax(wall_us, alone.wall_us);
            result_free(&alone);
        }
        ASSERT_NEAR(all.busy_us, busy_us, 0.01);
        ASSERT_NEAR(all.wall_us, wall_us, 0.01);
        ASSERT_NEAR(all.energy_j, energy_j, 0.01);
        result_free(&all);
    }
}
