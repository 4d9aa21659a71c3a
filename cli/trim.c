/* warpclock trim: copies a trace with fewer kernels, or without the text of their instructions. */
#include "cli/command.h"
#include "cli/output/terminal.h"
#include "common/names.h"
#include "common/text.h"
#include "traces/copy.h"

#include <string.h>

/* `range` is a path from the outermost NVTX range, or NULL for the whole trace. */
static bool is_within(const struct operation *operation, const char *range)
{
    return !range || (operation->range && text_starts_with(operation->range, range) &&
                      strchr("/", operation->range[strlen(range)]));
}

static bool trim(struct trace *trace, const struct name_filter *filter, const struct arguments *arguments,
                 struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    bool *keeps = allocated(calloc((size_t)summary->operation_count + 1, sizeof *keeps));
    const char *range = option_value(arguments, "range");
    bool keeps_a_launch = false;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        keeps[i] = is_within(operation, range) &&
                   (operation->kind != OPERATION_LAUNCH || name_filter_keeps(filter, operation->launch.name));
        keeps_a_launch |= keeps[i] && operation->kind == OPERATION_LAUNCH;
    }
    struct copy_options options = {keeps, option_is_given(arguments, "no-listing"),
                                   .source_root = option_value(arguments, "source-root")};
    bool ok = keeps_a_launch || (!filter->is_set && !range)
                  ? trace_write_copy(trace, option_value(arguments, "output"), options, summary->producer,
                                     summary->incomplete_reason, error)
                  : fail(error, "no kernel in %s matches '%s'; 'warpclock info' lists them",
                         arguments->operands.items[0], range ? range : option_value(arguments, "kernel"));
    free(keeps);
    return ok;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct name_filter filter = {0};
    if (!name_filter_compile(&filter, option_value(arguments, "kernel"), error))
        return STATUS_WRONG_USAGE;
    struct trace *trace = trace_open(arguments->operands.items[0], error);
    bool ok = trace && trim(trace, &filter, arguments, error);
    trace_close(trace);
    name_filter_free(&filter);
    return status_of(ok);
}

static const struct option_row options[] = {
    {"output", "FILE", "the trace to write, which may be the one read", .letter = 'o', .is_required = true},
    {.name = "kernel", .value = "REGEX", .help = "keep only the launches whose name matches"},
    {.name = "range", .value = "NAME", .help = "keep only what lies in this NVTX range; OUTER/INNER if it is nested"},
    {.name = "no-listing", .help = "leave out the text of the instructions; predictions do not change"},
    {.name = "source-root", .value = "DIR", .help = "name source files relative to DIR, and others without a folder"},
    {0},
};

const struct command trim_command = {
    .name = "trim",
    .summary = "copy part of a trace, for sharing",
    .usage = "IN.wct -o OUT.wct [OPTIONS]",
    .description = "Copies a trace. Copies, waits and the order of what is kept stay as they were.\n",
    .syntax = {options, .min_operands = 1, .max_operands = 1},
    .run = run,
};
