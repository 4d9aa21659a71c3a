/* What the files of a report share. */
#ifndef CLI_REPORT_PARTS_H
#define CLI_REPORT_PARTS_H

#include "cli/cards.h"
#include "cli/output/format.h"
#include "cli/report/report.h"

enum { SHOWN_NAME_BYTES = 64 };

void print_json_report(const struct report *report);
void print_csv_report(const struct report *report);
void print_comparison(const struct report *report);
void print_lines(const struct prediction *prediction, const struct report *report);
void print_diff(const struct report *report);
void print_sweep(const struct report *report);
void print_kernel_details(const struct prediction *prediction, const struct kernel_result *kernel);
void print_kernel_groups(const struct prediction *prediction);
void print_program_totals(const struct prediction *prediction);

#endif
