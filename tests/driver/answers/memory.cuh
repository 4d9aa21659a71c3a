// Allocations, copies, pointers, virtual mappings, pools and streams.

static void memory()
{
    set_up();
    SHOW(cuMemAlloc(&address, 0));
    SHOW(cuMemAlloc(nullptr, 4));
    SHOW(cuMemAlloc(&address, size_t(1) << 40));
    SHOW(cuMemFree(0));
    SHOW(cuMemFree(device + 4));
    BOTH(cuMemAllocPitch(&address, &size, 100, 3, 4), size);
    SHOW(cuMemAllocPitch(&address, &size, 100, 3, 2));
    SHOW(cuMemAllocPitch(&address, &size, 0, 3, 4));
    SHOW(cuMemAllocHost(&pointer, 0));
    SHOW(cuMemHostAlloc(&pointer, 64, CU_MEMHOSTALLOC_DEVICEMAP));
    BOTH(cuMemHostGetDevicePointer(&address, pointer, 0), address == (CUdeviceptr)pointer);
    SHOW(cuMemFree(address));
    SHOW(cuMemFreeHost(pageable));
    BOTH(cuMemGetAddressRange(&address, &size, device + 100), (address == device) * size);
    SHOW(cuMemGetAddressRange(&address, &size, (CUdeviceptr)pageable));
    SHOW(cuMemcpyHtoD(device, pageable, 0));
    SHOW(cuMemcpyHtoD(device + 4, pageable, sizeof pageable));
    SHOW(cuMemcpyHtoD(0, pageable, 4));
    SHOW(cuMemcpyDtoH(nullptr, device, 4));
    SHOW(cuMemcpyDtoD(device, (CUdeviceptr)pageable, 4));
    pageable[0] = 11, pageable[17] = 12;
    BOTH(cuMemcpy(device, (CUdeviceptr)pageable, 4), word_at(device));
    BOTH(cuMemsetD16(device, 0x102, 2), word_at(device));
    SHOW(cuMemsetD16(device + 1, 1, 2));
    SHOW(cuMemsetD32(device, 1, 1025));
    SHOW(cuMemsetD32(device, 1, 0));
    BOTH(cuMemsetD2D32(device, 64, 7, 2, 3), word_at(device + 132) * 10 + word_at(device + 136));
    SHOW(cuMemsetD2D32(device, 4, 7, 2, 3));
    SHOW(cuMemsetD2D32(device, 62, 7, 2, 3));
    BOTH(cuStreamWriteValue32(stream, device, 13, 0), word_at(device));
    CUDA_MEMCPY2D rows = {};
    rows.srcMemoryType = CU_MEMORYTYPE_HOST, rows.srcHost = pageable, rows.srcPitch = 64, rows.srcXInBytes = 4;
    rows.dstMemoryType = CU_MEMORYTYPE_DEVICE, rows.dstDevice = device, rows.dstPitch = 32, rows.dstY = 2;
    rows.WidthInBytes = 8, rows.Height = 2;
    BOTH(cuMemcpy2D(&rows), word_at(device + 96));
    SHOW((rows.dstPitch = 4, cuMemcpy2D(&rows)));
    SHOW((rows.dstPitch = 32, rows.srcMemoryType = CUmemorytype(0), cuMemcpy2D(&rows)));
    long long before = free_mib();
    BOTH(cuMemAlloc(&address, 64 * MIB), before - free_mib());
}

// Each attribute's result and how many bytes it wrote, with the values that are no addresses or numbers of buffers.
static void describe(const char *kind, CUdeviceptr start)
{
    for (int attribute : {1, 2, 3, 4, 6, 8, 9, 11, 12, 13, 16, 17, 99}) {
        for (bool is_plural : {false, true}) {
            unsigned long long value = 0xaaaaaaaaaaaaaaaa;
            void *place = &value;
            CUpointer_attribute which = CUpointer_attribute(attribute);
            CUresult result = is_plural ? cuPointerGetAttributes(1, &which, &place, start + 8)
                                        : cuPointerGetAttribute(place, which, start + 8);
            if (!is_plural)
                printf("%s %d", kind, attribute);
            printf(": %s ", name_of(result));
            if (value - start <= 8)
                printf("start + %llu", value - start);
            else if (value && (attribute == 1 || attribute == 17) && value != 0xaaaaaaaaaaaaaaaa)
                printf("handle");
            else
                printf("%llx", result ? 0 : value);
        }
        puts("");
    }
}

