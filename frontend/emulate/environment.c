#include "frontend/emulate/environment.h"

#include "archs/parameters.h"
#include "archs/stock.h"
#include "common/numbers.h"
#include "common/text.h"
#include "common/version.h"
#include "frontend/emulate/python_report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RUNTIME_NAME "libwarpclock-runtime.so"

bool find_stand_ins(struct path *folder, struct error *error)
{
    if (!find_own_library(RUNTIME_NAME, folder->text, error))
        return false;
    *strrchr(folder->text, '/') = '\0';
    return true;
}

void environment_set(struct environment *environment, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value;
    if (vasprintf(&value, format, arguments) < 0)
        value = NULL;
    va_end(arguments);
    if (value && array_push(&environment->variables, (struct variable){name, value}))
        return;
    free(value);
    environment->lacked_memory = true;
}

static const char *inherited(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void put_first(struct environment *environment, const char *name, const char *folder)
{
    environment_set(environment, name, "%s%s%s", folder, *inherited(name) ? ":" : "", inherited(name));
}

/* Triton opens cuBLAS by these names and asks that very file for its calls, which preloading would not catch. */
static bool link_cublas(const struct path *stand_ins, const struct path *run_folder, struct error *error)
{
    static const char *const names[] = {"libcublas.so", "libcublasLt.so"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (symlink(folder_file(stand_ins, RUNTIME_NAME).text, folder_file(run_folder, names[i]).text) != 0)
            return fail_to_write(error, run_folder->text, errno);
    return true;
}

/* LD_PRELOAD cannot hold a path with a space, so it names the runtime, and the folder goes on the search path. */
static void set_libraries(struct environment *environment, const char *folder, const struct path *run_folder)
{
    const char *preloaded = inherited("LD_PRELOAD");
    environment_set(environment, "LD_PRELOAD", "%s%s%s", preloaded, *preloaded ? ":" : "", RUNTIME_NAME);
    char folders[2 * PATH_MAX] = "";
    text_append(folders, sizeof folders, "%s:%s", folder, run_folder->text);
    put_first(environment, "LD_LIBRARY_PATH", folders);
    environment_set(environment, "NVTX_INJECTION64_PATH", "%s/%s", folder, RUNTIME_NAME);
    /* Triton and torch.compile link small libraries against the driver while the program runs. */
    put_first(environment, "LIBRARY_PATH", folder);
    environment_set(environment, "TRITON_LIBCUDA_PATH", "%s", folder);
}

/* Of all that can sway an autotuner: each key of the card, sampling, and the simulator's version. */
static uint64_t tuning_digest(const struct arch *arch, bool samples)
{
    uint64_t digest = samples;
    for (const char *at = WARPCLOCK_VERSION; *at; at++)
        digest = mix_bits(digest + (uint64_t)*at);
    for (size_t i = 0; i < parameter_count; i++)
        digest = mix_bits(digest + value_digest(&parameters[i], arch));
    return digest;
}

/* Triton and Inductor keep their autotuners' choices on disk, under keys that do not tell all cards apart. So each
 * virtual card has folders of its own, which no real card reads, and nothing is shared through a server. */
static void set_compiler_caches(struct environment *environment, const struct arch *arch, bool samples)
{
    static const char *const shared_caches[] = {
        "TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE", "TORCHINDUCTOR_BUNDLED_AUTOTUNE_REMOTE_CACHE",
        "TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE", "TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE"};
    struct path folder = {""};
    if (*inherited("XDG_CACHE_HOME"))
        text_append(folder.text, sizeof folder.text, "%s", inherited("XDG_CACHE_HOME"));
    else
        text_append(folder.text, sizeof folder.text, "%s/.cache", *inherited("HOME") ? inherited("HOME") : ".");
    text_append(folder.text, sizeof folder.text, "/warpclock/card-%016" PRIx64, tuning_digest(arch, samples));
    environment_set(environment, "WARPCLOCK_CARD_CACHE", "%s", folder.text);
    environment_set(environment, "TRITON_CACHE_DIR", "%s/triton", folder.text);
    environment_set(environment, "TORCHINDUCTOR_CACHE_DIR", "%s/inductor", folder.text);
    environment_set(environment, "TRITON_CACHE_MANAGER", "triton.runtime.cache:FileCacheManager");
    for (size_t i = 0; i < COUNT_OF(shared_caches); i++)
        environment_set(environment, shared_caches[i], "0");
}

/* Python imports the sitecustomize.py that comes first on its path. python/warpclock_guest/host.py reads the rest. */
static void set_python(struct environment *environment, const char *folder, const struct arch *arch, bool samples,
                       const struct path *run_folder)
{
    struct path package = {""};
    text_append(package.text, sizeof package.text, "%s/python", folder);
    put_first(environment, "PYTHONPATH", package.text);
    environment_set(environment, "WARPCLOCK_STAND_INS", "%s", folder);
    environment_set(environment, "WARPCLOCK_CARD", "%s", arch->name);
    environment_set(environment, "WARPCLOCK_TARGET", "%u", arch->target_sm);
    environment_set(environment, "WARPCLOCK_SAMPLES", "%d", samples);
    environment_set(environment, "WARPCLOCK_REPORT", "%s", python_report_path(run_folder).text);
}

bool environment_prepare(struct environment *environment, const struct arch *arch, bool samples,
                         const struct path *run_folder, struct error *error)
{
    struct path folder;
    if (!find_stand_ins(&folder, error) || !link_cublas(&folder, run_folder, error))
        return false;
    set_libraries(environment, folder.text, run_folder);
    set_compiler_caches(environment, arch, samples);
    set_python(environment, folder.text, arch, samples, run_folder);
    return !environment->lacked_memory || fail_out_of_memory(error);
}

void environment_free(struct environment *environment)
{
    for (size_t i = 0; i < environment->variables.count; i++)
        free((char *)environment->variables.items[i].value);
    array_free(&environment->variables);
}
