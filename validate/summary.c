/* A card's cases of one suite lie next to each other in the list; each such group gives its own rows. */
#include "validate/summary.h"

#include <math.h>
#include <string.h>

struct group {
    const struct case_list *list;
    size_t first, end;
    double *errors; /* room for one per case */
};

static struct comparison compare(const struct case_list *list, const struct validation_case *one,
                                 const struct summary_row *row)
{
    const struct comparison none = {.error_percent = NAN};
    if (one->outcome != CASE_PREDICTED)
        return none;
    if (row->quantity == QUANTITY_TIME)
        return compare_time(whole_case(one));
    if (row->quantity == QUANTITY_COUNTER)
        return compare_counter(whole_case(one), row->counter);
    const struct validation_case *reference = cases_find(list, row->reference, one->suite, one->label);
    bool shares_trace = reference && reference != one && reference->outcome == CASE_PREDICTED &&
                        !strcmp(reference->trace_path, one->trace_path);
    return shares_trace ? compare_speedup(reference, one) : none;
}

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool add_row(const struct group *group, struct summary_row row, struct summary *summary)
{
    row.arch = group->list->cases.items[group->first].arch;
    row.suite = group->list->cases.items[group->first].suite;
    for (size_t i = group->first; i < group->end; i++) {
        const struct validation_case *one = &group->list->cases.items[i];
        struct comparison comparison = compare(group->list, one, &row);
        double error = fabs(comparison.error_percent);
        if (isnan(error))
            continue;
        group->errors[row.case_count++] = error;
        row.mape_percent += error;
        row.bias_percent += comparison.error_percent;
        row.baseline_mape_percent += fabs(comparison.baseline_error_percent);
        if (!row.worst_case || error > row.worst_percent) {
            row.worst_percent = error;
            row.worst_case = one->label;
        }
    }
    if (row.case_count == 0)
        return true;
    qsort(group->errors, row.case_count, sizeof(double), rising);
    row.p90_percent = group->errors[divide_up(row.case_count * 9, 10) - 1];
    row.mape_percent /= (double)row.case_count;
    row.bias_percent /= (double)row.case_count;
    row.baseline_mape_percent /= (double)row.case_count;
    return array_push(&summary->rows, row);
}

static bool add_rows(const struct group *group, struct summary *summary)
{
    const struct arch *reference = group->list->cases.items[0].arch;
    bool is_added = add_row(group, (struct summary_row){.quantity = QUANTITY_TIME}, summary) &&
                    add_row(group, (struct summary_row){.quantity = QUANTITY_SPEEDUP, .reference = reference}, summary);
    for (int counter = 0; is_added && counter < COUNTER_COUNT; counter++)
        is_added = add_row(group, (struct summary_row){.quantity = QUANTITY_COUNTER, .counter = counter}, summary);
    return is_added;
}

bool summarize(const struct case_list *list, struct summary *summary, struct error *error)
{
    const struct validation_case *cases = list->cases.items;
    struct group group = {.list = list, .errors = calloc(list->cases.count + 1, sizeof(double))};
    bool is_added = group.errors != NULL;
    for (; is_added && group.first < list->cases.count; group.first = group.end) {
        while (group.end < list->cases.count && cases[group.end].arch == cases[group.first].arch &&
               !strcmp(cases[group.end].suite, cases[group.first].suite))
            group.end++;
        is_added = add_rows(&group, summary);
    }
    free(group.errors);
    return is_added || fail_out_of_memory(error);
}