static void pointers()
{
    set_up();
    describe("device", device);
    describe("pageable", (CUdeviceptr)pageable);
    cuMemAllocHost(&pointer, 4096), describe("pinned", (CUdeviceptr)pointer);
    cuMemAllocAsync(&address, 4096, stream), cuCtxSynchronize(), describe("pooled", address);
}

static void mappings()
{
    CUmemGenericAllocationHandle first, second, retained;
    CUmemAllocationProp wish = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemAccessDesc all = {wish.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    unsigned long long access;
    CUdeviceptr range;
    set_up();
    BOTH(cuMemGetAllocationGranularity(&size, &wish, CU_MEM_ALLOC_GRANULARITY_MINIMUM), size);
    BOTH(cuMemGetAllocationGranularity(&size, &wish, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED), size);
    SHOW(cuMemAddressReserve(&range, 0, 0, 0, 0));
    SHOW(cuMemAddressReserve(&range, MIB, 0, 0, 0));
    SHOW(cuMemAddressReserve(&range, 2 * MIB, 3 * MIB, 0, 0));
    SHOW(cuMemAddressReserve(&range, 2 * MIB, 0, 0, 1));
    SHOW(cuMemAddressReserve(&range, size_t(1) << 60, 0, 0, 0));
    BOTH(cuMemAddressReserve(&range, 32 * MIB, 64 * MIB, 0, 0), range % (64 * MIB));
    SHOW(cuMemCreate(&first, MIB, &wish, 0));
    SHOW(cuMemCreate(&first, 0, &wish, 0));
    SHOW(cuMemCreate(&first, size_t(1) << 40, &wish, 0));
    SHOW((wish.location.id = 1, cuMemCreate(&first, 2 * MIB, &wish, 0)));
    wish.location.id = 0;
    long long before = free_mib();
    BOTH(cuMemCreate(&first, 4 * MIB, &wish, 0), before - free_mib());
    SHOW(cuMemCreate(&second, 2 * MIB, &wish, 0));
    SHOW(cuMemMap(range + MIB, 4 * MIB, 0, first, 0));
    SHOW(cuMemMap(range, 2 * MIB, 2 * MIB, first, 0));
    SHOW(cuMemMap(range, 6 * MIB, 0, first, 0));
    SHOW(cuMemMap(range + 30 * MIB, 4 * MIB, 0, first, 0));
    SHOW(cuMemSetAccess(range, 4 * MIB, &all, 1));
    SHOW(cuMemMap(range, 4 * MIB, 0, first, 0));
    SHOW(cuMemMap(range + 2 * MIB, 2 * MIB, 0, second, 0));
    SHOW(cuMemMap(range + 4 * MIB, 2 * MIB, 0, second, 0));
    BOTH(cuMemGetAccess(&access, &all.location, range), access);
    SHOW(cuMemsetD32(range, 1, 1));
    SHOW(cuMemSetAccess(range, 8 * MIB, &all, 1));
    SHOW(cuMemSetAccess(range, 2 * MIB, &all, 1));
    SHOW(cuMemSetAccess(range, 6 * MIB, &all, 1));
    BOTH(cuMemGetAccess(&access, &all.location, range + 4 * MIB), access);
    BOTH(cuMemsetD32(range + 4 * MIB - 4, 21, 2), word_at(range + 4 * MIB));
    BOTH(cuPointerGetAttribute(&number, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, range), number);
    BOTH(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, range), size / MIB);
    BOTH(cuMemGetAddressRange(&address, &size, range + 5 * MIB), (address - range) / MIB * 100 + size / MIB);
    BOTH(cuMemRetainAllocationHandle(&retained, (void *)(range + 5 * MIB)), retained == second);
    SHOW(cuMemRelease(retained));
    SHOW(cuMemFree(range));
    SHOW(cuMemAddressFree(range, 32 * MIB));
    SHOW(cuMemUnmap(range, 2 * MIB));
    SHOW(cuMemUnmap(range + 4 * MIB, 2 * MIB));
    SHOW(cuMemMap(range + 8 * MIB, 2 * MIB, 0, second, 0));
    BOTH(cuMemSetAccess(range + 8 * MIB, 2 * MIB, &all, 1), word_at(range + 8 * MIB));
    SHOW(cuMemMap(range + 10 * MIB, 2 * MIB, 0, second, 0));
    BOTH(cuMemSetAccess(range + 10 * MIB, 2 * MIB, &all, 1), word_at(range + 10 * MIB));
    BOTH(run(store, range + 10 * MIB, 22), word_at(range + 8 * MIB));
    SHOW(cuMemRelease(second));
    BOTH(cuMemUnmap(range + 8 * MIB, 2 * MIB), word_at(range + 10 * MIB));
    SHOW(cuMemUnmap(range + 10 * MIB, 2 * MIB));
    SHOW(cuMemUnmap(range + 10 * MIB, 2 * MIB));
    SHOW(cuMemUnmap(range, 4 * MIB));
    before = free_mib();
    BOTH(cuMemRelease(first), free_mib() - before);
    SHOW(cuMemAddressFree(range, 16 * MIB));
    SHOW(cuMemAddressFree(range, 32 * MIB));
    cuMemCreate(&first, 4 * MIB, &wish, 0), cuMemAddressReserve(&range, 32 * MIB, 0, 0, 0);
    SHOW(cuMemMap(range, 2 * MIB, 0, first, 0));
}

