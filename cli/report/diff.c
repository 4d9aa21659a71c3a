/* Two predictions side by side, with only the rows that differ. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/differences.h"
#include "cli/report/parts.h"

void print_diff(const struct report *report)
{
    for (size_t side = 0; side < report->count; side++) {
        char *text = describe_side(&report->predictions[side]);
        print_text("%s: %s\n", side ? "B" : "A", text);
        free(text);
    }
    const struct result *a = &report->predictions[0].result, *b = &report->predictions[1].result;
    printf("%s.\n\n", describe_speed(&report->predictions[0], &report->predictions[1]).text);
    struct difference_list list = differences_of(a, b);
    struct table table = {.alignment = "lrrr"};
    table_cells(&table, "|A|B|Change");
    for (size_t i = 0; i < list.rows.count; i++) {
        const struct difference *row = &list.rows.items[i];
        if (i && row->kind != row[-1].kind) {
            table_cells(&table, "|||");
            table_cell(&table, "%s", difference_kinds[row->kind].heading);
            table_end_row(&table);
        }
        table_cell(&table, "%s%s", row->kind == DIFFERENCE_TOTAL ? "" : "  ", row->label);
        table_cell(&table, "%s", format_side(row, row->a).text);
        table_cell(&table, "%s", format_side(row, row->b).text);
        table_cell(&table, "%s", format_change(row).text);
    }
    table_print(&table, stdout);
    difference_list_free(&list);
}
