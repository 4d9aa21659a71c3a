/* The GPU's scratch memory, timing by CUPTI activity records, and the rows of the report. */
#include "validate/micro/device.cuh"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cupti.h>
#include <mutex>
#include <numeric>
#include <unistd.h>

static Gpu the_gpu;
static const char *experiment_name = "start";
static std::vector<Span> spans;
static std::mutex spans_lock;

const Gpu &gpu()
{
    return the_gpu;
}

[[noreturn]] static void give_up(const char *reason)
{
    fflush(stdout);
    fprintf(stderr, "%s: %s\n", experiment_name, reason);
    _exit(1);
}

void check(cudaError_t status)
{
    if (status != cudaSuccess)
        give_up(cudaGetErrorString(status));
}

static void check_cupti(CUptiResult status)
{
    const char *reason = "CUPTI failed";
    if (status == CUPTI_SUCCESS)
        return;
    cuptiGetResultString(status, &reason);
    give_up(reason);
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *bytes, size_t *most_records)
{
    *bytes = 256 * KIB;
    *buffer = (uint8_t *)malloc(*bytes);
    *most_records = 0;
}

template <typename Record> static Span span_of(const CUpti_Activity *activity)
{
    return {((const Record *)activity)->start, ((const Record *)activity)->end};
}

static void CUPTIAPI take_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used_bytes)
{
    std::lock_guard<std::mutex> guard(spans_lock);
    CUpti_Activity *activity = nullptr;
    while (cuptiActivityGetNextRecord(buffer, used_bytes, &activity) == CUPTI_SUCCESS) {
        if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            spans.push_back(span_of<CUpti_ActivityMemcpy5>(activity));
        else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET)
            spans.push_back(span_of<CUpti_ActivityMemset4>(activity));
        else
            spans.push_back(span_of<CUpti_ActivityKernel9>(activity));
    }
    free(buffer);
}

static __global__ void fill_with_noise(unsigned *data, size_t words)
{
    for (size_t i = thread_id(); i < words; i += gridDim.x * blockDim.x)
        data[i] = scramble((unsigned)i);
}

static char *allocate_noise(size_t bytes)
{
    unsigned *data;
    check(cudaMalloc(&data, bytes));
    launch(fill_with_noise, {4096, 256}, data, bytes / sizeof *data);
    return (char *)data;
}

void open_gpu()
{
    Gpu &g = the_gpu;
    check(cudaGetDeviceProperties(&g.properties, 0));
    check_cupti(cuptiActivityRegisterCallbacks(lend_buffer, take_buffer));
    for (auto kind : {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET})
        check_cupti(cuptiActivityEnable(kind));
    g.generation = g.properties.major * 10 + g.properties.minor;
    g.sms = g.properties.multiProcessorCount;
    g.block_shared_bytes = g.properties.sharedMemPerBlockOptin;
    size_t free_bytes, total_bytes;
    check(cudaMemGetInfo(&free_bytes, &total_bytes));
    g.arena_bytes = free_bytes > 6 * GIB ? 4 * GIB : 2 * GIB;
    g.arena = allocate_noise(g.arena_bytes);
    g.other_bytes = 256 * MIB;
    g.other_data = allocate_noise(g.other_bytes);
    check(cudaMalloc(&g.out, OUT_WORDS * sizeof *g.out));
}

void run_experiment(const Experiment &experiment)
{
    experiment_name = experiment.name;
    if (experiment.generation == HOPPER ? gpu().generation != HOPPER : gpu().generation < experiment.generation)
        return;
    clear_readings();
    experiment.run();
    check(cudaDeviceSynchronize());
    fflush(stdout);
}

