/* Finds and runs the CUDA Toolkit's programs. */
#include "frontend/sass/tools.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, PREFERRED_RELEASE = 13000 };

static bool is_listed(const tool_paths *paths, const char *path)
{
    struct stat file, listed;
    for (size_t i = 0; i < paths->count; i++)
        if (stat(path, &file) == 0 && stat(paths->items[i], &listed) == 0 && file.st_dev == listed.st_dev &&
            file.st_ino == listed.st_ino)
            return true;
    return false;
}

void cuda_tool_list(const char *name, tool_paths *paths)
{
    const struct {
        const char *folders, *below;
    } places[] = {
        {getenv("PATH"), ""},
        {getenv("CUDA_HOME"), "/bin"},
        {getenv("CUDA_TOOLS_DIR"), "/bin"},
        {getenv("HOME"), "/.local/share/warpclock/cuda/bin"},
        {"/usr/local/cuda", "/bin"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        for (const char *folder = places[i].folders; folder && *folder; folder += *folder == ':') {
            size_t length = strcspn(folder, ":");
            char *path = length ? text_format("%.*s%s/%s", (int)length, folder, places[i].below, name) : NULL;
            if (!path || access(path, X_OK) != 0 || is_listed(paths, path) || !array_push(paths, path))
                free(path);
            folder += length;
        }
    }
}

void tool_paths_free(tool_paths *paths)
{
    array_free_all(paths);
}

unsigned cuda_tool_release(const char *path)
{
    static const char lead[] = ", release ";
    struct error ignored;
    char *text = cuda_tool_output((char *[]){(char *)path, "--version", NULL}, -1, &ignored);
    char *at = text ? strstr(text, lead) : NULL;
    unsigned long major = at ? strtoul(at + strlen(lead), &at, 10) : 0;
    unsigned long minor = at && *at == '.' ? strtoul(at + 1, NULL, 10) : 0;
    free(text);
    return (unsigned)(major * 1000 + minor * 10);
}

static size_t best_copy(const tool_paths *paths)
{
    size_t best = 0;
    unsigned best_release = 0;
    for (size_t i = 0; paths->count > 1 && i < paths->count && best_release < PREFERRED_RELEASE; i++) {
        unsigned release = cuda_tool_release(paths->items[i]);
        if (release > best_release) {
            best = i;
            best_release = release;
        }
    }
    return best;
}

char *cuda_tool_find(const char *name, struct error *error)
{
    tool_paths paths = {0};
    cuda_tool_list(name, &paths);
    char *path = paths.count ? strdup(paths.items[best_copy(&paths)]) : NULL;
    tool_paths_free(&paths);
    if (!path)
        error_set(error,
                  "%s was not found; run `make cuda-tools` in warpclock's source folder, which needs no GPU, or put a "
                  "CUDA Toolkit on PATH",
                  name);
    return path;
}

static char *read_to_end(int file)
{
    ARRAY(char) text = {0};
    while (array_reserve(&text, text.count + READ_BYTES + 1)) {
        ssize_t bytes = read(file, text.items + text.count, READ_BYTES);
        if (bytes > 0) {
            text.count += (size_t)bytes;
        } else if (bytes == 0 || errno != EINTR) {
            text.items[text.count] = '\0';
            return text.items;
        }
    }
    array_free(&text);
    return NULL;
}

static int start(char *const arguments[], int input, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    int failure = posix_spawn(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* A traced program may reap children itself. The status is lost then, and the output has to speak for itself. */
static bool ended_well(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

char *cuda_tool_output(char *const arguments[], int input, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(error, "cannot run %s: %s", arguments[0], strerror(errno));
        return NULL;
    }
    pid_t child = 0;
    int failure = start(arguments, input, ends[1], &child);
    close(ends[1]);
    char *output = failure ? NULL : read_to_end(ends[0]);
    close(ends[0]);
    if (!failure && ended_well(child) && output)
        return output;
    if (output)
        error_set(error, "%s failed: %.*s", arguments[0], (int)strcspn(output, "\n"), output);
    else
        error_set(error, "cannot run %s: %s", arguments[0], strerror(failure ? failure : ENOMEM));
    free(output);
    return NULL;
}
