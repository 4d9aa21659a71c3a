/* Two predictions side by side, with only the rows that differ. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/explain.h"
#include "cli/report/groups.h"
#include "cli/report/parts.h"
#include "common/names.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { SIDES = 2, MAX_KERNEL_ROWS = 20, SECTOR_BYTES = 32 };
static const double LEAST_SHOWN_CHANGE = 0.01;

/* The launches of one side as if they were one. */
static struct kernel_result sum_launches(const struct result *result)
{
    struct kernel_result sum = {.time_us = result->time_us};
    for (const struct kernel_result *kernel = result->kernels.items;
         kernel < result->kernels.items + result->kernels.count; kernel++) {
        for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
            sum.counters[counter] += kernel->counters[counter];
        for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
            sum.bounds_us[limiter] += kernel->bounds_us[limiter];
    }
    return sum;
}

static struct short_text format_ratio(double ratio)
{
    struct short_text text = {""};
    text_append(text.text, sizeof text.text, "%.1f", ratio);
    return text;
}

static struct short_text format_sectors(double sectors)
{
    return format_bytes(sectors * SECTOR_BYTES);
}

static void add_row(struct table *table, const char *label, struct short_text (*format)(double), double a, double b)
{
    table_cell(table, "%s", label);
    table_cell(table, "%s", format(a).text);
    table_cell(table, "%s", format(b).text);
    if (a > 0 && b > 2 * a)
        table_cell(table, "%.1fx", b / a);
    else
        table_cell(table, "%s", a > 0 ? format_error(b, a).text : "");
}

static void add_if_changed(struct table *table, const char *label, struct short_text (*format)(double), double a,
                           double b)
{
    if (fabs(a - b) > LEAST_SHOWN_CHANGE * fmax(a, b))
        add_row(table, label, format, a, b);
}

static void add_counter_rows(struct table *table, const double *a, const double *b)
{
    static const struct {
        const char *label;
        struct short_text (*format)(double);
        enum counter counter, per; /* `per` is COUNTER_COUNT for a plain sum */
        double scale;
    } rows[] = {
        {"Warp instructions", format_count, COUNTER_INSTRUCTIONS, COUNTER_COUNT, 1},
        {"Sectors a load", format_ratio, COUNTER_L1_LOAD_SECTORS, COUNTER_L1_LOAD_REQUESTS, 1},
        {"Sectors a store", format_ratio, COUNTER_L1_STORE_SECTORS, COUNTER_L1_STORE_REQUESTS, 1},
        {"Bank conflicts of loads", format_count, COUNTER_SHARED_LOAD_CONFLICTS, COUNTER_COUNT, 1},
        {"Bank conflicts of stores", format_count, COUNTER_SHARED_STORE_CONFLICTS, COUNTER_COUNT, 1},
        {"L1 hits", format_percent, COUNTER_L1_HITS, COUNTER_L1_SECTORS, 100},
        {"L2 read", format_sectors, COUNTER_L2_READ_SECTORS, COUNTER_COUNT, 1},
        {"L2 written", format_sectors, COUNTER_L2_WRITE_SECTORS, COUNTER_COUNT, 1},
        {"L2 hits", format_percent, COUNTER_L2_HITS, COUNTER_L2_SECTORS, 100},
        {"DRAM read", format_bytes, COUNTER_DRAM_READ_BYTES, COUNTER_COUNT, 1},
        {"DRAM written", format_bytes, COUNTER_DRAM_WRITE_BYTES, COUNTER_COUNT, 1},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool is_sum = rows[i].per == COUNTER_COUNT;
        add_if_changed(table, rows[i].label, rows[i].format,
                       rows[i].scale * a[rows[i].counter] / (is_sum ? 1 : fmax(a[rows[i].per], 1)),
                       rows[i].scale * b[rows[i].counter] / (is_sum ? 1 : fmax(b[rows[i].per], 1)));
    }
}

