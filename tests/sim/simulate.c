#include "tests/sim/simulate.h"

#include "common/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void require(bool is_done, const struct error *error)
{
    if (is_done)
        return;
    fprintf(stderr, "%s\n", error->message);
    abort();
}

struct card card_for(struct setup setup)
{
    struct card card = {0};
    struct error error;
    require(card_load(setup.gpu ? setup.gpu : "h100-sxm", &card, &error), &error);
    char *settings = strdup(setup.settings ? setup.settings : ""), *rest = settings;
    for (char *value; (value = strsep(&rest, ";")) && *value;) {
        const char *key = strsep(&value, "=");
        require(card_set(&card, key, value, "the test", &error), &error);
    }
    free(settings);
    return card;
}

struct arch arch_for(struct setup setup)
{
    struct card card = card_for(setup);
    card_free(&card);
    return card.arch;
}

struct value_text scaled_value(const struct parameter *parameter, const struct arch *arch, double factor)
{
    double number = parameter_number(parameter, arch);
    number = fmin(fmax((number > 0 ? number : 1) * factor, parameter->min), parameter->max);
    bool is_whole =
        parameter->type == PARAMETER_COUNT || parameter->type == PARAMETER_CYCLES || parameter->type == PARAMETER_BYTES;
    const char *unit = parameter->type == PARAMETER_FREQUENCY   ? " Hz"
                       : parameter->type == PARAMETER_BANDWIDTH ? " B/s"
                                                                : "";
    struct value_text value = {""};
    text_append(value.text, sizeof value.text, is_whole || *unit ? "%.0f%s" : "%.4f%s", number, unit);
    return value;
}

bool try_trace(struct trace *trace, struct setup setup, struct result *result, struct error *error)
{
    struct arch arch = arch_for(setup);
    bool is_done =
        predict_trace(trace, &arch,
                      &(struct prediction_options){
                          .replay = {.cache = setup.cache, .threads = setup.threads, .is_fast = setup.is_fast}},
                      result, error);
    trace_close(trace);
    return is_done;
}

struct result simulate_trace(struct trace *trace, struct setup setup)
{
    struct result result = {0};
    struct error error;
    require(try_trace(trace, setup, &result, &error), &error);
    return result;
}

struct kernel_result simulate(const struct test_kernel *kernel, struct setup setup)
{
    struct result result = simulate_trace(build_trace(kernel), setup);
    struct kernel_result first = result.kernels.items[0];
    result_free(&result);
    first.name = first.range = NULL;
    return first;
}

double cycles_per_turn(struct test_kernel kernel, uint64_t turns, struct setup setup)
{
    uint64_t counts[] = {turns, 2 * turns};
    double cycles[2];
    kernel.warp = kernel.warp ? kernel.warp : loop_warp;
    for (int i = 0; i < 2; i++) {
        kernel.data = &counts[i];
        cycles[i] = (double)simulate(&kernel, setup).cycles;
    }
    return (cycles[1] - cycles[0]) / (double)turns;
}

void loop_warp(struct test_warp *warp)
{
    uint32_t last = warp->code->instruction_count - 1;
    for (uint64_t turn = 0; turn < turns_of(warp); turn++)
        warp_run(warp, 0, last);
    warp_run(warp, last, 1);
}

void warp_values(struct test_warp *warp, uint32_t instruction, uint32_t mask, uint64_t address,
                 const uint32_t values[4])
{
    struct lane_operands operands = strided_operands(mask, address, 0);
    memcpy(operands.values, values, 4 * sizeof *values);
    warp_operands(warp, instruction, &operands);
}

bool has_note(const struct result *result, const char *part)
{
    for (size_t i = 0; i < result->notes.count; i++)
        if (strstr(result->notes.items[i], part))
            return true;
    return false;
}
