// What a program sees under --sample. The argument names the part to run.
#include "expect.cuh"

#include <cassert>
#include <cstring>
#include <set>
#include <sys/resource.h>
#include <vector>

constexpr int THREADS = 256, TABLE_ROWS = 1000;

__device__ size_t own_index() { return (size_t)blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void count_up(int *numbers) { numbers[own_index()] += own_index(); }
__global__ void fill(float *to, float value) { to[own_index()] = value; }
__global__ void draw_rows(int *rows) { rows[own_index()] = own_index() * 2654435761u % TABLE_ROWS; }
__global__ void layer(float *values, const float *weights) { values[own_index() % 65536] = weights[own_index()] + 1; }

__global__ void draw_by_strides(int *rows, size_t count)
{
    for (size_t i = own_index(); i < count; i += gridDim.x * blockDim.x)
        rows[i] = unsigned(i) * 2654435761u >> 8;
}

__global__ void speak(float *to)
{
    to[own_index()] = 1;
    if (own_index() == 0)
        printf("spoken\n");
}

// Each entry of a permutation is taken once, which repeated values are not.
__global__ void invert(int *inverse, const int *order, int size)
{
    assert(order[own_index()] == own_index() || order[own_index()] == 0);
    inverse[own_index()] = size;
}

__global__ void write_past_end(float *to, size_t count) { to[own_index() + count] = 1; }
__global__ void number(int *to) { to[own_index()] = own_index(); }

template <typename T> T *allocate(size_t count)
{
    T *device;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    return device;
}

void check_values()
{
    // Small kernels run whole, and once: the trial leaves no trace.
    int *numbers = zeros<int>(65536);
    for (int i = 0; i < 3; i++)
        count_up<<<65536 / THREADS, THREADS>>>(numbers);
    EXPECT(fetch(numbers + 1) == 3 && fetch(numbers + 30000) == 90000 && fetch(numbers + 65535) == 3 * 65535);

    // Large results hold values like the sampled ones, in a repeat too, and leave their neighbours alone.
    size_t count = 1 << 28;
    float *both = zeros<float>(2 * count + 1);
    fill<<<count / THREADS, THREADS>>>(both, 2.5f);
    fill<<<count / THREADS, THREADS>>>(both + count + 1, 2.5f);
    for (size_t i : {size_t{0}, count / 3, count - 1, count + 1, count + count / 7, 2 * count})
        EXPECT(fetch(both + i) == 2.5f);
    EXPECT(fetch(both + count) == 0);

    int *rows = allocate<int>(count), *copy = allocate<int>(count);
    draw_rows<<<count / THREADS, THREADS>>>(rows);
    CHECK(cudaMemcpy(copy, rows, count * sizeof *rows, cudaMemcpyDeviceToDevice));
    std::vector<int> some(2000);
    CHECK(cudaMemcpy(some.data(), copy + count / 3, some.size() * sizeof(int), cudaMemcpyDeviceToHost));
    std::set<int> seen(some.begin(), some.end());
    EXPECT(*seen.begin() >= 0 && *seen.rbegin() < TABLE_ROWS && seen.size() > TABLE_ROWS / 2);

    // A grid-stride loop leaves no stale bytes at its ragged end, and random indices do not repeat with a period.
    size_t ragged = 5000000;
    for (int *to : {rows, copy}) {
        CHECK(cudaMemset(to, 0xff, (ragged + 1) * sizeof *to));
        draw_by_strides<<<1000, THREADS>>>(to, ragged);
        some.resize(50000);
        CHECK(cudaMemcpy(some.data(), to + ragged - some.size(), some.size() * sizeof(int), cudaMemcpyDeviceToHost));
        seen = {some.begin(), some.end()};
        EXPECT(*seen.begin() >= 0 && *seen.rbegin() < 1 << 24 && seen.size() > 49000 && fetch(to + ragged) == -1);
    }

    // The host's own data arrives as it is.
    std::vector<int> data(1 << 20);
    data[777777] = 7;
    CHECK(cudaMemcpy(rows, data.data(), data.size() * sizeof(int), cudaMemcpyHostToDevice));
    EXPECT(fetch(rows + 777777) == 7 && fetch(rows + 777778) == 0);

    for (int i = 0; i < 3; i++)
        speak<<<count / THREADS, THREADS>>>(both);
    CHECK(cudaDeviceSynchronize());

    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("passed in %ld MiB\n", usage.ru_maxrss >> 10);
}

// Twelve layers have weights of their own, of 2 MiB. Then one layer is used twelve times.
void run_layers()
{
    size_t count = 1 << 19;
    float *values = allocate<float>(65536), *weights = allocate<float>(13 * count);
    for (int i = 0; i < 24; i++)
        layer<<<count / THREADS, THREADS>>>(values, weights + (i < 12 ? i : 12) * count);
}

int main(int, char **arguments)
{
    size_t count = 1 << 24;
    if (!strcmp(arguments[1], "values"))
        check_values();
    if (!strcmp(arguments[1], "layers"))
        run_layers();
    if (!strcmp(arguments[1], "assertion")) {
        int *order = allocate<int>(count);
        number<<<count / THREADS, THREADS>>>(order);
        invert<<<count / THREADS, THREADS>>>(allocate<int>(count), order, count);
    }
    if (!strcmp(arguments[1], "mistake")) {
        float *values = allocate<float>(count);
        fill<<<count / THREADS, THREADS>>>(values, 1);
        write_past_end<<<count / THREADS, THREADS>>>(values, count);
    }
    CHECK(cudaDeviceSynchronize());
}
