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
void print_kernel_details(const struct prediction *prediction, const struct kernel_result *kernel);
void print_kernel_groups(const struct prediction *prediction);
void print_program_totals(const struct prediction *prediction);

bool kernel_is_untraced(const struct kernel_result *kernel);

/* These are NULL where the prediction has no trace, or the trace has no such thing to say. */
const struct launch *launch_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *untraced_reason_of(const struct prediction *prediction, const struct kernel_result *kernel);
const char *incomplete_reason_of(const struct prediction *prediction);

/* "l2.size=25 MiB; sm.count=66", or "" if no option changed the card. */
struct value_text describe_changes(const struct card *card);

/* What a card's predictions were checked against; "what-if" once an option has changed more than its clock. */
const char *trust_in(const struct card *card);

/* False where the trace's times were measured on another GPU than the predicted one, so that a gap is no error. */
bool measures_same_gpu(const struct prediction *prediction);

/* "+1.2%" */
struct short_text format_error(double predicted_us, double measured_us);

/* 0 if `whole` is. */
double percent_of(double part, double whole);

#endif
