#include "common/result.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const struct limiter_row limiter_rows[LIMITER_COUNT] = {
    [LIMITER_LAUNCH] = {"launch", "the fixed cost of a launch"},
    [LIMITER_BLOCK_RATE] = {"block_rate", "the rate at which blocks start"},
    [LIMITER_ISSUE] = {"issue", "instruction issue"},
    [LIMITER_FP32] = {"fp32", "the FP32 pipe"},
    [LIMITER_INTEGER] = {"integer", "the integer pipe"},
    [LIMITER_FP16] = {"fp16", "the FP16 pipe"},
    [LIMITER_FP64] = {"fp64", "the FP64 pipe"},
    [LIMITER_SFU] = {"sfu", "the special-function and conversion pipe"},
    [LIMITER_TENSOR] = {"tensor", "the tensor cores"},
    [LIMITER_L1] = {"l1", "L1 and shared-memory bandwidth"},
    [LIMITER_INTERCONNECT] = {"interconnect", "the interconnect between the SMs and L2"},
    [LIMITER_L2] = {"l2", "L2 bandwidth"},
    [LIMITER_ATOMICS] = {"atomics", "atomic operations in L2"},
    [LIMITER_DRAM] = {"dram", "DRAM bandwidth"},
    [LIMITER_LATENCY] = {"latency", "latency"},
};

static bool has_note(const struct result *result, const char *note)
{
    for (size_t i = 0; i < result->notes.count; i++)
        if (!strcmp(result->notes.items[i], note))
            return true;
    return false;
}

const char *const energy_part_names[ENERGY_PART_COUNT] = {
    [ENERGY_STATIC] = "static", [ENERGY_INTEGER] = "integer", [ENERGY_FP32] = "fp32",     [ENERGY_FP16] = "fp16",
    [ENERGY_FP64] = "fp64",     [ENERGY_SFU] = "sfu",         [ENERGY_TENSOR] = "tensor", [ENERGY_L1] = "l1",
    [ENERGY_L2] = "l2",         [ENERGY_DRAM] = "dram",
};

double result_coverage(const struct result *result)
{
    const double least_open_share = 0.05;
    const struct shortfall *lacks = &result->shortfall;
    return fmax(0, 1 - lacks->scaled - lacks->bounded - fmax(lacks->missing, lacks->is_open ? least_open_share : 0));
}

bool result_add_note(struct result *result, const char *format, ...)
{
    char *note;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&note, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;
    bool is_known = has_note(result, note);
    if (!is_known && array_push(&result->notes, note))
        return true;
    free(note);
    return is_known;
}

void kernel_result_move(struct kernel_result *entry, const struct kernel_result *prediction)
{
    struct kernel_result own = *entry;
    *entry = *prediction;
    entry->name = own.name;
    entry->range = own.range;
    entry->operator_name = own.operator_name;
    entry->module = own.module;
    entry->is_backward = own.is_backward;
    entry->is_call = own.is_call;
    entry->operation = own.operation;
    entry->stream = own.stream;
    entry->device = own.device;
    entry->start_us = own.start_us;
    entry->measured_us = own.measured_us;
}

/* An operator's strings stay the original's, so its repeat has only the figures. */
void kernel_result_repeat(struct kernel_result *entry, const struct kernel_result *original)
{
    kernel_result_move(entry, original);
    entry->op = (struct op_result){0};
    entry->method = "sampled";
}

void kernel_result_free(struct kernel_result *kernel)
{
    free(kernel->name);
    free(kernel->range);
    free(kernel->operator_name);
    free(kernel->module);
    free(kernel->op.text);
    free(kernel->op.plan);
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < result->kernels.count; i++)
        kernel_result_free(&result->kernels.items[i]);
    for (size_t i = 0; i < result->notes.count; i++)
        free(result->notes.items[i]);
    array_free(&result->kernels);
    array_free(&result->copies);
    array_free(&result->wall_steps);
    array_free(&result->notes);
}
