/* Shared memory: widths, bank conflicts, pairing, matrix loads, atomics, and the pipe that it shares with L1. */
#include "validate/micro/accesses.cuh"

ACCESS(StoreShared4, 0, "st.volatile.shared.u32 [%5], %6;");
ACCESS(StoreShared8, 0, "st.volatile.shared.v2.u32 [%5], {%6, %7};");
ACCESS(StoreShared16, 0, "st.volatile.shared.v4.u32 [%5], {%6, %7, %8, %9};");
ACCESS(AddShared, 0, "red.shared.add.u32 [%5], %6;");
ACCESS(IncrementShared, 0, "red.shared.add.u32 [%5], 1;");
ACCESS(FetchAddShared, 1, "atom.shared.add.u32 %0, [%5], %6;");
ACCESS(MaxShared, 0, "red.shared.max.u32 [%5], %6;");
ACCESS(SwapShared, 1, "atom.shared.cas.b32 %0, [%5], %6, %7;");
ACCESS(AddFloatShared, 0, "red.shared.add.f32 [%5], 0f3f800000;");
ACCESS(LoadMatrix1, 1, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%5];");
ACCESS(LoadMatrix2, 2, "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%5];");
ACCESS(LoadMatrix4, 4, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%5];");
ACCESS(LoadMatrix4Transposed, 4, "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%5];");
#if HAS_HOPPER
ACCESS(StoreMatrix4, 0, "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%5], {%6, %7, %8, %9};");
#else
ACCESS(StoreMatrix4, 0, "");
#endif

template <typename Even, typename Odd = Even> static double shared_cycles(const Lanes &lanes, unsigned warps = 16)
{
    return access_cycles<Even, Odd>(lanes, warps, 32 * KIB);
}

/* Columns: loads of 4, 8 and 16 bytes, stores of the same, then the loads' latencies. */
template <typename Index>
static void report_layout(const std::string &detail, Index index, unsigned active = ALL_LANES, unsigned warps = 16)
{
    auto lanes = [&](unsigned width) { return lay_out([&](unsigned lane) { return index(lane) * width; }, active); };
    report(detail,
           {shared_cycles<LoadShared4>(lanes(4), warps), shared_cycles<LoadShared8>(lanes(8), warps),
            shared_cycles<LoadShared16>(lanes(16), warps), shared_cycles<StoreShared4>(lanes(4), warps),
            shared_cycles<StoreShared8>(lanes(8), warps), shared_cycles<StoreShared16>(lanes(16), warps),
            access_latency<LoadShared4>(lanes(4)), access_latency<LoadShared8>(lanes(8)),
            access_latency<LoadShared16>(lanes(16))},
           "cycles");
}

EXPERIMENT(shared, requests)
{
    for (unsigned stride : {0, 1, 2, 4, 8, 32})
        report_layout(label("stride=%u", stride), [=](unsigned lane) { return lane * stride; });
    for (unsigned n : {2, 4, 8, 16}) {
        report_layout(label("lane_div_%u", n), [=](unsigned lane) { return lane / n; });
        report_layout(label("lane_mod_%u", n), [=](unsigned lane) { return lane % n; });
    }
    report_layout("paired_two_apart", [](unsigned lane) { return lane / 4 * 2 + lane % 2; });
    for (unsigned active : {0x1, 0xff, 0xffff})
        report_layout(
            label("active=%x", active), [](unsigned lane) { return lane; }, active);
    for (unsigned warps : {1, 2, 4, 32})
        report_layout(
            label("warps=%u", warps), [](unsigned lane) { return lane; }, ALL_LANES, warps);
}

EXPERIMENT(shared, matrices)
{
    for (unsigned stride : {16, 32, 128}) {
        Lanes rows = strided(stride);
        report(label("stride=%u", stride),
               {shared_cycles<LoadMatrix1>(rows), shared_cycles<LoadMatrix2>(rows), shared_cycles<LoadMatrix4>(rows),
                shared_cycles<LoadMatrix4Transposed>(rows), access_latency<LoadMatrix1>(rows),
                access_latency<LoadMatrix2>(rows), access_latency<LoadMatrix4>(rows)},
               "cycles");
    }
}

