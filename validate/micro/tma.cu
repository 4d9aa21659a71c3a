/* The tensor memory accelerator: latency and rate of loads, multicast loads, stores and reductions, by box. */
#include "validate/micro/mbarrier.cuh"

#include <cudaTypedefs.h>

enum Transfer { BULK_LOAD, TILE_LOAD, TILE_MULTICAST, TILE_STORE, TILE_STORE_READ, TILE_REDUCE };

/* The tiles of a matrix are numbered along its rows, and handed to teams of `sharers` blocks in turn. */
struct Tiling {
    unsigned row_bytes, rows, stages;
    size_t footprint = 16 * MIB;
    unsigned sharers = 1, pitch = 8 * KIB;
};

constexpr unsigned TURNS = 192, TILES_AT = 2 * KIB;

struct Box {
    const CUtensorMap *map;
    unsigned x, y, shared, barrier;
};

template <Transfer TRANSFER> DEVICE void transfer(Box box, unsigned receivers)
{
    if (TRANSFER == TILE_LOAD)
        HOPPER_ASM(
            "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::
                "r"(box.shared),
            "l"(box.map), "r"(box.x), "r"(box.y), "r"(box.barrier)
            : "memory");
    if (TRANSFER == TILE_MULTICAST)
        HOPPER_ASM("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                   "[%0], [%1, {%2, %3}], [%4], %5;" ::"r"(box.shared),
                   "l"(box.map), "r"(box.x), "r"(box.y), "r"(box.barrier), "h"(uint16_t((1 << receivers) - 1))
                   : "memory");
    if (TRANSFER == TILE_STORE || TRANSFER == TILE_STORE_READ)
        HOPPER_ASM("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%1, {%2, %3}], [%0];" ::"r"(box.shared),
                   "l"(box.map), "r"(box.x), "r"(box.y)
                   : "memory");
    if (TRANSFER == TILE_REDUCE)
        HOPPER_ASM(
            "cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%1, {%2, %3}], [%0];" ::"r"(box.shared),
            "l"(box.map), "r"(box.x), "r"(box.y)
            : "memory");
    if (TRANSFER >= TILE_STORE)
        HOPPER_ASM("cp.async.bulk.commit_group;" ::: "memory");
}

template <Transfer TRANSFER> DEVICE void wait_for_room(unsigned barriers, unsigned turn, unsigned stages)
{
    if (TRANSFER < TILE_STORE && turn >= stages)
        wait_parity(barriers + (turn - stages) * MBARRIER_BYTES, 0);
    else if (TRANSFER == TILE_STORE_READ)
        HOPPER_ASM("cp.async.bulk.wait_group.read 0;" ::: "memory");
    else if (TRANSFER >= TILE_STORE && stages == 1)
        HOPPER_ASM("cp.async.bulk.wait_group 0;" ::: "memory");
}

/* Each turn has a barrier of its own, so that a block may run ahead of those that it multicasts to. */
template <Transfer TRANSFER>
static __global__ void move_tiles(const __grid_constant__ CUtensorMap map, const char *data, Tiling tiling,
                                  unsigned *out)
{
    const unsigned base = shared_address(shared_data), bytes = tiling.row_bytes * tiling.rows;
    const unsigned across_shift = __ffs(tiling.pitch / tiling.row_bytes) - 1, tile_mask = tiling.footprint / bytes - 1;
    const unsigned parts = TRANSFER == TILE_MULTICAST ? tiling.sharers : 1,
                   first_row = blockIdx.x % parts * tiling.rows / parts;
    const unsigned teams = gridDim.x / tiling.sharers, stage_bytes = (bytes + 1023) / 1024 * 1024;
    for (unsigned turn = 0; turn < TURNS; turn++)
        init_mbarrier(base + turn * MBARRIER_BYTES, 1), arrive_expecting(base + turn * MBARRIER_BYTES, bytes);
    fence_async();
    sync_cluster();
    unsigned tile = blockIdx.x / tiling.sharers, stage = 0, start = cycles(), second = 0;
#pragma unroll 1
    for (unsigned turn = 0; turn < TURNS; turn++, tile = (tile + teams) & tile_mask) {
        Box box = {&map, (tile & ((1 << across_shift) - 1)) * tiling.row_bytes / 4,
                   (tile >> across_shift) * tiling.rows + first_row,
                   base + TILES_AT + stage * stage_bytes + first_row * tiling.row_bytes, base + turn * MBARRIER_BYTES};
        stage = stage + 1 == tiling.stages ? 0 : stage + 1;
        wait_for_room<TRANSFER>(base, turn, tiling.stages);
        if (turn == 1)
            second = cycles();
        if (TRANSFER == BULK_LOAD)
            bulk_load(box.shared, data + (size_t)tile * bytes, bytes, box.barrier);
        transfer<TRANSFER>(box, parts);
    }
    for (unsigned turn = TURNS; turn < TURNS + tiling.stages; turn++)
        wait_for_room<TRANSFER>(base, turn, tiling.stages);
    HOPPER_ASM("cp.async.bulk.wait_group 0;" ::: "memory");
    out[blockIdx.x] = cycles() - start;
    out[gridDim.x + blockIdx.x] = second - start;
    sync_cluster();
}