static long long pool_mib(CUmemoryPool pool, CUmemPool_attribute attribute)
{
    cuuint64_t bytes = 0;
    cuMemPoolGetAttribute(pool, attribute, &bytes);
    return bytes / MIB;
}

static void pools()
{
    CUmemoryPool pool;
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    cuuint64_t threshold = UINT64_MAX;
    const auto reserved = CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT;
    set_up();
    cuDeviceGetDefaultMemPool(&pool, 0);
    VALUE(pool_mib(pool, reserved));
    BOTH(cuMemAllocAsync(&address, 40 * MIB, stream), pool_mib(pool, reserved));
    VALUE(pool_mib(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT));
    BOTH(cuMemFreeAsync(address, stream), pool_mib(pool, reserved));
    BOTH(cuStreamSynchronize(stream), pool_mib(pool, reserved));
    VALUE(pool_mib(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH));
    SHOW(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));
    cuMemAllocAsync(&address, 70 * MIB, stream), cuMemFreeAsync(address, stream);
    BOTH(cuStreamSynchronize(stream), pool_mib(pool, reserved));
    BOTH(cuMemPoolTrimTo(pool, 0), pool_mib(pool, reserved));
    SHOW(cuMemAllocAsync(&address, 0, stream));
    SHOW(cuMemPoolSetAccess(pool, &access, 1));
    BOTH(cuMemPoolGetAccess(&access.flags, pool, &access.location), access.flags);
    SHOW((access.flags = CU_MEM_ACCESS_FLAGS_PROT_NONE, cuMemPoolSetAccess(pool, &access, 1)));
}

static void streams()
{
    CUstream other;
    CUevent untimed;
    CUstreamAttrValue value = {};
    float ms;
    set_up();
    SHOW(cuStreamCreate(&other, 2));
    SHOW(cuStreamCreateWithPriority(&other, CU_STREAM_NON_BLOCKING, -99));
    BOTH(cuStreamGetPriority(other, &number), number);
    BOTH(cuStreamGetAttribute(other, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value), value.priority);
    BOTH(cuStreamGetAttribute(other, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value), value.syncPolicy);
    SHOW(cuStreamGetAttribute(other, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value));
    value.syncPolicy = CU_SYNC_POLICY_YIELD;
    SHOW(cuStreamSetAttribute(other, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
    SHOW(cuStreamCopyAttributes(stream, other));
    BOTH(cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value), value.syncPolicy);
    SHOW(cuStreamDestroy(nullptr));
    SHOW(cuEventCreate(&untimed, 8));
    SHOW(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    SHOW(cuEventQuery(event));
    SHOW(cuEventElapsedTime(&ms, event, event));
    SHOW(cuEventRecord(nullptr, stream));
    cuEventRecord(event, stream), cuEventRecord(untimed, stream), cuCtxSynchronize();
    SHOW(cuEventElapsedTime(&ms, event, untimed));
    BOTH(cuEventElapsedTime(&ms, event, event), ms);
    SHOW(cuStreamWaitEvent(other, event, 0));
    SHOW(cuStreamAddCallback(
        other, [](CUstream, CUresult result, void *to) { *(int *)to = result + 5; }, &number, 0));
    BOTH(cuStreamSynchronize(other), number);
}
