/* What the files of a report share. */
#ifndef CLI_REPORT_PARTS_H
#define CLI_REPORT_PARTS_H

#include "archs/values.h"
#include "cli/report/report.h"
#include "common/units.h"

enum { SHOWN_NAME_BYTES = 64 };

void print_json_report(const struct report *report);
void print_csv_report(const struct report *report);
void print_comparison(const struct report *report);
void print_pipelines(const struct report *report, uint64_t first_cycle);
void print_lines(const struct prediction *prediction);
void print_diff(const struct report *report);
void print_sweep(const struct report *report);
void print_kernel_details(const struct prediction *prediction, const struct kernel_result *kernel);
void print_kernel_groups(const struct prediction *prediction);
void print_program_totals(const struct prediction *prediction);

bool kernel_is_untraced(const struct kernel_result *kernel);

/* These are NULL where the prediction has no trace, or the trace has no such thing to say. */
const struct launch *launch_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *untraced_reason_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *incomplete_reason_of(const struct prediction *prediction);

/* NULL if there is no trace to read it from. */
const struct code *code_of(const struct prediction *prediction, const struct kernel_result *kernel);

/* The first with a result, which speeds are relative to. */
const struct prediction *first_result(const struct report *report);

/* "measured 12 us, error +1.2%; 3 untraced", or "". */
struct value_text remarks_on(const struct prediction *prediction);

/* " for t4, l4", or "" if every prediction has the note. */
struct value_text note_holders(const struct report *report, const char *note);

/* Otherwise it is scaled from published figures. */
bool energy_is_measured(const struct card *card);

/* "42%", "12.3 mJ" */
struct short_text format_percent(double percent);
struct short_text format_energy(double joules);

/* "" if it has none. */
const char *input_name_of(const struct prediction *prediction);

/* Whether two predictions are for one input and one GPU, however options changed it. */
bool are_of_one_study(const struct prediction *a, const struct prediction *b);

/* "l2.size=25 MiB; sm.count=66", or "" if no option changed the card. */
struct value_text describe_changes(const struct card *card);

/* The same, of the changes that a sweep made. */
struct value_text describe_varied(const struct card *card);

/* Where the points end that share their input and GPU with `first`. */
size_t study_end(const struct report *report, size_t first);

#define LEAST_SHOWN_GAIN_PERCENT 0.1
double time_saved_percent(const struct prediction *base, const struct prediction *point);

/* In percent, over all launches. */
double hit_rate_of(const struct result *result, enum counter hits, enum counter lookups);

/* What a card's predictions were checked against; "what-if" once an option has changed more than its clock. */
const char *trust_in(const struct card *card);

/* The GPU that the measured times are from, or "". */
const char *measured_device(const struct prediction *prediction);

/* False where the trace's times were measured on another GPU than the predicted one, so that a gap is no error. */
bool measures_same_gpu(const struct prediction *prediction);

/* "+1.2%" */
struct short_text format_error(double predicted_us, double measured_us);

/* 0 if `whole` is. */
double percent_of(double part, double whole);

#endif
