#include "tests/sim/samples.h"

#include "tests/traces/random_kernel.h"

struct card small_card(void)
{
    return card_for((struct setup){
        .settings = "sm.count=6;sm.gpc_sizes=4,2;l1.size=64 KiB;l2.size=256 KiB;l2.slices=4;l2.partial_size=32 KiB;"
                    "l2.bandwidth=400 GB/s;l2.write_bandwidth=200 GB/s;l2.link_bandwidth=200 GB/s;dram.channels=8;"
                    "dram.bandwidth=170 GB/s;fetch.l0_size=512;fetch.l1_size=2 KiB;fetch.launch_size=512;"
                    "host.copy_residue=32 KiB;power.limit=135;clock.droop_threshold=0.04"});
}

#define AWAITED " ; write=0 wait=0"

static const char *const arithmetic_lines[] = {"BAR.SYNC",
                                               "FFMA R0 = R2 R4 R6 ; wait=0",
                                               "FADD R1 = R0 ; bank=0 constant=2048",
                                               "FADD R3 = R9",
                                               "FADD R5 = R9 ; bank=3 constant=64",
                                               "IMAD R0 = R1 R2",
                                               "IADD3 R1 = R0",
                                               "LOP3 R2 = R1",
                                               "HFMA2 R0 = R2",
                                               "HFMA2.MMA R1 = R0",
                                               "UIADD3 UR4 = UR5",
                                               "UIADD3 UR5 = UR4",
                                               "DADD R0:2 = R0:2" AWAITED,
                                               "MUFU.EX2 R0 = R0" AWAITED,
                                               "F2I R0 = R0" AWAITED,
                                               "F2F.F64.F32 R0:2 = R0" AWAITED,
                                               "S2R R0 =" AWAITED,
                                               "SHFL.BFLY R0 = R0" AWAITED,
                                               "REDUX UR4 = R0" AWAITED,
                                               "LDC R0 = R0" AWAITED,
                                               "HMMA.16816.F16 R8:2 = R4:4 R2:2 R8:2 ; wait=0",
                                               "HMMA.16816.F32 R8:4 = R4:4 R2:2 R8:4",
                                               "HMMA.16816.F32.BF16 R8:4 = R4:4 R2:2 R8:4",
                                               "HMMA.1688.F32.TF32 R8:4 = R4:4 R2:2 R8:4",
                                               "QMMA.16832.F32 R8:4 = R4:4 R2:2 R8:4",
                                               "IMMA.16832 R8:4 = R4:4 R2:2 R8:4",
                                               "DMMA.884 R8:4 = R4:2 R2:2 R8:4",
                                               "CALL.REL",
                                               "BSYNC",
                                               "EXIT",
                                               NULL};

enum { REPEATS = 6, BODY_LINES = COUNT_OF(arithmetic_lines) - 2, LOOP_LINES = REPEATS * BODY_LINES };

static void arithmetic_warp(struct test_warp *warp)
{
    for (int turn = 0; turn < 2; turn++)
        warp_run(warp, 0, LOOP_LINES);
    for (int half = 0; half < 2; half++) {
        warp->mask = 0xffffU << 16 * half;
        warp_run(warp, 1, 4);
    }
    warp->mask = ALL_LANES;
    warp_run(warp, LOOP_LINES, 1);
}

struct trace *arithmetic_trace(uint32_t target_sm)
{
    const char *lines[LOOP_LINES + 2] = {[LOOP_LINES] = "EXIT"};
    for (size_t i = 0; i < LOOP_LINES; i++)
        lines[i] = arithmetic_lines[i % BODY_LINES];
    return build_trace(&(struct test_kernel){
        .lines = lines, .warp = arithmetic_warp, .blocks = 7, .threads = 256, .target_sm = target_sm});
}

static const char *const cluster_lines[] = {"SYNCS.EXCH.64 ; sets=1 values=2",
                                            "UCGABAR_ARV",
                                            "UCGABAR_WAIT",
                                            "SYNCS.ARRIVE.TRANS64 ; sets=1 values=2",
                                            "UBLKCP.S.G ; sets=1 values=4",
                                            "SYNCS.PHASECHK.TRANS64.TRYWAIT P0 = ; sets=1 values=2 write=0",
                                            "LDS.128 R4:4 = R1 ; sets=1 write=0 wait=0",
                                            "HGMMA.64x256x16.F32 R24:128 = UR4:4 R24:128 ; commits wait=0",
                                            "WARPGROUP.DEPBAR.LE ; immediate1=0",
                                            "UCGABAR_ARV",
                                            "UCGABAR_WAIT",
                                            "RED.E.ADD.F32 R2:2 R4 ; sets=1",
                                            "EXIT",
                                            NULL};

