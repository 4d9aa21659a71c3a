/* Chooses the form of a report, and prints its headings and notes. */
#include "archs/catalog.h"
#include "cli/cards.h"
#include "cli/output/terminal.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LAUNCHES_IN_DETAIL = 3 };

void prediction_free(struct prediction *prediction)
{
    result_free(&prediction->result);
    free(prediction->failure);
}

bool kernel_is_untraced(const struct kernel_result *kernel)
{
    return !strcmp(kernel->method, "untraced");
}

const struct launch *launch_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    return prediction->trace ? &prediction->trace->operations[kernel->operation].launch : NULL;
}

const char *untraced_reason_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    const struct launch *launch = launch_of(prediction, kernel);
    return launch ? launch->untraced_reason : NULL;
}

const char *incomplete_reason_of(const struct prediction *prediction)
{
    return prediction->trace ? prediction->trace->incomplete_reason : NULL;
}

struct value_text describe_changes(const struct card *card)
{
    struct value_text changes = {""};
    for (size_t i = 0; i < parameter_count; i++)
        if (origin_is_option(&card->origins[i]))
            text_append(changes.text, sizeof changes.text, "%s%s=%s", *changes.text ? "; " : "", parameters[i].key,
                        parameter_format(&parameters[i], &card->arch).text);
    return changes;
}

const char *trust_in(const struct card *card)
{
    for (size_t i = 0; i < parameter_count; i++)
        if (origin_is_option(&card->origins[i]) && !strstr(parameters[i].key, "clock"))
            return "what-if";
    return card->arch.evidence;
}

bool measures_same_gpu(const struct prediction *prediction)
{
    struct error unknown;
    const struct builtin_config *predicted = catalog_file(prediction->card->arch.name);
    const char *device = prediction->trace ? prediction->trace->device : "";
    return !*describe_changes(prediction->card).text &&
           (!predicted || !*device || catalog_card(device, &unknown) == predicted);
}

double percent_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

struct short_text format_error(double predicted_us, double measured_us)
{
    struct short_text error;
    snprintf(error.text, sizeof error.text, "%+.1f%%", percent_of(predicted_us - measured_us, measured_us));
    return error;
}

static bool has_note(const struct prediction *prediction, const char *note)
{
    for (size_t i = 0; i < prediction->result.notes.count; i++)
        if (!strcmp(prediction->result.notes.items[i], note))
            return true;
    return false;
}

/* Prints a note of prediction `owner` once, with the GPUs that it holds for unless it holds for all. */
static void print_note(const struct report *report, size_t owner, const char *note, enum output_format format)
{
    char names[1024] = "";
    bool holds_for_all = true;
    for (size_t i = 0; i < report->count; i++) {
        const struct prediction *prediction = &report->predictions[i];
        bool holds = has_note(prediction, note);
        if (holds && i < owner)
            return;
        if (holds)
            text_append(names, sizeof names, "%s%s", *names ? ", " : " for ", prediction->card->arch.name);
        holds_for_all &= holds || prediction->failure;
    }
    if (format == FORMAT_TABLE)
        print_text("Note%s: %s\n", holds_for_all ? "" : names, note);
    else
        print_message("note%s: %s", holds_for_all ? "" : names, note);
}

static void print_notes(const struct report *report, enum output_format format)
{
    bool needs_gap = format == FORMAT_TABLE;
    for (size_t i = 0; i < report->count; i++)
        for (size_t n = 0; n < report->predictions[i].result.notes.count; n++) {
            fputs(needs_gap ? "\n" : "", stdout);
            needs_gap = false;
            print_note(report, i, report->predictions[i].result.notes.items[n], format);
        }
}

static void print_prediction(const struct prediction *prediction, bool wants_details)
{
    const struct result *result = &prediction->result;
    struct value_text changes = describe_changes(prediction->card);
    print_text("%s: %s%s%s\n", prediction->card->arch.name, prediction->card->arch.title,
               *changes.text ? ", with " : "", changes.text);
    bool is_long = wants_details || result->kernels.count <= MAX_LAUNCHES_IN_DETAIL;
    for (size_t i = 0; is_long && i < result->kernels.count; i++)
        print_kernel_details(prediction, &result->kernels.items[i]);
    if (result->kernels.count > MAX_LAUNCHES_IN_DETAIL)
        print_kernel_groups(prediction);
    if (result->kernels.count != 1 || result->copies.count)
        print_program_totals(prediction);
    if (!is_long)
        puts("\n--kernel REGEX picks kernels, and --details explains each launch.");
}

static void print_tables(const struct report *report)
{
    bool is_comparison = report->count > 1;
    for (size_t i = 0; i < report->count && (!is_comparison || report->wants_details); i++)
        if (!report->predictions[i].failure) {
            print_prediction(&report->predictions[i], report->wants_details);
            fputs(is_comparison ? "\n" : "", stdout);
        }
    if (is_comparison)
        print_comparison(report);
}

void report_print(const struct report *report, enum output_format format)
{
    if (format == FORMAT_JSON) {
        print_json_report(report);
        return;
    }
    (format == FORMAT_CSV ? print_csv_report : print_tables)(report);
    print_notes(report, format);
}
