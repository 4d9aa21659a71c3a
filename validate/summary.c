#include "validate/summary.h"

#include "common/order.h"

#include <math.h>
#include <string.h>

struct tally {
    const struct case_list *list;
    struct summary *summary;
    double *errors; /* room for one per case */
};

static bool belongs(const struct validation_case *one, const struct summary_row *row)
{
    return !strcmp(one->arch->generation, row->generation) && (!row->arch || one->arch == row->arch) &&
           !strcmp(one->suite, row->suite);
}

static struct comparison compare(const struct case_list *list, const struct validation_case *one,
                                 const struct summary_row *row)
{
    const struct comparison none = {.error_percent = NAN};
    if (one->outcome != CASE_PREDICTED || !belongs(one, row))
        return none;
    if (row->quantity == QUANTITY_TIME)
        return compare_time(whole_case(one));
    if (row->quantity == QUANTITY_ENERGY)
        return compare_energy(one);
    if (row->quantity == QUANTITY_SAMPLING)
        return compare_sampling(one);
    if (row->quantity == QUANTITY_COUNTER)
        return compare_counter(whole_case(one), row->counter);
    const struct validation_case *reference = cases_find(list, row->reference, one->suite, one->label);
    bool shares_trace = reference && reference != one && reference->outcome == CASE_PREDICTED &&
                        !strcmp(reference->trace_path, one->trace_path);
    return shares_trace ? compare_speedup(reference, one) : none;
}

static bool add_row(const struct tally *tally, struct summary_row row)
{
    FOR_EACH (one, &tally->list->cases) {
        struct comparison comparison = compare(tally->list, one, &row);
        double error = fabs(comparison.error_percent);
        if (isnan(error))
            continue;
        tally->errors[row.case_count++] = error;
        row.mape_percent += error;
        row.replay_cost_s += one->replay_cost_s;
        row.fast_cost_s += one->fast_cost_s;
        row.bias_percent += comparison.error_percent;
        row.baseline_mape_percent += fabs(comparison.baseline_error_percent);
        if (!row.worst_case || error > row.worst_percent) {
            row.worst_percent = error;
            row.worst_case = one->label;
        }
    }
    if (row.case_count == 0)
        return true;
    qsort(tally->errors, row.case_count, sizeof(double), compare_doubles);
    row.p90_percent = tally->errors[divide_up(row.case_count * 9, 10) - 1];
    row.mape_percent /= (double)row.case_count;
    row.bias_percent /= (double)row.case_count;
    row.baseline_mape_percent /= (double)row.case_count;
    return array_push(&tally->summary->rows, row);
}

static bool is_first_of_group(const struct case_list *list, size_t index, const struct summary_row *row)
{
    size_t first = 0;
    while (!belongs(&list->cases.items[first], row))
        first++;
    return first == index;
}

static bool add_card_rows(const struct tally *tally, size_t index)
{
    const struct validation_case *one = &tally->list->cases.items[index];
    struct summary_row row = {one->arch, one->arch->generation, one->suite, .quantity = QUANTITY_TIME};
    if (!is_first_of_group(tally->list, index, &row))
        return true;
    struct summary_row speedup = row;
    speedup.quantity = QUANTITY_SPEEDUP;
    speedup.reference = tally->list->cases.items[0].arch;
    bool is_added = add_row(tally, row) && (*one->source || add_row(tally, speedup));
    row.quantity = QUANTITY_ENERGY;
    is_added = is_added && add_row(tally, row);
    row.quantity = QUANTITY_SAMPLING;
    is_added = is_added && add_row(tally, row);
    row.quantity = QUANTITY_COUNTER;
    for (row.counter = 0; is_added && row.counter < COUNTER_COUNT; row.counter++)
        is_added = add_row(tally, row);
    return is_added;
}

static bool add_generation_row(const struct tally *tally, size_t index)
{
    const struct validation_case *one = &tally->list->cases.items[index];
    struct summary_row row = {NULL, one->arch->generation, one->suite, .quantity = QUANTITY_TIME};
    return !*one->source || !is_first_of_group(tally->list, index, &row) || add_row(tally, row);
}

bool summarize(const struct case_list *list, struct summary *summary, struct error *error)
{
    struct tally tally = {list, summary, calloc(list->cases.count + 1, sizeof(double))};
    bool is_added = tally.errors != NULL;
    for (size_t i = 0; is_added && i < list->cases.count; i++)
        is_added = add_card_rows(&tally, i);
    for (size_t i = 0; is_added && i < list->cases.count; i++)
        is_added = add_generation_row(&tally, i);
    free(tally.errors);
    return is_added || fail_out_of_memory(error);
}
