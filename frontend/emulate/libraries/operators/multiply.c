#include "frontend/emulate/libraries/operators/multiply.h"

#include "frontend/emulate/core/context.h"

#include <cblas.h>
#include <dlfcn.h>

#define OPENBLAS "libopenblas.so.0"

/* OpenBLAS is opened on its own. Were it linked, its symbols would take the place of the program's own BLAS. It gets
 * one thread, since the rounding of a sum would otherwise depend on the number of cores. */
static void *openblas_function(const char *name)
{
    static void *library;
    if (!library) {
        library = dlopen(OPENBLAS, RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
        if (!library)
            core_stop(
                "library calls get their values from OpenBLAS: %s; install it (libopenblas0 on Debian and Ubuntu)",
                dlerror());
        ((void (*)(int))openblas_function("openblas_set_num_threads"))(1);
    }
    return must_have(dlsym(library, name));
}

static enum CBLAS_TRANSPOSE order_of(struct factor factor)
{
    return factor.is_transposed ? CblasTrans : CblasNoTrans;
}

static int checked(int64_t size)
{
    if (size > INT_MAX)
        core_stop("a matrix of over 2^31 rows or columns is too large to compute; use --sample");
    return (int)size;
}

void multiply_add(int64_t m, int64_t n, int64_t k, struct factor a, struct factor b, double *sums)
{
    static __typeof__(cblas_dgemm) *dgemm;
    if (!dgemm)
        dgemm = openblas_function("cblas_dgemm");
    if (m && n && k)
        dgemm(CblasRowMajor, order_of(a), order_of(b), checked(m), checked(n), checked(k), 1, a.values,
              a.is_transposed ? m : k, b.values, b.is_transposed ? k : n, 1, sums, n);
}

void multiply_add_complex(int64_t m, int64_t n, int64_t k, struct factor a, struct factor b, double *sums)
{
    static const double one[] = {1, 0};
    __typeof__(cblas_zgemm) *zgemm = openblas_function("cblas_zgemm");
    if (m && n && k)
        zgemm(CblasRowMajor, order_of(a), order_of(b), checked(m), checked(n), checked(k), one, a.values,
              a.is_transposed ? m : k, b.values, b.is_transposed ? k : n, one, sums, n);
}
