// Allocations, copies and pools.

static cudaMemcpy3DParms volume(size_t pitch, size_t rows, cudaPos corner, cudaExtent extent)
{
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {pageable, 64, 64, 8}, copy.dstPtr = {device, pitch, pitch, rows};
    copy.dstPos = corner, copy.extent = extent, copy.kind = cudaMemcpyHostToDevice;
    return copy;
}

static cudaError_t copy_volume(cudaMemcpy3DParms copy) { return cudaMemcpy3D(&copy); }

static void memory()
{
    alignas(4096) static char page[8192];
    cudaPointerAttributes found;
    set_up();
    SHOW(cudaHostAlloc(&pointer, 64, 8));
    SHOW(cudaHostAlloc(&pointer, 0, 8));
    SHOW(cudaHostAlloc(&pointer, 64, 7));
    VALUE(cudaHostGetFlags(&flags, pointer), flags);
    SHOW(cudaFreeHost(pointer + 1));
    SHOW(cudaFreeHost(pageable));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned, 1));
    SHOW(cudaHostGetDevicePointer(&pointer, pageable, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, device, 0));
    SHOW(cudaHostGetFlags(&flags, device));
    SHOW(cudaHostRegister(page, 4096, 16));
    SHOW(cudaHostRegister(page, 0, 0));
    SHOW(cudaHostRegister(nullptr, 4096, 0));
    SHOW(cudaHostRegister(pinned, 4096, 0));
    SHOW(cudaHostRegister(device, 4096, 0));
    SHOW(cudaHostRegister(page, 8192, cudaHostRegisterPortable));
    VALUE(cudaHostGetFlags(&flags, page), flags);
    SHOW(cudaHostUnregister(page + 4096));
    SHOW(cudaFreeHost(page));
    SHOW(cudaHostUnregister(page));
    SHOW(cudaHostUnregister(pinned));
    SHOW(cudaHostUnregister(nullptr));
    SHOW(cudaPointerGetAttributes(&found, nullptr));
    SHOW(cudaPointerGetAttributes(&found, pageable));
    VALUE(found.device), VALUE(found.hostPointer == pageable);
    SHOW(cudaMallocPitch(&pointer, &size, 0, 4));
    SHOW(cudaMallocPitch(&pointer, &size, 100, 0));
    VALUE(size);
    SHOW(cudaMallocPitch(&pointer, &size, size_t(1) << 40, 4));
    SHOW(cudaMemcpy2D(device, 10, pageable, 20, 20, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 20, pageable, 10, 20, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 10, pageable, 10, 20, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, size_t(1) << 32, pageable, 20, 20, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, size_t(1) << 32, pageable, 20, 20, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(device, 10, 0, 20, 1));
    SHOW(cudaMemset3D({device, 64, 64, 4}, 0, {64, 5, 2}));
    SHOW(cudaMemset3D({device, 64, 64, 4}, 0, {64, 5, 1}));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(copy_volume(volume(64, 8, {}, {64, 8, 2})));
    SHOW(copy_volume(volume(32, 8, {}, {64, 8, 2})));
    SHOW(copy_volume(volume(32, 8, {}, {64, 1, 1})));
    SHOW(copy_volume(volume(64, 4, {}, {64, 8, 2})));
    SHOW(copy_volume(volume(64, 4, {}, {64, 8, 1})));
    SHOW(copy_volume(volume(64, 8, {8, 0, 0}, {64, 8, 2})));
    SHOW(copy_volume(volume(64, 8, {0, 1, 0}, {64, 8, 2})));
    SHOW(copy_volume({}));
    SHOW(cudaMemcpy3D(nullptr));
    SHOW(cudaMemcpy(device, pageable, 0, cudaMemcpyKind(7)));
    SHOW(cudaMemcpy(device, other_device, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpyPeer(device, 0, other_device, 1, 4));
    SHOW(cudaMemcpyPeer(device, 0, other_device, 0, 4));
    SHOW(cudaMemcpyFromSymbol(pageable, variable, 4, 1));
    SHOW(cudaMemcpyFromSymbol(pageable, variable, 0, 8));
    SHOW(cudaGetSymbolAddress((void **)&pointer, number));
    SHOW(cudaGetSymbolSize(&size, number));
    SHOW(cudaMalloc((void **)nullptr, 4));
}

static long long pool_value(cudaMemPool_t pool, cudaMemPoolAttr attribute)
{
    long long value = 0;
    return cudaMemPoolGetAttribute(pool, attribute, &value) ? -1 : value;
}

static void pools()
{
    cudaMemPool_t pool;
    cudaMemPoolProps wish = {};
    long long one = 1, zero = 0;
    set_up();
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 1));
    SHOW(cudaDeviceGetMemPool(&pool, 1));
    SHOW(cudaDeviceGetDefaultMemPool(&pool, 0));
    SHOW(cudaDeviceSetMemPool(1, pool));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &one));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &one));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolAttr(99), &zero));
    SHOW(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &zero));
    VALUE(pool_value(pool, cudaMemPoolAttrReleaseThreshold));
    SHOW(cudaMallocAsync(&pointer, 0, stream));
    SHOW(cudaMallocAsync(&pointer, size_t(1) << 40, stream));
    SHOW(cudaFreeAsync(nullptr, stream));
    SHOW(cudaFreeAsync(pinned, stream));
    SHOW(cudaFreeAsync(other_device, stream));
    SHOW(cudaMemPoolCreate(&pool, &wish));
    wish.location.type = cudaMemLocationTypeDevice;
    SHOW(cudaMemPoolCreate(&pool, &wish));
    wish.allocType = cudaMemAllocationTypePinned, wish.location.id = 1;
    SHOW(cudaMemPoolCreate(&pool, &wish));
    wish.location = {cudaMemLocationTypeHostNumaCurrent, 0};
    SHOW(cudaMemPoolCreate(&pool, &wish));
    wish.location = {cudaMemLocationTypeDevice, 0}, wish.maxSize = 64 << 20;
    SHOW(cudaMemPoolCreate(&pool, &wish));
    SHOW(cudaMallocFromPoolAsync(&pointer, 48 << 20, pool, stream));
    SHOW(cudaMallocFromPoolAsync(&device, 48 << 20, pool, stream));
    SHOW(cudaDeviceSetMemPool(0, pool));
    SHOW(cudaMallocAsync(&device, 48 << 20, stream));
    SHOW(cudaFreeAsync(pointer, stream));
    SHOW(cudaMallocAsync(&device, 48 << 20, stream));
    SHOW(cudaMemPoolDestroy(pool));
    SHOW(cudaFree(device));
}
