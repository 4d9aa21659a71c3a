/* The validation report for programs: JSON and CSV. */
#include "cli/output/csv.h"
#include "cli/output/json.h"
#include "cli/validate/report.h"

#include <math.h>

static const char *const outcome_names[] = {[CASE_NO_TRACE] = "no_trace",
                                            [CASE_OTHER_KERNELS] = "other_kernels",
                                            [CASE_FAILED] = "failed",
                                            [CASE_PREDICTED] = "predicted"};

static void json_comparison(struct json *json, const char *key, struct comparison values)
{
    json_begin_object(json, key);
    json_number(json, "measured", values.measured);
    json_number(json, "predicted", values.predicted);
    json_number(json, "error_percent", values.error_percent);
    json_end_object(json);
}

static void json_counters(struct json *json, struct launch_span span)
{
    json_begin_object(json, "counters");
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        struct comparison values = compare_counter(span, counter);
        if (!isnan(values.measured))
            json_comparison(json, counter_rows[counter].name, values);
    }
    json_end_object(json);
}

static void json_span(struct json *json, struct launch_span span, bool shows_counters)
{
    struct comparison time = compare_time(span);
    json_number(json, "measured_us", time.measured);
    json_number(json, "predicted_us", time.predicted);
    json_number(json, "error_percent", time.error_percent);
    json_number(json, "roofline_error_percent", time.baseline_error_percent);
    json_text(json, "limiter", limiter_rows[main_limiter(span)].name);
    json_text(json, "method", span.one->result.kernels.items[span.first].method);
    if (shows_counters)
        json_counters(json, span);
}

static void json_launches(struct json *json, const struct validation_case *one, bool shows_counters)
{
    json_begin_array(json, "launches");
    for (size_t i = 0; i < one->launches.count; i++) {
        json_begin_object(json, NULL);
        json_text(json, "name", one->launches.items[i].kernel);
        json_span(json, (struct launch_span){one, i, 1}, shows_counters);
        json_end_object(json);
    }
    json_end_array(json);
}

static void json_case(struct json *json, const struct validation_case *one, const struct validation_report *report)
{
    json_begin_object(json, NULL);
    json_text(json, "arch", one->arch->name);
    json_text(json, "suite", one->suite);
    json_text(json, "case", one->name);
    json_text(json, "cache", api_cache_names[one->cache]);
    if (*one->source) {
        json_text(json, "source", one->source);
        json_number(json, "overhead_us", one->overhead_us);
    }
    json_text(json, "outcome", outcome_names[one->outcome]);
    if (one->replay_us > 0)
        json_number(json, "replay_us", one->replay_us);
    if (one->outcome == CASE_FAILED)
        json_text(json, "failure", one->failure);
    if (one->outcome == CASE_PREDICTED)
        json_span(json, whole_case(one), report->shows_counters);
    if (one->outcome == CASE_PREDICTED && one->loop.watts > 0)
        json_comparison(json, "energy_j", compare_energy(one));
    if (one->outcome == CASE_PREDICTED && report->shows_launches)
        json_launches(json, one, report->shows_counters);
    json_end_object(json);
}

static void json_summary_row(struct json *json, const struct summary_row *row)
{
    const char *const quantities[] = {[QUANTITY_TIME] = "time",
                                      [QUANTITY_SPEEDUP] = "speedup",
                                      [QUANTITY_ENERGY] = "energy",
                                      [QUANTITY_SAMPLING] = "sampling",
                                      [QUANTITY_COUNTER] = counter_rows[row->counter].name};
    json_begin_object(json, NULL);
    if (row->arch)
        json_text(json, "arch", row->arch->name);
    json_text(json, "generation", row->generation);
    json_text(json, "suite", row->suite);
    json_text(json, "quantity", quantities[row->quantity]);
    if (row->reference)
        json_text(json, "over", row->reference->name);
    json_count(json, "cases", row->case_count);
    json_number(json, "mape_percent", row->mape_percent);
    json_number(json, "p90_percent", row->p90_percent);
    json_number(json, "worst_percent", row->worst_percent);
    json_text(json, "worst_case", row->worst_case);
    json_number(json, "bias_percent", row->bias_percent);
    json_number(json, "baseline_mape_percent", row->baseline_mape_percent);
    if (row->quantity == QUANTITY_SAMPLING)
        json_number(json, "faster_by", row->replay_cost_s / row->fast_cost_s);
    json_end_object(json);
}

static void json_curve(struct json *json, const struct curve *curve)
{
    json_begin_object(json, NULL);
    json_text(json, "arch", curve->arch->name);
    json_text(json, "curve", curve->name);
    json_count(json, "points", curve->points.count);
    json_number(json, "mape_percent", curve->mape_percent);
    json_comparison(json, "foot", curve->knees[KNEE_FOOT]);
    json_comparison(json, "shoulder", curve->knees[KNEE_SHOULDER]);
    json_end_object(json);
}

void validation_print_json(const struct validation_report *report)
{
    struct json *json = json_begin(stdout);
    json_count(json, "schema", 1);
    json_begin_array(json, "cases");
    for (size_t i = 0; i < report->list->cases.count; i++)
        json_case(json, &report->list->cases.items[i], report);
    json_end_array(json);
    json_begin_array(json, "summary");
    for (size_t i = 0; i < report->summary->rows.count; i++)
        json_summary_row(json, &report->summary->rows.items[i]);
    json_end_array(json);
    json_begin_array(json, "curves");
    for (size_t i = 0; i < report->curves->curves.count; i++)
        json_curve(json, &report->curves->curves.items[i]);
    json_end_array(json);
    json_end(json);
}

static void csv_span(struct launch_span span, const struct validation_report *report)
{
    struct csv_row row = {.stream = stdout};
    struct comparison time = compare_time(span);
    const char *const texts[] = {span.one->arch->name, span.one->suite, span.one->source, span.one->name,
                                 api_cache_names[span.one->cache]};
    const double numbers[] = {time.measured, time.predicted, time.error_percent, time.baseline_error_percent};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        csv_text(&row, texts[i]);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_number(&row, numbers[i]);
    csv_text(&row, limiter_rows[main_limiter(span)].name);
    if (report->shows_energy) {
        csv_number(&row, compare_energy(span.one).measured);
        csv_number(&row, compare_energy(span.one).predicted);
    }
    if (report->shows_launches) {
        csv_number(&row, (double)span.first);
        csv_text(&row, span.one->launches.items[span.first].kernel);
    }
    for (int counter = 0; report->shows_counters && counter < COUNTER_COUNT; counter++) {
        struct comparison values = compare_counter(span, counter);
        csv_number(&row, values.measured);
        csv_number(&row, isnan(values.measured) ? NAN : values.predicted);
    }
    csv_end_row(&row);
}

void validation_print_csv(const struct validation_report *report)
{
    printf("arch,suite,source,case,cache,measured_us,predicted_us,error_percent,roofline_error_percent,limiter%s%s",
           report->shows_energy ? ",measured_j,predicted_j" : "", report->shows_launches ? ",launch,kernel" : "");
    for (int counter = 0; report->shows_counters && counter < COUNTER_COUNT; counter++)
        printf(",measured:%s,predicted:%s", counter_rows[counter].name, counter_rows[counter].name);
    csv_end_row(&(struct csv_row){.stream = stdout});
    FOR_EACH (one, &report->list->cases) {
        size_t step = report->shows_launches ? 1 : one->launches.count;
        for (size_t first = 0; one->outcome == CASE_PREDICTED && first < one->launches.count; first += step)
            csv_span((struct launch_span){one, first, step}, report);
    }
}
