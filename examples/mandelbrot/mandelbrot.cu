// One picture, with three ways to hand its pixels to a warp's lanes; and the same on the CPU.
#include "../lesson.cuh"

#include "../escape.cuh"

#include <omp.h>

constexpr int PIXELS = SIDE * SIDE, BLOCK = 128;

__device__ void draw(int *picture, int column, int row) { picture[row * SIDE + column] = escape_steps(column, row); }

// A warp's pixels lie all over the picture: an odd multiplier shuffles the indices.
__global__ void scattered(int *picture)
{
    unsigned pixel = thread_index() * 40503u % PIXELS;
    draw(picture, pixel % SIDE, pixel / SIDE);
}

__global__ void strips(int *picture) { draw(picture, thread_index() % SIDE, thread_index() / SIDE); }

// The block is 8 wide, so a warp covers 8 x 4 pixels.
__global__ void patches(int *picture) { draw(picture, thread_index(), blockIdx.y * blockDim.y + threadIdx.y); }

static double draw_on_cpu(std::vector<int> &picture, int threads)
{
    double start = omp_get_wtime();
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            picture[row * SIDE + column] = escape_steps(column, row);
    return omp_get_wtime() - start;
}

// Setting up and counting the picture stay on one thread, whatever draws it.
static std::vector<int> study_cpu()
{
    double start = omp_get_wtime();
    std::vector<int> picture(PIXELS);
    double one_s = draw_on_cpu(picture, 1);
    long inside = std::count(picture.begin(), picture.end(), MAX_STEPS);
    double serial = 1 - one_s / (omp_get_wtime() - start);
    int threads = omp_get_max_threads();
    double all_s = draw_on_cpu(picture, threads);
    printf("%ld pixels are inside. This CPU: %.0f us on 1 thread, %.0f us on %d; %.2f%% of the program is serial\n",
           inside, one_s * 1e6, all_s * 1e6, threads, 100 * serial);
    for (double workers : {4, 64, 16384})
        printf("%5.0f workers: Amdahl %7.1fx for this picture, Gustafson %7.1fx for one that grows with them\n",
               workers, 1 / (serial + (1 - serial) / workers), serial + (1 - serial) * workers);
    return picture;
}

int main()
{
    std::vector<int> expected = study_cpu();
    DeviceArray<int> picture(PIXELS);
    auto run = [&](const char *name, auto kernel, dim3 grid, dim3 block) {
        picture.clear();
        kernel<<<grid, block>>>(picture);
        verify(name, picture.download(), expected);
    };
    run("scattered", scattered, PIXELS / BLOCK, BLOCK);
    run("strips", strips, PIXELS / BLOCK, BLOCK);
    run("patches", patches, dim3(SIDE / 8, SIDE / (BLOCK / 8)), dim3(8, BLOCK / 8));
}
