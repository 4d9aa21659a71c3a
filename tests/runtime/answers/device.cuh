// The device's properties, flags and limits.

static void attributes()
{
    for (int attribute = 0; attribute <= cudaDevAttrMax; attribute++) {
        cudaError_t status = cudaDeviceGetAttribute(&number, cudaDeviceAttr(attribute), 0);
        printf("attribute %d: %s %d\n", attribute, name_of(status), status ? 0 : number);
    }
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    for (size_t at = offsetof(cudaDeviceProp, sharedMemPerBlock); at < offsetof(cudaDeviceProp, reserved); at += 4)
        printf("property at %zu: %d\n", at, *(int *)((char *)&properties + at));
}

__global__ void allocating(int **to) { *to = (int *)malloc(4), free(*to); }
__global__ void printing(int is_due) { is_due &&printf("due\n"); }
__global__ void deep(int *to, int at)
{
    volatile int values[1000];
    values[at] = at, *to = values[at];
}

static void print_settings()
{
    for (int limit = 0; limit < 8; limit++) {
        cudaError_t status = cudaDeviceGetLimit(&size, cudaLimit(limit));
        printf("limit %d: %s %zu\n", limit, name_of(status), status ? 0 : size);
    }
    cudaFuncCache preference;
    cudaGetLastError();
    VALUE(cudaDeviceGetCacheConfig(&preference), preference);
    VALUE(cudaGetDeviceFlags(&flags), flags);
}

static void set_limit(cudaLimit limit, std::initializer_list<size_t> values)
{
    for (size_t value : values) {
        cudaError_t status = cudaDeviceSetLimit(limit, value);
        size = 0, cudaDeviceGetLimit(&size, limit), cudaGetLastError();
        printf("limit %d to %zu: %s %zu\n", limit, value, name_of(status), size);
    }
}

static void limits()
{
    set_up();
    print_settings();
    set_limit(cudaLimitStackSize, {0, 1000, 2049, 600000, 1024});
    set_limit(cudaLimitPrintfFifoSize, {0, 1000, 3000001, 1 << 24});
    set_limit(cudaLimitMallocHeapSize, {0, 1000, 1 << 20, 9000001, 1 << 24});
    set_limit(cudaLimitDevRuntimeSyncDepth, {4});
    set_limit(cudaLimitDevRuntimePendingLaunchCount, {0, 100, 4096});
    set_limit(cudaLimitMaxL2FetchGranularity, {0, 1, 32, 33, 100, 128, 129, 64});
    set_limit(cudaLimitPersistingL2CacheSize, {1, 1 << 20, 1 << 24, 1 << 30, 0});
    set_limit(cudaLimit(9), {1});
    LAUNCH(deep<<<1, 1>>>(device, 1));
    VALUE(cudaDeviceGetLimit(&size, cudaLimitStackSize), size);
    LAUNCH(allocating<<<1, 1>>>((int **)device));
    set_limit(cudaLimitMallocHeapSize, {1 << 25, 1 << 24});
    set_limit(cudaLimitPrintfFifoSize, {1 << 23});
    LAUNCH(printing<<<1, 1>>>(0));
    set_limit(cudaLimitPrintfFifoSize, {1 << 25, 1 << 23});
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 30));
    cudaSetDevice(1);
    SHOW(cudaDeviceReset());
    print_settings();
    cudaFuncAttributes function;
    VALUE(cudaFuncGetAttributes(&function, idle), function.maxDynamicSharedSizeBytes);
    VALUE(function.preferredShmemCarveout);
    set_limit(cudaLimitMallocHeapSize, {1 << 25});
    SHOW(cudaFree(device));
}

static void settings()
{
    char text[32];
    cudaDeviceProp properties;
    set_up();
    for (unsigned wish : {1, 2, 3, 4, 5, 7, 8, 0x10, 0x20, 0x40, 0x80, 0x100, 0xffff, 0}) {
        cudaError_t status = cudaSetDeviceFlags(wish);
        cudaGetDeviceFlags(&flags), cudaGetLastError();
        printf("device flags %#x: %s %#x\n", wish, name_of(status), flags);
    }
    SHOW(cudaInitDevice(0, 0, 2));
    SHOW(cudaInitDevice(0, 0xffff, 0));
    SHOW(cudaInitDevice(0, 0xffff, cudaInitDeviceFlagsAreValid));
    SHOW(cudaInitDevice(1, 0, 0));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCache(4)));
    SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(3)));
    SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    cudaSharedMemConfig banks;
    VALUE(cudaDeviceGetSharedMemConfig(&banks), banks);
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 0));
    SHOW(cudaDeviceCanAccessPeer(&number, 0, 1));
    SHOW(cudaDeviceGetPCIBusId(text, 5, 0));
    SHOW(cudaDeviceGetPCIBusId(text, 0, 0));
    SHOW(cudaDeviceGetPCIBusId(text, 13, 0));
    SHOW(cudaDeviceGetPCIBusId(text, 32, 1));
    SHOW(cudaGetDeviceProperties(&properties, 1));
    SHOW(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 1));
    SHOW(cudaCtxResetPersistingL2Cache());
    VALUE(cudaDeviceGetStreamPriorityRange(nullptr, &number), number);
    SHOW(cudaDriverGetVersion(nullptr));
    SHOW(cudaRuntimeGetVersion(nullptr));
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaGetDevice(nullptr));
    SHOW(cudaChooseDevice(&number, nullptr));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaMemGetInfo(nullptr, nullptr));
}
