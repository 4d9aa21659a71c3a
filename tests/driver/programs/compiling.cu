// A program with no kernel of its own: NVRTC compiles one, and the driver runs it from PTX and from a cubin.
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <vector>

const char *SOURCE = R"(extern "C" __global__ void square(int *v) { v[threadIdx.x] *= v[threadIdx.x]; })";

int main()
{
    nvrtcProgram program;
    const char *option = "-arch=sm_80";
    size_t ptx_bytes, cubin_bytes;
    nvrtcCreateProgram(&program, SOURCE, "square.cu", 0, nullptr, nullptr);
    if (nvrtcCompileProgram(program, 1, &option))
        return 1;
    nvrtcGetPTXSize(program, &ptx_bytes), nvrtcGetCUBINSize(program, &cubin_bytes);
    std::vector<char> ptx(ptx_bytes), cubin(cubin_bytes);
    nvrtcGetPTX(program, ptx.data()), nvrtcGetCUBIN(program, cubin.data());

    CUcontext context;
    CUdeviceptr device;
    int values[] = {1, 2, 3};
    void *arguments[] = {&device};
    cuInit(0), cuCtxCreate(&context, nullptr, 0, 0);
    cuMemAlloc(&device, sizeof values), cuMemcpyHtoD(device, values, sizeof values);
    for (char *image : {ptx.data(), cubin.data()}) {
        CUmodule module;
        CUfunction square;
        cuModuleLoadData(&module, image), cuModuleGetFunction(&square, module, "square");
        cuLaunchKernel(square, 1, 1, 1, 3, 1, 1, 0, nullptr, arguments, nullptr);
        cuMemcpyDtoH(values, device, sizeof values), cuModuleUnload(module);
    }
    printf("%d %d %d\n", values[0], values[1], values[2]);
    return cuCtxDestroy(context);
}