static CUtensorMap make_map(const Tiling &tiling, unsigned parts)
{
    PFN_cuTensorMapEncodeTiled_v12000 encode;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault));
    CUtensorMap map;
    const cuuint64_t sizes[] = {tiling.pitch / 4, GIB / tiling.pitch}, pitch = tiling.pitch;
    const cuuint32_t box[] = {tiling.row_bytes / 4, tiling.rows / parts}, steps[] = {1, 1};
    auto swizzle = tiling.row_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                   : tiling.row_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                            : CU_TENSOR_MAP_SWIZZLE_NONE;
    if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, gpu().arena, sizes, &pitch, box, steps,
               CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
               CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS)
        check(cudaErrorInvalidValue);
    return map;
}

struct Timing {
    double tile_cycles, first_cycles;
};

template <Transfer TRANSFER> static Timing time_tiles(Tiling tiling, unsigned blocks = 1, bool cold = false)
{
    unsigned parts = TRANSFER == TILE_MULTICAST ? tiling.sharers : 1;
    CUtensorMap map = make_map(tiling, parts);
    Shape shape = {blocks, 1, gpu().block_shared_bytes, parts > 1 ? parts : 0};
    Series times = warm_readings(
        [&] { cold ? flush_l2() : void(), launch(move_tiles<TRANSFER>, shape, map, gpu().arena, tiling, gpu().out); },
        2 * blocks);
    return {mean(slice(times, 0, blocks)) / TURNS, times[blocks]};
}

static const std::pair<unsigned, unsigned> BOXES[] = {{128, 2},   {128, 8},   {128, 32}, {128, 64},
                                                      {128, 128}, {128, 256}, {16, 256}, {32, 256},
                                                      {64, 256},  {256, 64},  {1024, 16}};

/* One copy at a time. Columns: a flat load and a tile from L2; the first tile of a kernel, with its descriptor; a tile
 * from DRAM; multicast to two; a store, until it is visible and until its source is free; a reduction. */
EXPERIMENT_FOR(HOPPER, tma, latency)
{
    for (auto [row_bytes, rows] : BOXES) {
        Tiling tiling = {row_bytes, rows, 1}, paired = {row_bytes, rows, 1, 16 * MIB, 2};
        Timing tile = time_tiles<TILE_LOAD>(tiling);
        report(label("row_bytes=%u/rows=%u", row_bytes, rows),
               {time_tiles<BULK_LOAD>(tiling).tile_cycles, tile.tile_cycles, tile.first_cycles,
                time_tiles<TILE_LOAD>(tiling, 1, true).tile_cycles,
                rows < 16 ? 0 : time_tiles<TILE_MULTICAST>(paired, 2).tile_cycles,
                time_tiles<TILE_STORE>(tiling).tile_cycles, time_tiles<TILE_STORE_READ>(tiling).tile_cycles,
                time_tiles<TILE_REDUCE>(tiling).tile_cycles},
               "cycles");
    }
}

constexpr unsigned BURST = 24;

