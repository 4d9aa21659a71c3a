/* Finds the driver and CUPTI, and fills the table of their functions. */
#include "frontend/capture/inject/libraries.h"

#include "common/array.h"
#include "frontend/capture/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#ifndef BUILT_WITH_TOOLKIT
#define BUILT_WITH_TOOLKIT NULL
#endif

enum { CUDA_MAJOR = CUDA_VERSION / 1000 };

struct cuda_functions cuda;

struct function {
    const char *name;
    void *pointer;
};

/* Twice, so that cuda.h can add its version suffixes first. */
#define QUOTE(name) #name
#define FUNCTION_ROW(name) {QUOTE(name), &cuda.name},

static bool resolve(void *library, const struct function *functions, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return fail(error, "the driver or CUPTI lacks %s; update them for CUDA %d", functions[i].name, CUDA_MAJOR);
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return true;
}

/* The bare name comes first, because it finds a copy that the program has already loaded. */
static void *open_cupti(void)
{
    static const char *const folders[] = {"extras/CUPTI/lib64", "lib64", "lib"};
    const char *roots[] = {getenv("CUDA_HOME"), getenv(SETTING_TOOLKIT), BUILT_WITH_TOOLKIT, "/usr/local/cuda"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "libcupti.so.%d", CUDA_MAJOR);
    void *library = dlopen(path, RTLD_LAZY);
    for (size_t root = 0; root < COUNT_OF(roots); root++) {
        for (size_t i = 0; !library && roots[root] && i < COUNT_OF(folders); i++) {
            snprintf(path, sizeof path, "%s/%s/libcupti.so.%d", roots[root], folders[i], CUDA_MAJOR);
            library = dlopen(path, RTLD_LAZY);
        }
    }
    return library;
}

bool libraries_open(struct error *error)
{
    static const struct function of_driver[] = {DRIVER_FUNCTIONS(FUNCTION_ROW)};
    static const struct function of_cupti[] = {CUPTI_FUNCTIONS(FUNCTION_ROW)};
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *cupti = open_cupti();
    if (!driver)
        return fail(error, "libcuda.so.1 did not load; install the NVIDIA driver");
    if (!cupti)
        return fail(error, "libcupti.so.%d was not found; set CUDA_HOME to a CUDA %d Toolkit, or run `make cuda-tools`",
                    CUDA_MAJOR, CUDA_MAJOR);
    return resolve(driver, of_driver, COUNT_OF(of_driver), error) &&
           resolve(cupti, of_cupti, COUNT_OF(of_cupti), error);
}

bool driver_did(CUresult result, const char *action, struct error *error)
{
    const char *name = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    cuda.cuGetErrorName(result, &name);
    return fail(error, "cannot %s (%s)", action, name ? name : "unknown error");
}

bool cupti_did(CUptiResult result, struct error *error)
{
    const char *name = NULL;
    if (result == CUPTI_SUCCESS)
        return true;
    cuda.cuptiGetResultString(result, &name);
    return fail(error, "CUPTI did not start (%s); run the program under no other profiler",
                name ? name : "unknown error");
}
