/* A program is a loop over one to three kernels. A kernel has up to three streams of accesses, each with a buffer of
 * its own or of another stream's. What changes between launches, and in the middle of one, is only their addresses. */
#include "tests/sim/random_program.h"

#include "common/array.h"
#include "common/text.h"
#include "tests/traces/random_kernel.h"

enum { MAX_KERNELS = 3, MAX_STREAMS = 3, BUFFERS = 4, BLOCK_WARPS = 4, BLOCKS_PER_SM = 4 };
enum { ACCESS_BYTES = 512, HOT_BYTES = 32 * KIB, ROTATED_BUFFERS = 3 };
#define BUFFER_DISTANCE_BYTES (UINT64_C(16) * MIB)

enum line { LOAD, LOAD_PAST_L1, STORE, REDUCE, COMPUTE, BARRIER, EXIT };
static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; sets=1 write=0",
                                    "LDG.E.128.STRONG.GPU R4:4 = R2:2 ; sets=1 write=0",
                                    "STG.E.128 R2:2 R4:4 ; sets=1 wait=0",
                                    "RED.E.ADD R2:2 R4 ; sets=1 wait=0",
                                    "FADD R0 = R0 R4 ; wait=0 stall=15",
                                    "BAR.SYNC ; values=2",
                                    "EXIT",
                                    NULL};

/* Which buffer a stream has in each turn of the program's loop. */
enum reuse_of_buffer { SAME, ROTATING, FRESH, SAME_THEN_FRESH, FRESH_THEN_SAME, REUSE_KINDS };

struct stream {
    enum line line;
    uint64_t buffer;
    enum reuse_of_buffer reuse;
    double hot_from, hot_to; /* the shares of the launch between which it stays within a few lines */
    bool is_backwards, is_scattered;
};

struct kernel_plan {
    uint32_t blocks, turns, computes;
    bool has_barrier;
    uint32_t stream_count;
    struct stream streams[MAX_STREAMS];
    uint32_t loop_turn, loop_turns;
};

static uint64_t draw(uint64_t *state, uint64_t count)
{
    return next_random(state) % count;
}

static uint64_t buffer_address(const struct stream *stream, uint32_t loop_turn, uint32_t loop_turns)
{
    bool is_late = 2 * loop_turn >= loop_turns;
    bool is_fresh = stream->reuse == FRESH || stream->reuse == (is_late ? SAME_THEN_FRESH : FRESH_THEN_SAME);
    uint64_t copy = is_fresh ? loop_turn + 1 : stream->reuse == ROTATING ? loop_turn % ROTATED_BUFFERS : 0;
    return DATA_BASE + (copy * BUFFERS + stream->buffer) * BUFFER_DISTANCE_BYTES;
}

static void run_access(struct test_warp *warp, const struct stream *stream, uint64_t turn)
{
    const struct kernel_plan *plan = warp->data;
    uint64_t warps = (uint64_t)plan->blocks * BLOCK_WARPS, count = warps * plan->turns;
    /* A grid of few blocks strides by its size, as a persistent kernel does. */
    uint64_t item = plan->turns > plan->blocks ? turn * warps + warp->index : warp->index * plan->turns + turn;
    double share = (double)item / (double)count;
    item = stream->is_scattered ? mix_bits(item) % count : stream->is_backwards ? count - 1 - item : item;
    uint64_t offset_bytes = item * ACCESS_BYTES;
    if (share >= stream->hot_from && share < stream->hot_to)
        offset_bytes %= HOT_BYTES;
    warp_access(warp, stream->line, buffer_address(stream, plan->loop_turn, plan->loop_turns) + offset_bytes,
                stream->line == REDUCE ? 4 : ACCESS_BYTES / WARP_LANES);
}

static void run_warp(struct test_warp *warp)
{
    const struct kernel_plan *plan = warp->data;
    for (uint64_t turn = 0; turn < plan->turns; turn++) {
        for (uint32_t i = 0; i < plan->stream_count; i++)
            run_access(warp, &plan->streams[i], turn);
        for (uint32_t i = 0; i < plan->computes; i++)
            warp_run(warp, COMPUTE, 1);
        if (plan->has_barrier)
            warp_run(warp, BARRIER, 1);
    }
    warp_run(warp, EXIT, 1);
}

static struct stream draw_stream(uint64_t *state, bool is_first)
{
    struct stream stream = {.line = (enum line)draw(state, is_first ? STORE : COMPUTE)};
    stream.buffer = draw(state, BUFFERS);
    stream.reuse = draw(state, 3) ? (enum reuse_of_buffer)draw(state, REUSE_KINDS) : SAME;
    stream.is_backwards = !draw(state, 6);
    stream.is_scattered = !draw(state, 6);
    if (!draw(state, 3)) {
        stream.hot_from = draw(state, 2) ? 0 : 0.1 * (double)draw(state, 7);
        stream.hot_to = stream.hot_from + 0.1 * (double)(2 + draw(state, 8));
    }
    return stream;
}