static void cluster_warp(struct test_warp *warp)
{
    enum { BYTES = 16384, MBARRIER = 0x400, PRODUCTS = 64 };
    uint32_t rank = warp->block % 2, own = rank << SHARED_RANK_SHIFT | (MBARRIER + 8 * warp->warp);
    warp_values(warp, 0, 1, own, VALUES(1));
    warp_run(warp, 1, 2);
    warp_values(warp, 3, 1, own, VALUES(1, BYTES));
    warp_values(warp, 4, 1, DATA_BASE + (uint64_t)warp->warp * BYTES, VALUES(0x800, own, 0, BYTES));
    warp_values(warp, 5, ALL_LANES, own, VALUES(0, 1));
    warp_access(warp, 6, (uint64_t)(1 - rank) << SHARED_RANK_SHIFT, 16);
    for (int i = 0; i < PRODUCTS; i++)
        warp_run(warp, 7, 1);
    warp_run(warp, 8, 3);
    warp_access(warp, 11, DATA_BASE, 0);
    warp_run(warp, 12, 1);
}

struct trace *cluster_trace(void)
{
    return build_trace(&(struct test_kernel){.lines = cluster_lines,
                                             .warp = cluster_warp,
                                             .blocks = 6,
                                             .threads = 128,
                                             .operation.launch.cluster = {2, 1, 1}});
}

static const char *const contention_lines[] = {"HGMMA.64x16x16.F32 R24:8 = UR4:4 R24:8 ; commits",
                                               "LDS.128 R4:4 = R1 ; sets=1 write=0 read=1",
                                               "TEX R0 = R0 ; write=0 wait=1",
                                               "MUFU.EX2 R1 = R0 ; write=0 read=1 wait=0",
                                               "MEMBAR.SC.GPU ; wait=1",
                                               "FADD R3 = R9 ; bank=0 constant=0",
                                               "FADD R3 = R9 ; bank=0 constant=2048",
                                               "RED.E.ADD.64 R2:2 R4:2 ; sets=1",
                                               "STG.E.STRONG.GPU R2:2 R4 ; sets=1 signals",
                                               "LDG.E.STRONG.GPU R0 = R2:2 ; sets=1 values=1 polls write=0",
                                               "UBLKCP.G.S ; sets=1 values=4",
                                               "EXIT ; wait=0",
                                               NULL};

enum { CONTENDING_BLOCKS = 4, CONTENDING_WARPS = 8 };

static void contention_warp(struct test_warp *warp)
{
    enum { PRODUCTS = 16 };
    for (int i = 0; i < PRODUCTS; i++)
        warp_run(warp, 0, 1);
    warp_access(warp, 1, 0, 16);
    warp_run(warp, 2, 5);
    warp_run(warp, 5, 2);
    warp_access(warp, 7, DATA_BASE + KIB, 0);
    warp_values(warp, 8, 1, DATA_BASE, VALUES(0));
    warp_values(warp, 9, 1, DATA_BASE, VALUES(CONTENDING_BLOCKS * CONTENDING_WARPS));
    for (int i = 0; i < PRODUCTS; i++)
        warp_run(warp, 0, 1);
    warp_values(warp, 10, 1, DATA_BASE + MIB, VALUES(0x800, 0, 0, 1024));
    warp_run(warp, 11, 1);
}

struct trace *contention_trace(void)
{
    return build_trace(&(struct test_kernel){.lines = contention_lines,
                                             .warp = contention_warp,
                                             .blocks = CONTENDING_BLOCKS,
                                             .threads = CONTENDING_WARPS * WARP_LANES});
}

static void reading_warp(struct test_warp *warp)
{
    warp_access(warp, 0, DATA_BASE + 512 * (warp->index % 128), 16);
    warp_run(warp, 1, 1);
}

static void add_copy(struct trace_writer *writer, uint32_t stream, struct copy copy)
{
    copy.bytes = 64 * KIB;
    build_operation(writer, &(struct operation){.kind = OPERATION_COPY, .stream = stream, .copy = copy});
}

