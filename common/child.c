/* Signals are taken in turn rather than by handlers, so that this process can clean up after an interruption. */
#include "common/child.h"

#include "common/array.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool find_own_library(const char *name, char path[PATH_MAX], struct error *error)
{
    static const char *const places[] = {"", "/../lib/warpclock"};
    char program[PATH_MAX], candidate[2 * PATH_MAX];
    const char *folder = realpath("/proc/self/exe", program) ? dirname(program) : ".";
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        snprintf(candidate, sizeof candidate, "%s%s/%s", folder, places[i], name);
        if (realpath(candidate, path))
            return true;
    }
    return fail(error, "%s is not in %s; install the CUDA Toolkit (`make cuda-tools`) and run `make` again", name,
                folder);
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
static int spawn(const struct child *child, pid_t *process, const sigset_t *mask)
{
    const struct variable *variables = child->variables;
    size_t count = child->variable_count;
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
    posix_spawn_file_actions_adddup2(&actions, child->output, STDOUT_FILENO);
    if (child->messages)
        posix_spawn_file_actions_adddup2(&actions, child->messages, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const char *path = child->path ? child->path : child->arguments[0];
    int status =
        owned == count ? posix_spawnp(process, path, &actions, &attributes, child->arguments, entries) : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (size_t i = 0; i < owned; i++)
        free(entries[i]);
    free(entries);
    return status;
}

/* A first interruption is passed on, unless the terminal has sent it to the program too. A second one kills. */
static void await(struct child *child, pid_t process, const sigset_t *signals)
{
    int status = 0, interruption = 0;
    while (waitpid(process, &status, WNOHANG) == 0) {
        siginfo_t received;
        const struct timespec patience = {.tv_sec = 1}; /* SIGCHLD may be ignored, by inheritance */
        if (sigtimedwait(signals, &received, &patience) < 0 || received.si_signo == SIGCHLD)
            continue;
        if (interruption || received.si_code != SI_KERNEL)
            kill(process, interruption ? SIGKILL : received.si_signo);
        interruption = received.si_signo;
    }
    if (interruption)
        error_set(&child->ending, "the program was interrupted (%s)", strsignal(interruption));
    else if (WIFSIGNALED(status))
        error_set(&child->ending, "the program was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        error_set(&child->ending, "the program exited with status %d", WEXITSTATUS(status));
    child->was_interrupted = interruption;
}

bool child_run(struct child *child, struct error *error)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals, watched[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    child->ending.message[0] = '\0';
    pid_t process = 0;
    int status = spawn(child, &process, &before);
    if (status == 0)
        await(child, process, &signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 ||
           fail(error, "cannot run %s: %s; check its name and path", child->arguments[0], strerror(status));
}
