/* The fixed cost of a kernel: empty and one-warp kernels, and the gaps between launches. */
#include "validate/micro/device.cuh"

#include <chrono>

static __global__ void empty() {}

template <int BYTES> struct Padding {
    char bytes[BYTES];
};
template <int BYTES> static __global__ void empty_with_parameters(Padding<BYTES>) {}

template <int VALUES> static __global__ void empty_with_registers(volatile unsigned *never)
{
    claim_registers<VALUES>(never);
}

static const std::vector<unsigned> GRIDS = {1, 32, 132, 264, 528, 1056, 2112, 4224, 16384, 65536, 262144};

template <typename... Arguments>
static void report_by_grid(const std::string &detail, void (*kernel)(Arguments...), Shape shape, Arguments... arguments)
{
    Series durations;
    for (unsigned blocks : GRIDS) {
        shape.blocks = shape.cluster ? (blocks + shape.cluster - 1) / shape.cluster * shape.cluster : blocks;
        durations.push_back(time_us([&] { launch(kernel, shape, arguments...); }, blocks > 20000 ? 3 : 15));
    }
    report(detail, durations, "us");
}

EXPERIMENT(launch, empty)
{
    report("blocks", Series(GRIDS.begin(), GRIDS.end()), "axis");
    for (unsigned threads : {32, 64, 128, 256, 384, 512, 768, 1024})
        report_by_grid(label("threads=%u", threads), empty, {0, threads});
    for (size_t kib : {4, 16, 48, 100, 200})
        if (kib * KIB <= gpu().block_shared_bytes)
            report_by_grid(label("threads=128/shared_kib=%zu", kib), empty, {0, 128, kib * KIB});
    for (unsigned threads : {32, 128, 256, 512, 1024})
        report_by_grid(label("threads=%u/one_to_an_sm", threads), empty, whole_gpu(threads));
    volatile unsigned *never = nullptr;
    report_by_grid("threads=256/registers=16", empty_with_registers<4>, {0, 256}, never);
    report_by_grid("threads=256/registers=64", empty_with_registers<56>, {0, 256}, never);
    report_by_grid("threads=256/registers=128", empty_with_registers<118>, {0, 256}, never);
    report_by_grid("threads=256/registers=240", empty_with_registers<230>, {0, 256}, never);
    report_by_grid("threads=128/parameters=256", empty_with_parameters<256>, {0, 128}, {});
    report_by_grid("threads=128/parameters=1024", empty_with_parameters<1024>, {0, 128}, {});
    report_by_grid("threads=128/parameters=4000", empty_with_parameters<4000>, {0, 128}, {});
}

EXPERIMENT_FOR(HOPPER, launch, clusters)
{
    for (unsigned cluster : {1, 2, 4, 8})
        report_by_grid(label("threads=128/cluster=%u", cluster), empty, {0, 128, 0, cluster});
}

static __global__ void read_parameter(unsigned value, unsigned *out)
{
    keep(value, out);
}

static __global__ void store_once(unsigned *out)
{
    out[thread_id()] = 1;
}

static __global__ void add_once(unsigned *out)
{
    atomicAdd(out + thread_id(), 1);
}

static __global__ void load_once(const unsigned *in, unsigned *out)
{
    keep(in[thread_id()], out);
}

static __global__ void load_then_store(const unsigned *in, unsigned *out)
{
    out[thread_id()] = in[thread_id()];
}

static __global__ void follow_links(void *const *link, int loads, unsigned *out)
{
#pragma unroll 1
    for (int i = 0; i < loads; i++)
        link = (void *const *)__ldcg((const unsigned long long *)link);
    keep((unsigned)(size_t)link, out);
}

static __global__ void wait_cycles(unsigned duration_cycles)
{
    spin(cycles(), duration_cycles);
}

/* In turn: repeated; each after the GPU went idle; each after another kernel; each after L2 was flushed; and each
 * after a flush and an idle moment. */
