#include "cli/report/differences.h"

#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/groups.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { MAX_KERNEL_ROWS = 20, MAX_PYTORCH_ROWS = 10 };
static const double LEAST_SHOWN_CHANGE = 0.01;
/* Of the time on some side, for a bound or a stall. */
static const double LEAST_SHOWN_SHARE = 0.05;

const struct difference_kind_row difference_kinds[DIFFERENCE_KIND_COUNT] = {
    [DIFFERENCE_TOTAL] = {"total", "Totals"},
    [DIFFERENCE_BOUND] = {"bound", "Least time that each resource allows"},
    [DIFFERENCE_STALL] = {"stall", "Stall cycles an instruction"},
    [DIFFERENCE_OPERATOR] = {"operator", "PyTorch operators that changed most"},
    [DIFFERENCE_MODULE] = {"module", "Modules whose own launches changed most"},
    [DIFFERENCE_KERNEL] = {"kernel", "Kernels that changed most"},
};

static struct short_text format_ratio(double ratio)
{
    struct short_text text = {""};
    text_append(text.text, sizeof text.text, "%.1f", ratio);
    return text;
}

static const struct measure TIME = {"us", format_time}, ENERGY = {"J", format_energy}, BYTES = {"B", format_bytes},
                            COUNT = {"", format_count}, RATIO = {"", format_ratio}, PERCENT = {"%", format_percent};

/* The launches of one side as if they were one. */
static struct kernel_result sum_launches(const struct result *result)
{
    struct kernel_result sum = {.time_us = result->time_us};
    FOR_EACH (kernel, &result->kernels) {
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            sum.counters[counter] += kernel->counters[counter];
        for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
            sum.bounds_us[limiter] += kernel->bounds_us[limiter];
    }
    return sum;
}

static bool has_changed(const struct measure *measure, double a, double b)
{
    return fabs(a - b) > LEAST_SHOWN_CHANGE * fmax(a, b) &&
           strcmp(measure->format(a).text, measure->format(b).text) != 0;
}

static void add(struct difference_list *list, enum difference_kind kind, const char *label,
                const struct measure *measure, double a, double b)
{
    push_or_exit(&list->rows, (struct difference){kind, allocated(strdup(label)), measure, a, b});
}

static void add_if_changed(struct difference_list *list, enum difference_kind kind, const char *label,
                           const struct measure *measure, double a, double b)
{
    if (has_changed(measure, a, b))
        add(list, kind, label, measure, a, b);
}

