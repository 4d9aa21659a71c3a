/* What the host and the copy engines add to a program. Every answer is worked out by hand from the settings. */
#include "tests/sim/simulate.h"

#define SETTINGS                                                                                          \
    "host.launch_cost=4 us;host.copy_cost=2 us;host.wait_cost=3 us;host.engine_gap=5 us;launch.gap=1 us;" \
    "host.copy_latency=0 us;host.pinned_bandwidth=1 GB/s;host.duplex_gain=1.5"

enum { COPY_US = 100, COPY_BYTES = COPY_US * 1000 };

static void add_copy(struct trace_writer *writer, uint32_t stream, enum copy_kind kind)
{
    build_operation(writer, &(struct operation){OPERATION_COPY, stream,
                                                .copy = {.kind = kind, .bytes = COPY_BYTES, .host_is_pinned = true}});
}

static void add_wait_for(struct trace_writer *writer, uint32_t awaited)
{
    build_operation(writer, &(struct operation){OPERATION_HOST_WAIT, .dependence_count = 1, .dependences = &awaited});
}

static void expect_times(struct trace_writer *writer, double span_us, double wall_us)
{
    struct result result = simulate_trace(build_end(writer), (struct setup){.settings = SETTINGS});
    ASSERT_NEAR(result.span_us, span_us, 1e-6);
    ASSERT_NEAR(result.wall_us, wall_us, 1e-6);
    result_free(&result);
}

TEST(a_stream_pays_for_changing_engines)
{
    struct trace_writer *writer = build_begin();
    add_copy(writer, 0, COPY_HOST_TO_DEVICE);
    add_copy(writer, 0, COPY_HOST_TO_DEVICE);
    add_copy(writer, 0, COPY_DEVICE_TO_HOST);
    expect_times(writer, 3 * COPY_US + 1 + 5, 2 + 3 * COPY_US + 1 + 5);
}

/* The second moves half of its bytes beside the first, and the rest alone. */
TEST(copies_both_ways_share_the_link)
{
    struct trace_writer *writer = build_begin();
    add_copy(writer, 0, COPY_HOST_TO_DEVICE);
    add_copy(writer, 1, COPY_DEVICE_TO_HOST);
    expect_times(writer, 1.5 * COPY_US, 2 + 2 + 1.5 * COPY_US);
}

TEST(copies_still_take_turns_after_the_host_has_waited)
{
    struct trace_writer *writer = build_begin();
    add_copy(writer, 0, COPY_HOST_TO_DEVICE);
    add_wait_for(writer, 0);
    add_copy(writer, 0, COPY_HOST_TO_DEVICE);
    add_copy(writer, 1, COPY_HOST_TO_DEVICE);
    expect_times(writer, 3 * COPY_US + 1, (2 + COPY_US + 1 + 3) + (2 + 2 * COPY_US));
}
