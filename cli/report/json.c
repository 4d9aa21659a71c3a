/* The JSON that scripts depend on: add fields, and take none away. docs/cli.md describes them. */
#include "cli/output/json.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/differences.h"
#include "cli/report/lines.h"
#include "cli/report/operator.h"
#include "cli/report/parts.h"
#include "cli/report/sweep.h"
#include "common/names.h"

#include <math.h>

static void write_explanation(yajl_gen json, const struct card *card, const struct kernel_result *kernel)
{
    json_text(json, "explanation",
              kernel_is_scaled(kernel) ? "Scaled from its recorded time." : explain_limiter(card, kernel).text);
    json_text(json, "limiter_key", kernel->limiter_key);
    json_number(json, "clock_mhz", kernel->clock_mhz);
    json_begin_object(json, "bounds_us");
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        if (limiter != LIMITER_LATENCY)
            json_number(json, limiter_rows[limiter].name, kernel->bounds_us[limiter]);
    json_end_object(json);
    json_number(json, "energy_j", kernel->energy_j);
    json_number(json, "power_w", kernel_watts(kernel));
    json_number(json, "sustained_us", fmax(kernel->sustained_us, kernel->time_us));
    json_begin_object(json, "energy_parts_j");
    for (enum energy_part part = 0; part < ENERGY_PART_COUNT; part++)
        json_number(json, energy_part_names[part], kernel->energy_parts_j[part]);
    json_end_object(json);
}

static void write_kernel(yajl_gen json, const struct prediction *prediction, const struct kernel_result *kernel)
{
    const struct launch *launch = launch_of(prediction, kernel);
    bool is_predicted = !kernel_is_untraced(kernel);
    char *demangled = allocated(name_demangled(kernel->name));
    json_begin_object(json, NULL);
    json_text(json, "name", kernel->name);
    json_text(json, "demangled_name", demangled);
    json_text(json, "method", kernel->method);
    json_number(json, "time_us", is_predicted ? kernel->time_us : NAN);
    json_number(json, "cycles", is_predicted ? (double)kernel->cycles : NAN);
    json_number(json, "warp_instructions", is_predicted ? (double)kernel->warp_instructions : NAN);
    json_text(json, "limiter", kernel_is_explained(kernel) ? limiter_rows[kernel->limiter].name : NULL);
    if (kernel->measured_us > 0)
        json_number(json, "measured_us", kernel->measured_us);
    json_number(json, "start_us", kernel->start_us);
    json_count(json, "operation", kernel->operation);
    json_count(json, "stream", kernel->stream);
    json_count(json, "device", kernel->device);
    json_text(json, "range", kernel->range);
    if (launch) {
        json_dimensions(json, "grid", launch->grid);
        json_dimensions(json, "block", launch->block);
    }
    if (is_predicted)
        write_explanation(json, prediction->card, kernel);
    else
        json_text(json, "untraced_reason", untraced_reason_of(prediction, kernel));
    if (kernel->op.text)
        write_operator(json, kernel);
    json_begin_object(json, "counters");
    for (enum counter counter = 0; is_predicted && counter < COUNTER_COUNT; counter++)
        if (kernel_has_counter(kernel, counter))
            json_number(json, counter_rows[counter].name, kernel->counters[counter]);
    json_end_object(json);
    json_end_object(json);
    free(demangled);
}

static void write_copy(yajl_gen json, const struct copy_result *copy)
{
    json_begin_object(json, NULL);
    json_text(json, "kind", copy->kind);
    json_count(json, "bytes", copy->bytes);
    json_number(json, "time_us", copy->time_us);
    if (copy->measured_us > 0)
        json_number(json, "measured_us", copy->measured_us);
    json_number(json, "start_us", copy->start_us);
    json_count(json, "operation", copy->operation);
    json_count(json, "stream", copy->stream);
    json_count(json, "device", copy->device);
    json_end_object(json);
}

static void write_line(yajl_gen json, const struct code *code, const struct line_profile *line)
{
    json_begin_object(json, NULL);
    json_text(json, "kernel", code->name);
    json_text(json, "file", line->line ? code->files[line->file] : NULL);
    json_number(json, "line", line->line ? line->line : NAN);
    json_count(json, "warp_instructions", line->sum.executed);
    json_count(json, "requests", line->sum.requests);
    json_count(json, "sectors", line->sum.sectors);
    json_count(json, "bank_conflicts", line->sum.bank_conflicts);
    json_begin_object(json, "stall_cycles");
    for (int stall = 0; stall < STALL_COUNT; stall++)
        if (line->sum.stall_cycles[stall])
            json_count(json, stall_name(COUNTER_FIRST_STALL + stall).text, line->sum.stall_cycles[stall]);
    json_end_object(json);
    json_end_object(json);
}

static void write_lines(yajl_gen json, const struct prediction *prediction)
{
    json_begin_array(json, "lines");
    for (size_t i = 0; i < prediction->profiles.count; i++) {
        struct line_list list = lines_of(prediction, &prediction->profiles.items[i]);
        for (size_t n = 0; n < list.lines.count; n++)
            write_line(json, list.code, &list.lines.items[n]);
        array_free(&list.lines);
    }
    json_end_array(json);
}

