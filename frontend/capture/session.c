/* Runs a program with the capture library inside it. Signals are taken in turn rather than by handlers, so that this
 * process outlives an interrupted program and can keep what it had finished. */
#include "frontend/capture/session.h"

#include "common/array.h"
#include "frontend/capture/settings.h"
#include "frontend/sass/tools.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libwarpclock-capture.so"
#define DRIVER_NAME "libcuda.so.1"
#define WITHOUT_A_GPU "or trace without a GPU by `warpclock emulate`"

struct variable {
    const char *name, *value;
};

static bool find_library(char path[PATH_MAX], struct error *error)
{
    static const char *const places[] = {"", "/../lib/warpclock"};
    char program[PATH_MAX], candidate[2 * PATH_MAX];
    const char *folder = realpath("/proc/self/exe", program) ? dirname(program) : ".";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(candidate, sizeof candidate, "%s%s/" LIBRARY_NAME, folder, places[i]);
        if (realpath(candidate, path))
            return true;
    }
    return fail(error, LIBRARY_NAME " is not in %s; install the CUDA Toolkit (`make cuda-tools`) and run `make` again",
                folder);
}

static bool check_driver(struct error *error)
{
    return dlopen(DRIVER_NAME, RTLD_LAZY) ||
           fail(error, "no NVIDIA driver (" DRIVER_NAME " did not load); install one, " WITHOUT_A_GPU);
}

/* Starting the driver takes up to a second, so this is asked only when something has gone wrong. */
static bool has_gpu(void)
{
    void *driver = dlopen(DRIVER_NAME, RTLD_LAZY);
    int (*initialize)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    return initialize && initialize(0) == 0;
}

/* Tracing needs nvdisasm. Timing only takes its place as a hint of where CUPTI is. */
static bool find_toolkit(enum session_mode mode, char folder[PATH_MAX], struct error *error)
{
    char path[PATH_MAX];
    char *tool = ((void)error, NULL); /* TOOLKIT */
    snprintf(folder, PATH_MAX, "%s", tool && realpath(tool, path) ? dirname(dirname(path)) : "");
    bool is_enough = tool || mode == SESSION_TIME;
    free(tool);
    return is_enough;
}

static bool make_folder(struct session *session, const char *prefix, struct error *error)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s.XXXXXX", prefix);
    if (!mkdtemp(name) || !realpath(name, session->folder))
        return fail(error, "cannot write beside %s: %s; choose another place", prefix, strerror(errno));
    return true;
}

static bool is_among(const char *entry, const struct variable *variables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(variables[i].name);
        if (strncmp(entry, variables[i].name, length) == 0 && entry[length] == '=')
            return true;
    }
    return false;
}

/* Returns an errno value. */
static int spawn(pid_t *child, char *const *program, const struct variable *variables, size_t count, int output,
                 const sigset_t *mask)
{
    size_t inherited = 0, used = 0;
    while (environ[inherited])
        inherited++;
    char **entries = calloc(count + inherited + 1, sizeof *entries);
    if (!entries)
        return ENOMEM;
    while (used < count && asprintf(&entries[used], "%s=%s", variables[used].name, variables[used].value) >= 0)
        used++;
    size_t owned = used;
    for (size_t i = 0; i < inherited; i++)
        if (!is_among(environ[i], variables, count))
            entries[used++] = environ[i];

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int status = owned == count ? posix_spawnp(child, program[0], &actions, &attributes, program, entries) : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < owned; i++)
        free(entries[i]);
    free(entries);
    return status;
}

/* A first interruption is passed on, unless the terminal has sent it to the program too. A second one kills. */
static void await(struct session *session, pid_t child, const sigset_t *signals)
{
    int status = 0, interruption = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t received;
        const struct timespec patience = {.tv_sec = 1}; /* SIGCHLD may be ignored, by inheritance */
        if (sigtimedwait(signals, &received, &patience) < 0 || received.si_signo == SIGCHLD)
            continue;
        if (interruption || received.si_code != SI_KERNEL)
            kill(child, interruption ? SIGKILL : received.si_signo);
        interruption = received.si_signo;
    }
    if (interruption)
        error_set(&session->failure, "the program was interrupted (%s)", strsignal(interruption));
    else if (WIFSIGNALED(status))
        error_set(&session->failure, "the program was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        error_set(&session->failure, "the program exited with status %d", WEXITSTATUS(status));
    session->program_failed = session->failure.message[0];
}

static bool run_program(struct session *session, char *const *program, const struct variable *variables, size_t count,
                        int output, struct error *error)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    pid_t child = 0;
    int status = spawn(&child, program, variables, count, output, &before);
    if (status == 0)
        await(session, child, &signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 || fail(error, "cannot run %s: %s; check its name and path", program[0], strerror(status));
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
    char library[PATH_MAX], toolkit[PATH_MAX];
    *session = (struct session){0};
    if (!check_driver(error) || !find_library(library, error) || !find_toolkit(mode, toolkit, error) ||
        !make_folder(session, prefix, error))
        return false;
    const struct variable variables[] = {
        {"CUDA_INJECTION64_PATH", library},
        {SETTING_FOLDER, session->folder},
        {SETTING_TOOLKIT, toolkit},
        {SETTING_KERNEL, options->kernel_pattern ? options->kernel_pattern : ""},
        {SETTING_TIMING, mode == SESSION_TIME ? "1" : ""},
        {SETTING_WAIT_FOR_START, options->waits_for_start ? "1" : ""},
        {SETTING_NO_LISTING, options->omits_listing ? "1" : ""},
        {"NVTX_INJECTION64_PATH", library}, /* last, since timing leaves it out */
    };
    if (!run_program(session, options->program, variables, COUNT_OF(variables) - (mode == SESSION_TIME), output,
                     error)) {
        session_close(session);
        return false;
    }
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
