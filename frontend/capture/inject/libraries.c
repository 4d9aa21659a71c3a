/* Finds the driver and CUPTI, and fills the table of their functions. */
#include "frontend/capture/inject/libraries.h"

#include "common/array.h"
#include "common/numbers.h"
#include "common/text.h"
#include "frontend/sass/tools.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#ifndef BUILT_WITH_TOOLKIT
#define BUILT_WITH_TOOLKIT NULL
#endif

/* CUPTI's library is named after its major release, and needs a driver of that or a later one. */
enum { OLDEST_CUPTI_MAJOR = 12, NEWEST_CUPTI_MAJOR = 13 };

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
            return fail(error, "the driver or CUPTI lacks %s; update them to CUDA 12.4 or later", functions[i].name);
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return true;
}

unsigned driver_release(void)
{
    int release = 0;
    cuda.cuDriverGetVersion(&release);
    return (unsigned)release;
}

/* Before CUDA 13, CUPTI counted its versions by itself. */
unsigned cupti_release(void)
{
    enum { FIRST_OF_CUDA_12 = 19, FIRST_OF_CUDA_13 = 130000 };
    static const unsigned releases[] = {12000, 12020, 12030, 12040, 12050, 12060, 12070, 12080, 12090};
    uint32_t version = 0;
    cuda.cuptiGetVersion(&version);
    if (version >= FIRST_OF_CUDA_13)
        return version / 100 * 10;
    return releases[min_u64(version - FIRST_OF_CUDA_12, COUNT_OF(releases) - 1)];
}

static void *open_in_toolkit(const char *root, const char *name)
{
    static const char *const folders[] = {"extras/CUPTI/lib64", "lib64", "lib", "targets/x86_64-linux/lib"};
    void *library = NULL;
    for (size_t i = 0; !library && root && root[0] && i < COUNT_OF(folders); i++) {
        char *path = text_format("%s/%s/%s", root, folders[i], name);
        library = path ? dlopen(path, RTLD_LAZY) : NULL;
        free(path);
    }
    return library;
}

static void *open_in_any_toolkit(const char *name)
{
    char path[PATH_MAX];
    tool_paths tools = {0};
    cuda_tool_list("nvcc", &tools);
    cuda_tool_list("nvdisasm", &tools);
    void *library = open_in_toolkit(getenv("CUDA_HOME"), name);
    for (size_t i = 0; !library && i < tools.count; i++)
        if (realpath(tools.items[i], path))
            library = open_in_toolkit(dirname(dirname(path)), name);
    tool_paths_free(&tools);
    return library ? library : open_in_toolkit(BUILT_WITH_TOOLKIT, name);
}

/* The newest, up to that major release. With RTLD_NOLOAD, only one that the program has loaded. */
static void *open_cupti(unsigned newest_major, int flags)
{
    void *library = NULL;
    for (unsigned major = newest_major; !library && major >= OLDEST_CUPTI_MAJOR; major--) {
        char name[NAME_MAX];
        snprintf(name, sizeof name, "libcupti.so.%u", major);
        library = dlopen(name, RTLD_LAZY | flags);
        if (!library && !flags)
            library = open_in_any_toolkit(name);
    }
    return library;
}

static bool fail_for_old_driver(unsigned cupti, struct error *error)
{
    unsigned driver = driver_release();
    return fail(
        error,
        "the NVIDIA driver supports CUDA %u.%u, and is too old for the CUPTI of CUDA %u.%u; update the driver, or "
        "set CUDA_HOME to a CUDA %u.%u Toolkit",
        RELEASE_MAJOR(driver), RELEASE_MINOR(driver), RELEASE_MAJOR(cupti), RELEASE_MINOR(cupti), RELEASE_MAJOR(driver),
        RELEASE_MINOR(driver));
}

/* A CUPTI that the program brought matches its CUDA runtime, so that comes first. */
bool libraries_open(struct error *error)
{
    static const struct function of_driver[] = {DRIVER_FUNCTIONS(FUNCTION_ROW)};
    static const struct function of_cupti[] = {CUPTI_FUNCTIONS(FUNCTION_ROW)};
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver)
        return fail(error, "libcuda.so.1 did not load; install the NVIDIA driver");
    if (!resolve(driver, of_driver, COUNT_OF(of_driver), error))
        return false;
    unsigned major = RELEASE_MAJOR(driver_release());
    void *cupti = open_cupti(major, RTLD_NOLOAD);
    if (!cupti)
        cupti = open_cupti(major, 0);
    if (cupti)
        return resolve(cupti, of_cupti, COUNT_OF(of_cupti), error);
    if (open_cupti(NEWEST_CUPTI_MAJOR, 0))
        return fail_for_old_driver(NEWEST_CUPTI_MAJOR * 1000, error);
    return fail(error, "libcupti.so.%u was not found; set CUDA_HOME to a CUDA %u Toolkit with CUPTI", major, major);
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
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return fail(error, "CUPTI has another client; run the program under no other profiler");
    if (cupti_release() > driver_release())
        return fail_for_old_driver(cupti_release(), error);
    cuda.cuptiGetResultString(result, &name);
    return fail(error, "CUPTI did not start (%s); check that it supports this GPU, and that no other profiler runs",
                name ? name : "unknown error");
}
