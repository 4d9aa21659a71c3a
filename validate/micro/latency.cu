/* Load latency through L2: by address, by SM and by who touched the line last; and the reach of the TLBs. */
#include "validate/micro/streams.cuh"

/* Mean cycles per load round a ring, in the first lap and in the second. */
static __global__ void chase_ring(unsigned sm, const unsigned long long *link, unsigned loads, unsigned *out)
{
    if (sm_id() != sm)
        return;
#pragma unroll 1
    for (int lap = 0; lap < 2; lap++) {
        unsigned start = cycles();
#pragma unroll 4
        for (unsigned i = 0; i < loads; i++)
            link = (const unsigned long long *)__ldcg(link);
        await((unsigned)(size_t)link);
        out[lap] = cycles() - start;
    }
}

static Series lap_latencies(unsigned sm, char *ring, unsigned loads)
{
    launch(chase_ring, whole_gpu(1), sm, (unsigned long long *)ring, loads, gpu().out);
    Series laps = readings(2);
    return {laps[0] / loads, laps[1] / loads};
}

EXPERIMENT(latency, chase)
{
    const unsigned loads = 512;
    Series written, hit, missed;
    for (unsigned sm = 0; sm < gpu().sms; sm++) {
        flush_l2();
        link_ring(gpu().arena, loads, 4 * KIB - LINE_BYTES);
        Series laps = lap_latencies(sm, gpu().arena, loads);
        written.push_back(laps[0]);
        hit.push_back(laps[1]);
        flush_l2();
        missed.push_back(lap_latencies(sm, gpu().arena, loads)[0]);
    }
    report("l2_by_sm", hit, "cycles");
    report("l2", mean(hit), "cycles");
    report("l2_written_elsewhere", deciles(written), "cycles");
    report("dram_by_sm", deciles(missed), "cycles");
    report("dram", mean(missed), "cycles");
}

static __global__ void write_from_sm(unsigned sm, char *first, size_t stride, unsigned count)
{
    if (sm_id() == sm)
        for (unsigned i = 0; i < count; i++)
            ((unsigned *)(first + i * stride))[threadIdx.x] = i;
}

/* The same addresses in each step, so that the rows can be laid side by side. */
EXPERIMENT(latency, by_address)
{
    const unsigned count = 192;
    for (size_t stride : {128, 4096}) {
        auto step = [&](const char *what, unsigned sm) {
            report(label("stride=%zu/%s/sm=%u", stride, what, sm), load_latencies(sm, 0, stride, count), "cycles");
        };
        flush_l2();
        step("first", 0);
        step("second", 0);
        for (unsigned sm : {2, 4, 6, 8}) {
            flush_l2();
            load_latencies(0, 0, stride, count);
            step("after_sm0_read", sm);
        }
        for (unsigned sm : {0, 2, 4, 6, 8}) {
            launch(write_from_sm, whole_gpu(WARP), 0U, gpu().arena, stride, count);
            step("after_sm0_write", sm);
        }
    }
    load_latencies(0, 0, SECTOR_BYTES, 64);
    report("stride=32/second/sm=0", load_latencies(0, 0, SECTOR_BYTES, 64), "cycles");
    flush_l2();
    Series misses = load_latencies(0, 0, 4 * KIB + LINE_BYTES, 4000);
    report("dram_deciles", deciles(misses), "cycles");
    report("l2_deciles", deciles(load_latencies(0, 0, 4 * KIB + LINE_BYTES, 4000)), "cycles");
}

/* A few lines, all in L2, on more and more pages. The first lap of a launch shows whether TLBs outlive a kernel. */
EXPERIMENT(latency, tlb)
{
    size_t free_bytes, total_bytes;
    char *wide;
    check(cudaMemGetInfo(&free_bytes, &total_bytes));
    size_t wide_bytes = std::min(free_bytes / 2, 33 * GIB);
    check(cudaMalloc(&wide, wide_bytes));
    for (size_t stride_mib : {2, 32})
        for (unsigned pages = 8; (pages + 1) * stride_mib * MIB < wide_bytes; pages *= 2) {
            link_ring(wide, pages, stride_mib * MIB + LINE_BYTES);
            lap_latencies(0, wide, pages);
            Series row = lap_latencies(0, wide, pages);
            flush_l2();
            row.push_back(lap_latencies(0, wide, pages)[0]);
            report(label("stride_mib=%zu/pages=%u", stride_mib, pages), row, "cycles");
        }
    /* It is not freed: the driver would scrub it in the background, and slow the next experiments. */
}
