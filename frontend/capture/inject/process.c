/* This process's settings and files in the session. */
#include "frontend/capture/inject/process.h"

#include "frontend/capture/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SUFFIX_BYTES = 16 };

static char stem[PATH_MAX - MAX_SUFFIX_BYTES];
static pid_t original;

bool process_start(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    original = getpid();
    const char *folder = getenv(SETTING_FOLDER);
    if (folder)
        snprintf(stem, sizeof stem, "%s/%012ld%09ld-%d", folder, (long)now.tv_sec, now.tv_nsec, (int)original);
    return folder;
}

bool process_setting_is_on(const char *name)
{
    const char *value = getenv(name);
    return value && value[0];
}

void process_path(const char *suffix, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s%s", stem, suffix);
}

bool process_is_original(void)
{
    return getpid() == original;
}

void process_report(const struct error *error)
{
    char path[PATH_MAX];
    process_path(SUFFIX_FAILURE, path);
    FILE *file = fopen(path, "wxe");
    if (file) {
        fprintf(file, "%s\n", error->message);
        fclose(file);
    }
}