struct trace *program_trace(void)
{
    static const char *const lines[] = {"LDG.E.128 R4:4 = R2:2 ; sets=1 write=0", "EXIT ; wait=0", NULL};
    static const struct operation launches[] = {
        {.launch = {.shared_bytes = 100, .registers_per_thread = 42}},
        {.launch = {.shared_bytes = 60 * KIB, .registers_per_thread = 200}},
        {.graph_launch = 1},
        {.graph_launch = 1},
        {.stream = 2, .launch.parent = 5},
        {.stream = 2, .launch.parent = 5},
        {.stream = 3, .launch.parent = 5},
    };
    struct trace_writer *writer = build_begin();
    add_copy(writer, 0, (struct copy){.kind = COPY_HOST_TO_DEVICE, .destination = DATA_BASE, .host_is_pinned = true});
    add_copy(writer, 1, (struct copy){.kind = COPY_DEVICE_TO_HOST, .source = DATA_BASE + MIB});
    for (size_t i = 0; i < COUNT_OF(launches); i++)
        build_kernel(writer,
                     &(struct test_kernel){
                         .lines = lines, .warp = reading_warp, .blocks = 24, .threads = 96, .operation = launches[i]});
    build_operation(writer,
                    &(struct operation){OPERATION_HOST_WAIT, .dependence_count = 1, .dependences = &(uint32_t){7}});
    add_copy(writer, 4, (struct copy){.kind = COPY_HOST_TO_DEVICE, .host_is_pinned = true});
    add_copy(writer, 1, (struct copy){.kind = COPY_DEVICE_TO_HOST, .host_is_pinned = true});
    return build_end(writer);
}

enum role { ROLE_NONE, ROLE_LOAD, ROLE_STORE, ROLE_ATOMIC, ROLE_LOCAL_STORE, ROLE_NEAR, ROLE_PREFETCH };

static const struct step_row {
    const char *line;
    enum role role;
    unsigned bytes, weight;
} step_rows[] = {
    {"LDG.E R0 = R2:2 ; sets=1 write=0", ROLE_LOAD, 4, 12},
    {"LDG.E.128 R4:4 = R2:2 ; sets=1 write=1", ROLE_LOAD, 16, 8},
    {"LDG.E.U8.CONSTANT R0 = R0:2 ; sets=1 write=0 wait=0", ROLE_LOAD, 1, 3},
    {"LDG.E.64.STRONG.GPU R0:2 = R2:2 ; sets=1 write=2", ROLE_LOAD, 8, 2},
    {"STG.E R2:2 R0 ; sets=1", ROLE_STORE, 4, 6},
    {"STG.E.128 R2:2 R4:4 ; sets=1", ROLE_STORE, 16, 4},
    {"STG.E.STRONG.GPU R2:2 R0 ; sets=1", ROLE_STORE, 4, 1},
    {"RED.E.ADD.F32 R2:2 R4 ; sets=1", ROLE_ATOMIC, 4, 1},
    {"ATOMG.E.ADD R0 = R2:2 R4 ; sets=1 write=0", ROLE_ATOMIC, 4, 1},
    {"CCTL.E.PF2 R2:2 ; sets=1", ROLE_PREFETCH, 4, 1},
    {"STL R2 R4 ; sets=1", ROLE_LOCAL_STORE, 4, 1},
    {"LDL R0 = R2 ; sets=1 write=0", ROLE_NEAR, 4, 1},
    {"LDS R0 = R2 ; sets=1 write=0", ROLE_NEAR, 4, 3},
    {"STS.64 R2 R4:2 ; sets=1", ROLE_NEAR, 8, 2},
    {"ATOMS.ADD R0 = R2 R4 ; sets=1 write=0", ROLE_NEAR, 4, 1},
    {"LDC R0 = R2 ; sets=1 write=0 bank=0", ROLE_NEAR, 4, 1},
    {"FFMA R0 = R0 R1 ; wait=1", ROLE_NONE, 0, 3},
    {"MEMBAR.SC.GPU", ROLE_NONE, 0, 1},
    {"CCTL.IVALL", ROLE_NONE, 0, 1},
};

/* Inputs lie in the first region, which nothing writes, and outputs in the second. */
enum { REGION_BYTES = 1 << 20, SECTOR = 32, REGION_SECTORS = REGION_BYTES / SECTOR, MOST_STRIDE_BYTES = 1024 };

