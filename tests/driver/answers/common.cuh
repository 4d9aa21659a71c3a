// What the groups share: handles, and ways to print an answer.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <unistd.h>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, name_of(__VA_ARGS__))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
// The call's result, and then what it has stored.
#define BOTH(call, value) (printf("%s: %s, ", #call, name_of(call)), VALUE(value))

constexpr size_t MIB = 1 << 20;

static CUcontext context, other_context;
static CUmodule module;
static CUfunction function, idle, store;
static CUstream stream;
static CUevent event;
static CUdeviceptr device, address;
static int number, pageable[1024];
static unsigned flags;
static size_t size;
static void *pointer;

static const char *name_of(CUresult result)
{
    const char *name;
    cuGetErrorName(result, &name);
    return result ? name + strlen("CUDA_ERROR_") : "ok";
}

static char *contents(const char *path)
{
    FILE *file = fopen(path, "rb");
    char *bytes = (char *)calloc(MIB, 1);
    size = fread(bytes, 1, MIB - 1, file);
    fclose(file);
    return bytes;
}

static void set_up()
{
    cuInit(0), cuDevicePrimaryCtxRetain(&context, 0), cuCtxSetCurrent(context);
    cuModuleLoad(&module, "kernels.cubin");
    cuModuleGetFunction(&idle, module, "idle"), cuModuleGetFunction(&store, module, "store");
    cuStreamCreate(&stream, 0), cuEventCreate(&event, 0);
    cuMemAlloc(&device, sizeof pageable), cuMemsetD8(device, 0, sizeof pageable), cuCtxSynchronize();
}

static int word_at(CUdeviceptr place)
{
    int word = -1;
    cuCtxSynchronize(), cuMemcpyDtoH(&word, place, sizeof word);
    return word;
}

static CUresult run(CUfunction kernel, CUdeviceptr to, int value = 0, CUstream in = nullptr)
{
    void *arguments[] = {&to, &value};
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, in, arguments, nullptr);
}

static long long free_mib()
{
    size_t free_bytes, total_bytes;
    cuMemGetInfo(&free_bytes, &total_bytes);
    return free_bytes / MIB;
}
