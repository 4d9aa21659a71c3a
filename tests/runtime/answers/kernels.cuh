// Kernels' attributes, launches and occupancy.

template <int LAST> __global__ void barriers() { asm volatile("bar.sync %0;" ::"n"(LAST)); }
__global__ void any_barrier(int id) { asm volatile("bar.sync %0;" ::"r"(id)); }
__global__ void tiled(int *values)
{
    __shared__ int tile[1000];
    tile[threadIdx.x] = values[0], __syncthreads(), values[0] = tile[values[1]];
}

static void print_attributes(const char *name, const void *kernel)
{
    cudaFuncAttributes found;
    cudaFuncGetAttributes(&found, kernel);
    printf(
        "%s: %d threads, %zu + %d B, cached %d, carve-out %d, cluster %d %d %d, must be set %d, policy %d, large %d\n",
        name, found.maxThreadsPerBlock, found.sharedSizeBytes, found.maxDynamicSharedSizeBytes, found.cacheModeCA,
        found.preferredShmemCarveout, found.requiredClusterWidth, found.requiredClusterHeight,
        found.requiredClusterDepth, found.clusterDimMustBeSet, found.clusterSchedulingPolicyPreference,
        found.nonPortableClusterSizeAllowed);
}
#define ATTRIBUTES(kernel) print_attributes(#kernel, (const void *)kernel)

static void functions()
{
    const char *name;
    cudaKernel_t handle;
    set_up();
    ATTRIBUTES(idle), ATTRIBUTES(bounded), ATTRIBUTES(paired), ATTRIBUTES(tiled);
    SHOW(cudaFuncSetCacheConfig(idle, cudaFuncCache(4)));
    SHOW(cudaFuncSetCacheConfig(idle, cudaFuncCachePreferL1));
    SHOW(cudaFuncSetSharedMemConfig(idle, cudaSharedMemConfig(3)));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttribute(3), 1));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, -2));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeClusterSchedulingPolicyPreference, 3));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeClusterSchedulingPolicyPreference, 2));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 2));
    ATTRIBUTES(idle);
    SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 4));
    SHOW(cudaFuncSetAttribute(paired, cudaFuncAttributeRequiredClusterWidth, 2));
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeRequiredClusterWidth, -1));
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeRequiredClusterWidth, 2));
    LAUNCH(bounded<<<4, 1>>>());
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeRequiredClusterHeight, 1));
    SHOW(cudaFuncSetAttribute(bounded, cudaFuncAttributeRequiredClusterDepth, 1));
    ATTRIBUTES(bounded);
    LAUNCH(bounded<<<4, 1>>>());
    LAUNCH(bounded<<<3, 1>>>());
    SHOW(cudaLaunchKernelEx(configuration(4, 1).cluster(4), bounded));
    SHOW(cudaFuncSetAttribute(barriers<0>, cudaFuncAttributeClusterDimMustBeSet, 1));
    LAUNCH(barriers<0><<<1, 32>>>());
    LAUNCH(paired<<<3, 1>>>());
    SHOW(cudaLaunchKernelEx(configuration(4, 1).cluster(4), paired));
    SHOW(cudaLaunchKernelEx(configuration(4, 1).cluster(2), paired));
    SHOW(cudaLaunchKernelEx(configuration(4, 1).cluster(1), paired));
    SHOW(cudaLaunchKernelEx(configuration(4, 1).cluster(0), idle));
    SHOW(cudaLaunchKernelEx(configuration(4, 1).with(cudaLaunchAttributeClusterDimension, 0), idle));
    SHOW(cudaLaunchKernelEx(configuration(32, 1).cluster(32), idle));
    SHOW(cudaLaunchKernelEx(configuration(16, 1).cluster(16), store, device, 0));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeID(99), 0), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeIgnore, 0), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributePreferredSharedMemoryCarveout, 101), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributePreferredSharedMemoryCarveout, -1), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeSynchronizationPolicy, 1), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeClusterSchedulingPolicyPreference, 3), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeMemSyncDomain, 2), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributePriority, 100), idle));
    SHOW(cudaLaunchKernelEx(configuration(1, 1).with(cudaLaunchAttributeDeviceUpdatableKernelNode, 1), idle));
    SHOW(cudaLaunchCooperativeKernel(barriers<15>, 132 * 4, 32, nullptr));
    SHOW(cudaLaunchCooperativeKernel(barriers<15>, 132 * 4 + 1, 32, nullptr));
    SHOW(cudaLaunchCooperativeKernel(idle, 132 * 8, 32, nullptr));
    SHOW(cudaLaunchCooperativeKernel(idle, 132 * 8 + 1, 32, nullptr));
    SHOW(cudaLaunchCooperativeKernel(paired, 132 * 8 + 2, 32, nullptr));
    SHOW(cudaFuncGetParamInfo((const void *)store, 2, &size, &size));
    SHOW(cudaFuncGetName(nullptr, idle));
    SHOW(cudaGetKernel(&handle, idle));
    SHOW(cudaKernelSetAttributeForDevice(handle, cudaFuncAttributePreferredSharedMemoryCarveout, 10, 1));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 20));
    SHOW(cudaKernelSetAttributeForDevice(handle, cudaFuncAttributePreferredSharedMemoryCarveout, 10, 0));
    ATTRIBUTES(idle);
    SHOW(cudaDeviceSynchronize());
    cudaFuncAttributes found;
    SHOW(cudaFuncGetAttributes(&found, (const void *)nullptr));
    SHOW(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr));
    SHOW(cudaFuncGetAttributes(&found, set_up));
    SHOW(cudaFuncSetCacheConfig(set_up, cudaFuncCachePreferL1));
    SHOW(cudaFuncSetAttribute(set_up, cudaFuncAttributePreferredSharedMemoryCarveout, 10));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, set_up, 32, 0));
    SHOW(cudaGetKernel(&handle, set_up));
    SHOW(cudaFuncGetName(&name, set_up));
}

