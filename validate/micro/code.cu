/* Instruction and constant caches: straight-line code of growing size, and first reads of constants. */
#include "validate/micro/device.cuh"

constexpr int PASSES = 3, INSTRUCTION_BYTES = 16;

template <int KIBS> static __global__ void straight_line(float factor, int passes, unsigned *out)
{
    float sums[8];
    for (int i = 0; i < 8; i++)
        sums[i] = threadIdx.x + i;
#pragma unroll 1
    for (int pass = 0; pass < passes; pass++) {
        unsigned start = cycles();
#pragma unroll
        for (int i = 0; i < KIBS * (int)KIB / INSTRUCTION_BYTES; i++)
            asm volatile("fma.rn.f32 %0, %0, %1, 0f3f800000;" : "+f"(sums[i % 8]) : "f"(factor));
        out[blockIdx.x * PASSES + pass] = cycles() - start;
    }
    keep(__float_as_uint(sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]), out);
}

static void evict_code()
{
    launch(straight_line<192>, whole_gpu(4 * WARP), 1.0F, 1, gpu().out);
}

/* Cycles per 128 bytes of code in each pass (8 when fetch keeps up), then the duration of a one-pass kernel. */
template <int KIBS> static void report_code()
{
    const std::pair<const char *, Action> histories[] = {{"repeated", [] {}},
                                                         {"after_other_code", evict_code},
                                                         {"after_flush", flush_l2},
                                                         {"after_both", [] { evict_code(), flush_l2(); }}};
    for (Shape shape : {Shape{1, WARP}, Shape{gpu().sms, WARP}, Shape{gpu().sms, 4 * WARP}})
        for (auto &history : histories) {
            auto run = [&](int passes) {
                history.second(), launch(straight_line<KIBS>, shape, 1.0F, passes, gpu().out);
            };
            Series times = warm_readings([&] { run(PASSES); }, shape.blocks * PASSES), row;
            for (int pass = 0; pass < PASSES; pass++)
                row.push_back(median(slice(times, pass, shape.blocks, PASSES)) / (KIBS * KIB / LINE_BYTES));
            std::string detail = label("kib=%d/blocks=%s/warps=%u/%s", KIBS, shape.blocks > 1 ? "sms" : "1",
                                       shape.threads / WARP, history.first);
            report(detail, row, "cycles");
            report(detail + "/duration", time_us([&] { run(1); }), "us");
        }
}

EXPERIMENT(code, straight)
{
    report_code<1>();
    report_code<4>();
    report_code<16>();
    report_code<28>();
    report_code<48>();
    report_code<112>();
    report_code<192>();
}

constexpr int CONSTANT_READS = 32;
struct Parameters {
    unsigned words[1000];
};
static __constant__ unsigned constant_words[16 * KIB - 64];

/* All the constants are zero, so each read can depend on the one before. */
template <bool PARAMETERS>
static __global__ void read_constants(unsigned stride_words, unsigned *out,
                                      const __grid_constant__ Parameters parameters)
{
    unsigned *times = (unsigned *)shared_data + 1, at = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < CONSTANT_READS; i++) {
        unsigned start = cycles();
        at += PARAMETERS ? parameters.words[at] : constant_words[at];
        await(at);
        times[i] = cycles() - start;
        at += stride_words;
    }
    for (int i = 0; i < CONSTANT_READS; i++)
        out[i] = times[i];
}

template <int LINES> static __global__ void sum_parameters(unsigned *out, const __grid_constant__ Parameters parameters)
{
    unsigned sum = threadIdx.x;
#pragma unroll
    for (int line = 0; line < LINES; line++)
        sum = sum * sum + parameters.words[line * 16];
    keep(sum, out);
}

template <int LINES> static __global__ void sum_constants(unsigned *out, Parameters)
{
    unsigned sum = threadIdx.x;
#pragma unroll
    for (int line = 0; line < LINES; line++)
        sum = sum * sum + constant_words[line * 16];
    keep(sum, out);
}

EXPERIMENT(code, first_constants)
{
    for (bool cold : {false, true}) {
        auto first_reads = [&](auto kernel, unsigned stride_bytes) {
            Action run = [&] { launch(kernel, {1, 1, KIB}, stride_bytes / 4, gpu().out, Parameters{}); };
            return warm_readings([&] { cold ? flush_l2() : void(), run(); }, CONSTANT_READS);
        };
        auto duration = [&](auto kernel) {
            Action run = [&] { launch(kernel, {1, WARP}, gpu().out, Parameters{}); };
            return cold ? cold_time_us(run, 11) : time_us(run, 11);
        };
        std::string history = cold ? "after_flush" : "repeated";
        report(history + "/parameters/stride=32", first_reads(read_constants<true>, 32), "cycles");
        report(history + "/parameters/stride=120", first_reads(read_constants<true>, 120), "cycles");
        for (unsigned stride : {32, 256, 1024})
            report(history + label("/constants/stride=%u", stride), first_reads(read_constants<false>, stride),
                   "cycles");
        report(history + "/parameter_operands_1_4_16_60",
               {duration(sum_parameters<1>), duration(sum_parameters<4>), duration(sum_parameters<16>),
                duration(sum_parameters<60>)},
               "us");
        report(history + "/constant_operands_1_4_16_60",
               {duration(sum_constants<1>), duration(sum_constants<4>), duration(sum_constants<16>),
                duration(sum_constants<60>)},
               "us");
    }
}

static __global__ void cycle_constants(unsigned words, unsigned lane_words, unsigned reads, unsigned *out)
{
    unsigned at = 0, start = start_block();
#pragma unroll 4
    for (unsigned i = 0; i < reads; i++) {
        at += constant_words[at + lane_id() * lane_words] + 16;
        at = at >= words ? 0 : at;
    }
    keep(at, out);
    finish_block(start, out);
}

EXPERIMENT(code, constant_cache)
{
    const unsigned reads = 16384;
    auto per_read = [&](unsigned threads, unsigned bytes, unsigned lane_words) {
        return warm_readings(
                   [&] {
                       launch(cycle_constants, {1, threads}, bytes / 4, lane_words, reads, gpu().out);
                   },
                   1)[0] /
               reads;
    };
    for (unsigned bytes : {1024, 2048, 2560, 4096, 16384, 32768, 61440})
        report(label("bytes=%u", bytes), per_read(WARP, bytes, 0), "cycles");
    report("distinct_lanes/warps=1", per_read(WARP, 256, 1), "cycles");
    report("distinct_lanes/warps=16", per_read(16 * WARP, 256, 1), "cycles");
    report("same_lanes/warps=32", per_read(32 * WARP, 256, 0), "cycles");
}
