// Prints what the runtime returns for mistakes. misuse.txt is its output on an H100 with CUDA 13.0.
#include <cstdio>
#include <initializer_list>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) (__VA_ARGS__, show(#__VA_ARGS__, cudaPeekAtLastError()))

__constant__ int table[4];
__global__ void idle() {}
__global__ void __launch_bounds__(128) bounded() {}

static void show(const char *call, cudaError_t status)
{
    printf("%s: %s, \"%s\"", call, cudaGetErrorName(status), cudaGetErrorString(status));
    printf("%s\n", cudaGetLastError() == status ? "" : " (not the last error)");
}

static void launches()
{
    LAUNCH(idle<<<0, 1>>>());
    LAUNCH(idle<<<1, 0>>>());
    LAUNCH(idle<<<1, 1025>>>());
    LAUNCH(idle<<<1, dim3(64, 32)>>>());
    LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    LAUNCH(bounded<<<1, 256>>>());
    LAUNCH(idle<<<1, 1, 49153>>>());
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    LAUNCH(idle<<<1, 1, 100000>>>());
    SHOW(cudaLaunchCooperativeKernel(idle, 100000, 1024, nullptr));
    SHOW(cudaLaunchKernel(launches, 1, 1, nullptr));
    int blocks = -1;
    for (size_t shared : {0, 50000, 100000, 100001}) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 128, shared);
        printf("%d blocks with %zu B\n", blocks, shared);
    }
    for (int threads : {128, 256, 2048}) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, threads, 60000 * (threads == 128));
        printf("%d bounded blocks of %d\n", blocks, threads);
    }
}

static void memory()
{
    char *device, *other, *pinned, host[256];
    size_t pitch;
    SHOW(cudaMalloc(&device, 0));
    SHOW(cudaMalloc(&device, size_t(1) << 40));
    SHOW(cudaMallocPitch(&other, &pitch, 100, 3));
    printf("pitch %zu\n", pitch);
    SHOW(cudaMalloc(&device, 100));
    SHOW(cudaMallocHost(&pinned, 100));
    SHOW(cudaMemcpy(device, host, 101, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, device + 50, 51, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, device, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 100, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, host, 100, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, other, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, pinned, 100, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, host, 100, cudaMemcpyDefault));
    SHOW(cudaMemcpy(nullptr, host, 100, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, host, 100, cudaMemcpyKind(7)));
    SHOW(cudaMemcpy2D(other, pitch, host, 10, 20, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(device, 0, 101));
    SHOW(cudaMemset(host, 0, 1));
    SHOW(cudaMemset2D(other, 10, 0, 20, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaHostRegister(host, 256, 0));
    SHOW(cudaHostRegister(host, 256, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(device));
    SHOW(cudaFree(device + 1));
    SHOW(cudaFree(device));
    SHOW(cudaFree(device));
    SHOW(cudaFree(nullptr));
}

static void streams()
{
    cudaEvent_t start, stop, untimed;
    cudaStream_t stream, side;
    cudaGraph_t graph;
    float milliseconds;
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaStreamCreate(&stream), cudaStreamCreate(&side);
    cudaEventRecord(start), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
    SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
    SHOW(cudaEventQuery(stop));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    cudaEventRecord(untimed, stream), cudaStreamWaitEvent(side, untimed);
    LAUNCH(idle<<<1, 1, 0, side>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
}

int main()
{
    SHOW(cudaSetDevice(9));
    launches();
    memory();
    streams();
    SHOW(cudaDeviceSynchronize());
}
