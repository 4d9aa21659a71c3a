/* Handles and their settings, and the copies that cuBLAS makes for the program. */
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/libraries/cublas/api.h"

#define HANDLE_MARK UINT64_C(0x53414c4275630a01)

enum status blas_admit(cublasHandle_t handle)
{
    if (!handle || handle->mark != HANDLE_MARK)
        return refuse(STATUS_INVALID_HANDLE, "the handle was not made by cublasCreate, or has been destroyed");
    return core_admit(true);
}

static enum status create(cublasHandle_t *handle)
{
    if (!handle)
        return refuse_null();
    library_close("cublas");
    *handle = must_have(calloc(1, sizeof **handle));
    (*handle)->mark = HANDLE_MARK;
    return STATUS_OK;
}

static enum status destroy(cublasHandle_t handle)
{
    handle->mark = 0;
    return STATUS_OK;
}

BLAS_CALL_WITHOUT_HANDLE(cublasCreate_v2(cublasHandle_t *handle), create(handle))
BLAS_CALL_WITHOUT_HANDLE(cublasLtCreate(cublasLtHandle_t *lightHandle), create((cublasHandle_t *)lightHandle))
BLAS_CALL(cublasDestroy_v2(cublasHandle_t handle), destroy(handle))
BLAS_CALL(cublasLtDestroy(cublasLtHandle_t handle), destroy((cublasHandle_t)handle))
BLAS_CALL_WITHOUT_HANDLE(cublasGetVersion_v2(cublasHandle_t handle, int *version),
                         ((void)handle, answer(version, CUBLAS_VERSION)))

size_t cublasLtGetVersion(void)
{
    return CUBLAS_VERSION;
}

static enum status check_mode(bool is_known, int mode)
{
    return is_known ? STATUS_OK : refuse(STATUS_INVALID_VALUE, "it has no mode %d", mode);
}

#define SETTING(name, type, field, is_known)                                                                 \
    BLAS_CALL(cublasGet##name(cublasHandle_t handle, __typeof__(type) *value), answer(value, handle->field)) \
    BLAS_CALL(cublasSet##name(cublasHandle_t handle, type value),                                            \
              check_mode(is_known, (int)(intptr_t)value) ? STATUS_INVALID_VALUE : (handle->field = value, STATUS_OK))

SETTING(Stream_v2, cudaStream_t, stream, true)
SETTING(PointerMode_v2, cublasPointerMode_t, pointer_mode, value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(MathMode, cublasMath_t, math_mode, true)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(EmulationStrategy, cublasEmulationStrategy_t, emulation_strategy, value <= CUBLAS_EMULATION_STRATEGY_EAGER)
SETTING(SmCountTarget, int, sm_count_target, value >= 0)

/* No operator uses the workspace. */
BLAS_CALL(cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace, size_t bytes),
          ((void)workspace, (void)bytes, STATUS_OK))

struct host_copy {
    int64_t rows, columns, element_bytes;
    const void *from;
    int64_t from_step;
    void *to;
    int64_t to_step;
};

static enum status copy_matrix(struct host_copy copy, enum direction direction, cudaStream_t stream,
                               enum blocking blocking)
{
    if (copy.rows < 0 || copy.columns < 0 || copy.element_bytes <= 0 || copy.from_step <= 0 || copy.to_step <= 0)
        return refuse(STATUS_INVALID_VALUE, "a size is negative, or a step or the element's size is not positive");
    uint64_t bytes = (uint64_t)copy.element_bytes;
    struct transfer transfer = {{(uintptr_t)copy.to, (uint64_t)copy.to_step * bytes, 0},
                                {(uintptr_t)copy.from, (uint64_t)copy.from_step * bytes, 0},
                                (uint64_t)copy.rows * bytes,
                                (uint64_t)copy.columns,
                                1,
                                .direction = direction};
    RETURN_IF_REFUSED(core_admit(true));
    return transfer_submit(transfer, blas_stream(stream), blocking) ? STATUS_INVALID_DIRECTION : STATUS_OK;
}

#define AND_STREAM , cudaStream_t stream
#define COPY_VECTOR(name, INT, direction, blocking, stream, ...)                           \
    BLAS_CALL_WITHOUT_HANDLE(                                                              \
        name(INT n, INT elemSize, const void *x, INT incx, void *y, INT incy __VA_ARGS__), \
        copy_matrix((struct host_copy){1, n, elemSize, x, incx, y, incy}, direction, stream, blocking))
#define COPY_MATRIX(name, INT, direction, blocking, stream, ...)                                      \
    BLAS_CALL_WITHOUT_HANDLE(                                                                         \
        name(INT rows, INT cols, INT elemSize, const void *A, INT lda, void *B, INT ldb __VA_ARGS__), \
        copy_matrix((struct host_copy){rows, cols, elemSize, A, lda, B, ldb}, direction, stream, blocking))
#define COPIES(define, name, direction)                          \
    IN_BOTH_WIDTHS(define, name, direction, SYNCHRONOUS, NULL, ) \
    IN_BOTH_WIDTHS(define, name##Async, direction, ASYNCHRONOUS, stream, AND_STREAM)

COPIES(COPY_VECTOR, cublasSetVector, HOST_TO_DEVICE)
COPIES(COPY_VECTOR, cublasGetVector, DEVICE_TO_HOST)
COPIES(COPY_MATRIX, cublasSetMatrix, HOST_TO_DEVICE)
COPIES(COPY_MATRIX, cublasGetMatrix, DEVICE_TO_HOST)
