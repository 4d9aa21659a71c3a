#include "results/json.h"

#include "archs/stock.h"
#include "common/names.h"
#include "results/breakdown.h"
#include "results/caveats.h"
#include "results/grid.h"
#include "results/limiter.h"

#include <math.h>

static void write_operator(struct json *json, const struct kernel_result *kernel)
{
    const struct op_result *op = &kernel->op;
    json_begin_object(json, "operator");
    json_text(json, "text", op->text);
    json_text(json, "plan", op->plan);
    json_number(json, "flops", op->flops);
    json_number(json, "bytes", op->bytes);
    json_number(json, "peak_flops_per_s", op->peak_flops_per_s);
    json_number(json, "roofline_us", op->roofline_us);
    json_number(json, "latency_us", kernel->bounds_us[LIMITER_LATENCY]);
    json_number(json, "tail_us", op->tail_us);
    json_number(json, "overhead_us", op->overhead_us);
    json_flag(json, "power_limited", kernel->is_power_limited);
    json_end_object(json);
}

static void write_explanation(struct json *json, const struct card *card, const struct kernel_result *kernel)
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

static void write_kernel(struct json *json, const struct result_view *view, const struct kernel_result *kernel)
{
    const struct launch *launch = view->trace ? &view->trace->operations[kernel->operation].launch : NULL;
    bool is_predicted = !kernel_is_untraced(kernel);
    char *demangled = name_demangled(kernel->name);
    json->lacked_memory |= !demangled;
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
    if (kernel->operator_name || kernel->module) {
        json_text(json, "torch_operator", kernel->operator_name);
        json_text(json, "module", kernel->module);
        json_flag(json, "backward", kernel->is_backward);
    }
    if (launch && !kernel->is_call) {
        json_dimensions(json, "grid", shown_grid(launch));
        json_dimensions(json, "block", launch->block);
    }
    if (is_predicted)
        write_explanation(json, view->card, kernel);
    else
        json_text(json, "untraced_reason", launch ? launch->untraced_reason : NULL);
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

static void write_copy(struct json *json, const struct copy_result *copy)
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

static void write_breakdown(struct json *json, const struct result *result, enum breakdown_kind kind)
{
    struct breakdown breakdown = {0};
    json->lacked_memory |= !breakdown_of(result, kind, &breakdown);
    json_begin_array(json, kind == BY_OPERATOR ? "by_operator" : "by_module");
    FOR_EACH (row, &breakdown.rows) {
        json_begin_object(json, NULL);
        json_text(json, "name", row->name);
        json_count(json, "launches", row->launches);
        json_count(json, "untraced_launches", row->untraced_launches);
        json_number(json, "time_us", row->time_us);
        json_number(json, "backward_us", row->backward_us);
        if (kind == BY_MODULE) {
            json_number(json, "own_us", row->own_us);
            json_count(json, "depth", row->depth);
        }
        json_number(json, "energy_j", row->energy_j);
        json_number(json, "dram_bytes", row->dram_bytes);
        json_text(json, "limiter", row->time_us > 0 ? limiter_rows[row->limiter].name : NULL);
        json_end_object(json);
    }
    json_end_array(json);
    breakdown_free(&breakdown);
}

static void write_setup(struct json *json, const struct result_view *view)
{
    const struct card *card = view->card;
    json_text(json, "arch", card->arch.name);
    json_text(json, "trust", card_trust(card));
    json_begin_object(json, "set");
    for (size_t i = 0; i < parameter_count; i++)
        if (card->origins[i].is_option)
            json_text(json, parameters[i].key, card->origins[i].comment);
    json_end_object(json);
    json_text(json, "input", view->input);
    if (view->nudged_part) {
        json_text(json, "part", view->nudged_part);
        json_number(json, "time_saved_percent", view->time_saved_percent);
    }
    if (!view->trace)
        return;
    json_begin_object(json, "trace");
    json_text(json, "producer", view->trace->producer);
    json_text(json, "device", view->trace->device);
    json_text(json, "incomplete_reason", view->trace->incomplete_reason);
    json_end_object(json);
}

static void write_caveats(struct json *json, const struct result_view *view)
{
    const struct result *result = view->result;
    enum fit fit = result_fit(result, &view->card->arch);
    json_number(json, "coverage", view->failure ? 0 : result_coverage(result));
    json_text(json, "total", view->failure ? NULL : total_is_whole(result) ? "whole" : total_mark(result));
    json_flag(json, "interrupted", result->was_interrupted);
    json_number(json, "peak_memory_bytes", result_peak_memory_bytes(result, &view->card->arch));
    if (fit == FIT_UNKNOWN)
        json_text(json, "fits", NULL);
    else
        json_flag(json, "fits", fit == FIT_YES);
}

void json_result(struct json *json, const struct result_view *view)
{
    const struct result *result = view->result;
    const struct arch *arch = &view->card->arch;
    json_begin_object(json, NULL);
    write_setup(json, view);
    json_number(json, "time_us", view->failure ? NAN : result->time_us);
    json_number(json, "energy_j", view->failure ? NAN : result->energy_j);
    json_flag(json, "energy_is_estimate",
              !card_energy_is_measured(view->card) || result->shortfall.scaled > 1 - FULL_COVERAGE);
    write_caveats(json, view);
    if (view->failure) {
        json_text(json, "error", view->failure);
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
    if (view->failure)
        json_text(json, NULL, view->failure);
    json_end_array(json);
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_KIND_COUNT; kind++)
        if (result_has_marks(result, kind))
            write_breakdown(json, result, kind);
    json_begin_array(json, "kernels");
    for (size_t i = 0; i < result->kernels.count; i++)
        write_kernel(json, view, &result->kernels.items[i]);
    json_end_array(json);
    if (view->write_lines)
        view->write_lines(json, view->context);
    json_begin_array(json, "copies");
    for (size_t i = 0; i < result->copies.count; i++)
        write_copy(json, &result->copies.items[i]);
    json_end_array(json);
    json_end_object(json);
}

void json_begin_results(struct json *json)
{
    json_count(json, "schema", 1);
    json_begin_array(json, "results");
}
