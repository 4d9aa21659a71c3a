#include "cli/html/embedded.h"

#include "cli/html/page.h"
#include "common/order.h"

static int compare_lines(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return ORDER(a, b);
}

/* "3-9, 14" */
static void write_line_ranges(FILE *page, uint32_t *lines, size_t count)
{
    qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && lines[last + 1] - lines[last] <= 1)
            last++;
        markup(page, "%s%u", first ? ", " : "", lines[first]);
        if (lines[last] != lines[first])
            markup(page, "-%u", lines[last]);
    }
}

/* Listings are all of the first result. */
void write_embedded_sources(FILE *page, const struct report *report)
{
    const struct source_finder *finder = first_result(report)->input->sources;
    if (!finder || !finder->embedded.count)
        return;
    markup(page, "<h2>Source text in this page</h2>\n");
    table_begin(page, "", "<File|<Lines|<Shown because");
    FOR_EACH (source, &finder->embedded) {
        char *path = source_shown_path(finder, source->real_path);
        markup(page, "<tr><td class='text'>%s</td><td class='text'>", path);
        write_line_ranges(page, source->lines.items, source->lines.count);
        markup(page, "</td><td class='text'>%s</td></tr>\n", source->reason);
        free(path);
    }
    table_end(page);
}
