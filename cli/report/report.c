/* Chooses the form of a report, and prints its headings and notes. */
#include "cli/output/terminal.h"
#include "cli/report/breakdown.h"
#include "cli/report/caveats.h"
#include "cli/report/notes.h"
#include "cli/report/parts.h"

#include <stdio.h>

enum { MAX_LAUNCHES_IN_DETAIL = 3 };

const struct prediction *first_result(const struct report *report)
{
    for (size_t i = 0; report->kind == REPORT_GPUS && i < report->count; i++)
        if (!report->predictions[i].failure && !ran_out_of_memory(&report->predictions[i]))
            return &report->predictions[i];
    size_t i = 0;
    while (i + 1 < report->count && report->predictions[i].failure)
        i++;
    return &report->predictions[i];
}

static void print_notes(const struct report *report, enum output_format format)
{
    struct note_list list = notes_of(report);
    fputs(list.notes.count && format == FORMAT_TABLE ? "\n" : "", stdout);
    for (size_t i = 0; i < list.notes.count; i++) {
        if (format == FORMAT_TABLE)
            print_text("Note%s\n", list.notes.items[i]);
        else
            print_message("note%s", list.notes.items[i]);
    }
    note_list_free(&list);
}

static void print_prediction(const struct prediction *prediction, const struct report *report)
{
    const struct result *result = &prediction->result;
    struct value_text changes = describe_changes(prediction->card);
    struct value_text caveats = describe_caveats(prediction);
    print_text("%s: %s%s%s; trust: %s\n", prediction->card->arch.name, describe_gpus(prediction).text,
               *changes.text ? ", with " : "", changes.text, trust_in(prediction->card));
    if (!result->kernels.count && ran_out_of_memory(prediction)) {
        print_text("No launch ran; %s\n", caveats.text);
        return;
    }
    if (*caveats.text)
        print_text("%s, %s\n", format_time(result->time_us).text, caveats.text);
    bool is_long = report->wants_details || result->kernels.count <= MAX_LAUNCHES_IN_DETAIL;
    for (size_t i = 0; is_long && i < result->kernels.count; i++)
        print_kernel_details(prediction, &result->kernels.items[i]);
    if (report->is_breakdown && report->count == 1) {
        print_whole_breakdown(report);
    } else if (result->kernels.count > MAX_LAUNCHES_IN_DETAIL) {
        print_breakdowns(prediction, 1);
        print_kernel_groups(prediction);
    }
    if (result->kernels.count != 1 || result->copies.count || result->profiler_steps > 1)
        print_program_totals(prediction);
    if (report->wants_lines)
        print_lines(prediction, report);
    if (!is_long)
        puts(prediction->trace ? "\n--kernel REGEX picks kernels, and --details explains each launch."
                               : "\n--details explains each operator.");
}

static void print_tables(const struct report *report)
{
    if (report->kind != REPORT_GPUS) {
        (report->kind == REPORT_DIFF ? print_diff : print_sweep)(report);
        return;
    }
    bool is_comparison = report->count > 1;
    for (size_t i = 0; i < report->count && (!is_comparison || report->wants_details); i++)
        if (!report->predictions[i].failure) {
            print_prediction(&report->predictions[i], report);
            fputs(is_comparison ? "\n" : "", stdout);
        }
    if (is_comparison)
        print_comparison(report);
    if (is_comparison && report->wants_lines && !report->wants_details)
        print_lines(first_result(report), report);
}

void report_print(const struct report *report, enum output_format format)
{
    if (format == FORMAT_JSON) {
        print_json_report(report);
        return;
    }
    (format != FORMAT_CSV ? print_tables : report->is_breakdown ? print_csv_breakdown : print_csv_report)(report);
    print_notes(report, format);
}

static bool check_breakdown(const struct report *report, struct error *error)
{
    bool has_launches = false;
    for (size_t i = 0; report->is_breakdown && i < report->count; i++) {
        const struct prediction *one = &report->predictions[i];
        if (result_has_marks(&one->result, report->breakdown))
            return true;
        has_launches |= one->result.kernels.count || one->totals;
    }
    return !has_launches ||
           fail(error, "no launch of %s is marked with a PyTorch %s; --by is for an emulated script, so leave it out",
                report->predictions->input->name, breakdown_names[report->breakdown]);
}

bool report_check(const struct report *report, enum output_format format, struct error *error)
{
    const struct prediction *failed = report->predictions;
    bool is_diff = report->kind == REPORT_DIFF;
    failed += is_diff && !failed->failure;
    if (!(is_diff ? failed : first_result(report))->failure)
        return check_breakdown(report, error);
    if (format != FORMAT_TABLE)
        (format == FORMAT_JSON  ? print_json_report
         : report->is_breakdown ? print_csv_breakdown
                                : print_csv_report)(report);
    if (is_diff)
        return fail(error, "%s on %s: %s", failed->input->name, failed->card->arch.name, failed->failure);
    return fail(error, "%s", failed->failure);
}