struct random_plan {
    uint64_t seed, span_bytes;
    uint32_t steps;
    struct traffic *traffic;
    bool *is_touched; /* for each sector of both regions */
};

static uint32_t draw_step(uint64_t *state)
{
    unsigned all = 0;
    for (size_t i = 0; i < COUNT_OF(step_rows); i++)
        all += step_rows[i].weight;
    uint32_t index = 0;
    for (uint64_t left = next_random(state) % all; left >= step_rows[index].weight; index++)
        left -= step_rows[index].weight;
    return index;
}

static void count_access(const struct random_plan *plan, enum role role, uint32_t mask, uint64_t offset_bytes,
                         uint64_t stride_bytes)
{
    struct traffic *traffic = plan->traffic;
    uint64_t last = UINT64_MAX;
    for (; mask; mask &= mask - 1) {
        uint64_t sector = (offset_bytes + lowest_bit(mask) * stride_bytes) / SECTOR;
        traffic->load_sectors += role == ROLE_LOAD && sector != last;
        traffic->store_sectors += role == ROLE_STORE && sector != last;
        traffic->other_write_sectors += role == ROLE_LOCAL_STORE || (role == ROLE_ATOMIC && sector != last);
        last = sector;
        if (role == (sector < REGION_SECTORS ? ROLE_LOAD : ROLE_STORE) && !plan->is_touched[sector]) {
            plan->is_touched[sector] = true;
            ++*(role == ROLE_LOAD ? &traffic->input_sectors : &traffic->output_sectors);
        }
    }
}

static void random_step(struct test_warp *warp, uint64_t *state, uint64_t *place_bytes)
{
    static const uint64_t strides[] = {0, 1, 1, 1, 1, 1, 1, 2, 3, 8, 33, MOST_STRIDE_BYTES / 16};
    const struct random_plan *plan = warp->data;
    uint32_t index = draw_step(state);
    const struct step_row *row = &step_rows[index];
    warp->mask = next_random(state) % 4 ? ALL_LANES : (uint32_t)next_random(state) | 1;
    if (row->role == ROLE_NONE) {
        warp_run(warp, index, 1);
        return;
    }
    uint64_t stride_bytes = row->bytes * strides[next_random(state) % COUNT_OF(strides)];
    *place_bytes = (next_random(state) % 2 ? *place_bytes : next_random(state)) % plan->span_bytes / 16 * 16;
    bool is_global = row->role != ROLE_NEAR && row->role != ROLE_LOCAL_STORE;
    bool is_output = row->role == ROLE_STORE || row->role == ROLE_ATOMIC || next_random(state) % 4 == 0;
    uint64_t offset_bytes = is_global ? *place_bytes + (is_output ? REGION_BYTES : 0) : *place_bytes % KIB;
    count_access(plan, row->role, warp->mask, offset_bytes, stride_bytes);
    warp_access(warp, index, (is_global ? DATA_BASE : 0) + offset_bytes, (int64_t)stride_bytes);
}

static void random_warp(struct test_warp *warp)
{
    const struct random_plan *plan = warp->data;
    uint64_t state = mix_bits(plan->seed) + warp->index, place_bytes = 0;
    for (uint32_t step = 0; step < plan->steps; step++)
        random_step(warp, &state, &place_bytes);
    warp->mask = ALL_LANES;
    warp_run(warp, COUNT_OF(step_rows), 2);
    plan->traffic->instructions += plan->steps + 2;
}

struct trace *random_memory_trace(uint64_t seed, uint32_t blocks, uint32_t threads, uint32_t steps,
                                  struct traffic *traffic)
{
    const char *lines[COUNT_OF(step_rows) + 3] = {[COUNT_OF(step_rows)] = "BAR.SYNC", "EXIT ; wait=0 wait=1 wait=2"};
    for (size_t i = 0; i < COUNT_OF(step_rows); i++)
        lines[i] = step_rows[i].line;
    bool is_touched[2 * REGION_SECTORS] = {0};
    struct random_plan plan = {seed, REGION_BYTES / 2 >> seed % 3 * 3, steps, traffic, is_touched};
    *traffic = (struct traffic){0};
    return build_trace(&(struct test_kernel){.lines = lines,
                                             .warp = random_warp,
                                             .data = &plan,
                                             .blocks = blocks,
                                             .threads = threads,
                                             .operation.launch.local_bytes_per_thread = 16 * KIB});
}