static void write_setup(yajl_gen json, const struct prediction *prediction)
{
    const struct card *card = prediction->card;
    json_text(json, "arch", card->arch.name);
    json_text(json, "trust", trust_in(card));
    json_begin_object(json, "set");
    for (size_t i = 0; i < parameter_count; i++)
        if (origin_is_option(&card->origins[i]))
            json_text(json, parameters[i].key, card->origins[i].comment);
    json_end_object(json);
    json_text(json, "input", prediction->input->name);
    if (prediction->nudged_part) {
        json_text(json, "part", prediction->nudged_part);
        json_number(json, "time_saved_percent", time_saved_percent(prediction));
    }
    if (!prediction->trace)
        return;
    json_begin_object(json, "trace");
    json_text(json, "producer", prediction->trace->producer);
    json_text(json, "device", prediction->trace->device);
    json_text(json, "incomplete_reason", prediction->trace->incomplete_reason);
    json_end_object(json);
}

static void write_caveats(yajl_gen json, const struct prediction *prediction)
{
    const struct result *result = &prediction->result;
    enum fit fit = fit_of(prediction);
    bool is_counted = fit == FIT_NO || (result->peak_memory_bytes > 0 && !result->memory_is_bound);
    json_number(json, "coverage", prediction->failure ? 0 : result_coverage(result));
    json_text(json, "total", prediction->failure ? NULL : total_is_whole(result) ? "whole" : total_mark(result));
    json_flag(json, "interrupted", result->was_interrupted);
    json_number(json, "peak_memory_bytes", is_counted ? round(result->peak_memory_bytes) : NAN);
    if (fit == FIT_UNKNOWN)
        json_text(json, "fits", NULL);
    else
        json_flag(json, "fits", fit == FIT_YES);
}

static void write_prediction(yajl_gen json, const struct prediction *prediction, bool wants_lines)
{
    const struct result *result = &prediction->result;
    const struct arch *arch = &prediction->card->arch;
    json_begin_object(json, NULL);
    write_setup(json, prediction);
    json_number(json, "time_us", prediction->failure ? NAN : result->time_us);
    json_number(json, "energy_j", prediction->failure ? NAN : result->energy_j);
    json_flag(json, "energy_is_estimate",
              !energy_is_measured(prediction->card) || result->shortfall.scaled > 1 - FULL_COVERAGE);
    write_caveats(json, prediction);
    if (prediction->failure) {
        json_text(json, "error", prediction->failure);
    } else {
        json_number(json, "span_us", result->span_us);
        json_number(json, "wall_us", result->wall_us);
        json_number(json, "host_launch_cost_us", duration_ns(arch->host.launch_cost, arch->sm.clock_hz) / 1e3);
        json_flag(json, "launch_bound", result->is_launch_bound);
        json_count(json, "gpus", result->device_count ? result->device_count : 1);
        if (result->profiler_steps) {
            json_count(json, "steps", result->profiler_steps);
            json_number(json, "step_time_us", result->time_us / result->profiler_steps);
        }
        if (result->fusion_saving_us > 0)
            json_number(json, "fusion_saving_us", result->fusion_saving_us);
    }
    json_begin_array(json, "notes");
    for (size_t i = 0; i < result->notes.count; i++)
        json_text(json, NULL, result->notes.items[i]);
    if (prediction->failure)
        json_text(json, NULL, prediction->failure);
    json_end_array(json);
    json_begin_array(json, "kernels");
    for (size_t i = 0; i < result->kernels.count; i++)
        write_kernel(json, prediction, &result->kernels.items[i]);
    json_end_array(json);
    if (wants_lines)
        write_lines(json, prediction);
    json_begin_array(json, "copies");
    for (size_t i = 0; i < result->copies.count; i++)
        write_copy(json, &result->copies.items[i]);
    json_end_array(json);
    json_end_object(json);
}

static void write_differences(yajl_gen json, const struct prediction *a, const struct prediction *b)
{
    if (a->failure || b->failure)
        return;
    struct difference_list list = differences_of(&a->result, &b->result);
    json_begin_array(json, "differences");
    for (size_t i = 0; i < list.rows.count; i++) {
        const struct difference *row = &list.rows.items[i];
        json_begin_object(json, NULL);
        json_text(json, "kind", difference_kinds[row->kind].name);
        json_text(json, "label", row->label);
        json_text(json, "unit", row->measure->unit);
        json_number(json, "a", row->a);
        json_number(json, "b", row->b);
        json_end_object(json);
    }
    json_end_array(json);
    difference_list_free(&list);
}

void print_json_report(const struct report *report)
{
    yajl_gen json = json_begin(stdout);
    json_count(json, "schema", 1);
    json_begin_array(json, "results");
    for (size_t i = 0; i < report->count; i++)
        write_prediction(json, &report->predictions[i], report->wants_lines);
    json_end_array(json);
    if (report->kind == REPORT_DIFF)
        write_differences(json, &report->predictions[0], &report->predictions[1]);
    json_end(json);
}
