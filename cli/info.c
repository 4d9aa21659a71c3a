/* warpclock info: describes a trace, lists its code, dumps a warp, or checks every byte. */
#include "cli/command.h"
#include "cli/info/views.h"
#include "cli/output/terminal.h"
#include "common/names.h"
#include "traces/format.h"
#include "traces/operation_record.h"
#include "traces/survey.h"

#include <ctype.h>
#include <inttypes.h>

#define EVERY_LAUNCH UINT64_MAX

struct request {
    struct name_filter filter;
    uint64_t launch, block, warp;
    bool wants_json, wants_code, wants_warp;
};

static bool parse_index(const char *text, char terminator, uint64_t *index)
{
    char *end;
    *index = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && *end == terminator;
}

static bool parse_request(const struct arguments *arguments, struct request *request, struct error *error)
{
    const char *warp = option_value(arguments, "warp");
    *request = (struct request){.launch = EVERY_LAUNCH,
                                .wants_json = option_is_given(arguments, "json"),
                                .wants_code = option_is_given(arguments, "code"),
                                .wants_warp = warp};
    if (request->wants_json + request->wants_code + request->wants_warp > 1)
        return fail(error, "--json, --code and --warp exclude each other; choose one");
    if (warp && !(parse_index(warp, ',', &request->block) && parse_index(strchr(warp, ',') + 1, '\0', &request->warp)))
        return fail(error, "--warp is '%s'; give a block's number and a warp's, as in --warp 12,0", warp);
    return option_count(arguments, "launch", 0, UINT32_MAX, &request->launch, error) &&
           name_filter_compile(&request->filter, option_value(arguments, "kernel"), error);
}

static bool is_shown(const struct request *request, uint32_t index, const struct operation *operation)
{
    if (operation->kind != OPERATION_LAUNCH)
        return request->launch == EVERY_LAUNCH && !request->filter.is_set;
    return (request->launch == EVERY_LAUNCH || request->launch == index) &&
           name_filter_keeps(&request->filter, operation->launch.name);
}

static bool show_warp(const struct request *request, struct trace *trace, uint32_t index, struct error *error)
{
    const struct launch *launch = &trace_summary(trace)->operations[index].launch;
    if (request->block >= dimensions_volume(launch->grid) || request->warp >= warps_of_block(launch->block))
        return fail(error, "launch %u has no such warp; give a block up to %" PRIu64 " and a warp up to %u", index,
                    dimensions_volume(launch->grid) - 1, warps_of_block(launch->block) - 1);
    return print_warp(trace, index, request->block, (unsigned)request->warp, error);
}

static bool show(const struct request *request, const struct selection *selection, struct error *error)
{
    const struct trace_summary *summary = trace_summary(selection->trace);
    bool needs_blocks = request->wants_code || request->wants_warp;
    uint32_t first = 0;
    while (first < summary->operation_count &&
           !(selection->shows[first] && (!needs_blocks || operation_is_traced(&summary->operations[first]))))
        first++;
    if (first == summary->operation_count &&
        (needs_blocks || request->filter.is_set || request->launch != EVERY_LAUNCH))
        return fail(error, "%s has no such %slaunch; 'warpclock info' with no options lists what it has",
                    selection->path, needs_blocks ? "traced " : "");
    if (request->wants_warp)
        return show_warp(request, selection->trace, first, error);
    if (request->wants_code)
        return print_code(selection, error);
    return request->wants_json ? print_overview_json(selection, error) : print_overview_table(selection, error);
}

static bool select_and_show(const struct request *request, const char *path, struct trace *trace, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    bool *shows = allocated(calloc((size_t)summary->operation_count + 1, sizeof *shows));
    for (uint32_t i = 0; i < summary->operation_count; i++)
        shows[i] = is_shown(request, i, &summary->operations[i]);
    bool ok = show(request, &(struct selection){path, trace, shows}, error);
    free(shows);
    return ok;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct request request;
    if (!parse_request(arguments, &request, error))
        return STATUS_WRONG_USAGE;
    const char *path = arguments->operands.items[0];
    bool verifies = option_is_given(arguments, "verify");
    struct trace *trace = trace_open(path, error);
    bool ok = trace && (!verifies || trace_verify(trace, error)) && select_and_show(&request, path, trace, error);
    if (ok && verifies)
        print_message("%s is intact: every record and every warp was checked", path);
    trace_close(trace);
    name_filter_free(&request.filter);
    return status_of(ok);
}

static const struct option_row options[] = {
    {.name = "json", .help = "print JSON"},
    {.name = "kernel", .value = "REGEX", .help = "show only the launches whose name matches"},
    {.name = "launch", .value = "N", .help = "show only the launch with this number, from the # column"},
    {.name = "code", .help = "list the instructions, with control bits, source lines and execution counts"},
    {.name = "warp", .value = "BLOCK,WARP", .help = "print all that one warp of the first launch shown executed"},
    {.name = "verify", .help = "first check every byte and replay every warp"},
    {0},
};

const struct command info_command = {
    .name = "info",
    .summary = "describe a trace",
    .usage = "T.wct [OPTIONS]",
    .description = "Lists a trace's launches, copies and waits. Blocks are numbered from 0, with x fastest.\n",
    .syntax = {options, .min_operands = 1, .max_operands = 1},
    .run = run,
};
