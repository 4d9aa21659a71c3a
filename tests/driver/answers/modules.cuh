// Modules, links and launches.

static int counted(CUmodule from)
{
    cuModuleGetFunction(&function, from, "count"), run(function, device);
    return word_at(device);
}

static void modules()
{
    char log[4096] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log};
    const char *broken = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() { nonsense; }\n";
    set_up();
    BOTH(cuModuleLoadData(&module, contents("kernels.cubin")), counted(module));
    BOTH(cuModuleLoadData(&module, contents("kernels.fatbin")), counted(module));
    BOTH(cuModuleLoadFatBinary(&module, contents("kernels.fatbin")), counted(module));
    BOTH(cuModuleLoad(&module, "kernels.ptx"), counted(module));
    VALUE(counted(module));
    CUmodule failed;
    SHOW(cuModuleLoad(&failed, "none.cubin"));
    SHOW(cuModuleLoad(&failed, "older.cubin"));
    SHOW(cuModuleLoadData(&failed, "a line of plain text, which is no code at all"));
    SHOW(cuModuleLoadData(&failed, nullptr));
    SHOW(cuModuleLoadData(nullptr, contents("kernels.cubin")));
    BOTH(cuModuleLoadDataEx(&failed, broken, 2, options, values), strstr(log, "nonsense") != nullptr);
    SHOW(cuModuleLoadData(&failed, ".version 8.7\n.target sm_100\n.address_size 64\n"));
    SHOW(cuModuleGetFunction(&function, module, "none"));
    SHOW(cuModuleGetFunction(&function, module, nullptr));
    SHOW(cuModuleGetFunction(&function, nullptr, "idle"));
    SHOW(cuModuleGetGlobal(&address, &size, module, "none"));
    SHOW(cuModuleGetGlobal(nullptr, nullptr, module, "counter"));
    BOTH(cuModuleGetGlobal(&address, nullptr, module, "counter"), word_at(address));
    BOTH(cuModuleGetGlobal(&address, &size, module, "weights"), size);
    BOTH(cuMemsetD32(address, 0x42c80000, 8), counted(module));
    BOTH(cuModuleGetFunctionCount(&flags, module), flags);
    cuModuleGetFunction(&function, module, "tiled");
    BOTH(cuFuncGetModule(&failed, function), failed == module);
    for (int attribute = 0; attribute <= CU_FUNC_ATTRIBUTE_MAX; attribute++) {
        number = -9;
        printf("%d, ", attribute), BOTH(cuFuncGetAttribute(&number, CUfunction_attribute(attribute), function), number);
    }
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 1));
    SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 300000));
    SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
    BOTH(cuFuncGetParamInfo(store, 1, &size, nullptr), size);
    SHOW(cuFuncGetParamInfo(store, 2, &size, nullptr));
    int blocks;
    BOTH(cuOccupancyMaxPotentialBlockSize(&blocks, &number, function, nullptr, 0, 0), blocks * 10000 + number);
    BOTH(cuOccupancyMaxPotentialBlockSize(&blocks, &number, idle, nullptr, 0, 0), blocks * 10000 + number);
    BOTH(cuOccupancyMaxPotentialBlockSize(&blocks, &number, idle, nullptr, 0, 700), blocks * 10000 + number);
    BOTH(cuOccupancyMaxPotentialBlockSize(&blocks, &number, idle, nullptr, 40000, 100), blocks * 10000 + number);
    BOTH(cuOccupancyMaxPotentialBlockSize(
             &blocks, &number, idle, [](int n) { return size_t(n) * 128; }, 0, 0),
         blocks * 10000 + number);
    SHOW(cuModuleUnload(module));
    SHOW(cuModuleUnload(nullptr));
    CUlibrary library, owner;
    CUkernel kernel;
    SHOW(cuLibraryLoadData(&library, contents("kernels.ptx"), nullptr, nullptr, 0, nullptr, nullptr, 0));
    BOTH(cuLibraryGetKernelCount(&flags, library), flags);
    SHOW(cuLibraryGetKernel(&kernel, library, "none"));
    SHOW(cuLibraryGetKernel(&kernel, library, "store"));
    BOTH(cuKernelGetLibrary(&owner, kernel), owner == library);
    BOTH(run((CUfunction)kernel, device, 17), word_at(device));
    BOTH(cuLibraryGetModule(&module, library), counted(module));
    BOTH(cuLibraryGetGlobal(&address, &size, library, "counter"), word_at(address));
    SHOW(cuLibraryGetManaged(&address, &size, library, "counter"));
    SHOW(cuLibraryUnload(library));
}

