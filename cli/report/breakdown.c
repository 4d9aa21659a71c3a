#include "cli/report/breakdown.h"

#include "cli/output/csv.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/explain.h"
#include "cli/report/parts.h"
#include "common/text.h"

#include <math.h>

enum { MAX_OPERATOR_ROWS = 12, MAX_MODULE_ROWS = 20, INDENT_COLUMNS = 2 };

/* A module whose launches all lie in one inner module shares that one's row. */
static bool passes_on(const struct breakdown *breakdown, size_t index)
{
    const struct breakdown_row *row = &breakdown->rows.items[index];
    return index + 1 < breakdown->rows.count && row[1].depth > row->depth && row[1].launches == row->launches;
}

/* A module takes at least as long as any within it and comes before them, so it is chosen first. */
static bool *choose_rows(const struct breakdown *breakdown, size_t max_rows, double least_us)
{
    size_t count = breakdown->rows.count;
    bool *is_chosen = allocated(calloc(count + 1, sizeof *is_chosen));
    double *times_us = allocated(calloc(count + 1, sizeof *times_us));
    for (size_t i = 0; i < count; i++) {
        times_us[i] = passes_on(breakdown, i) ? -1 : breakdown->rows.items[i].time_us;
        is_chosen[i] = count <= max_rows && times_us[i] >= least_us;
    }
    for (int i = -1; count > max_rows && max_rows-- && (i = next_largest(times_us, (int)count, i)) >= 0;)
        is_chosen[i] = times_us[i] >= least_us;
    free(times_us);
    return is_chosen;
}

static void list_rows(struct breakdown_view *view, size_t max_rows, double least_percent)
{
    const struct breakdown *breakdown = view->breakdowns;
    FOR_EACH (row, &breakdown->rows) {
        view->total_us += row->depth ? 0 : row->time_us;
        view->has_backward |= row->backward_us > 0;
    }
    bool *is_chosen = choose_rows(breakdown, max_rows, least_percent / 100 * view->total_us);
    int indents[MAX_MODULE_DEPTH + 2] = {0}; /* by depth */
    size_t label_offset = 0;
    for (size_t i = 0; i < breakdown->rows.count; i++) {
        const struct breakdown_row *row = &breakdown->rows.items[i];
        label_offset = i && passes_on(breakdown, i - 1) ? label_offset : row->own_name_offset;
        indents[row->depth + 1] = indents[row->depth] + !passes_on(breakdown, i);
        if (is_chosen[i])
            push_or_exit(&view->rows, (struct shown_row){row, row->name + label_offset, indents[row->depth]});
        else
            view->hidden_count += !passes_on(breakdown, i);
    }
    free(is_chosen);
}

struct breakdown_view breakdown_view_of(const struct prediction *predictions, size_t count, enum breakdown_kind kind,
                                        size_t max_rows, double least_percent)
{
    struct breakdown_view view = {0};
    /* A card that ran out of memory has only the start of the program, so it is shown only where it is alone. */
    for (const struct prediction *gpu = predictions; gpu < predictions + count; gpu++) {
        if (!gpu->result.kernels.count || (count > 1 && !is_ranked(gpu)) || (view.count && count > MAX_GPU_COLUMNS))
            continue;
        view.predictions[view.count] = gpu;
        allocated(breakdown_of(&gpu->result, kind, &view.breakdowns[view.count++]) ? &view : NULL);
    }
    list_rows(&view, max_rows, least_percent);
    return view;
}

void breakdown_view_free(struct breakdown_view *view)
{
    for (size_t i = 0; i < view->count; i++)
        breakdown_free(&view->breakdowns[i]);
    array_free(&view->rows);
}

struct short_text format_row_time(const struct breakdown_view *view, size_t gpu, const struct breakdown_row *row)
{
    const struct breakdown_row *own = gpu ? breakdown_row_named(&view->breakdowns[gpu], row->name) : row;
    return !own                                      ? (struct short_text){"-"}
           : own->untraced_launches == own->launches ? (struct short_text){"untraced"}
                                                     : format_time(own->time_us);
}

