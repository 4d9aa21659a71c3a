/* What every microbenchmark uses: registration, timing by CUPTI activity records, scratch memory and CSV output. */
#ifndef VALIDATE_MICRO_HARNESS_CUH
#define VALIDATE_MICRO_HARNESS_CUH

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

constexpr size_t KIB = 1024, MIB = KIB * KIB, GIB = KIB * MIB;
constexpr unsigned WARP = 32, ALL_LANES = 0xffffffffU, SECTOR_BYTES = 32, LINE_BYTES = 128;
constexpr int VOLTA = 70, AMPERE = 80, HOPPER = 90;

#define HAS_AMPERE (__CUDA_ARCH__ >= 800)
#define HAS_HOPPER (__CUDA_ARCH__ == 900)

using Series = std::vector<double>;
using Action = std::function<void()>;

struct Experiment {
    const char *name; /* "topic.what": the start of its rows' names */
    int generation;   /* the least compute capability, times ten; HOPPER means Hopper alone */
    void (*run)();
};
bool register_experiment(const Experiment &experiment);

#define EXPERIMENT_FOR(generation, topic, what)                                                                     \
    static void topic##_##what();                                                                                   \
    static const bool topic##_##what##_known = register_experiment({#topic "." #what, generation, topic##_##what}); \
    static void topic##_##what()
#define EXPERIMENT(topic, what) EXPERIMENT_FOR(VOLTA, topic, what)

struct Gpu {
    cudaDeviceProp properties;
    int generation;
    unsigned sms;
    size_t block_shared_bytes; /* the most that a block can have: asking for it leaves one block to an SM */
    char *arena;               /* scratch data, aligned to 2 MiB */
    size_t arena_bytes;
    char *other_data; /* what flush_l2 reads */
    size_t other_bytes;
    unsigned *out; /* where kernels leave their readings; zero when an experiment starts */
};
constexpr size_t OUT_WORDS = MIB;
const Gpu &gpu();
void open_gpu();
void run_experiment(const Experiment &experiment);

/* Ends the process, which fails the experiment in hand and no other. */
void check(cudaError_t status);

/* A row is named after the experiment, then `detail` if there is one. A series is one field of spaced numbers. */
std::string label(const char *format, ...) __attribute__((format(printf, 1, 2)));
void report(const std::string &detail, double value, const char *unit);
void report(const std::string &detail, const Series &values, const char *unit);
void report_text(const std::string &detail, const char *text);

struct Span {
    uint64_t start_ns, end_ns;
};
/* The kernels, copies and memsets that `work` causes, in order. */
std::vector<Span> record(const Action &work);
/* The median duration of the last thing that `work` puts on the GPU, after one run that does not count. */
double time_us(const Action &work, int repeats = 7);
/* The same, with L2 full of clean lines of other data before each run. */
double cold_time_us(const Action &work, int repeats = 5);
/* Waits for the GPU, then returns the first words of gpu().out. */
Series readings(size_t count);
/* Runs `work` twice, so that its code is cached, and returns the readings. */
Series warm_readings(const Action &work, size_t count);
void clear_readings();
void flush_l2();
double sm_clock_mhz();

double median(Series values);
double mean(const Series &values);
double largest(const Series &values);
/* The least value, the nine deciles and the greatest. */
Series deciles(Series values);
Series slice(const Series &values, size_t first, size_t count, size_t step = 1);
inline double gb_per_s(double bytes, double us)
{
    return bytes / us / 1e3;
}

/* The SMs of each GPC, largest first. It takes clusters to find them. */
std::vector<std::vector<unsigned>> find_gpcs();
/* Links `count` pointers, `stride` bytes apart, into a ring. */
void link_ring(char *first, size_t count, size_t stride);

struct Shape {
    unsigned blocks, threads;
    size_t shared_bytes = 0;
    unsigned cluster = 0;
};

/* One block on each SM. */
inline Shape whole_gpu(unsigned threads)
{
    return {gpu().sms, threads, gpu().block_shared_bytes / 2 + KIB};
}

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), Shape shape, Arguments... arguments)
{
    if (shape.shared_bytes > 32 * KIB)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shape.shared_bytes));
    if (shape.cluster > 8)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {shape.cluster, 1, 1};
    cudaLaunchConfig_t config = {shape.blocks, shape.threads, shape.shared_bytes, nullptr, &cluster, shape.cluster > 0};
    check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

#endif