static void add_counters(struct difference_list *list, const double *a, const double *b)
{
    static const struct {
        const char *label;
        const struct measure *measure;
        enum counter counter, per; /* `per` is COUNTER_COUNT for a plain sum */
        double scale;
    } rows[] = {
        {"Warp instructions", &COUNT, COUNTER_INSTRUCTIONS, COUNTER_COUNT, 1},
        {"Sectors a load", &RATIO, COUNTER_L1_LOAD_SECTORS, COUNTER_L1_LOAD_REQUESTS, 1},
        {"Sectors a store", &RATIO, COUNTER_L1_STORE_SECTORS, COUNTER_L1_STORE_REQUESTS, 1},
        {"Bank conflicts of loads", &COUNT, COUNTER_SHARED_LOAD_CONFLICTS, COUNTER_COUNT, 1},
        {"Bank conflicts of stores", &COUNT, COUNTER_SHARED_STORE_CONFLICTS, COUNTER_COUNT, 1},
        {"Local memory read", &BYTES, COUNTER_L1_LOCAL_LOAD_SECTORS, COUNTER_COUNT, BYTES_PER_SECTOR},
        {"Local memory written", &BYTES, COUNTER_L1_LOCAL_STORE_SECTORS, COUNTER_COUNT, BYTES_PER_SECTOR},
        {"L1 hits", &PERCENT, COUNTER_L1_HITS, COUNTER_L1_SECTORS, 100},
        {"L2 read", &BYTES, COUNTER_L2_READ_SECTORS, COUNTER_COUNT, BYTES_PER_SECTOR},
        {"L2 written", &BYTES, COUNTER_L2_WRITE_SECTORS, COUNTER_COUNT, BYTES_PER_SECTOR},
        {"L2 hits", &PERCENT, COUNTER_L2_HITS, COUNTER_L2_SECTORS, 100},
        {"DRAM read", &BYTES, COUNTER_DRAM_READ_BYTES, COUNTER_COUNT, 1},
        {"DRAM written", &BYTES, COUNTER_DRAM_WRITE_BYTES, COUNTER_COUNT, 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool is_sum = rows[i].per == COUNTER_COUNT;
        add_if_changed(list, DIFFERENCE_TOTAL, rows[i].label, rows[i].measure,
                       rows[i].scale * a[rows[i].counter] / (is_sum ? 1 : fmax(a[rows[i].per], 1)),
                       rows[i].scale * b[rows[i].counter] / (is_sum ? 1 : fmax(b[rows[i].per], 1)));
    }
}

static void add_causes(struct difference_list *list, const struct kernel_result *a, const struct kernel_result *b)
{
    for (enum limiter i = 0; i < LIMITER_COUNT; i++)
        if (a->bounds_us[i] >= LEAST_SHOWN_SHARE * a->time_us || b->bounds_us[i] >= LEAST_SHOWN_SHARE * b->time_us)
            add_if_changed(list, DIFFERENCE_BOUND, limiter_rows[i].phrase, &TIME, a->bounds_us[i], b->bounds_us[i]);
    for (enum counter i = COUNTER_FIRST_STALL; i < COUNTER_COUNT; i++)
        if (a->counters[i] >= LEAST_SHOWN_SHARE * stalled_warp_cycles(a) ||
            b->counters[i] >= LEAST_SHOWN_SHARE * stalled_warp_cycles(b))
            add_if_changed(list, DIFFERENCE_STALL, stall_name(i).text, &RATIO,
                           a->counters[i] / fmax(a->counters[COUNTER_INSTRUCTIONS], 1),
                           b->counters[i] / fmax(b->counters[COUNTER_INSTRUCTIONS], 1));
}

struct kernel_pair {
    const char *name;
    double a_us, b_us;
};

static double time_in(const struct group_list *list, const char *name)
{
    const struct group *group = group_named(list, name);
    return group ? group->time_us : NAN;
}

static void add_pairs(struct difference_list *list, enum difference_kind kind, const struct kernel_pair *pairs,
                      int count, int max_rows)
{
    double *gaps_us = allocated(calloc((size_t)count, sizeof *gaps_us));
    for (int i = 0; i < count; i++)
        if (isnan(pairs[i].a_us + pairs[i].b_us) || has_changed(&TIME, pairs[i].a_us, pairs[i].b_us))
            gaps_us[i] = fabs(fmax(pairs[i].a_us, 0) - fmax(pairs[i].b_us, 0));
    for (int i = -1, rows = 0; rows < max_rows && (i = next_largest(gaps_us, count, i)) >= 0 && gaps_us[i] > 0;
         rows++) {
        char *name = shown_name(pairs[i].name, SHOWN_NAME_BYTES);
        add(list, kind, name, &TIME, pairs[i].a_us, pairs[i].b_us);
        free(name);
    }
    free(gaps_us);
}

static void add_kernels(struct difference_list *list, const struct result *first, const struct result *second)
{
    struct group_list a = group_by_name(first), b = group_by_name(second);
    ARRAY(struct kernel_pair) pairs = {0};
    FOR_EACH (group, &a.groups) {
        push_or_exit(&pairs, (struct kernel_pair){group->key, group->time_us, time_in(&b, group->key)});
    }
    for (size_t i = 0; i < b.groups.count; i++)
        if (!group_named(&a, b.groups.items[i].key))
            push_or_exit(&pairs, (struct kernel_pair){b.groups.items[i].key, NAN, b.groups.items[i].time_us});
    if (pairs.items && (a.groups.count > 1 || b.groups.count > 1))
        add_pairs(list, DIFFERENCE_KERNEL, pairs.items, (int)pairs.count,
                  result_has_marks(first, BY_OPERATOR) ? MAX_PYTORCH_ROWS : MAX_KERNEL_ROWS);
    array_free(&pairs);
    group_list_free(&a);
    group_list_free(&b);
}

static void add_breakdown(struct difference_list *list, enum breakdown_kind kind, const struct result *first,
                          const struct result *second)
{
    struct breakdown a = {0}, b = {0};
    allocated(breakdown_of(first, kind, &a) && breakdown_of(second, kind, &b) ? list : NULL);
    ARRAY(struct kernel_pair) pairs = {0};
    FOR_EACH (row, &a.rows) {
        const struct breakdown_row *other = breakdown_row_named(&b, row->name);
        if (row->own_us > 0)
            push_or_exit(&pairs, (struct kernel_pair){row->name, row->own_us, other ? other->own_us : NAN});
    }
    FOR_EACH (row, &b.rows) {
        const struct breakdown_row *other = breakdown_row_named(&a, row->name);
        if (row->own_us > 0 && !(other && other->own_us > 0))
            push_or_exit(&pairs, (struct kernel_pair){row->name, NAN, row->own_us});
    }
    if (pairs.items && a.rows.count && b.rows.count)
        add_pairs(list, kind == BY_OPERATOR ? DIFFERENCE_OPERATOR : DIFFERENCE_MODULE, pairs.items, (int)pairs.count,
                  MAX_PYTORCH_ROWS);
    array_free(&pairs);
    breakdown_free(&a);
    breakdown_free(&b);
}

struct difference_list differences_of(const struct result *a, const struct result *b)
{
    struct difference_list list = {0};
    struct group all_a = group_all(a), all_b = group_all(b);
    struct kernel_result sum_a = sum_launches(a), sum_b = sum_launches(b);
    add(&list, DIFFERENCE_TOTAL, "GPU time", &TIME, a->time_us, b->time_us);
    add(&list, DIFFERENCE_TOTAL, "Energy", &ENERGY, a->energy_j, b->energy_j);
    add_if_changed(&list, DIFFERENCE_TOTAL, "Launches", &COUNT, (double)all_a.launches, (double)all_b.launches);
    if (a->peak_memory_bytes > 0 && b->peak_memory_bytes > 0 && !a->memory_is_bound && !b->memory_is_bound)
        add_if_changed(&list, DIFFERENCE_TOTAL, "Peak memory", &BYTES, a->peak_memory_bytes, b->peak_memory_bytes);
    add_if_changed(&list, DIFFERENCE_TOTAL, "Occupancy", &PERCENT, group_occupancy(&all_a), group_occupancy(&all_b));
    add_counters(&list, sum_a.counters, sum_b.counters);
    add_causes(&list, &sum_a, &sum_b);
    add_breakdown(&list, BY_OPERATOR, a, b);
    add_breakdown(&list, BY_MODULE, a, b);
    add_kernels(&list, a, b);
    return list;
}

void difference_list_free(struct difference_list *list)
{
    for (size_t i = 0; i < list->rows.count; i++)
        free(list->rows.items[i].label);
    array_free(&list->rows);
}

struct short_text format_side(const struct difference *row, double value)
{
    return isnan(value) ? (struct short_text){"-"} : row->measure->format(value);
}

struct short_text format_change(const struct difference *row)
{
    struct short_text text = {""};
    if (row->a > 0 && row->b > 2 * row->a)
        text_append(text.text, sizeof text.text, "%.1fx", row->b / row->a);
    else if (row->a > 0 && row->b >= 0)
        text = format_error(row->b, row->a);
    return text;
}

struct sentence describe_speed(const struct prediction *side_a, const struct prediction *side_b)
{
    const struct result *a = &side_a->result, *b = &side_b->result;
    struct sentence sentence = {""};
    double ratio = fmax(a->time_us / b->time_us, b->time_us / a->time_us);
    if (a->time_us <= 0 || b->time_us <= 0)
        text_append(sentence.text, sizeof sentence.text, "%c has no predicted kernel", a->time_us > 0 ? 'B' : 'A');
    else if (a->was_interrupted || b->was_interrupted)
        text_append(sentence.text, sizeof sentence.text, "The run was interrupted, so the two cannot be compared");
    else if (!is_ranked(side_a) || !is_ranked(side_b))
        text_append(sentence.text, sizeof sentence.text, "%s in its card's memory",
                    is_ranked(side_a)   ? "B does not fit"
                    : is_ranked(side_b) ? "A does not fit"
                                        : "Neither fits");
    else if (ratio < 1.005)
        text_append(sentence.text, sizeof sentence.text, "B is as fast as A");
    else
        text_append(sentence.text, sizeof sentence.text, "B is %.2f times as %s as A", ratio,
                    b->time_us < a->time_us ? "fast" : "slow");
    if (!total_is_whole(a) || !total_is_whole(b))
        text_append(sentence.text, sizeof sentence.text, " (%s totals)", total_mark(total_is_whole(a) ? b : a));
    return sentence;
}

char *describe_side(const struct prediction *side)
{
    struct value_text changes = describe_changes(side->card);
    struct value_text caveats = describe_caveats(side);
    return allocated(text_format("%s on %s%s%s (trust: %s), limited by %s%s%s", side->input->name,
                                 side->card->arch.name, *changes.text ? ", with " : "", changes.text,
                                 trust_in(side->card), limiter_phrase_of(&side->result), *caveats.text ? "; " : "",
                                 caveats.text));
}