EXPERIMENT_FOR(HOPPER, shared, matrix_stores)
{
    report("", shared_cycles<StoreMatrix4>(strided(16)), "cycles");
}

/* Columns: add, add one, add with the old value used, max, compare and swap, float add alone and from 16 warps on the
 * same words, and the latency of an add. */
static void report_atomics(const std::string &detail, const Lanes &lanes)
{
    report(detail,
           {shared_cycles<AddShared>(lanes), shared_cycles<IncrementShared>(lanes),
            shared_cycles<FetchAddShared>(lanes), shared_cycles<MaxShared>(lanes), shared_cycles<SwapShared>(lanes),
            shared_cycles<AddFloatShared>(lanes, 1), shared_cycles<AddFloatShared>(lanes),
            access_latency<FetchAddShared>(lanes)},
           "cycles");
}

EXPERIMENT(shared, atomics)
{
    for (unsigned degree : {1, 2, 4, 8, 32}) {
        report_atomics(label("same_word=%u", degree), lay_out([=](unsigned lane) { return lane / degree * 4; }));
        if (degree > 1)
            report_atomics(label("same_bank=%u", degree), strided(4 * degree));
    }
}

EXPERIMENT(shared, mixes)
{
    Lanes words = strided(4), wide = strided(16);
    report("shuffle", {shared_cycles<Shuffle>(words), shared_cycles<Shuffle>(words, 1)}, "cycles");
    report("shuffle_and_shared", shared_cycles<Shuffle, LoadShared4>(words), "cycles");
    report("shuffle_and_wide_shared", shared_cycles<Shuffle, LoadShared16>(wide), "cycles");
    report("shuffle_and_wide_global", shared_cycles<Shuffle, LoadGlobal16>(wide), "cycles");
    report("global_and_shared", shared_cycles<LoadGlobal4, LoadShared4>(words), "cycles");
    report("wide_global_and_shared", shared_cycles<LoadGlobal16, LoadShared16>(wide), "cycles");
    report("load_and_store", shared_cycles<LoadShared4, StoreShared4>(words), "cycles");
    report("wide_load_and_store", shared_cycles<LoadShared16, StoreShared16>(wide), "cycles");
}

constexpr int BURST = 32;

/* The clock after each of a burst of slow accesses: it runs freely until the queue is full. */
template <typename Access> static __global__ void burst(char *data, unsigned stride, unsigned *out)
{
    uint64_t times[BURST];
    unsigned values[BURST], sum = 0, start = 0, offset = lane_id() * stride;
#pragma unroll 1
    for (int lap = 0; lap < 2; lap++) {
        start = start_block();
#pragma unroll
        for (int i = 0; i < BURST; i++) {
            values[i] = Access::run(data + offset + i * 4, shared_address(shared_data) + offset + i * 4, {});
            times[i] = wide_cycles();
        }
#pragma unroll
        for (int i = 0; i < BURST; i++)
            sum += values[i];
    }
    keep(sum, out);
    for (int i = 0; i < BURST; i++)
        out[warp_id() * BURST + i] = unsigned(times[i] + (times[i] >> 63)) - start;
}

EXPERIMENT(shared, queue)
{
    auto issue_times = [](auto kernel, unsigned stride) {
        return warm_readings([&] { launch(kernel, {1, WARP, 8 * KIB}, gpu().arena, stride, gpu().out); }, BURST);
    };
    for (unsigned stride : {4, 128}) {
        report(label("shared_loads/stride=%u", stride), issue_times(burst<LoadShared4>, stride), "cycles");
        report(label("shared_stores/stride=%u", stride), issue_times(burst<StoreShared4>, stride), "cycles");
        report(label("global_loads/stride=%u", stride), issue_times(burst<LoadGlobal4>, stride), "cycles");
    }
}