std::string label(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

static void print_row(const std::string &detail, const std::string &value, const char *unit)
{
    printf("%s%s%s,%s,%s\n", experiment_name, detail.empty() ? "" : "/", detail.c_str(), value.c_str(), unit);
}

void report(const std::string &detail, const Series &values, const char *unit)
{
    std::string text;
    for (double value : values)
        text += (text.empty() ? "" : " ") + label(value >= 1000 ? "%.0f" : "%.4g", value);
    print_row(detail, text, unit);
}

void report(const std::string &detail, double value, const char *unit)
{
    report(detail, Series{value}, unit);
}

void report_text(const std::string &detail, const char *text)
{
    print_row(detail, text, "text");
}

static std::vector<Span> take_spans()
{
    check(cudaDeviceSynchronize());
    check_cupti(cuptiActivityFlushAll(0));
    std::lock_guard<std::mutex> guard(spans_lock);
    std::vector<Span> taken;
    taken.swap(spans);
    return taken;
}

std::vector<Span> record(const Action &work)
{
    take_spans();
    work();
    std::vector<Span> taken = take_spans();
    std::sort(taken.begin(), taken.end(), [](Span a, Span b) { return a.start_ns < b.start_ns; });
    return taken;
}

double time_us(const Action &work, int repeats)
{
    std::vector<Span> taken = record([&] {
        for (int i = 0; i <= repeats; i++)
            work();
    });
    size_t per_run = taken.size() / (repeats + 1);
    if (per_run == 0)
        give_up("CUPTI gave no activity records");
    Series durations;
    for (int i = 0; i < repeats; i++) {
        Span last = taken[taken.size() - 1 - i * per_run];
        durations.push_back((last.end_ns - last.start_ns) / 1e3);
    }
    return median(durations);
}

double cold_time_us(const Action &work, int repeats)
{
    return time_us([&] { flush_l2(), work(); }, repeats);
}

Series readings(size_t count)
{
    std::vector<unsigned> words(count);
    check(cudaMemcpy(words.data(), gpu().out, count * sizeof words[0], cudaMemcpyDeviceToHost));
    return Series(words.begin(), words.end());
}

Series warm_readings(const Action &work, size_t count)
{
    work();
    work();
    return readings(count);
}

void clear_readings()
{
    check(cudaMemset(gpu().out, 0, OUT_WORDS * sizeof *gpu().out));
}

static __global__ void read_all(const uint4 *data, unsigned *out)
{
    keep(fold(data[thread_id()]), out);
}

void flush_l2()
{
    launch(read_all, {unsigned(gpu().other_bytes / sizeof(uint4) / 512), 512}, (uint4 *)gpu().other_data, gpu().out);
}

static __global__ void time_a_spin(unsigned duration_cycles, unsigned *out)
{
    unsigned start_ns = nanoseconds();
    spin(cycles(), duration_cycles);
    out[0] = nanoseconds() - start_ns;
}

double sm_clock_mhz()
{
    const unsigned duration_cycles = 4000000;
    launch(time_a_spin, {1, 1}, duration_cycles, gpu().out);
    return duration_cycles * 1e3 / readings(1)[0];
}

static __global__ void write_links(char *first, size_t count, size_t stride)
{
    size_t i = thread_id();
    if (i < count)
        for (int half = 0; half < 2; half++) /* a whole sector, so that L2 need not fetch the rest */
            ((ulonglong2 *)(first + i * stride))[half] = {(size_t)first + (i + 1) % count * stride, 0};
}

void link_ring(char *first, size_t count, size_t stride)
{
    launch(write_links, {unsigned(count / 256 + 1), 256}, first, count, stride);
}

double median(Series values)
{
    return deciles(values)[5];
}

double mean(const Series &values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double largest(const Series &values)
{
    return *std::max_element(values.begin(), values.end());
}

Series deciles(Series values)
{
    if (values.empty())
        give_up("a kernel left no readings");
    std::sort(values.begin(), values.end());
    Series picked;
    for (size_t i = 0; i <= 10; i++)
        picked.push_back(values[(values.size() - 1) * i / 10]);
    return picked;
}

Series slice(const Series &values, size_t first, size_t count, size_t step)
{
    Series part;
    for (size_t i = first; i < values.size() && part.size() < count; i += step)
        part.push_back(values[i]);
    return part;
}
