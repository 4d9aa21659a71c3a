/* A PyTorch program's time by operator and by module. */
#include "cli/report/breakdown.h"
#include "cli/html/sections.h"

enum { MAX_ROWS = 200, INDENT_EMS = 1 };
static const double LEAST_PERCENT = 0.1;

static void write_row(FILE *page, const struct breakdown_view *view, struct shown_row shown, bool shows_backward)
{
    const struct breakdown_row *row = shown.row;
    double percent = percent_of(row->time_us, view->total_us);
    markup(page, "<tr><td class='text' title='%s'><span style='margin-left:%dem'>%s</span></td><td>%zu</td><td>%s</td>",
           row->name, INDENT_EMS * shown.indent, shown.label, row->launches, format_row_time(view, 0, row).text);
    bar_cell(page, percent, 0);
    markup(page, "<td>%.1f%%</td><td>%s</td><td>%s</td><td class='text'>%s</td>", percent,
           shows_backward && row->backward_us > 0 ? format_time(row->backward_us).text : "",
           format_energy(row->energy_j).text, row->time_us > 0 ? limiter_rows[row->limiter].name : "");
    for (size_t gpu = 1; gpu < view->count; gpu++)
        markup(page, "<td>%s</td>", format_row_time(view, gpu, row).text);
    markup(page, "</tr>\n");
}

static void write_breakdown(FILE *page, const struct breakdown_view *view, enum breakdown_kind kind)
{
    bool shows_backward = view->has_backward && kind == BY_MODULE;
    panel_begin(page, brief("By %s, on %s", breakdown_names[kind], view->predictions[0]->card->arch.name).text);
    table_begin(page, "",
                shows_backward ? "<Name|Launches|Time||Share|Backward|Energy|<Limiter"
                               : "<Name|Launches|Time||Share||Energy|<Limiter");
    for (size_t gpu = 1; gpu < view->count; gpu++)
        markup(page, "<th>%s</th>", view->predictions[gpu]->card->arch.name);
    for (size_t i = 0; i < view->rows.count; i++)
        write_row(page, view, view->rows.items[i], shows_backward);
    table_end(page);
    if (kind == BY_MODULE)
        markup(page, "<p>A module's time includes that of the modules within it.</p>");
    if (view->hidden_count)
        markup(page, "<p>%zu more are left out, which --by %s lists.</p>", view->hidden_count, breakdown_names[kind]);
    panel_end(page);
}

void write_breakdowns(FILE *page, const struct report *report)
{
    for (enum breakdown_kind kind = 0; kind < BREAKDOWN_KIND_COUNT; kind++) {
        struct breakdown_view view =
            breakdown_view_of(report->predictions, report->count, kind, MAX_ROWS, LEAST_PERCENT);
        if (view.rows.count)
            write_breakdown(page, &view, kind);
        breakdown_view_free(&view);
    }
}
