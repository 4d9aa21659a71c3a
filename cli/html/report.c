/* Chooses a report's page, and ends it with the notes. */
#include "cli/html/embedded.h"
#include "cli/html/html.h"
#include "cli/html/sections.h"
#include "cli/report/notes.h"

void write_html_report(const struct report *report, FILE *page)
{
    static void (*const writers[])(FILE *, const struct report *) = {[REPORT_GPUS] = write_gpus_page,
                                                                     [REPORT_GRID] = write_sweep_page,
                                                                     [REPORT_SENSITIVITY] = write_sweep_page,
                                                                     [REPORT_DIFF] = write_diff_page};
    writers[report->kind](page, report);
    struct note_list list = notes_of(report);
    for (size_t i = 0; i < list.notes.count; i++) {
        if (!i)
            markup(page, "<h2>Notes</h2>\n");
        markup(page, "<p class='soft'>Note%s</p>\n", list.notes.items[i]);
    }
    note_list_free(&list);
    write_embedded_sources(page, report);
    page_end(page);
}
