// What cuda.h and NVML's manual promise, beyond the answers that were recorded on a GPU.
#include "../../runtime/programs/expect.cuh"

#include <cstring>
#include <cuda.h>
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIVES(result, ...) EXPECT((__VA_ARGS__) == CUDA_##result)

constexpr size_t GIB = size_t(1) << 30;

static void before_any_context()
{
    CUdeviceptr address;
    CUstream stream;
    CUmodule module;
    GIVES(SUCCESS, cuInit(0));
    GIVES(ERROR_INVALID_CONTEXT, cuMemAlloc(&address, 4));
    GIVES(ERROR_INVALID_CONTEXT, cuStreamCreate(&stream, 0));
    GIVES(ERROR_INVALID_CONTEXT, cuModuleLoadData(&module, ""));
    GIVES(ERROR_INVALID_CONTEXT, cuCtxSynchronize());
}

// The version of a call is that of the release that is asked for.
static void versions()
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *found;
    cudaDriverEntryPointQueryResult status;
    GIVES(SUCCESS, cuGetProcAddress("cuCtxCreate", &found, 11000, 0, nullptr));
    EXPECT(found && found == dlsym(library, "cuCtxCreate_v2"));
    CHECK(cudaGetDriverEntryPointByVersion("cuCtxCreate", &found, 12050, 0, &status));
    EXPECT(found == (void *)cuCtxCreate && status == cudaDriverEntryPointSuccess);
    CHECK(cudaGetDriverEntryPointByVersion("cuNothing", &found, 12050, 0, &status));
    EXPECT(!found && status == cudaDriverEntryPointSymbolNotFound);
}

// A T4 has 16 GiB, of which ECC takes one. Memory that nothing touches is not the host's.
static void card_memory()
{
    size_t free_bytes, total_bytes, left_bytes;
    char *large, *more;
    rusage usage;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    EXPECT(14 * GIB < free_bytes && free_bytes < total_bytes && total_bytes < 15 * GIB);
    CHECK(cudaMalloc(&large, 14 * GIB));
    append<<<1, 1>>>((int *)(large + 13 * GIB), 7);
    EXPECT(fetch((int *)(large + 13 * GIB)) == 7);
    EXPECT(cudaMalloc(&more, GIB) == cudaErrorMemoryAllocation && cudaGetLastError());
    CHECK(cudaMemGetInfo(&left_bytes, nullptr));
    EXPECT(left_bytes == free_bytes - 14 * GIB);
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss * 1024 < GIB / 2);

    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW), *device;
    unsigned long long memory[3]; // total, free and used
    EXPECT(nvml && ((int (*)())dlsym(nvml, "nvmlInit_v2"))() == 0);
    EXPECT(((int (*)(unsigned, void **))dlsym(nvml, "nvmlDeviceGetHandleByIndex_v2"))(0, &device) == 0);
    EXPECT(((int (*)(void *, void *))dlsym(nvml, "nvmlDeviceGetMemoryInfo"))(device, memory) == 0);
    EXPECT(memory[0] == total_bytes && memory[1] == left_bytes && memory[2] == total_bytes - left_bytes);
}

static void pools_and_values()
{
    CUmemLocation location = {CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemoryPool by_place, by_device;
    GIVES(SUCCESS, cuMemGetMemPool(&by_place, &location, CU_MEM_ALLOCATION_TYPE_PINNED));
    EXPECT(cuDeviceGetDefaultMemPool(&by_device, 0) == CUDA_SUCCESS && by_place == by_device);
    long long *value = zeros<long long>(1);
    GIVES(SUCCESS, cuStreamWriteValue64(nullptr, (CUdeviceptr)value, 0x123456789a, 0));
    EXPECT(fetch(value) == 0x123456789a);
}

// Launchers and workers close what they inherit, and ask about the card.
static void asking_child()
{
    int status;
    if (fork() == 0) {
        for (int descriptor = 3; descriptor < 1024; descriptor++)
            close(descriptor);
        execl("/proc/self/exe", "documented", "ask", nullptr);
    }
    EXPECT(wait(&status) > 0 && WEXITSTATUS(status) == 40); // a T4's SMs
}

int main(int count, char **words)
{
    cudaDeviceProp properties;
    CUgreenCtx green;
    alignas(64) CUtensorMap map;
    if (count > 1 && !strcmp(words[1], "ask"))
        return cudaGetDeviceProperties(&properties, 0) ? 0 : properties.multiProcessorCount;
    if (count > 1)
        return cuGreenCtxCreate(&green, nullptr, 0, 0);
    asking_child();
    before_any_context();
    versions();
    card_memory();
    pools_and_values();
    asking_child();
    GIVES(ERROR_NOT_SUPPORTED, cuTensorMapReplaceAddress(&map, &map));
    puts("passed");
}
