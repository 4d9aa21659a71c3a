/* The libraries that have no stand-in. Programs often make their handles at the start, whether they need them or not,
 * so that much works. Any call that would use a handle stops the program under its own name. No header is included,
 * since these definitions ignore most of their arguments. Success is 0 in all these libraries. */
#include "frontend/emulate/libraries/closed.h"

#include <string.h>

enum { NCCL_ID_BYTES = 128 };

/* All handles point here. */
static char nothing;

#define DEFINE(prefix, signature, ...) \
    EXPORTED int signature             \
    {                                  \
        LIBRARY_ENTRY(NULL);           \
        library_close(prefix);         \
        __VA_ARGS__;                   \
        return 0;                      \
    }
#define MAKES_POINTER(prefix, name) DEFINE(prefix, name(void **handle), *handle = &nothing)
#define MAKES_NUMBER(prefix, name) DEFINE(prefix, name(int *handle), *handle = 1)
#define DOES_NOTHING(name)  \
    EXPORTED int name(void) \
    {                       \
        return 0;           \
    }

/* cuBLAS's interfaces for several GPUs, and from before it had handles. */
MAKES_POINTER("cublas", cublasXtCreate)
DOES_NOTHING(cublasXtDestroy)
DEFINE("cublas", cublasInit(void), )
DOES_NOTHING(cublasShutdown)

MAKES_NUMBER("cufft", cufftCreate)
MAKES_NUMBER("cufft", cufftPlan1d)
MAKES_NUMBER("cufft", cufftPlan2d)
MAKES_NUMBER("cufft", cufftPlan3d)
MAKES_NUMBER("cufft", cufftPlanMany)
DOES_NOTHING(cufftSetStream)
DOES_NOTHING(cufftSetAutoAllocation)
DOES_NOTHING(cufftDestroy)

MAKES_POINTER("cusolver", cusolverDnCreate)
MAKES_POINTER("cusolver", cusolverSpCreate)
DOES_NOTHING(cusolverDnSetStream)
DOES_NOTHING(cusolverSpSetStream)
DOES_NOTHING(cusolverDnDestroy)
DOES_NOTHING(cusolverSpDestroy)

MAKES_POINTER("cusparse", cusparseCreate)
MAKES_POINTER("cusparse", cusparseLtInit)
DOES_NOTHING(cusparseSetStream)
DOES_NOTHING(cusparseSetPointerMode)
DOES_NOTHING(cusparseDestroy)
DOES_NOTHING(cusparseLtDestroy)

/* A generator from curandCreateGeneratorHost runs on the CPU, in the real library. */
#define PASSES_HOST_GENERATOR_ON(name)                                                                \
    EXPORTED int name(void *generator, uint64_t value)                                                \
    {                                                                                                 \
        return generator == &nothing                                                                  \
                   ? 0                                                                                \
                   : ((__typeof__(name) *)real_function("libcurand.so.10", #name))(generator, value); \
    }

MAKES_POINTER("curand", curandCreateGenerator)
PASSES_HOST_GENERATOR_ON(curandSetStream)
PASSES_HOST_GENERATOR_ON(curandSetPseudoRandomGeneratorSeed)
PASSES_HOST_GENERATOR_ON(curandSetGeneratorOffset)
PASSES_HOST_GENERATOR_ON(curandDestroyGenerator)

DEFINE("nccl", ncclGetUniqueId(char *id), memset(id, 0, NCCL_ID_BYTES))
MAKES_POINTER("nccl", ncclCommInitRank)
MAKES_POINTER("nccl", ncclCommInitRankConfig)
MAKES_POINTER("nccl", ncclCommInitRankScalable)
MAKES_POINTER("nccl", ncclCommInitAll)
DEFINE("nccl", ncclCommGetAsyncError(void *communicator, int *error), (void)communicator, *error = 0)
DOES_NOTHING(ncclGroupStart)
DOES_NOTHING(ncclGroupEnd)
DOES_NOTHING(ncclCommFinalize)
DOES_NOTHING(ncclCommDestroy)
DOES_NOTHING(ncclCommAbort)

/* The stand-in for cuBLAS takes the place of these, if it was built. */
#define NEEDS_HEADERS(name)                                                                                     \
    EXPORTED __attribute__((weak)) int name(void)                                                               \
    {                                                                                                           \
        LIBRARY_ENTRY(NULL);                                                                                    \
        core_stop("the program uses cuBLAS, but warpclock was built without its headers; run `make cuda-tools " \
                  "&& make` in warpclock's source folder");                                                     \
    }

NEEDS_HEADERS(cublasCreate_v2)
NEEDS_HEADERS(cublasLtCreate)
