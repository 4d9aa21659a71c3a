/* Chooses the form of a report, and prints its headings and notes. */
#include "archs/catalog.h"
#include "cli/cards.h"
#include "cli/output/terminal.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LAUNCHES_IN_DETAIL = 3 };

void prediction_fail(struct prediction *prediction, const char *reason)
{
    result_free(&prediction->result);
    prediction->result = (struct result){0};
    prediction->failure = allocated(strdup(reason));
    prediction->is_done = true;
}

void prediction_free(struct prediction *prediction)
{
    result_free(&prediction->result);
    free(prediction->failure);
    array_free(&prediction->blocks);
    array_free(&prediction->issues);
    for (size_t i = 0; i < prediction->profiles.count; i++)
        free(prediction->profiles.items[i].instructions);
    array_free(&prediction->profiles);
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

const struct code *code_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    struct error ignored; /* the simulation has read it already */
    const struct launch *launch = launch_of(prediction, kernel);
    if (!launch || launch->untraced_reason || !prediction->input || !prediction->input->trace)
        return NULL;
    return trace_code(prediction->input->trace, launch->code_id, &ignored);
}

bool energy_is_measured(const struct card *card)
{
    struct error unknown;
    const struct origin *origin = &card->origins[parameter_find("power.active", &unknown) - parameters];
    if (!strcmp(trust_in(card), "microbenchmarks")) /* calibrate names the row behind what it measured itself */
        return text_starts_with(origin->comment, "measured: energy.");
    return text_starts_with(origin->comment, "measured") && !strcmp(trust_in(card), "measured");
}

struct short_text format_percent(double percent)
{
    struct short_text text = {""};
    text_append(text.text, sizeof text.text, "%.0f%%", percent);
    return text;
}

struct short_text format_energy(double joules)
{
    static const char *const units[] = {"J", "mJ", "uJ"};
    size_t unit = 0;
    for (; joules < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        joules *= 1000;
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.*f %s", joules < 9.995 ? 2 : joules < 99.95 ? 1 : 0, joules, units[unit]);
    return text;
}

const char *input_name_of(const struct prediction *prediction)
{
    return prediction->input ? prediction->input->name : "";
}

bool are_of_one_study(const struct prediction *a, const struct prediction *b)
{
    return !strcmp(input_name_of(a), input_name_of(b)) && !strcmp(a->card->arch.name, b->card->arch.name);
}

static struct value_text describe(const struct card *card, bool (*is_shown)(const struct origin *))
{
    struct value_text changes = {""};
    for (size_t i = 0; i < parameter_count; i++)
        if (is_shown(&card->origins[i]))
            text_append(changes.text, sizeof changes.text, "%s%s=%s", *changes.text ? "; " : "", parameters[i].key,
                        parameter_format(&parameters[i], &card->arch).text);
    return changes;
}

struct value_text describe_changes(const struct card *card)
{
    return describe(card, origin_is_option);
}

struct value_text describe_varied(const struct card *card)
{
    return describe(card, origin_is_sweep);
}

double hit_rate_of(const struct result *result, enum counter hits, enum counter lookups)
{
    double hit_sum = 0, lookup_sum = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        hit_sum += result->kernels.items[i].counters[hits];
        lookup_sum += result->kernels.items[i].counters[lookups];
    }
    return percent_of(hit_sum, lookup_sum);
}

const char *trust_in(const struct card *card)
{
    for (size_t i = 0; i < parameter_count; i++)
        if (origin_is_option(&card->origins[i]) && !strstr(parameters[i].key, "clock"))
            return "what-if";
    return card->arch.evidence;
}

const char *measured_device(const struct prediction *prediction)
{
    return prediction->trace ? prediction->trace->device : prediction->device ? prediction->device : "";
}

bool measures_same_gpu(const struct prediction *prediction)
{
    struct error unknown;
    const struct builtin_config *predicted = catalog_file(prediction->card->arch.name);
    const char *device = measured_device(prediction);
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

struct value_text note_holders(const struct report *report, const char *note)
{
    struct value_text names = {""};
    size_t holder_count = 0, result_count = 0;
    for (const struct prediction *one = report->predictions; one < report->predictions + report->count; one++) {
        result_count += !one->failure;
        if (has_note(one, note))
            text_append(names.text, sizeof names.text, "%s%s", holder_count++ ? ", " : " for ", one->card->arch.name);
    }
    if (report->varied_count || report->is_sensitivity)
        snprintf(names.text, sizeof names.text, " for %zu of %zu points", holder_count, report->count);
    return holder_count == result_count ? (struct value_text){""} : names;
}

/* Prints a note of prediction `owner`, unless an earlier one has it too. */
static void print_note(const struct report *report, size_t owner, const char *note, enum output_format format)
{
    for (size_t i = 0; i < owner; i++)
        if (has_note(&report->predictions[i], note))
            return;
    if (format == FORMAT_TABLE)
        print_text("Note%s: %s\n", note_holders(report, note).text, note);
    else
        print_message("note%s: %s", note_holders(report, note).text, note);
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

static void print_prediction(const struct prediction *prediction, const struct report *report)
{
    const struct result *result = &prediction->result;
    struct value_text changes = describe_changes(prediction->card);
    print_text("%s: %s%s%s\n", prediction->card->arch.name, prediction->card->arch.title,
               *changes.text ? ", with " : "", changes.text);
    bool is_long = report->wants_details || result->kernels.count <= MAX_LAUNCHES_IN_DETAIL;
    for (size_t i = 0; is_long && i < result->kernels.count; i++)
        print_kernel_details(prediction, &result->kernels.items[i]);
    if (report->wants_lines)
        print_lines(prediction);
    if (result->kernels.count > MAX_LAUNCHES_IN_DETAIL)
        print_kernel_groups(prediction);
    if (result->kernels.count != 1 || result->copies.count)
        print_program_totals(prediction);
    if (!is_long)
        puts(prediction->trace ? "\n--kernel REGEX picks kernels, and --details explains each launch."
                               : "\n--details explains each operator.");
}

static void print_tables(const struct report *report)
{
    if (report->varied_count || report->is_sensitivity || report->is_diff) {
        (report->is_diff ? print_diff : print_sweep)(report);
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
        print_lines(first_result(report));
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
