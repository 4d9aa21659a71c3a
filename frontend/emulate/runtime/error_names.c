/* The names and descriptions of error codes. Programs compare and print these, so the build takes them from the real
 * runtime: see frontend/emulate/tools/list_errors.c. */
#include "frontend/emulate/runtime/runtime.h"

#define UNKNOWN_CODE "unrecognized error code"

static const struct error_row {
    int code;
    const char *name, *description;
} rows[] = {
#include "runtime/error_list.h"
};

static struct error_row row_of(cudaError_t error)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].code == (int)error)
            return rows[i];
    return (struct error_row){(int)error, UNKNOWN_CODE, UNKNOWN_CODE};
}

const char *cudaGetErrorName(cudaError_t error)
{
    return row_of(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return row_of(error).description;
}