static void linking()
{
    CUlinkState link;
    char nonsense[] = "nonsense";
    set_up();
    SHOW(cuLinkCreate(0, nullptr, nullptr, &link));
    char *caller = contents("caller.ptx");
    SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, caller, size + 1, "caller", 0, nullptr, nullptr));
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_CUBIN, "callee.cubin", 0, nullptr, nullptr));
    SHOW(cuLinkComplete(link, &pointer, &size));
    SHOW(cuModuleLoadData(&module, pointer));
    SHOW(cuLinkDestroy(link));
    cuModuleGetFunction(&function, module, "doubling"), cuMemsetD32(device, 21, 1);
    BOTH(run(function, device), word_at(device));
    cuLinkCreate(0, nullptr, nullptr, &link);
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "caller.ptx", 0, nullptr, nullptr));
    SHOW(cuLinkComplete(link, &pointer, &size));
    cuLinkCreate(0, nullptr, nullptr, &link);
    SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "none.ptx", 0, nullptr, nullptr));
    SHOW(cuLinkAddData(link, CU_JIT_INPUT_PTX, nonsense, sizeof nonsense, "", 0, nullptr, nullptr));
    SHOW(cuLinkDestroy(nullptr));
}

static CUresult packed(size_t bytes, int value, void **arguments = nullptr)
{
    struct {
        CUdeviceptr to;
        int value, padding[8];
    } buffer = {device, value};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra);
}

static void launches()
{
    set_up();
    void *arguments[] = {&device, &number};
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(idle, 0, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(idle, 1, 65536, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 2048, 1, 1, 0, nullptr, nullptr, nullptr));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 1, 1, 1, 50000, nullptr, nullptr, nullptr));
    SHOW(cuFuncSetAttribute(idle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 50000));
    SHOW(cuLaunchKernel(idle, 1, 1, 1, 1, 1, 1, 50000, nullptr, nullptr, nullptr));
    SHOW(cuLaunchCooperativeKernel(idle, 132, 1, 1, 1024, 1, 1, 0, stream, nullptr));
    SHOW(cuLaunchCooperativeKernel(idle, 265, 1, 1, 1024, 1, 1, 0, stream, nullptr));
    BOTH(packed(12, 5), word_at(device));
    BOTH(packed(16, 6), word_at(device));
    BOTH(packed(40, 7), word_at(device));
    SHOW(packed(12, 8, arguments));
    SHOW(packed(8, 9));
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    attribute.value.clusterDim = {4, 1, 1};
    CUlaunchConfig config = {8, 1, 1, 32, 1, 1, 0, stream, &attribute, 1};
    SHOW(cuLaunchKernelEx(&config, idle, nullptr, nullptr));
    BOTH(cuOccupancyMaxPotentialClusterSize(&number, idle, &config), number);
    config.gridDimX = 6;
    SHOW(cuLaunchKernelEx(&config, idle, nullptr, nullptr));
    SHOW(cuLaunchKernelEx(nullptr, idle, nullptr, nullptr));
    SHOW(cuLaunchHostFunc(
        stream, [](void *to) { *(int *)to = 77; }, &number));
    BOTH(cuStreamSynchronize(stream), number);
    cuModuleGetFunction(&function, module, "trapping");
    SHOW(run(function, 0));
    SHOW(cuCtxSynchronize());
    SHOW(cuMemAlloc(&address, 4));
    SHOW(cuStreamQuery(stream));
    SHOW(cuCtxGetCurrent(&other_context));
    SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
}
