#include "cli/report/groups.h"

#include "cli/output/terminal.h"
#include "cli/report/parts.h"
#include "common/numbers.h"

#include <string.h>

struct member {
    const char *key;
    size_t key_bytes;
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
    group->us_by_limiter[kernel->limiter] += kernel->time_us;
    group->dram_bytes += kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
    group->flops += kernel->op.flops;
    group->occupancy_by_us += kernel->counters[COUNTER_ACHIEVED_OCCUPANCY] * kernel->time_us;
    if (kernel->measured_us > 0) {
        group->measured_us += kernel->measured_us;
        group->predicted_of_measured_us += kernel->time_us;
    }
}

static int compare_keys(const char *a, size_t a_bytes, const char *b, size_t b_bytes)
{
    int order = memcmp(a, b, min_u64(a_bytes, b_bytes));
    return order ? order : (a_bytes > b_bytes) - (a_bytes < b_bytes);
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = compare_keys(a->key, a->key_bytes, b->key, b->key_bytes);
    return order ? order : (a->kernel > b->kernel) - (a->kernel < b->kernel);
}

static int compare_times(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    if (a->time_us != b->time_us)
        return a->time_us > b->time_us ? -1 : 1;
    return compare_keys(a->key, a->key_bytes, b->key, b->key_bytes);
}

static void add_member(struct member_list *list, struct member member)
{
    allocated(array_push(&list->members, member) ? list : NULL);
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
        if (!i || compare_keys(members[i].key, members[i].key_bytes, members[i - 1].key, members[i - 1].key_bytes))
            groups[sums.groups.count++] = (struct group){.key = members[i].key, .key_bytes = members[i].key_bytes};
        add_launch(&groups[sums.groups.count - 1], members[i].kernel);
    }
    qsort(groups, sums.groups.count, sizeof *groups, compare_times);
    array_free(&list->members);
    return sums;
}

struct group_list group_by_name(const struct result *result)
{
    struct member_list list = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        add_member(&list, (struct member){kernel->name, strlen(kernel->name), kernel});
    }
    return sum_members(&list);
}

struct group_list group_by_range(const struct result *result)
{
    struct member_list list = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        for (const char *at = kernel->range; at && *at; at++)
            if (at[1] == '/' || !at[1])
                add_member(&list, (struct member){kernel->range, (size_t)(at + 1 - kernel->range), kernel});
    }
    return sum_members(&list);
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
