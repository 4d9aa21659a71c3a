/* L1: latency, tag and bank conflicts, capacity, misses in flight, and what stores do to it. */
#include "validate/micro/accesses.cuh"

ACCESS(LoadGlobal1, 1, "ld.relaxed.cta.global.u8 %0, [%4];");
ACCESS(StoreGlobal4, 0, "st.global.u32 [%4], %6;");
ACCESS(StoreGlobal8, 0, "st.global.v2.u32 [%4], {%6, %7};");
ACCESS(StoreGlobal16, 0, "st.global.v4.u32 [%4], {%6, %7, %8, %9};");

/* Columns: loads of 4, 8 and 16 bytes, then stores. Offsets are rounded down to the width. */
template <typename Offset>
static void report_layout(const std::string &detail, Offset offset, unsigned active = ALL_LANES)
{
    auto lanes = [&](unsigned width) {
        return lay_out([&](unsigned lane) { return offset(lane, width) / width * width; }, active);
    };
    report(detail,
           {access_cycles<LoadGlobal4>(lanes(4)), access_cycles<LoadGlobal8>(lanes(8)),
            access_cycles<LoadGlobal16>(lanes(16)), access_cycles<StoreGlobal4>(lanes(4)),
            access_cycles<StoreGlobal8>(lanes(8)), access_cycles<StoreGlobal16>(lanes(16))},
           "cycles");
}

EXPERIMENT(l1, requests)
{
    report_layout("contiguous", [](unsigned lane, unsigned width) { return lane * width; });
    report_layout("contiguous_off_by_one", [](unsigned lane, unsigned width) { return (lane + 1) * width; });
    report_layout("contiguous_off_by_sector",
                  [](unsigned lane, unsigned width) { return lane * width + SECTOR_BYTES; });
    report_layout(
        "one_lane", [](unsigned lane, unsigned width) { return lane * width; }, 1);
    report_layout(
        "eight_lanes", [](unsigned lane, unsigned width) { return lane * width; }, 0xff);
    report_layout("pairs", [](unsigned lane, unsigned width) { return lane / 2 * width; });
    report_layout("eight_repeated", [](unsigned lane, unsigned width) { return lane % 8 * width; });
    for (unsigned stride : {0, 8, 12, 16, 24, 32, 48, 64, 96, 128, 144, 160, 256, 512, 1024, 4096, 16384})
        report_layout(label("stride=%u", stride), [=](unsigned lane, unsigned) { return lane * stride; });
    for (unsigned line_stride : {128, 256, 384, 512, 1024, 2048, 4096, 16384})
        for (unsigned lines : {2, 4, 8, 32}) /* each lane keeps its own bank */
            report_layout(label("lines=%u/apart=%u", lines, line_stride), [=](unsigned lane, unsigned width) {
                return lane / (WARP / lines) * line_stride + lane * width % LINE_BYTES;
            });
    for (unsigned lines : {2, 4, 8}) /* the lines all want the same banks */
        report_layout(label("rows=%u/apart=4096", lines), [=](unsigned lane, unsigned width) {
            return lane / (WARP / lines) * 4096 + lane % (WARP / lines) * width;
        });
    for (unsigned bytes : {128, 512, 2048, 16384, 65536})
        for (int draw = 0; draw < 2; draw++) {
            Lanes drawn = lay_out([=](unsigned) { return (unsigned)random() % bytes; });
            report_layout(label("random_in=%u/draw=%d", bytes, draw),
                          [&](unsigned lane, unsigned) { return drawn.offsets[lane]; });
        }
    for (unsigned lines : {8, 10, 12, 14, 16, 20, 24}) /* stores to a few lines merge before they leave */
        report_layout(
            label("active_lines=%u", lines),
            [](unsigned lane, unsigned width) { return lane * LINE_BYTES + lane * width % LINE_BYTES; },
            (1U << lines) - 1);
    report("bytes", access_cycles<LoadGlobal1>(strided(1)), "cycles");
    report("one_warp", access_cycles<LoadGlobal4>(strided(4), 1), "cycles");
    report("four_warps", access_cycles<LoadGlobal4>(strided(4), 4), "cycles");
}

EXPERIMENT(l1, latency)
{
    for (unsigned stride : {0, 16, 32, 128, 144})
        report(label("stride=%u", stride),
               {access_latency<LoadGlobal4>(strided(stride)), access_latency<LoadGlobal8>(strided(stride)),
                access_latency<LoadGlobal16>(strided(stride))},
               "cycles");
}

