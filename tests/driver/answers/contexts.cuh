// Starting, contexts, and finding calls by name.

static void starting()
{
    const char *text;
    char name[8];
    CUdevice found;
    SHOW(cuDeviceGetCount(&number));
    SHOW(cuCtxGetCurrent(&context));
    SHOW(cuMemAlloc(&device, 4));
    BOTH(cuDriverGetVersion(&number), number / 1000);
    BOTH(cuGetErrorName(CUresult(12345), &text), text == nullptr);
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    BOTH(cuDeviceGetCount(&number), number);
    SHOW(cuDeviceGetCount(nullptr));
    SHOW(cuDeviceGet(&found, 1));
    SHOW(cuDeviceGet(&found, -1));
    BOTH(cuDeviceGetName(name, 7, 0), strlen(name));
}

static void contexts()
{
    CUcontext current;
    unsigned long long id, other_id;
    cuInit(0);
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
    SHOW(cuDevicePrimaryCtxRelease(0));
    SHOW(cuDevicePrimaryCtxSetFlags(0, 3));
    SHOW(cuDevicePrimaryCtxSetFlags(0, 0x100));
    SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
    SHOW(cuDevicePrimaryCtxRetain(&context, 1));
    SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), flags * 10 + number);
    BOTH(cuCtxGetCurrent(&current), current == nullptr);
    SHOW(cuCtxPushCurrent(nullptr));
    SHOW(cuCtxPushCurrent(context));
    BOTH(cuCtxGetFlags(&flags), flags);
    BOTH(cuCtxGetApiVersion(nullptr, &flags), flags);
    SHOW(cuCtxCreate(&other_context, nullptr, 3, 0));
    SHOW(cuCtxCreate(&other_context, nullptr, 0, 1));
    SHOW(cuCtxCreate(&other_context, nullptr, CU_CTX_SCHED_BLOCKING_SYNC, 0));
    BOTH(cuCtxGetCurrent(&current), current == other_context);
    BOTH(cuCtxGetFlags(&flags), flags);
    cuCtxGetId(context, &id), cuCtxGetId(nullptr, &other_id);
    VALUE(id != other_id);
    SHOW(cuMemAlloc(&device, 4));
    BOTH(cuPointerGetAttribute(&current, CU_POINTER_ATTRIBUTE_CONTEXT, device), current == other_context);
    cuStreamCreate(&stream, 0);
    BOTH(cuCtxPopCurrent(&current), current == other_context);
    BOTH(cuStreamGetCtx(stream, &current), current == other_context);
    BOTH(cuStreamGetCtx(nullptr, &current), current == context);
    SHOW(cuMemsetD32(device, 5, 1));
    VALUE(word_at(device));
    SHOW(cuCtxPushCurrent(other_context));
    SHOW(cuCtxDestroy(other_context));
    BOTH(cuCtxGetCurrent(&current), current == context);
    SHOW(cuMemFree(device));
    SHOW(cuCtxDestroy(nullptr));
    SHOW(cuCtxDestroy(context));
    SHOW(cuMemAlloc(&device, 4));
    SHOW(cuDevicePrimaryCtxReset(0));
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuDevicePrimaryCtxRetain(&context, 0));
    SHOW(cuMemFree(device));
    SHOW(cuDevicePrimaryCtxRelease(0));
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    SHOW(cuDevicePrimaryCtxRelease(0));
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuCtxSetCurrent(nullptr));
    SHOW(cuCtxSetCurrent(nullptr));
}

__global__ void own_store(int *to, int value) { *to = value; }

static void beside_runtime()
{
    cudaGetDeviceCount(&number);
    BOTH(cuCtxGetCurrent(&context), context == nullptr);
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    cudaSetDevice(0);
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
    cuCtxGetCurrent(&other_context);
    set_up();
    VALUE(context == other_context);
    SHOW(cuMemFree(device + 4));
    VALUE(cudaGetLastError());
    VALUE(cudaMalloc(&pointer, 4));
    SHOW(run(store, (CUdeviceptr)pointer, 3, stream));
    VALUE(word_at((CUdeviceptr)pointer));
    VALUE(cudaGetFuncBySymbol(&function, (void *)own_store));
    SHOW(run(function, device, 4));
    VALUE(word_at(device));
    SHOW(cuMemFree((CUdeviceptr)pointer));
    VALUE(cudaStreamDestroy(stream));
    cudaLibrary_t library;
    cudaKernel_t kernel;
    VALUE(cudaLibraryLoadFromFile(&library, "none.cubin", nullptr, nullptr, 0, nullptr, nullptr, 0));
    VALUE(cudaLibraryLoadFromFile(&library, "kernels.fatbin", nullptr, nullptr, 0, nullptr, nullptr, 0));
    VALUE(cudaLibraryGetKernel(&kernel, library, "none"));
    VALUE(cudaLibraryGetKernel(&kernel, library, "count"));
    void *arguments[] = {&device};
    VALUE(cudaLaunchKernel((void *)kernel, 1, 1, arguments, 0, nullptr));
    VALUE(word_at(device));
    VALUE(cudaDeviceReset());
    BOTH(cuDevicePrimaryCtxGetState(0, &flags, &number), number);
}

static void lookup()
{
    CUdriverProcAddressQueryResult status;
    BOTH(cuGetProcAddress("cuMemAlloc", &pointer, 13000, 0, &status), status * 10 + !!pointer);
    BOTH(cuGetProcAddress("cuMemAlloc_v2", &pointer, 13000, 0, &status), status * 10 + !!pointer);
    BOTH(cuGetProcAddress("cuNothing", &pointer, 13000, 0, &status), status * 10 + !!pointer);
    BOTH(cuGetProcAddress("cuLaunchKernelEx", &pointer, 11000, 0, &status), status * 10 + !!pointer);
    SHOW(cuGetProcAddress("cuInit", &pointer, 99000, 0, &status));
    SHOW(cuGetProcAddress("cuInit", &pointer, 13000, 8, &status));
    cuInit(0);
}
