/* A program over time: a lane for each stream, with a mark for each launch and copy. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "common/numbers.h"

#include <math.h>
#include <string.h>

/* A mark that ends within the same unit as the one before it could not be seen, and is left out. */
enum { MAX_LANES = 8, LANE_UNITS = 2000 };

struct lane {
    FILE *page;
    double units_per_us, last_end;
};

/* If it returns true, the caller writes the tooltip's first words, and ends the mark. */
static bool begin_mark(struct lane *lane, double start_us, double time_us, int colour)
{
    double end = floor((start_us + time_us) * lane->units_per_us);
    if (end == lane->last_end)
        return false;
    lane->last_end = end;
    markup(lane->page, "<rect x='%.1f' width='%.1f' height='1' style='--series:var(--s%d)'><title>",
           start_us * lane->units_per_us, fmax(time_us * lane->units_per_us - 1, 1), colour);
    return true;
}

static int colour_of(const struct group_list *by_name, const char *name)
{
    int colour = 0;
    while (colour < SERIES_GREY && strcmp(by_name->groups.items[colour].key, name) != 0)
        colour++;
    return colour;
}

static void write_lane(FILE *page, const struct result *result, const struct group_list *by_name, uint32_t stream,
                       double end_us)
{
    struct lane lane = {page, LANE_UNITS / end_us, -1};
    markup(page, "<svg class='lane' viewBox='0 0 %d 1' preserveAspectRatio='none' role='img' aria-label='Stream %u'>\n",
           LANE_UNITS, stream);
    FOR_EACH (copy, &result->copies) {
        if (copy->stream == stream && begin_mark(&lane, copy->start_us, copy->time_us, SERIES_GREY))
            markup(page, "%s, %s: %s</title></rect>\n", copy->kind, format_bytes((double)copy->bytes).text,
                   format_time(copy->time_us).text);
    }
    FOR_EACH (kernel, &result->kernels) {
        if (kernel->stream != stream || kernel_is_untraced(kernel) ||
            !begin_mark(&lane, kernel->start_us, kernel->time_us, colour_of(by_name, kernel_label(kernel))))
            continue;
        char *name = shown_name(kernel->name, SHOWN_NAME_BYTES);
        markup(page, "%s: %s</title></rect>\n", name, format_time(kernel->time_us).text);
        free(name);
    }
    markup(page, "</svg>\n");
}

struct lanes {
    uint32_t streams[MAX_LANES];
    size_t lane_count;
    bool has_more;
    double end_us;
};

static void extend(struct lanes *lanes, uint32_t stream, double end_us)
{
    size_t lane = 0;
    while (lane < lanes->lane_count && lanes->streams[lane] != stream)
        lane++;
    lanes->has_more |= lane == MAX_LANES;
    if (lane == lanes->lane_count && lane < MAX_LANES)
        lanes->streams[lanes->lane_count++] = stream;
    lanes->end_us = fmax(lanes->end_us, end_us);
}

void write_streams(FILE *page, const struct result *result, const struct group_list *by_name)
{
    struct lanes lanes = {0};
    FOR_EACH (kernel, &result->kernels) {
        extend(&lanes, kernel->stream, kernel->start_us + kernel->time_us);
    }
    FOR_EACH (copy, &result->copies) {
        extend(&lanes, copy->stream, copy->start_us + copy->time_us);
    }
    if (lanes.end_us <= 0)
        return;
    panel_begin(page, lanes.lane_count > 1 ? "Over time, by stream" : "Over time");
    for (size_t lane = 0; lane < lanes.lane_count; lane++)
        write_lane(page, result, by_name, lanes.streams[lane], lanes.end_us);
    markup(page, "<div class='ruler'><span>0</span><span>%s</span><span>%s</span></div>\n",
           format_time(lanes.end_us / 2).text, format_time(lanes.end_us).text);
    markup(page, "<p>The colours are those of the table below; copies are grey.%s</p>",
           lanes.has_more ? " There are more streams, which --timeline shows." : "");
    panel_end(page);
}
