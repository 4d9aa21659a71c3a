/* Run by the build: prints the real runtime's error codes as the rows of a C table. It needs no GPU and no driver. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

static void print_string(const char *text)
{
    putchar('"');
    for (; *text; text++)
        printf(strchr("\"\\\n", *text) ? "\\%03o" : "%c", *text);
    putchar('"');
}

int main(void)
{
    for (int code = cudaSuccess; code <= cudaErrorApiFailureBase; code++) {
        const char *name = cudaGetErrorName((cudaError_t)code);
        if (strncmp(name, "cuda", strlen("cuda")) != 0)
            continue;
        printf("{%d, \"%s\", ", code, name);
        print_string(cudaGetErrorString((cudaError_t)code));
        puts("},");
    }
    return 0;
}
