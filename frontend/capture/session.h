/* Runs a program with the capture library inside it, and gathers the files that its processes leave. */
#ifndef FRONTEND_CAPTURE_SESSION_H
#define FRONTEND_CAPTURE_SESSION_H

#include "common/error.h"

#include <glob.h>
#include <limits.h>

enum session_mode { SESSION_TRACE, SESSION_TIME };

struct session_options {
    char *const *program;       /* its name and arguments, ending with NULL */
    const char *kernel_pattern; /* or NULL */
    bool waits_for_start;       /* nothing counts before cudaProfilerStart */
    bool omits_listing, samples;
};

struct session {
    char folder[PATH_MAX];
    bool program_failed;
    struct error failure; /* why the results are incomplete; empty if they are not */
};

/* The folder's name starts with `prefix`. The program's standard output goes to the descriptor `output`. A program
 * that crashes or is interrupted is no error: see `failure`. After success, close the session. */
bool session_run(struct session *session, const struct session_options *options, enum session_mode mode,
                 const char *prefix, int output, struct error *error);
void session_close(struct session *session);

/* The files with one of the suffixes in settings.h, oldest process first. Release them with globfree. */
void session_files(const struct session *session, const char *suffix, glob_t *files);

/* Says why no process left a file. Always false. */
bool session_explain_silence(const struct session *session, const struct session_options *options, struct error *error);

#endif