/* The clock after each of a burst of loads on one barrier, and when all have arrived. */
static __global__ void issue_burst(const __grid_constant__ CUtensorMap map, unsigned rows, unsigned *out)
{
    const unsigned barrier = shared_address(shared_data), bytes = rows * LINE_BYTES;
    uint64_t times[BURST + 1];
    init_mbarrier(barrier, 1);
    fence_async();
#pragma unroll 1
    for (unsigned lap = 0; lap < 2; lap++) {
        arrive_expecting(barrier, BURST * bytes);
        unsigned start = cycles();
#pragma unroll
        for (unsigned i = 0; i < BURST; i++) {
            transfer<TILE_LOAD>({&map, i * WARP, 0, barrier + TILES_AT + i * bytes, barrier}, 1);
            times[i] = wide_cycles();
        }
        wait_parity(barrier, lap);
        times[BURST] = wide_cycles();
        for (unsigned i = 0; i <= BURST; i++)
            out[i] = unsigned(times[i] + (times[i] >> 63)) - start;
    }
}

EXPERIMENT_FOR(HOPPER, tma, queue)
{
    for (unsigned rows : {8, 64}) {
        CUtensorMap map = make_map({LINE_BYTES, rows}, 1);
        report(label("rows=%u", rows),
               warm_readings(
                   [&] {
                       launch(issue_burst, {1, 1, gpu().block_shared_bytes}, map, rows, gpu().out);
                   },
                   BURST + 1),
               "cycles");
    }
}

template <Transfer TRANSFER> static double sm_rate(Tiling tiling, unsigned blocks, bool cold = false)
{
    return tiling.row_bytes * tiling.rows / time_tiles<TRANSFER>(tiling, blocks, cold).tile_cycles;
}

/* For each SM. Columns: flat loads and tiles from L2, tiles from DRAM, stores and reductions. */
EXPERIMENT_FOR(HOPPER, tma, rate)
{
    for (unsigned blocks : {1U, 2U, gpu().sms})
        for (auto [row_bytes, rows] : BOXES) {
            Tiling tiling = {row_bytes, rows, std::min(64U, unsigned(192 * KIB / (row_bytes * rows)))}, wide = tiling;
            wide.footprint = GIB;
            report(label("sms=%s/row_bytes=%u/rows=%u",
                         blocks > 2   ? "all"
                         : blocks > 1 ? "2"
                                      : "1",
                         row_bytes, rows),
                   {sm_rate<BULK_LOAD>(tiling, blocks), sm_rate<TILE_LOAD>(tiling, blocks),
                    sm_rate<TILE_LOAD>(wide, blocks, true), sm_rate<TILE_STORE>(tiling, blocks),
                    sm_rate<TILE_REDUCE>(tiling, blocks)},
                   "B/cycle");
        }
}

/* Tiles of 16 KiB that several SMs want at once. Columns: each SM loads for itself from L2, then from DRAM; the same
 * with multicast. */
EXPERIMENT_FOR(HOPPER, tma, sharing)
{
    for (unsigned sharers : {1, 2, 4, 8, 16, 120}) {
        Tiling tiling = {128, 128, 8, 16 * MIB, sharers}, wide = {128, 128, 8, GIB, sharers};
        unsigned blocks = sharers <= 2 ? gpu().sms : sharers == 120 ? 120 : 112;
        Series row = {sm_rate<TILE_LOAD>(tiling, blocks), sm_rate<TILE_LOAD>(wide, blocks, true)};
        if (sharers >= 2 && sharers <= 8)
            row.insert(row.end(),
                       {sm_rate<TILE_MULTICAST>(tiling, blocks), sm_rate<TILE_MULTICAST>(wide, blocks, true)});
        report(label("sms=%u/sharers=%u", blocks, sharers), row, "B/cycle");
    }
    for (unsigned pitch : {128, 512, 2048, 8192, 32768})
        report(label("pitch=%u", pitch),
               {sm_rate<TILE_LOAD>({128, 128, 8, 16 * MIB, 1, pitch}, gpu().sms),
                sm_rate<TILE_LOAD>({128, 128, 8, GIB, 1, pitch}, gpu().sms, true),
                sm_rate<TILE_STORE>({128, 128, 8, GIB, 1, pitch}, gpu().sms, true)},
               "B/cycle");
    for (unsigned stages : {1, 2, 3, 4, 8})
        report(label("stages=%u", stages),
               {sm_rate<TILE_LOAD>({128, 128, stages}, 1), sm_rate<TILE_LOAD>({128, 128, stages, GIB}, 1, true)},
               "B/cycle");
}