static void report_by_history(const std::string &detail, const Action &work)
{
    const int repeats = 15;
    report(detail,
           {time_us(work, repeats), time_us([&] { check(cudaDeviceSynchronize()), work(); }, repeats),
            time_us(
                [&] {
                    launch(empty_with_parameters<256>, {1024, 128}, Padding<256>{}), work();
                },
                repeats),
            cold_time_us(work, repeats), cold_time_us([&] { check(cudaDeviceSynchronize()), work(); }, repeats)},
           "us");
}

EXPERIMENT(launch, tiny)
{
    unsigned *in = (unsigned *)(gpu().arena + 8 * MIB), *out = gpu().out;
    link_ring(gpu().arena, 64, 4 * KIB + LINE_BYTES);
    for (Shape shape : {Shape{1, WARP}, Shape{gpu().sms, 256}}) {
        auto named = [&](const char *what) { return label("blocks=%s/%s", shape.blocks > 1 ? "sms" : "1", what); };
        report_by_history(named("empty"), [&] { launch(empty, shape); });
        report_by_history(named("parameter"), [&] { launch(read_parameter, shape, 0U, out); });
        report_by_history(named("store"), [&] { launch(store_once, shape, out); });
        report_by_history(named("reduction"), [&] { launch(add_once, shape, out); });
        report_by_history(named("load"), [&] { launch(load_once, shape, in, out); });
        report_by_history(named("load_store"), [&] { launch(load_then_store, shape, in, out); });
    }
    for (int loads : {0, 1, 2, 4, 8, 32})
        report_by_history(label("dependent_loads=%d", loads), [&] {
            launch(follow_links, {1, WARP}, (void **)gpu().arena, loads, out);
        });
    for (unsigned duration : {0, 1000, 4000, 20000})
        report_by_history(label("spin_cycles=%u", duration), [&] { launch(wait_cycles, {1, WARP}, duration); });
}

static double median_gap_us(const std::vector<Span> &spans)
{
    Series gaps;
    for (size_t i = 2; i < spans.size(); i++)
        gaps.push_back((int64_t)(spans[i].start_ns - spans[i - 1].end_ns) / 1e3);
    return median(gaps);
}

static void report_train(const std::string &detail, const std::vector<Span> &spans)
{
    Series durations;
    for (Span span : spans)
        durations.push_back((span.end_ns - span.start_ns) / 1e3);
    report(detail + "/gap", median_gap_us(spans), "us");
    report(detail + "/duration", median(durations), "us");
}

/* A long first kernel lets the host queue all the others. */
static void enqueue_train(cudaStream_t stream, unsigned blocks)
{
    wait_cycles<<<1, WARP, 0, stream>>>(2000000);
    for (int i = 0; i < 100; i++)
        if (blocks == 0)
            empty<<<1, WARP, 0, stream>>>();
        else
            load_then_store<<<blocks, 256, 0, stream>>>((unsigned *)gpu().arena, gpu().out);
}

EXPERIMENT(launch, gaps)
{
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    for (unsigned blocks : {0, 1, 4096}) {
        std::string kernel = blocks ? label("copy_blocks=%u", blocks) : "empty";
        enqueue_train(stream, blocks);
        report_train("default_stream/" + kernel, record([&] { enqueue_train(nullptr, blocks); }));
        report_train("stream/" + kernel, record([&] { enqueue_train(stream, blocks); }));
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        enqueue_train(stream, blocks);
        check(cudaStreamEndCapture(stream, &graph));
        check(cudaGraphInstantiate(&runnable, graph, 0));
        check(cudaGraphLaunch(runnable, stream));
        report_train("graph/" + kernel, record([&] { check(cudaGraphLaunch(runnable, stream)); }));
    }
}

static double host_us_per_call(const Action &call)
{
    const int calls = 500;
    check(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i++)
        call();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / calls;
}

EXPERIMENT(launch, host)
{
    report("enqueue", host_us_per_call([] { empty<<<1, WARP>>>(); }), "us");
    report("enqueue_and_wait", host_us_per_call([] { empty<<<1, WARP>>>(), check(cudaDeviceSynchronize()); }), "us");
}
