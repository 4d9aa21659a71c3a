/* Finds and runs the CUDA Toolkit's programs. */
#include "frontend/sass/tools.h"

#include "common/array.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

static char *program_in(const char *folder, size_t folder_length, const char *below, const char *name)
{
    char *path = NULL;
    if (folder_length == 0 || asprintf(&path, "%.*s%s/%s", (int)folder_length, folder, below, name) < 0)
        return NULL;
    if (access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *cuda_tool_find(const char *name, struct error *error)
{
    const struct {
        const char *folders, *below;
    } places[] = {
        {getenv("PATH"), ""},
        {getenv("CUDA_HOME"), "/bin"},
        {getenv("HOME"), "/.local/share/warpclock/cuda/bin"},
        {"/usr/local/cuda", "/bin"},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        for (const char *folder = places[i].folders; folder && *folder; folder += *folder == ':') {
            size_t length = strcspn(folder, ":");
            char *path = program_in(folder, length, places[i].below, name);
            if (path)
                return path;
            folder += length;
        }
    }
    error_set(error,
              "%s was not found; run `make cuda-tools` in warpclock's source folder, which needs no GPU, or put a CUDA "
              "Toolkit on PATH",
              name);
    return NULL;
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
