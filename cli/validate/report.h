/* The report of `warpclock validate`, in each format. */
#ifndef CLI_VALIDATE_REPORT_H
#define CLI_VALIDATE_REPORT_H

#include "validate/curves.h"
#include "validate/summary.h"

struct validation_report {
    const struct case_list *list;
    const struct summary *summary;
    bool shows_launches, shows_counters, shows_energy;
    const struct curve_list *curves;
};

void validation_print_table(const struct validation_report *report);
void validation_print_json(const struct validation_report *report);
void validation_print_csv(const struct validation_report *report);

#endif
