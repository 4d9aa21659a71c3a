// Measures what the host, the copy engines and launches from the device add to a program's time, by CUDA events and
// with no profiler, which would slow the calls. Most figures are slopes: what one more of something costs.
#include "../lesson.cuh"

constexpr size_t MIB = 1 << 20, LARGE_COPY_BYTES = 16 * MIB;
constexpr int SPIN_CYCLES = 20000; // longer than a launch takes the host

__global__ void empty() {}

__global__ void spin()
{
    for (long long start = clock64(); clock64() - start < SPIN_CYCLES;)
        continue;
}

__global__ void nested(int depth)
{
    if (depth > 0 && threadIdx.x == 0)
        nested<<<1, 32>>>(depth - 1);
}

__global__ void launch_children(int count)
{
    for (int i = 0; i < count; i++)
        empty<<<1, 32>>>();
}

template <typename Work> static float median_us(Work work)
{
    std::vector<float> times(15);
    std::generate(times.begin(), times.end(), [&] { return microseconds_of(work); });
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <typename Work> static float slope_us(int few, int many, Work work)
{
    return (median_us([&] { work(many); }) - median_us([&] { work(few); })) / (many - few);
}

template <typename Step> static float period_us(Step step)
{
    return slope_us(8, 32, [&](int count) {
        for (int i = 0; i < count; i++)
            step();
    });
}

static void measure_calls()
{
    float launch_us = period_us([] { empty<<<1, 32>>>(); }), queued_us = period_us([] { spin<<<1, 32>>>(); });
    float awaited_us = period_us([] { spin<<<1, 32>>>(), check(cudaDeviceSynchronize()); });
    printf("host.launch_cost %.2f us\n", launch_us);
    printf("host.wait_cost %.2f us\n", awaited_us - queued_us - launch_us);
}

static void measure_copies()
{
    char *host;
    cudaStream_t there, back;
    DeviceArray<char> device(2 * LARGE_COPY_BYTES);
    check(cudaMallocHost(&host, 2 * LARGE_COPY_BYTES));
    check(cudaStreamCreate(&there));
    check(cudaStreamCreate(&back));
    auto copy_in = [&](size_t bytes, cudaStream_t stream = nullptr) {
        check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream));
    };
    auto copy_out = [&](size_t bytes, cudaStream_t stream = nullptr) {
        check(cudaMemcpyAsync(host + bytes, device + bytes, bytes, cudaMemcpyDeviceToHost, stream));
    };
    printf("host.copy_cost %.2f us\n", period_us([&] { copy_out(4); }));

    float apart_us =
        period_us([&] { copy_in(MIB); }) + period_us([] { spin<<<1, 32>>>(); }) + period_us([&] { copy_out(MIB); });
    float in_turn_us = period_us([&] { copy_in(MIB), spin<<<1, 32>>>(), copy_out(MIB); });
    printf("host.engine_gap launch.gap + %.2f us\n", (in_turn_us - apart_us) / 3);

    float one_way_us = median_us([&] { copy_in(LARGE_COPY_BYTES), copy_out(LARGE_COPY_BYTES); });
    float duplex_us = median_us([&] { copy_in(LARGE_COPY_BYTES, there), copy_out(LARGE_COPY_BYTES, back); });
    printf("host.pinned_bandwidth %.1f GB/s\n", 2 * LARGE_COPY_BYTES / one_way_us / 1e3);
    printf("host.duplex_gain %.2f\n", one_way_us / duplex_us);
}

// The first two include an empty kernel's own time. The last grows once over some 500 launches wait.
static void measure_children()
{
    printf("launch.device_latency %.2f us\n", slope_us(4, 16, [](int depth) { nested<<<1, 32>>>(depth); }));
    printf("launch.device_gap %.2f us\n", slope_us(16, 64, [](int count) { launch_children<<<1, 1>>>(count); }));
    printf("launch.device_interval %.2f us\n", slope_us(16, 256, [](int count) { launch_children<<<count, 1>>>(1); }));
}

int main()
{
    measure_calls();
    measure_copies();
    measure_children();
}
