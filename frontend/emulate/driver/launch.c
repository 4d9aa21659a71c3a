/* Launches, and the questions about clusters that take a launch's configuration. */
#include "frontend/emulate/runtime/launch.h"
#include "frontend/emulate/driver/api.h"

/* Fills `into` and returns it. NULL stays NULL. */
static const cudaLaunchConfig_t *convert(const CUlaunchConfig *config, cudaLaunchConfig_t *into)
{
    if (!config)
        return NULL;
    *into = (cudaLaunchConfig_t){{config->gridDimX, config->gridDimY, config->gridDimZ},
                                 {config->blockDimX, config->blockDimY, config->blockDimZ},
                                 config->sharedMemBytes,
                                 config->hStream,
                                 (cudaLaunchAttribute *)config->attrs,
                                 config->numAttrs};
    return into;
}

#define converted(config) convert((config), &(cudaLaunchConfig_t){0})

DRIVER_CALL(cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams, void **extra),
            launch_start(converted(config), f, kernelParams, extra))

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra)
{
    CUlaunchConfig config = {gridDimX,  gridDimY,  gridDimZ,       blockDimX,
                             blockDimY, blockDimZ, sharedMemBytes, .hStream = hStream};
    return cuLaunchKernelEx(&config, f, kernelParams, extra);
}

DRIVER_CALL(cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                                      unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                                      unsigned sharedMemBytes, CUstream hStream, void **kernelParams),
            twin(cudaLaunchCooperativeKernel(f, (dim3){gridDimX, gridDimY, gridDimZ},
                                             (dim3){blockDimX, blockDimY, blockDimZ}, kernelParams, sharedMemBytes,
                                             hStream)))
DRIVER_CALL(cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData),
            twin(cudaLaunchHostFunc(hStream, fn, userData)))

DRIVER_CALL(cuOccupancyMaxPotentialClusterSize(int *clusterSize, CUfunction func, const CUlaunchConfig *config),
            twin(cudaOccupancyMaxPotentialClusterSize(clusterSize, func, converted(config))))
DRIVER_CALL(cuOccupancyMaxActiveClusters(int *numClusters, CUfunction func, const CUlaunchConfig *config),
            twin(cudaOccupancyMaxActiveClusters(numClusters, func, converted(config))))
