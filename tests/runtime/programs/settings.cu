// What differs from card to card, and what the runtime's settings and queries do to a prediction. One case for each
// argument.
#include "expect.cuh"

#include <cstring>
#include <unistd.h>

#define REFUSES(status, ...) EXPECT((__VA_ARGS__) == (status) && cudaGetLastError() == (status))

template <int LAST_BARRIER> __global__ void sleeping()
{
    asm volatile("bar.sync %0;" ::"n"(LAST_BARRIER));
    __nanosleep(50000);
}

__device__ __noinline__ int descend(volatile int *depth) { return --*depth ? 3 * descend(depth) + *depth : 0; }
__global__ void recursing(int *depth) { *depth = descend(depth); }
__global__ void write_at(int *values, int byte) { *(int *)((char *)values + byte) = 1; }

static void print_card()
{
    cudaDeviceProp card;
    CHECK(cudaGetDeviceProperties(&card, 0));
    void *managed;
    CHECK(cudaMallocManaged(&managed, 64));
    printf("integrated %d, ECC %d, persisting %d, concurrent %d, cooperative %d, ", card.integrated, card.ECCEnabled,
           card.persistingL2CacheMaxSize >> 20, card.concurrentManagedAccess, card.cooperativeLaunch);
    EXPECT(!cudaMemPrefetchAsync(managed, 64, {cudaMemLocationTypeDevice, 0}, 0) == card.concurrentManagedAccess);
    EXPECT(!cudaLaunchCooperativeKernel(sleeping<0>, 1, 32, nullptr) == card.cooperativeLaunch);
    puts(cudaGetErrorName(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1)));
}

// As cuda_runtime_api.h documents them.
static void refuse_managed()
{
    char *managed;
    const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
    REFUSES(cudaErrorInvalidValue, cudaMallocManaged(&managed, 0));
    REFUSES(cudaErrorInvalidValue, cudaMallocManaged(&managed, 64, 0));
    CHECK(cudaMallocManaged(&managed, 8192));
    REFUSES(cudaErrorInvalidValue, cudaMemPrefetchAsync(managed, 1 << 24, device, 0));
    REFUSES(cudaErrorInvalidValue, cudaMemPrefetchAsync(managed, 8192, device, 1));
    REFUSES(cudaErrorInvalidDevice, cudaMemPrefetchAsync(managed, 8192, {cudaMemLocationTypeDevice, 1}, 0));
    REFUSES(cudaErrorInvalidValue,
            cudaMemAdvise(managed, 8192, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHostNuma}));
    REFUSES(cudaErrorInvalidValue, cudaStreamAttachMemAsync(cudaStreamPerThread, managed, 4096));
    REFUSES(cudaErrorInvalidValue, cudaStreamAttachMemAsync(nullptr, managed, 0, cudaMemAttachSingle));
    CHECK(cudaStreamAttachMemAsync(cudaStreamPerThread, managed));
    CHECK(cudaMemPrefetchAsync(managed, 8192, device, 0));
    puts("passed");
}

static void overlap(const char *between)
{
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaStreamCreate(&first), cudaStreamCreate(&second), cudaEventCreate(&event);
    sleeping<0><<<1, 32, 0, first>>>();
    cudaEventRecord(event, first);
    for (int i = 0; i < 20 && !strcmp(between, "queries"); i++)
        cudaStreamQuery(first), cudaStreamQuery(nullptr), cudaEventQuery(event);
    while (!strcmp(between, "polling") && cudaEventQuery(event) == cudaErrorNotReady)
        usleep(1000);
    sleeping<0><<<1, 32, 0, second>>>();
}

// Prints how many sleeps pass until one block has ended, which is launched after eight waves of blocks on one SM.
static void overtake(int priority)
{
    cudaStream_t first, second;
    cudaEvent_t start, end;
    float milliseconds;
    cudaStreamCreate(&first), cudaStreamCreateWithPriority(&second, 0, priority);
    cudaEventCreate(&start), cudaEventCreate(&end), cudaEventRecord(start, first);
    sleeping<15><<<32, 32, 0, first>>>(), sleeping<15><<<1, 32, 0, second>>>();
    cudaEventRecord(end, second), cudaDeviceSynchronize();
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    printf("%d sleeps\n", int(milliseconds / 0.05));
}

int main(int, char **argv)
{
    auto is = [=](const char *name) { return strcmp(argv[1], name) == 0; };
    if (is("card"))
        print_card();
    if (is("managed"))
        refuse_managed();
    if (is("overlap"))
        overlap(argv[2]);
    if (is("overtake"))
        overtake(atoi(argv[2]));
    if (is("barriers"))
        sleeping<15><<<16, 32>>>();
    if (is("prefer-l1"))
        cudaDeviceSetCacheConfig(cudaFuncCachePreferL1), sleeping<0><<<16, 32, 3000>>>();
    if (is("recursion")) {
        int *depth = zeros<int>(1);
        CHECK(cudaDeviceSetLimit(cudaLimitStackSize, atoi(argv[2])));
        cudaMemset(depth, 200, 1), recursing<<<1, 1>>>(depth);
    }
    if (is("write-at")) {
        write_at<<<1, 1>>>(zeros<int>(4), atoi(argv[2]));
        puts(cudaGetErrorString(cudaDeviceSynchronize()));
        while (cudaDeviceSynchronize() != cudaSuccess)
            continue;
    }
}
