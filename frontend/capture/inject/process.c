/* This process's settings and files in the session. */
#include "frontend/capture/inject/process.h"

#include "frontend/capture/settings.h"
#include "traces/format.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SUFFIX_BYTES = 16, SLOTS = 256, THREADS_PER_SLOT = LIMIT_THREADS / SLOTS };

static char stem[PATH_MAX - MAX_SUFFIX_BYTES];
static pid_t original;
static uint32_t slot;

/* A process holds the first free slot until it ends. So processes that run side by side get different threads in the
 * trace, and one that starts after another has ended carries on that one's threads. */
static void take_slot(const char *folder)
{
    for (; slot + 1 < SLOTS; slot++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%u" SUFFIX_SLOT, folder, slot);
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0)
            return;
        close(file);
    }
}

bool process_start(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    original = getpid();
    const char *folder = getenv(SETTING_FOLDER);
    if (!folder)
        return false;
    snprintf(stem, sizeof stem, "%s/%012ld%09ld-%d", folder, (long)now.tv_sec, now.tv_nsec, (int)original);
    take_slot(folder);
    return true;
}

uint32_t process_thread(void)
{
    static atomic_uint thread_count;
    static _Thread_local uint32_t number; /* counts from 1 */
    if (!number)
        number = ++thread_count;
    return slot * THREADS_PER_SLOT + (number - 1) % THREADS_PER_SLOT;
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
