/* The stand-in for cuBLAS and cuBLASLt: a thin layer over the operators. Its helpers return the core's statuses, and
 * only an entry point returns cuBLAS's. Matrices are stored column by column. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUBLAS_API_H
#define FRONTEND_EMULATE_LIBRARIES_CUBLAS_API_H

#include "frontend/emulate/libraries/closed.h"
#include "frontend/emulate/libraries/operators/product.h"

#pragma GCC visibility push(default)
#include <cublasLt.h>
#pragma GCC visibility pop

/* The first headers of CUDA 13 lack this compute type. */
enum { COMPUTE_64F_EMULATED = 79 };

/* cuBLAS has a status of its own for what the card lacks. */
#define STATUS_ARCH_MISMATCH STATUS_INVALID_DEVICE

cublasStatus_t blas_reply(enum status status);
const char *blas_status_name(enum status status);

/* These define an entry point whose whole work is one expression, which gives its status. The second checks the
 * parameter `handle` first. */
#define BLAS_CALL_WITHOUT_HANDLE(signature, work) \
    EXPORTED cublasStatus_t signature             \
    {                                             \
        LIBRARY_ENTRY(blas_status_name);          \
        return blas_reply(work);                  \
    }
#define BLAS_CALL(signature, work)                                  \
    EXPORTED cublasStatus_t signature                               \
    {                                                               \
        LIBRARY_ENTRY(blas_status_name);                            \
        enum status admission = blas_admit((cublasHandle_t)handle); \
        return blas_reply(admission ? admission : (work));          \
    }

/* Most functions come twice: with sizes of 32 bits, and with sizes of 64 bits and a suffix. */
#define IN_BOTH_WIDTHS(define, name, ...) define(name, int, __VA_ARGS__) define(name##_64, int64_t, __VA_ARGS__)

/* A handle of cuBLASLt is the same struct. It is never freed, so that one that was destroyed is still told apart. */
struct cublasContext {
    uint64_t mark;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
    cublasEmulationStrategy_t emulation_strategy;
    int sm_count_target;
};

enum status blas_admit(cublasHandle_t handle);

/* A null stream is the legacy one, however the program was compiled. */
static inline stream_handle blas_stream(cudaStream_t stream)
{
    return stream ? stream : cudaStreamLegacy;
}

/* ELEMENT_NONE for a type that is not computed here. */
enum element element_of_cuda(cudaDataType type);

/* The type in which the card multiplies such factors, if that is not their own; else NULL. */
const char *blas_math(cublasComputeType_t compute, enum element factors);

/* What a function with no parameter for it computes in. */
cublasComputeType_t blas_default_compute(cudaDataType type);

/* CUBLAS_COMPUTE_32F for its pedantic and fast forms, and so on. */
cublasComputeType_t blas_plain_compute(cublasComputeType_t compute);

/* A matrix or a vector as the program gives it. */
struct stored {
    const void *data;
    cudaDataType type;
    int64_t step; /* a matrix's leading dimension, or a vector's increment */
    int64_t batch_stride;
};

#define AT(data, type, step) ((struct stored){data, type, step, 0})

struct batch {
    int64_t count;
    enum place place;
};

/* The last two take an entry point's parameter `batchCount`. */
#define SINGLE ((struct batch){1, PLACE_DEVICE})
#define STRIDED ((struct batch){batchCount, PLACE_DEVICE})
#define POINTED ((struct batch){batchCount, PLACE_POINTERS})

/* Gives op(matrix), which has `rows` and `columns`. `name` is the matrix's letter. */
enum status blas_matrix(char name, struct stored stored, cublasOperation_t op, int64_t rows, int64_t columns,
                        struct batch batch, struct matrix *matrix);

/* Gives a matrix of one column. With a negative increment it runs backwards from its far end. */
struct tensor blas_column(struct stored stored, int64_t length, struct batch batch);

enum status blas_coefficient(cublasHandle_t handle, const void *pointer, cudaDataType type,
                             struct coefficient *coefficient);

#endif
