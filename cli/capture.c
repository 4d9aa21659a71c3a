/* `warpclock capture`: traces a program on the GPU at hand, and joins its processes' parts into one trace. */
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "cli/region.h"
#include "common/names.h"
#include "common/units.h"
#include "frontend/capture/settings.h"
#include "frontend/capture/timings.h"

#include "traces/writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_COLUMNS = 100 };

struct totals {
    uint64_t launches, untraced, repeats, cut, warp_instructions;
};

static bool join_parts(struct trace_writer *writer, const struct session *session, struct error *error)
{
    glob_t parts;
    bool is_done = true;
    session_files(session, SUFFIX_PART, &parts);
    for (size_t i = 0; is_done && i < parts.gl_pathc; i++)
        is_done = trace_writer_append_part(writer, parts.gl_pathv[i], error);
    globfree(&parts);
    return is_done;
}

static void warn_of_untraced(const struct launch *launch, const char *const *warned, size_t warned_count)
{
    for (size_t i = 0; i < warned_count; i++)
        if (strcmp(warned[i], launch->name) == 0)
            return;
    char *name = allocated(name_shortened(launch->name, NAME_COLUMNS));
    print_message("warning: %s was not traced: %s", name, launch->untraced_reason);
    free(name);
}

/* Names each kernel that was not traced, once. */
static struct totals review(const struct trace_writer *writer)
{
    struct totals totals = {0};
    const char **warned = allocated(calloc(trace_writer_operation_count(writer) + 1, sizeof *warned));
    for (uint32_t i = 0; i < trace_writer_operation_count(writer); i++) {
        const struct operation *operation = trace_writer_operation(writer, i);
        if (operation->kind != OPERATION_LAUNCH)
            continue;
        totals.launches++;
        totals.warp_instructions += operation->launch.warp_instructions;
        totals.cut += operation->launch.weight > 1;
        const char *reason = operation->launch.untraced_reason;
        if (reason && strcmp(reason, REPEATED_LAUNCH) == 0) {
            totals.repeats++;
        } else if (reason) {
            warn_of_untraced(&operation->launch, warned, totals.untraced);
            warned[totals.untraced++] = operation->launch.name;
        }
    }
    free(warned);
    return totals;
}

/* What capture cannot follow stands in the trace as a launch, but a real kernel has registers. */
static bool is_mark(const struct launch *launch)
{
    return !launch->registers_per_thread;
}

static void attach_timings(struct trace_writer *writer, struct timings *timings)
{
    size_t start = 0, missed = 0;
    for (uint32_t i = 0; i < trace_writer_operation_count(writer); i++) {
        const struct operation *operation = trace_writer_operation(writer, i);
        double duration_ns = 0;
        if (operation->kind != OPERATION_HOST_WAIT && timings_take(timings, operation, &start, &duration_ns))
            trace_writer_set_measured(writer, i, duration_ns);
        else
            missed += operation->kind == OPERATION_LAUNCH && !is_mark(&operation->launch);
    }
    if (missed)
        print_message("warning: %zu of the launches did not recur in the second run, and have no measured time",
                      missed);
}

/* The program has printed its results once already. */
static bool measure(struct trace_writer *writer, const struct session_options *options, const char *prefix,
                    struct error *error)
{
    struct session session;
    struct timings timings;
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool has_run = session_run(&session, options, SESSION_TIME, prefix, nowhere, error);
    close(nowhere);
    if (!has_run)
        return false;
    bool is_read = timings_read(&timings, &session, options, error);
    session_close(&session);
    if (!is_read)
        return false;
    attach_timings(writer, &timings);
    timings_free(&timings);
    return !session.failure.message[0] || fail(error, "%s", session.failure.message);
}

/* Takes the writer. */
static bool finish(struct trace_writer *writer, const struct session *session, const struct session_options *options,
                   const struct arguments *arguments, struct error *error)
{
    const char *path = option_value(arguments, "output");
    const char *failure = session->failure.message[0] ? session->failure.message : NULL;
    struct totals totals = review(writer);
    if (!totals.launches) {
        trace_writer_discard(writer);
        return session_explain_silence(session, options, error);
    }
    if (!failure && option_is_given(arguments, "measure") && !measure(writer, options, path, error))
        print_message("warning: the second run failed, so times may be missing: %s", error->message);
    if (!trace_writer_seal(writer, "capture", failure, error))
        return false;
    if (failure)
        return fail(error, "%s; %s holds the launches up to then (%s) and is marked incomplete", failure, path,
                    format_count((double)totals.launches).text);
    print_message("wrote %s: %s of %s launches traced, %s warp instructions", path,
                  format_count((double)(totals.launches - totals.untraced - totals.repeats)).text,
                  format_count((double)totals.launches).text, format_count((double)totals.warp_instructions).text);
    if (options->samples)
        print_message("sampled: %s launches repeat a traced one, and %s keep only their first blocks",
                      format_count((double)totals.repeats).text, format_count((double)totals.cut).text);
    return true;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct session_options options;
    struct session session;
    if (!region_options(arguments, &options, error))
        return STATUS_WRONG_USAGE;
    options.omits_listing = option_is_given(arguments, "no-listing");
    options.samples = option_is_given(arguments, "sample");
    const char *path = option_value(arguments, "output");
    struct trace_writer *writer = trace_writer_create(path, error);
    bool has_run = writer && session_run(&session, &options, SESSION_TRACE, path, STDOUT_FILENO, error);
    bool is_joined = has_run && join_parts(writer, &session, error);
    if (has_run)
        session_close(&session);
    if (is_joined)
        return status_of(finish(writer, &session, &options, arguments, error));
    trace_writer_discard(writer);
    return STATUS_FAILED;
}

static const struct option_row options[] = {
    {"output", "FILE", "the trace to write", .letter = 'o', .is_required = true},
    REGION_OPTIONS,
    {.name = "measure", .help = "run the program again, untouched, and record each kernel's duration"},
    {.name = "sample", .help = "leave out repeated launches, and most blocks of large grids"},
    {.name = "no-listing", .help = "leave out the text of the instructions; predictions do not change"},
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .summary = "trace a CUDA or PyTorch program on a real GPU",
    .usage = "-o T.wct [OPTIONS] -- PROGRAM [ARGS]",
    .description =
        "Runs an unmodified program and records every warp's instructions and addresses, with its copies and\n"
        "streams. It needs a GPU from Turing to Hopper, and the CUDA Toolkit's nvdisasm and CUPTI.\n",
    .syntax = {options, .takes_program = true},
    .run = run,
};
