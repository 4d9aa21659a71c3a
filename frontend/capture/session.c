/* Runs a program with the capture library inside it, and keeps what it had finished if it is interrupted. */
#include "frontend/capture/session.h"

#include "common/array.h"
#include "common/child.h"
#include "frontend/capture/settings.h"
#include "frontend/sass/tools.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_NAME "libwarpclock-capture.so"
#define DRIVER_NAME "libcuda.so.1"
#define WITHOUT_A_GPU "or trace without a GPU by `warpclock emulate`"

enum { OLDEST_DRIVER_RELEASE = 12040 };

static bool check_driver(struct error *error)
{
    void *driver = dlopen(DRIVER_NAME, RTLD_LAZY);
    if (!driver)
        return fail(error, "no NVIDIA driver (" DRIVER_NAME " did not load); install one, " WITHOUT_A_GPU);
    int (*get_release)(int *) = (int (*)(int *))dlsym(driver, "cuDriverGetVersion"), release = 0;
    if (get_release && get_release(&release) == 0 && release < OLDEST_DRIVER_RELEASE)
        return fail(error,
                    "the NVIDIA driver supports CUDA %d.%d, and is too old: capture and measure need CUDA 12.4; "
                    "install driver 550 or later, " WITHOUT_A_GPU,
                    RELEASE_MAJOR(release), RELEASE_MINOR(release));
    return true;
}

/* Starting the driver takes up to a second, so this is asked only when something has gone wrong. */
static bool has_gpu(void)
{
    void *driver = dlopen(DRIVER_NAME, RTLD_LAZY);
    int (*initialize)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    return initialize && initialize(0) == 0;
}

static bool check_disassembler(struct error *error)
{
    char *tool = cuda_tool_find("nvdisasm", error);
    bool is_found = tool;
    free(tool);
    return is_found;
}

static bool make_folder(struct session *session, const char *prefix, struct error *error)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.XXXXXX", prefix);
    if (!mkdtemp(name) || !realpath(name, session->folder))
        return fail(error, "cannot write beside %s: %s; choose another place", prefix, strerror(errno));
    return true;
}

/* What the library says is more exact than how the program ended. */
static void read_failure(struct session *session)
{
    glob_t files;
    session_files(session, SUFFIX_FAILURE, &files);
    FILE *file = files.gl_pathc ? fopen(files.gl_pathv[0], "r") : NULL;
    char line[ERROR_MESSAGE_BYTES];
    if (file && fgets(line, sizeof line, file)) {
        error_set(&session->failure, "%.*s", (int)strcspn(line, "\n"), line);
        session->program_failed = false;
    }
    if (file)
        fclose(file);
    globfree(&files);
}

bool session_run(struct session *session, const struct session_options *options, enum session_mode mode,
                 const char *prefix, int output, struct error *error)
{
    char library[PATH_MAX];
    *session = (struct session){0};
    if (!check_driver(error) || !find_own_library(LIBRARY_NAME, library, error) ||
        (mode == SESSION_TRACE && !check_disassembler(error)) || !make_folder(session, prefix, error))
        return false;
    const struct variable variables[] = {
        {"CUDA_INJECTION64_PATH", library},
        {SETTING_FOLDER, session->folder},
        {SETTING_KERNEL, options->kernel_pattern ? options->kernel_pattern : ""},
        {SETTING_TIMING, mode == SESSION_TIME ? "1" : ""},
        {SETTING_WAIT_FOR_START, options->waits_for_start ? "1" : ""},
        {SETTING_SAMPLE, options->samples ? "1" : ""},
        {SETTING_NO_LISTING, options->omits_listing ? "1" : ""},
        {"NVTX_INJECTION64_PATH", library}, /* last, since timing leaves it out */
    };
    struct child child = {options->program, .variables = variables,
                          .variable_count = COUNT_OF(variables) - (mode == SESSION_TIME), .output = output};
    if (!child_run(&child, error)) {
        session_close(session);
        return false;
    }
    session->failure = child.ending;
    session->program_failed = child.ending.message[0];
    read_failure(session);
    return true;
}

void session_files(const struct session *session, const char *suffix, glob_t *files)
{
    char pattern[3 * PATH_MAX];
    size_t length = 0;
    for (const char *letter = session->folder; *letter; letter++) {
        if (strchr("*?[\\", *letter))
            pattern[length++] = '\\';
        pattern[length++] = *letter;
    }
    snprintf(pattern + length, sizeof pattern - length, "/*%s", suffix);
    *files = (glob_t){0};
    glob(pattern, 0, NULL, files);
}

void session_close(struct session *session)
{
    glob_t files;
    session_files(session, "", &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    rmdir(session->folder);
}

bool session_explain_silence(const struct session *session, const struct session_options *options, struct error *error)
{
    if (session->failure.message[0] && !session->program_failed)
        return fail(error, "%s", session->failure.message);
    if (!has_gpu())
        return fail(error,
                    "the driver finds no usable GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES, " WITHOUT_A_GPU);
    if (session->program_failed)
        return fail(error, "%s before any kernel ended; check that it runs by itself", session->failure.message);
    if (options->waits_for_start)
        return fail(error,
                    "%s launched no %skernel after cudaProfilerStart; call it (torch.cuda.profiler.start()), "
                    "or drop --profile-from-start off",
                    options->program[0], options->kernel_pattern ? "matching " : "");
    if (options->kernel_pattern)
        return fail(error, "no kernel matches --kernel %s; `warpclock measure` lists their names",
                    options->kernel_pattern);
    return fail(error, "%s launched no CUDA kernel; check that it uses the GPU", options->program[0]);
}