/* A few waves, many waves, or one wave of long loops. */
static struct kernel_plan draw_kernel(uint64_t *state, uint32_t sm_count, uint64_t accesses)
{
    struct kernel_plan plan = {.stream_count = 1 + (uint32_t)draw(state, MAX_STREAMS)};
    uint64_t warp_turns = accesses / plan.stream_count;
    if (draw(state, 4)) {
        plan.turns = 1 + (uint32_t)draw(state, 3);
        plan.blocks = (uint32_t)max_u64(1, warp_turns / plan.turns / BLOCK_WARPS);
    } else {
        plan.blocks = sm_count * (1 + (uint32_t)draw(state, BLOCKS_PER_SM));
        plan.turns = (uint32_t)max_u64(1, warp_turns / plan.blocks / BLOCK_WARPS);
    }
    plan.computes = draw(state, 4) ? 1 : 8;
    plan.has_barrier = !draw(state, 3);
    for (uint32_t i = 0; i < plan.stream_count; i++)
        plan.streams[i] = draw_stream(state, i == 0);
    return plan;
}

static void add_copy(struct trace_writer *writer, uint64_t *state, const struct kernel_plan *plan)
{
    static const enum copy_kind kinds[] = {COPY_HOST_TO_DEVICE, COPY_DEVICE_TO_DEVICE, COPY_MEMSET};
    struct copy copy = {.kind = kinds[draw(state, COUNT_OF(kinds))],
                        .destination = buffer_address(&plan->streams[0], plan->loop_turn, plan->loop_turns)};
    copy.bytes = UINT64_C(64) * KIB << draw(state, 6);
    copy.source = copy.kind == COPY_DEVICE_TO_DEVICE ? DATA_BASE - BUFFER_DISTANCE_BYTES : 0;
    build_operation(writer, &(struct operation){OPERATION_COPY, .copy = copy});
}

static struct trace *draw_trace(uint64_t *state, uint32_t sm_count)
{
    static const char *const names[MAX_KERNELS] = {"first", "second", "third"};
    enum { PROGRAM_ACCESSES = 24000 };
    struct kernel_plan plans[MAX_KERNELS];
    uint32_t kernel_count = 1 + (uint32_t)draw(state, MAX_KERNELS);
    uint32_t loop_turns = draw(state, 3) ? 6 + (uint32_t)draw(state, 15) : 1 + (uint32_t)draw(state, 2);
    bool has_copies = !draw(state, 3), has_streams = !draw(state, 8);
    for (uint32_t i = 0; i < kernel_count; i++)
        plans[i] =
            draw_kernel(state, sm_count, PROGRAM_ACCESSES / kernel_count / loop_turns * (1 + draw(state, 4)) / 2);
    struct trace_writer *writer = build_begin();
    for (uint32_t turn = 0; turn < loop_turns; turn++)
        for (uint32_t i = 0; i < kernel_count; i++) {
            plans[i].loop_turn = turn;
            plans[i].loop_turns = loop_turns;
            if (has_copies && !draw(state, 4))
                add_copy(writer, state, &plans[i]);
            struct operation operation = {.stream = has_streams && 2 * turn > loop_turns ? i % 2 : 0,
                                          .launch = {.name = names[i], .barrier_count = 1}};
            build_kernel(writer, &(struct test_kernel){lines, run_warp, &plans[i], plans[i].blocks,
                                                       BLOCK_WARPS * WARP_LANES, .operation = operation});
        }
    return build_end(writer);
}

/* An H100 cut down to a few SMs, with its rates in proportion. */
struct random_program random_program(uint64_t seed)
{
    uint64_t state = mix_bits(seed + 1);
    struct random_program program = {.cache = (enum cache_start)draw(&state, 3)};
    unsigned sm_count = 4 + 2 * (unsigned)draw(&state, 3), partitions = 1 + (unsigned)draw(&state, 2);
    unsigned l2_kib = 256U << draw(&state, 6), dram_gb_per_s = (12U << draw(&state, 2)) * sm_count;
    text_append(program.settings, sizeof program.settings,
                "sm.count=%u;sm.gpc_sizes=2;sm.max_blocks=%d;l1.size=64 KiB;l2.size=%u KiB;l2.partitions=%u;"
                "l2.slices=4;l2.bandwidth=%u GB/s;l2.write_bandwidth=%u GB/s;l2.link_bandwidth=%u GB/s;"
                "dram.channels=8;dram.bandwidth=%u GB/s;host.copy_residue=256 KiB",
                sm_count, BLOCKS_PER_SM, l2_kib, partitions, 64 * sm_count, 32 * sm_count, 10 * sm_count,
                dram_gb_per_s);
    program.trace = draw_trace(&state, sm_count);
    return program;
}
