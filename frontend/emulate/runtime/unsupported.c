/* Every call of the real runtime that no other file defines stops the program under its own name, and so does the
 * first call of each closed library. The build lists the former in call_list.h. No CUDA header is included, since
 * these definitions ignore their arguments. */
#include "frontend/emulate/core/entry.h"

#define NAMED_CALL(name, what)                                   \
    __attribute__((weak, visibility("default"))) void name(void) \
    {                                                            \
        core_enter((struct api_call){#name, NULL});              \
        core_unsupported(what);                                  \
    }

#define RUNTIME_SYMBOL(name) NAMED_CALL(name, #name)
#include "runtime/call_list.h"

NAMED_CALL(cublasCreate_v2, "cuBLAS (cublasCreate)")
NAMED_CALL(cublasLtCreate, "cuBLASLt (cublasLtCreate)")
NAMED_CALL(cudnnCreate, "cuDNN (cudnnCreate)")
NAMED_CALL(cufftCreate, "cuFFT (cufftCreate)")
NAMED_CALL(cufftPlan1d, "cuFFT (cufftPlan1d)")
NAMED_CALL(cufftPlan2d, "cuFFT (cufftPlan2d)")
NAMED_CALL(cufftPlan3d, "cuFFT (cufftPlan3d)")
NAMED_CALL(cufftPlanMany, "cuFFT (cufftPlanMany)")
NAMED_CALL(curandCreateGenerator, "cuRAND's host API (curandCreateGenerator)")
NAMED_CALL(cusolverDnCreate, "cuSOLVER (cusolverDnCreate)")
NAMED_CALL(cusparseCreate, "cuSPARSE (cusparseCreate)")