static __global__ void chase_l1(const char *link, unsigned loads, unsigned *out)
{
    unsigned start = 0;
#pragma unroll 1
    for (int lap = 0; lap < 3; lap++) {
        start = cycles();
#pragma unroll 4
        for (unsigned i = 0; i < loads; i++)
            asm volatile("ld.global.u64 %0, [%0];" : "+l"(link));
    }
    keep((unsigned)(size_t)link, out);
    out[0] = cycles() - start;
}

static double ring_latency(Shape shape, size_t bytes, size_t stride)
{
    unsigned loads = unsigned(bytes / stride);
    link_ring(gpu().arena, loads, stride);
    launch(chase_l1, shape, gpu().arena, loads, gpu().out);
    return readings(1)[0] / loads;
}

EXPERIMENT(l1, capacity)
{
    const Series kibs = {8,   16,  20,  24,  28,  32,  48,  56,  64,  88,  96,  112, 120, 128,
                         144, 152, 160, 184, 192, 208, 216, 224, 232, 240, 248, 256, 288, 384};
    auto report_rings = [&](const std::string &detail, Shape shape, size_t spread) {
        Series latencies;
        for (double kib : kibs)
            latencies.push_back((int)ring_latency(shape, size_t(kib) * KIB * spread, LINE_BYTES * spread));
        report(detail, latencies, "cycles");
    };
    report("kib", kibs, "axis");
    report("hit", ring_latency({1, 1}, 16 * KIB, SECTOR_BYTES), "cycles");
    for (unsigned threads : {32, 256, 1024})
        for (size_t kib : {0, 1, 4, 16, 40})
            report_rings(label("default/threads=%u/shared_kib=%zu", threads, kib), {1, threads, kib * KIB}, 1);
    for (int percent : {100, 70, 50, 25, 10, 0}) {
        check(cudaFuncSetAttribute(chase_l1, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
        report_rings(label("carveout_percent=%d", percent), {1, 1}, 1);
    }
    report_rings("carveout_percent=0/lines_4096_apart", {1, 1}, 32);
}

/* Every lane misses, and the misses go to DRAM so that few bytes a cycle can fill whatever tracks them. */
static __global__ void miss_widely(const char *data, unsigned lanes_per_line, unsigned turns, unsigned *out)
{
    unsigned sum = 0, start = start_block();
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        unsigned values[8];
#pragma unroll
        for (unsigned i = 0; i < 8; i++) {
            size_t element = (turn * 8 + i) * blockDim.x + threadIdx.x;
            values[i] = load_l1(data + (element >> __popc(lanes_per_line - 1)) * LINE_BYTES +
                                (element & (lanes_per_line - 1)) * SECTOR_BYTES);
        }
#pragma unroll
        for (unsigned i = 0; i < 8; i++)
            sum += values[i];
    }
    keep(sum, out);
    finish_block(start, out);
}

/* Sectors a cycle for 1, 2, 4, 8, 16 and 32 warps with 256 sectors in flight each. */
EXPERIMENT(l1, misses)
{
    const unsigned turns = 16;
    for (int percent : {0, 50, 85, 100})
        for (unsigned sectors : {1, 2, 4})
            for (bool from_dram : {true, false}) {
                Series rates;
                check(cudaFuncSetAttribute(miss_widely, cudaFuncAttributePreferredSharedMemoryCarveout, percent));
                for (unsigned warps = 1; warps <= 32; warps *= 2) {
                    Action run = [&] {
                        launch(miss_widely, {1, warps * WARP}, gpu().arena, sectors, turns, gpu().out);
                    };
                    rates.push_back(turns * 8.0 * warps * WARP /
                                    warm_readings([&] { from_dram ? flush_l2() : void(), run(); }, 1)[0]);
                }
                report(label("carveout_percent=%d/sectors=%u/%s", percent, sectors, from_dram ? "dram" : "l2"), rates,
                       "sectors/cycle");
            }
}

enum Before { NOTHING, LOAD, STORE_SECTOR, STORE_WORD, LOAD_THEN_STORE, LOAD_OTHER_SECTOR, LOAD_L2_ONLY, BEFORES };

static __global__ void load_after(unsigned *data, Before before, unsigned pause_cycles, unsigned *out)
{
    for (unsigned i = 0; i < 32; i++) {
        unsigned *line = data + i * 1056;
        if (before == LOAD || before == LOAD_THEN_STORE)
            await(load_l1(line));
        if (before == LOAD_OTHER_SECTOR)
            await(load_l1(line + 8));
        if (before == LOAD_L2_ONLY)
            await(load_l2(line));
        if (threadIdx.x < (before == STORE_SECTOR ? 8 : before == STORE_WORD || before == LOAD_THEN_STORE))
            line[threadIdx.x] = i;
        spin(cycles(), pause_cycles);
        out[i] = timed_load<load_l1>(line);
    }
}

/* Writes, then reads, `words` words a thread of local memory. */
static __global__ void use_local(unsigned words, unsigned zero, unsigned *out)
{
    volatile unsigned local[256];
    unsigned start = start_block(), at = 0;
    for (unsigned lap = 0; lap < 8; lap++)
#pragma unroll 8
        for (unsigned i = 0; i < words; i++)
            local[i] = zero;
    finish_block(start, out);
    spin(cycles(), 3000);
    start = start_block();
    for (unsigned i = 0; i < words; i++)
        at += local[at] + 1;
    keep(at, out);
    finish_block(start, out + 1);
}

/* Warp 1 asks for a line `delay_cycles` after warp 0 missed on it. */
static __global__ void follow_miss(const char *data, unsigned delay_cycles, unsigned *out)
{
    for (unsigned i = 0; i < 32; i++) {
        spin(start_block(), warp_id() * delay_cycles);
        out[warp_id() * 32 + i] = timed_load<load_l1>(data + i * 4224);
    }
}

EXPERIMENT(l1, policy)
{
    const char *const names[] = {"nothing",           "load",        "store_sector", "store_word", "load_then_store",
                                 "load_other_sector", "load_l2_only"};
    for (int before = 0; before < BEFORES; before++) {
        Series row;
        for (unsigned pause : {0, 2000})
            row.push_back(median(warm_readings(
                [&] {
                    launch(load_after, {1, WARP, KIB}, (unsigned *)gpu().arena, (Before)before, pause, gpu().out);
                },
                32)));
        report(label("load_after_%s", names[before]), row, "cycles");
    }
    for (unsigned threads : {32, 512})
        for (unsigned words : {32, 256}) {
            Series times = warm_readings([&] { launch(use_local, {1, threads}, words, 0U, gpu().out); }, 2);
            report(label("local/threads=%u/words=%u", threads, words),
                   {times[0] / (8 * words * threads / WARP), times[1] / words}, "cycles");
        }
    for (unsigned delay : {0, 200, 400}) {
        Series times = warm_readings(
            [&] {
                flush_l2(), launch(follow_miss, {1, 2 * WARP, KIB}, gpu().arena, delay, gpu().out);
            },
            64);
        report(label("hit_on_miss/delay=%u", delay), {median(slice(times, 0, 32)), median(slice(times, 32, 32))},
               "cycles");
    }
}

/* The latency of a second load, issued just after one that misses. Both are timed when the second arrives. */
template <typename Second> static __global__ void overtake(char *data, unsigned miss_warp, unsigned *out)
{
    unsigned sum = load_l1(data);
    await(sum);
#pragma unroll 1
    for (unsigned i = 1; i <= 32; i++) {
        unsigned start = start_block(), slow = 0;
        if (warp_id() == miss_warp)
            slow = LoadGlobal4::run(data + i * 4224, 0, {});
        __syncwarp();
        await(Second::run(data, shared_address(shared_data) + 4, {}));
        out[warp_id() * 32 + i - 1] = cycles() - start;
        sum += slow;
    }
    keep(sum, out);
}

EXPERIMENT(l1, order)
{
    auto by_warp = [](auto kernel) {
        Series times = warm_readings(
            [&] {
                flush_l2(), launch(kernel, {1, 5 * WARP, KIB}, gpu().arena, 0U, gpu().out);
            },
            5 * 32);
        return Series{median(slice(times, 0, 32)), median(slice(times, 32, 32)), median(slice(times, 128, 32))};
    };
    report("hit_after_miss", by_warp(overtake<LoadGlobal4>), "cycles");
    report("shared_after_miss", by_warp(overtake<LoadShared4>), "cycles");
}