/* Only those that are a twentieth of the time on some side. */
static void add_cause_rows(struct table *table, const struct kernel_result *a, const struct kernel_result *b)
{
    char label[96];
    for (enum limiter i = 0; i < LIMITER_COUNT; i++) {
        snprintf(label, sizeof label, "Bound: %s", limiter_rows[i].phrase);
        if (20 * a->bounds_us[i] >= a->time_us || 20 * b->bounds_us[i] >= b->time_us)
            add_if_changed(table, label, format_time, a->bounds_us[i], b->bounds_us[i]);
    }
    for (enum counter i = COUNTER_FIRST_STALL; i < COUNTER_COUNT; i++) {
        snprintf(label, sizeof label, "Stall cycles an instruction: %s", stall_name(i).text);
        if (20 * a->counters[i] >= stalled_warp_cycles(a) || 20 * b->counters[i] >= stalled_warp_cycles(b))
            add_if_changed(table, label, format_ratio, a->counters[i] / fmax(a->counters[COUNTER_INSTRUCTIONS], 1),
                           b->counters[i] / fmax(b->counters[COUNTER_INSTRUCTIONS], 1));
    }
}

static const struct group *find_group(const struct group_list *list, const char *name)
{
    for (size_t i = 0; i < list->groups.count; i++)
        if (!strcmp(list->groups.items[i].key, name))
            return &list->groups.items[i];
    return NULL;
}

static void add_kernel_row(struct table *table, const char *mangled, const struct group *a, const struct group *b)
{
    char *name = allocated(name_shortened(mangled, SHOWN_NAME_BYTES));
    if (a && b) {
        add_row(table, name, format_time, a->time_us, b->time_us);
    } else {
        table_cell(table, "%s", name);
        table_cell(table, "%s", a ? format_time(a->time_us).text : "-");
        table_cell(table, "%s", b ? format_time(b->time_us).text : "-");
        table_end_row(table);
    }
    free(name);
}

static void print_kernels(const struct result *first, const struct result *second)
{
    struct group_list a = group_by_name(first), b = group_by_name(second);
    if (a.groups.count > 1 || b.groups.count > 1) {
        struct table table = {.alignment = "lrrr"};
        table_cells(&table, "Longest kernels|A|B|Change");
        for (size_t i = 0; i < a.groups.count && i < MAX_KERNEL_ROWS; i++)
            add_kernel_row(&table, a.groups.items[i].key, &a.groups.items[i], find_group(&b, a.groups.items[i].key));
        for (size_t i = 0; i < b.groups.count && i < MAX_KERNEL_ROWS; i++)
            if (!find_group(&a, b.groups.items[i].key))
                add_kernel_row(&table, b.groups.items[i].key, NULL, &b.groups.items[i]);
        putchar('\n');
        table_print(&table, stdout);
    }
    array_free(&a.groups);
    array_free(&b.groups);
}

void print_diff(const struct report *report)
{
    const struct result *a = &report->predictions[0].result, *b = &report->predictions[1].result;
    struct group all[SIDES] = {group_all(a), group_all(b)};
    for (int side = 0; side < SIDES; side++)
        print_text("%c: %s on %s, limited by %s\n", 'A' + side, input_name_of(&report->predictions[side]),
                   report->predictions[side].card->arch.name, limiter_rows[group_limiter(&all[side])].phrase);
    if (a->time_us > 0 && b->time_us > 0)
        printf("B is %.2f times as %s as A.\n", fmax(a->time_us / b->time_us, b->time_us / a->time_us),
               b->time_us <= a->time_us ? "fast" : "slow");
    struct kernel_result sums[SIDES] = {sum_launches(a), sum_launches(b)};
    struct table table = {.alignment = "lrrr"};
    table_cells(&table, "|A|B|Change");
    add_row(&table, "GPU time", format_time, a->time_us, b->time_us);
    add_row(&table, "Energy", format_energy, a->energy_j, b->energy_j);
    add_if_changed(&table, "Launches", format_count, (double)all[0].launches, (double)all[1].launches);
    add_if_changed(&table, "Occupancy", format_percent, all[0].occupancy_by_us / all[0].time_us,
                   all[1].occupancy_by_us / all[1].time_us);
    add_counter_rows(&table, sums[0].counters, sums[1].counters);
    add_cause_rows(&table, &sums[0], &sums[1]);
    putchar('\n');
    table_print(&table, stdout);
    print_kernels(a, b);
}