static void add_row(struct table *table, const struct breakdown_view *view, struct shown_row shown, bool shows_backward)
{
    const struct breakdown_row *row = shown.row;
    table_cell(table, "%*s%.*s%s", INDENT_COLUMNS * shown.indent, "", SHOWN_NAME_BYTES, shown.label,
               strlen(shown.label) > SHOWN_NAME_BYTES ? "..." : "");
    table_cell(table, "%zu", row->launches);
    for (size_t gpu = 0; gpu < view->count; gpu++)
        table_cell(table, "%s", format_row_time(view, gpu, row).text);
    if (view->count == 1 && row->time_us > 0) {
        table_cell(table, "%.1f%%", percent_of(row->time_us, view->total_us));
        table_cell(table, "%s", shows_backward && row->backward_us > 0 ? format_time(row->backward_us).text : "");
        table_cell(table, "%s", format_energy(row->energy_j).text);
        table_cell(table, "%s", limiter_rows[row->limiter].name);
    }
    table_end_row(table);
}

static void print_breakdown(const struct prediction *predictions, size_t count, enum breakdown_kind kind,
                            size_t max_rows, double least_percent)
{
    struct breakdown_view view = breakdown_view_of(predictions, count, kind, max_rows, least_percent);
    bool shows_backward = view.has_backward && kind == BY_MODULE;
    char alignment[MAX_GPU_COLUMNS + 8] = "";
    text_append(alignment, sizeof alignment, "lr%.*s%s", (int)view.count, "rrrrrrrrrr", view.count == 1 ? "rrrl" : "");
    struct table table = {.alignment = alignment};
    table_cells(&table, kind == BY_OPERATOR ? "PyTorch operator|Launches" : "Module|Launches");
    for (size_t gpu = 0; gpu < view.count; gpu++)
        table_cell(&table, "%s", count == 1 ? "Time" : view.predictions[gpu]->card->arch.name);
    if (view.count == 1)
        table_cells(&table, shows_backward ? "Share|Backward|Energy|Limiter" : "Share||Energy|Limiter");
    for (size_t i = 0; i < view.rows.count; i++)
        add_row(&table, &view, view.rows.items[i], shows_backward);
    if (view.rows.count) {
        putchar('\n');
        table_print(&table, stdout);
    }
    if (view.rows.count && view.hidden_count)
        print_text("and %zu more, which --by %s lists\n", view.hidden_count, breakdown_names[kind]);
    table_free(&table);
    breakdown_view_free(&view);
}

void print_breakdowns(const struct prediction *predictions, size_t count)
{
    print_breakdown(predictions, count, BY_OPERATOR, MAX_OPERATOR_ROWS, 0);
    print_breakdown(predictions, count, BY_MODULE, MAX_MODULE_ROWS, LEAST_SHOWN_PERCENT);
}

void print_whole_breakdown(const struct report *report)
{
    print_breakdown(report->predictions, report->count, report->breakdown, SIZE_MAX, 0);
}

static void write_csv_row(struct csv_row *csv, const struct prediction *prediction, const struct breakdown_row *row)
{
    const struct result *result = &prediction->result;
    double unknown = row->name ? 0 : NAN; /* adding NAN empties a field */
    csv_text(csv, prediction->card->arch.name);
    csv_text(csv, describe_changes(prediction->card).text);
    csv_text(csv, row->name);
    const double numbers[] = {row->depth,    (double)row->launches, (double)row->untraced_launches,
                              row->time_us,  row->own_us,           row->backward_us,
                              row->energy_j, row->dram_bytes};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        csv_number(csv, numbers[i] + unknown);
    csv_text(csv, row->time_us > 0 ? limiter_rows[row->limiter].name : NULL);
    csv_text(csv, prediction->failure ? NULL : total_is_whole(result) ? "whole" : total_mark(result));
    csv_text(csv, prediction->failure ? prediction->failure : describe_caveats(prediction).text);
    csv_end_row(csv);
}

void print_csv_breakdown(const struct report *report)
{
    struct csv_row csv = {.stream = stdout};
    csv_headings(&csv, "arch,set,name,depth,launches,untraced_launches,time_us,own_us,backward_us,energy_j,dram_bytes,"
                       "limiter,total,note");
    csv_end_row(&csv);
    for (const struct prediction *gpu = report->predictions; gpu < report->predictions + report->count; gpu++) {
        struct breakdown breakdown = {0};
        allocated(breakdown_of(&gpu->result, report->breakdown, &breakdown) ? &breakdown : NULL);
        if (!breakdown.rows.count)
            write_csv_row(&csv, gpu, &(struct breakdown_row){0});
        for (size_t i = 0; i < breakdown.rows.count; i++)
            write_csv_row(&csv, gpu, &breakdown.rows.items[i]);
        breakdown_free(&breakdown);
    }
}
