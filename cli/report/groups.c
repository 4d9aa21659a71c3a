#include "cli/report/groups.h"

#include "cli/output/format.h"
#include "cli/output/terminal.h"
#include "cli/prediction.h"
#include "common/order.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

struct member {
    const char *key;
    const struct kernel_result *kernel;
};

struct member_list {
    ARRAY(struct member) members;
};

static void add_launch(struct group *group, const struct kernel_result *kernel)
{
    group->launches++;
    if (kernel_is_untraced(kernel)) {
        group->untraced_launches++;
        return;
    }
    group->time_us += kernel->time_us;
    group->bounded_us += strcmp(kernel->method, "bounded") ? 0 : kernel->time_us;
    *(kernel_is_scaled(kernel) ? &group->scaled_us : &group->us_by_limiter[kernel->limiter]) += kernel->time_us;
    group->dram_bytes += kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
    group->flops += kernel->op.flops;
    group->occupancy_by_us += kernel->counters[COUNTER_ACHIEVED_OCCUPANCY] * kernel->time_us;
    group->us_with_occupancy += kernel->op.text ? 0 : kernel->time_us;
    if (kernel->measured_us > 0) {
        group->measured_us += kernel->measured_us;
        group->predicted_of_measured_us += kernel->time_us;
    }
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    return order ? order : ORDER(a->kernel, b->kernel);
}

static int compare_times(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    if (a->time_us != b->time_us)
        return a->time_us > b->time_us ? -1 : 1;
    return strcmp(a->key, b->key);
}

/* Frees the members. */
static struct group_list sum_members(struct member_list *list)
{
    struct group_list sums = {0};
    struct member *members = list->members.items;
    if (!members)
        return sums;
    qsort(members, list->members.count, sizeof *members, compare_members);
    struct group *groups = sums.groups.items = allocated(calloc(list->members.count, sizeof *groups));
    for (size_t i = 0; i < list->members.count; i++) {
        if (!i || strcmp(members[i].key, members[i - 1].key) != 0)
            groups[sums.groups.count++] = (struct group){.key = members[i].key};
        add_launch(&groups[sums.groups.count - 1], members[i].kernel);
    }
    qsort(groups, sums.groups.count, sizeof *groups, compare_times);
    array_free(&list->members);
    return sums;
}

struct group_list group_by_name(const struct result *result)
{
    struct member_list list = {0};
    FOR_EACH (kernel, &result->kernels) {
        push_or_exit(&list.members, (struct member){kernel_label(kernel), kernel});
    }
    return sum_members(&list);
}

/* The first `bytes` of a path of ranges. PyTorch's emit_nvtx names a call "aten::mm, seq = 0, op_id = 8, sizes = [[512,
 * 512], [512, 512]], input_op_ids = [...]", of which "aten::mm [[512, 512], [512, 512]]" is kept. */
static char *range_key(const char *path, size_t bytes, bool *is_call)
{
    static const char sizes_mark[] = ", sizes = ";
    char *key = allocated(strndup(path, bytes)), *name = key + (path_base_name(key) - key);
    char *sizes = strstr(name, sizes_mark);
    *is_call = strstr(name, ", op_id = ") || strstr(name, ", seq = ");
    if (!*is_call)
        return key;
    char *end = strchr(name, ',');
    if (sizes) {
        const char *from = sizes + strlen(sizes_mark) - 1, *to = strstr(from, ", input_op_ids");
        size_t count = to ? (size_t)(to - from) : strlen(from);
        end = (char *)memmove(end, from, count) + count;
    }
    *end = '\0';
    return key;
}

struct group_list group_by_range(const struct result *result)
{
    struct member_list list = {0};
    struct group_list owner = {0};
    FOR_EACH (kernel, &result->kernels) {
        bool is_call = false;
        for (const char *at = kernel->range; at && *at && !is_call; at++) {
            if (at[1] != '/' && at[1])
                continue;
            char *key = range_key(kernel->range, (size_t)(at + 1 - kernel->range), &is_call);
            push_or_exit(&owner.keys, key);
            push_or_exit(&list.members, (struct member){key, kernel});
        }
    }
    owner.groups = sum_members(&list).groups;
    return owner;
}

void group_list_free(struct group_list *list)
{
    array_free_all(&list->keys);
    array_free(&list->groups);
}

const struct group *group_named(const struct group_list *list, const char *name)
{
    for (size_t i = 0; i < list->groups.count; i++)
        if (!strcmp(list->groups.items[i].key, name))
            return &list->groups.items[i];
    return NULL;
}

struct group group_all(const struct result *result)
{
    struct group all = {.key = ""};
    for (size_t i = 0; i < result->kernels.count; i++)
        add_launch(&all, &result->kernels.items[i]);
    return all;
}

enum limiter group_limiter(const struct group *group)
{
    enum limiter most = 0;
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        if (group->us_by_limiter[limiter] > group->us_by_limiter[most])
            most = limiter;
    return most;
}

static bool is_mostly_scaled(const struct group *group)
{
    return group->scaled_us > group->us_by_limiter[group_limiter(group)];
}

const char *group_limiter_name(const struct group *group)
{
    if (is_mostly_scaled(group))
        return "scaled";
    return 2 * group->bounded_us > group->time_us ? "bounded" : limiter_rows[group_limiter(group)].name;
}

struct short_text group_error(const struct group *group)
{
    bool is_fair = group->measured_us > 0 && group->scaled_us <= (1 - FULL_COVERAGE) * group->time_us;
    return is_fair ? format_error(group->predicted_of_measured_us, group->measured_us) : (struct short_text){""};
}

const char *limiter_phrase_of(const struct result *result)
{
    struct group all = group_all(result);
    return is_mostly_scaled(&all) ? "what a recorded time does not show" : limiter_rows[group_limiter(&all)].phrase;
}

double group_occupancy(const struct group *group)
{
    bool is_known = group->occupancy_by_us > 0 && 2 * group->us_with_occupancy > group->time_us;
    return is_known ? group->occupancy_by_us / group->us_with_occupancy : NAN;
}
