// Measures launch.device_latency, device_gap and device_interval: how the time grows with launches from the device
// that are nested, that follow each other in one stream, and that come from many blocks. The first two include an
// empty kernel's own time. Build it with -rdc=true.
#include "../lesson.cuh"

__global__ void empty() {}

__global__ void nested(int depth)
{
    if (depth > 0 && threadIdx.x == 0)
        nested<<<1, 32>>>(depth - 1);
}

__global__ void in_one_stream(int count)
{
    for (int i = 0; i < count; i++)
        empty<<<1, 32>>>();
}

__global__ void from_each_block() { empty<<<1, 32>>>(); }

template <typename Launch> static void show_slope(const char *name, int few, int many, Launch launch)
{
    auto median_us = [&](int count) {
        std::vector<float> times(9);
        std::generate(times.begin(), times.end(), [&] { return microseconds_of([&] { launch(count); }); });
        std::sort(times.begin(), times.end());
        return times[times.size() / 2];
    };
    printf("%s: %.2f us\n", name, (median_us(many) - median_us(few)) / (many - few));
}

int main()
{
    show_slope("nested", 4, 16, [](int depth) { nested<<<1, 32>>>(depth); });
    show_slope("in one stream", 16, 64, [](int count) { in_one_stream<<<1, 1>>>(count); });
    show_slope("from each block", 256, 1024, [](int count) { from_each_block<<<count, 1>>>(); });
}