static void print_blocks(const char *name, const void *kernel)
{
    printf("%s:", name);
    for (int threads : {32, 96, 1024})
        for (size_t shared_bytes : {0, 3000, 20000, 45000})
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, kernel, threads, shared_bytes),
                printf(" %d", number);
    printf("; dynamic bytes");
    for (int blocks : {1, 2, 3, 5, 8, 16, 32, 33}) {
        cudaError_t status = cudaOccupancyAvailableDynamicSMemPerBlock(&size, kernel, blocks, 32);
        status ? printf(" %s", name_of(cudaGetLastError())) : printf(" %zd", size);
    }
    puts("");
}
#define BLOCKS(kernel) print_blocks(#kernel, (const void *)kernel)

static void occupancy()
{
    BLOCKS(idle), BLOCKS(bounded), BLOCKS(paired), BLOCKS(tiled), BLOCKS(any_barrier);
    BLOCKS(barriers<0>), BLOCKS(barriers<1>), BLOCKS(barriers<2>), BLOCKS(barriers<4>), BLOCKS(barriers<15>);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, idle, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, idle, 32, 0, 1));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, idle, 32, 0, 2));
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 0, 32));
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 1, 0));
    SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 1, 2048));
    SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 227 * 1024 - 4000));
    for (int percent : {-1, 0, 30}) {
        cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
        for (int of_function : {0, 1, 2, 3}) {
            for (int of_device : {0, 2, 3}) {
                cudaFuncSetCacheConfig(tiled, cudaFuncCache(of_function));
                cudaDeviceSetCacheConfig(cudaFuncCache(of_device));
                printf("carve-out %d, function prefers %d, device %d, ", percent, of_function, of_device),
                    BLOCKS(tiled);
            }
        }
    }
}

static void print_clusters(const char *name, const void *kernel, int threads, size_t shared_bytes)
{
    printf("%s of %d threads and %zu B:", name, threads, shared_bytes);
    for (unsigned blocks : {1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17}) {
        cudaError_t status = cudaOccupancyMaxActiveClusters(
            &number, kernel, configuration(blocks, threads, shared_bytes).cluster(blocks));
        status ? printf(" %s", name_of(status)) : printf(" %d", number);
    }
    cudaError_t status =
        cudaOccupancyMaxPotentialClusterSize(&number, kernel, configuration(16, threads, shared_bytes).plain());
    printf("; largest %s %d\n", name_of(status), status ? 0 : number);
    cudaGetLastError();
}
#define CLUSTERS(kernel, ...) print_clusters(#kernel, (const void *)kernel, __VA_ARGS__)

// These follow the sizes of the GPCs.
static void gpcs()
{
    CLUSTERS(idle, 1024, 0), CLUSTERS(paired, 1024, 0), CLUSTERS(barriers<15>, 32, 0), CLUSTERS(bounded, 256, 0);
    cudaFuncSetAttribute(idle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
    CLUSTERS(idle, 32, 200000), CLUSTERS(idle, 32, 200001), CLUSTERS(idle, 2048, 0), CLUSTERS(idle, 0, 0);
    for (int threads : {1024, 640, 512, 256, 128, 32})
        CLUSTERS(idle, threads, 0);
    cudaFuncSetAttribute(idle, cudaFuncAttributeClusterSchedulingPolicyPreference, 2);
    CLUSTERS(idle, 1024, 0), CLUSTERS(idle, 32, 0);
    cudaFuncSetAttribute(idle, cudaFuncAttributeClusterSchedulingPolicyPreference, 0);
    cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 0);
    CLUSTERS(idle, 32, 3000);
}

static void clusters()
{
    SHOW(cudaOccupancyMaxActiveClusters(&number, idle, configuration(2, 32).plain()));
    SHOW(cudaOccupancyMaxActiveClusters(&number, idle, configuration(3, 32).cluster(2)));
    SHOW(cudaOccupancyMaxActiveClusters(&number, idle, configuration(0, 32).cluster(2)));
    SHOW(cudaOccupancyMaxActiveClusters(&number, idle, configuration(16, 32).cluster(16)));
    SHOW(cudaOccupancyMaxActiveClusters(&number, paired, configuration(4, 32).cluster(4)));
    VALUE(cudaOccupancyMaxActiveClusters(&number, paired, configuration(2, 32).plain()), number);
    VALUE(cudaOccupancyMaxActiveClusters(&number, barriers<15>, configuration(2, 32).cluster(2)), number);
    VALUE(cudaOccupancyMaxActiveClusters(&number, idle, configuration(2, 1024).cluster(2)), number);
    VALUE(cudaOccupancyMaxActiveClusters(&number, idle, configuration(2, 32).cluster(1)), number);
    VALUE(cudaOccupancyMaxPotentialClusterSize(&number, paired, configuration(16, 32).plain()), number);
    VALUE(cudaOccupancyMaxPotentialClusterSize(&number, idle, configuration(3, 32).plain()), number);
    VALUE(cudaOccupancyMaxPotentialClusterSize(&number, idle, configuration(16, 32).cluster(2)), number);
    SHOW(cudaOccupancyMaxPotentialClusterSize(&number, idle, configuration(0, 32).plain()));
}
