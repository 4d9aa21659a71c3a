// The two halves of a PET reconstruction step. Each detected event is a line through the image: forward projection
// sums the pixels along it, and back projection adds its weight to them.
#include "../lesson.cuh"

#ifndef SIDE
#define SIDE 96
#endif

constexpr int PIXELS = SIDE * SIDE, LINES = 65536, BLOCK = 512;
constexpr int ONE = 1 << 16; // coordinates are fixed-point, so sums are exact in any order

struct __align__(16) Line
{
    int x, y;
    short step_x, step_y, steps, weight; // a step is stored as a quarter of itself, to fit
};

#pragma nv_exec_check_disable
template <typename Visit> __host__ __device__ void walk(Line line, Visit visit)
{
    for (int i = 0; i < line.steps; i++, line.x += 4 * line.step_x, line.y += 4 * line.step_y)
        visit(line.y / ONE * SIDE + line.x / ONE);
}

__device__ void project(int *sums, const Line *lines, const int *image)
{
    int sum = 0;
    walk(lines[thread_index()], [&](int pixel) { sum += image[pixel]; });
    sums[thread_index()] = sum;
}

__global__ void forward_as_detected(int *sums, const Line *lines, const int *image) { project(sums, lines, image); }
__global__ void forward_sorted(int *sums, const Line *lines, const int *image) { project(sums, lines, image); }

__global__ void back_global_atomics(int *image, const Line *lines)
{
    Line line = lines[thread_index()];
    walk(line, [=](int pixel) { atomicAdd(&image[pixel], line.weight); });
}

__global__ void back_shared_atomics(int *image, const Line *lines)
{
    __shared__ int own[PIXELS];
    for (int pixel = threadIdx.x; pixel < PIXELS; pixel += BLOCK)
        own[pixel] = 0;
    __syncthreads();
    Line line = lines[thread_index()];
    walk(line, [=](int pixel) { atomicAdd(&own[pixel], line.weight); });
    __syncthreads();
    for (int pixel = threadIdx.x; pixel < PIXELS; pixel += BLOCK)
        atomicAdd(&image[pixel], own[pixel]);
}

// A chord between two of the ring's detectors.
static Line detect(Random &random)
{
    constexpr int DETECTORS = 128;
    double radius = (SIDE / 2 - 1) * ONE, from = 2 * M_PI * random.below(DETECTORS) / DETECTORS;
    double to = from + 2 * M_PI * (4 + random.below(DETECTORS - 7)) / DETECTORS;
    double across = radius * (cos(to) - cos(from)), down = radius * (sin(to) - sin(from));
    double steps = ceil(std::max(fabs(across), fabs(down)) / ONE);
    return {int(SIDE / 2 * ONE + radius * cos(from)),
            int(SIDE / 2 * ONE + radius * sin(from)),
            short(across / steps / 4),
            short(down / steps / 4),
            short(steps),
            short(1 + random.below(7))};
}

static void forward(const char *name, void (*kernel)(int *, const Line *, const int *), const std::vector<Line> &events,
                    const std::vector<int> &activity)
{
    std::vector<int> expected(LINES);
    for (int i = 0; i < LINES; i++)
        walk(events[i], [sum = &expected[i], image = activity.data()](int pixel) { *sum += image[pixel]; });
    DeviceArray<Line> lines(events);
    DeviceArray<int> image(activity), sums(LINES);
    kernel<<<LINES / BLOCK, BLOCK>>>(sums, lines, image);
    verify(name, sums.download(), expected);
}

int main()
{
    Random random;
    std::vector<Line> events(LINES);
    std::vector<int> activity(PIXELS), expected(PIXELS);
    std::generate(events.begin(), events.end(), [&] { return detect(random); });
    std::generate(activity.begin(), activity.end(), [&] { return random.below(100); });
    std::vector<Line> sorted = events;
    std::stable_sort(sorted.begin(), sorted.end(), [](const Line &a, const Line &b) {
        return a.steps != b.steps ? a.steps < b.steps : a.y != b.y ? a.y < b.y : a.x < b.x;
    });
    forward("forward_as_detected", forward_as_detected, events, activity);
    forward("forward_sorted", forward_sorted, sorted, activity);

    for (const Line &line : events)
        walk(line, [weight = line.weight, image = expected.data()](int pixel) { image[pixel] += weight; });
    DeviceArray<Line> lines(events);
    DeviceArray<int> image(PIXELS);
    auto back = [&](const char *name, auto kernel) {
        image.clear();
        kernel<<<LINES / BLOCK, BLOCK>>>(image, lines);
        verify(name, image.download(), expected);
    };
    back("back_global_atomics", back_global_atomics);
    back("back_shared_atomics", back_shared_atomics);
}
