/* Reading a result by PyTorch operator and module. */
#include "api/handles.h"

#include <math.h>

static const struct kernel_result *kernel_at(const wc_result *result, size_t kernel)
{
    return kernel < wc_kernel_count(result) ? &result->result.kernels.items[kernel] : NULL;
}

const char *wc_kernel_torch_operator(const wc_result *result, size_t kernel)
{
    return kernel_at(result, kernel) ? kernel_at(result, kernel)->operator_name : NULL;
}

const char *wc_kernel_module(const wc_result *result, size_t kernel)
{
    return kernel_at(result, kernel) ? kernel_at(result, kernel)->module : NULL;
}

bool wc_kernel_is_backward(const wc_result *result, size_t kernel)
{
    return kernel_at(result, kernel) && kernel_at(result, kernel)->is_backward;
}

static const struct breakdown *breakdown_by(const wc_result *result, wc_grouping grouping)
{
    return &result->breakdowns[grouping == WC_BY_MODULE ? BY_MODULE : BY_OPERATOR];
}

size_t wc_group_count(const wc_result *result, wc_grouping grouping)
{
    return breakdown_by(result, grouping)->rows.count;
}

static struct breakdown_row row_at(const wc_result *result, wc_grouping grouping, size_t group)
{
    return group < wc_group_count(result, grouping)
               ? breakdown_by(result, grouping)->rows.items[group]
               : (struct breakdown_row){.time_us = NAN, .backward_us = NAN, .energy_j = NAN};
}

const char *wc_group_name(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).name;
}

size_t wc_group_depth(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).depth;
}

size_t wc_group_launches(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).launches;
}

double wc_group_time_us(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).time_us;
}

double wc_group_backward_us(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).backward_us;
}

double wc_group_energy_j(const wc_result *result, wc_grouping grouping, size_t group)
{
    return row_at(result, grouping, group).energy_j;
}
