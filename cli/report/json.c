/* What --json prints: each result as the API gives it, with the profiles and differences that only commands have. */
#include "cli/output/json.h"
#include "cli/output/terminal.h"
#include "cli/report/differences.h"
#include "cli/report/lines.h"
#include "cli/report/parts.h"
#include "cli/report/sweep.h"
#include "results/json.h"

#include <math.h>

static void write_line(struct json *json, const struct code *code, const struct line_profile *line)
{
    json_begin_object(json, NULL);
    json_text(json, "kernel", code->name);
    json_text(json, "file", line->line ? code->files[line->file] : NULL);
    json_number(json, "line", line->line ? line->line : NAN);
    json_count(json, "warp_instructions", line->sum.executed);
    json_count(json, "requests", line->sum.requests);
    json_count(json, "sectors", line->sum.sectors);
    json_count(json, "bank_conflicts", line->sum.bank_conflicts);
    json_begin_object(json, "stall_cycles");
    for (int stall = 0; stall < STALL_COUNT; stall++)
        if (line->sum.stall_cycles[stall])
            json_count(json, stall_name(COUNTER_FIRST_STALL + stall).text, line->sum.stall_cycles[stall]);
    json_end_object(json);
    json_end_object(json);
}

static void write_lines(struct json *json, const void *context)
{
    const struct prediction *prediction = context;
    json_begin_array(json, "lines");
    for (size_t i = 0; i < prediction->profiles.count; i++) {
        struct line_list list = lines_of(prediction, &prediction->profiles.items[i]);
        for (size_t n = 0; n < list.lines.count; n++)
            write_line(json, list.code, &list.lines.items[n]);
        array_free(&list.lines);
    }
    json_end_array(json);
}

static void write_prediction(struct json *json, const struct prediction *prediction, bool wants_lines)
{
    struct result_view view = {.result = &prediction->result,
                               .card = prediction->card,
                               .input = prediction->input->name,
                               .trace = prediction->trace,
                               .failure = prediction->failure,
                               .nudged_part = prediction->nudged_part,
                               .time_saved_percent = prediction->nudged_part ? time_saved_percent(prediction) : 0,
                               .write_lines = wants_lines ? write_lines : NULL,
                               .context = prediction};
    json_result(json, &view);
}

static void write_differences(struct json *json, const struct prediction *a, const struct prediction *b)
{
    if (a->failure || b->failure)
        return;
    struct difference_list list = differences_of(&a->result, &b->result);
    json_begin_array(json, "differences");
    FOR_EACH (row, &list.rows) {
        json_begin_object(json, NULL);
        json_text(json, "kind", difference_kinds[row->kind].name);
        json_text(json, "label", row->label);
        json_text(json, "unit", row->measure->unit);
        json_number(json, "a", row->a);
        json_number(json, "b", row->b);
        json_end_object(json);
    }
    json_end_array(json);
    difference_list_free(&list);
}

void print_json_report(const struct report *report)
{
    struct json *json = json_begin(stdout);
    json_begin_results(json);
    for (size_t i = 0; i < report->count; i++)
        write_prediction(json, &report->predictions[i], report->wants_lines);
    json_end_array(json);
    if (report->kind == REPORT_DIFF)
        write_differences(json, &report->predictions[0], &report->predictions[1]);
    json_end(json);
}
