// What the groups share: kernels, handles, and ways to print an answer.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <thread>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError()))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

__global__ void idle() {}
__global__ void store(int *to, int value) { *to = value; }
__global__ void __launch_bounds__(128) bounded() {}
__global__ void __cluster_dims__(2, 1, 1) paired() {}
__device__ int variable;

static cudaStream_t stream, side; // the first blocks on the legacy stream, the second does not
static cudaEvent_t event, other_event;
static cudaGraph_t graph;
static cudaGraphExec_t executable;
static int *device, *other_device, *pinned, *pointer;
static int pageable[1 << 18], number;
static unsigned flags;
static size_t size;
static float milliseconds;

static const char *name_of(cudaError_t status)
{
    return status ? cudaGetErrorName(status) + strlen("cudaError") : "ok";
}

static void show(const char *call, cudaError_t status)
{
    cudaError_t last = cudaGetLastError();
    printf("%s: %s%s%s\n", call, name_of(status), last == status ? "" : ", last ", last == status ? "" : name_of(last));
}

static void nothing(void *) {}
static void no_callback(cudaStream_t, cudaError_t, void *) {}

static void set_up()
{
    cudaStreamCreate(&stream), cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreate(&event), cudaEventCreate(&other_event);
    cudaMalloc(&device, sizeof pageable), cudaMalloc(&other_device, sizeof pageable);
    cudaMallocHost(&pinned, sizeof pageable);
    idle<<<1, 1>>>(), store<<<1, 1>>>(device, 0);
    cudaMemcpyToSymbol(variable, pageable, sizeof variable);
    cudaDeviceSynchronize();
}

// A launch's configuration with at most one attribute.
struct configuration : cudaLaunchConfig_t {
    cudaLaunchAttribute attribute = {};
    configuration(dim3 grid, dim3 block, size_t shared_bytes = 0) : cudaLaunchConfig_t{grid, block, shared_bytes} {}
    configuration *with(cudaLaunchAttributeID id, unsigned x, unsigned y = 0, unsigned z = 0)
    {
        attribute.id = id, attribute.val.clusterDim = {x, y, z};
        attrs = &attribute, numAttrs = 1;
        return this;
    }
    configuration *cluster(unsigned x, unsigned y = 1) { return with(cudaLaunchAttributeClusterDimension, x, y, 1); }
    configuration *plain() { return this; }
};
