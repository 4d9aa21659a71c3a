/* This process's settings and files in the session. */
#ifndef FRONTEND_CAPTURE_INJECT_PROCESS_H
#define FRONTEND_CAPTURE_INJECT_PROCESS_H

#include "common/error.h"

#include <limits.h>
#include <stdint.h>

/* False outside a session. */
bool process_start(void);

bool process_setting_is_on(const char *name);
void process_path(const char *suffix, char path[PATH_MAX]);

/* A number under LIMIT_THREADS for the calling thread, which no thread of another running process has. */
uint32_t process_thread(void);

/* False in a forked child, which inherits our state and cannot use CUDA. */
bool process_is_original(void);

/* Tells the parent that the results lack something. The first report stands. */
void process_report(const struct error *error);

#endif
