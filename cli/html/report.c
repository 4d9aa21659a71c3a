/* The page of a simulation: the answer first, then the GPUs, then the kernels that matter most. */
#include "cli/html/html.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "cli/report/explain.h"
#include "cli/report/groups.h"
#include "common/names.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { MAX_KERNELS_IN_DETAIL = 20, MAX_NOTES = 50, TABLE_NAME_BYTES = 72 };

struct overview {
    const struct prediction *prediction;
    struct group_list list;
    const struct kernel_result *longest[MAX_KERNELS_IN_DETAIL]; /* of the first groups */
    size_t detail_count;
};

static void find_longest_launches(struct overview *overview)
{
    const struct result *result = &overview->prediction->result;
    for (size_t g = 0; g < overview->list.groups.count && g < MAX_KERNELS_IN_DETAIL; g++) {
        const struct kernel_result *longest = NULL;
        for (size_t i = 0; i < result->kernels.count; i++) {
            const struct kernel_result *kernel = &result->kernels.items[i];
            if (!kernel_is_untraced(kernel) && !strcmp(kernel->name, overview->list.groups.items[g].key) &&
                (!longest || kernel->time_us > longest->time_us))
                longest = kernel;
        }
        if (!longest)
            return;
        overview->longest[overview->detail_count++] = longest;
    }
}

static void write_answer(FILE *page, const struct overview *overview)
{
    const struct prediction *prediction = overview->prediction;
    const struct result *result = &prediction->result;
    char *top = allocated(name_shortened(overview->detail_count ? overview->longest[0]->name : "", SHOWN_NAME_BYTES));
    bool is_single = result->kernels.count == 1 && overview->detail_count;
    char *title = allocated(is_single ? text_format("%s takes %s on %s", top, format_time(result->time_us).text,
                                                    prediction->card->arch.title)
                                      : text_format("%zu launches take %s on %s", result->kernels.count,
                                                    format_time(result->time_us).text, prediction->card->arch.title));
    page_begin(page, title);
    struct group all = group_all(result);
    if (is_single)
        markup(page, "<p class='lead'>%s</p>\n", explain_limiter(overview->longest[0]).text);
    else if (overview->detail_count)
        markup(
            page,
            "<p class='lead'>For %.0f%% of that time, the limiter is %s. The longest kernel is %s, with %.1f%%.</p>\n",
            percent_of(all.us_by_limiter[group_limiter(&all)], all.time_us), limiter_rows[group_limiter(&all)].phrase,
            top, percent_of(overview->list.groups.items->time_us, all.time_us));
    struct value_text changes = describe_changes(prediction->card);
    markup(page, "<p class='soft'>%s%s%s. Trust: %s. %s</p>\n", input_name_of(prediction),
           *changes.text ? ", with " : "", changes.text, trust_in(prediction->card), remarks_on(prediction).text);
    free(title);
    free(top);
}

static void write_bar_cell(FILE *page, double percent)
{
    markup(page, "<td><span class='track'><i style='width:%.1f%%'></i></span></td>", percent);
}

static void write_gpus(FILE *page, const struct report *report)
{
    double longest_us = 0;
    for (size_t i = 0; i < report->count; i++)
        longest_us = fmax(longest_us, report->predictions[i].result.time_us);
    markup(page, "<h2>GPUs side by side</h2>\n");
    table_begin(page, "<GPU|GPU time||Speed|Energy|Occupancy|DRAM GB/s|<Limiter|<Trust");
    for (const struct prediction *gpu = report->predictions; gpu < report->predictions + report->count; gpu++) {
        double time_us = gpu->result.time_us;
        struct group all = group_all(&gpu->result);
        markup(page, "<tr><td class='text' title='%s'>%s</td>", gpu->card->arch.title, gpu->card->arch.name);
        if (gpu->failure) {
            markup(page, "<td class='text soft' colspan='8'>%s</td></tr>\n", gpu->failure);
            continue;
        }
        markup(page, "<td>%s</td>", format_time(time_us).text);
        write_bar_cell(page, percent_of(time_us, longest_us));
        markup(page,
               "<td>%.2f&times;</td><td>%s%s</td><td>%.0f%%</td><td>%.0f</td><td class='text'>%s</td><td "
               "class='text'>%s</td></tr>\n",
               first_result(report)->result.time_us / time_us, energy_is_measured(gpu->card) ? "" : "~",
               format_energy(gpu->result.energy_j).text, all.occupancy_by_us / all.time_us,
               all.dram_bytes / time_us / 1e3, limiter_rows[group_limiter(&all)].phrase, trust_in(gpu->card));
    }
    table_end(page);
}

static void write_kernel_row(FILE *page, const struct overview *overview, size_t index, double total_us)
{
    const struct group *group = &overview->list.groups.items[index];
    char *name = allocated(name_shortened(group->key, TABLE_NAME_BYTES));
    if (index < overview->detail_count)
        markup(page, "<tr><td class='text'><a href='#kernel%zu'>%s</a></td>", index, name);
    else
        markup(page, "<tr><td class='text'>%s</td>", name);
    free(name);
    if (group->untraced_launches == group->launches) {
        markup(page, "<td>%zu</td><td class='text soft' colspan='5'>untraced</td></tr>\n", group->launches);
        return;
    }
    markup(page, "<td>%zu</td><td>%s</td>", group->launches, format_time(group->time_us).text);
    write_bar_cell(page, percent_of(group->time_us, overview->list.groups.items->time_us));
    markup(page, "<td>%.1f%%</td><td>%s</td><td class='text'>%s</td></tr>\n", percent_of(group->time_us, total_us),
           group->measured_us > 0 ? format_time(group->measured_us).text : "",
           limiter_rows[group_limiter(group)].phrase);
}

static void write_kernel_table(FILE *page, const struct overview *overview)
{
    struct group all = group_all(&overview->prediction->result);
    markup(page, "<h2>Kernels on %s</h2>\n", overview->prediction->card->arch.name);
    table_begin(page, all.measured_us > 0 ? "<Kernel|Launches|Time||Share|Measured|<Limiter"
                                          : "<Kernel|Launches|Time||Share||<Limiter");
    for (size_t i = 0; i < overview->list.groups.count; i++)
        write_kernel_row(page, overview, i, all.time_us);
    table_end(page);
}

static void write_details(FILE *page, const struct overview *overview, size_t index)
{
    const struct kernel_result *kernel = overview->longest[index];
    size_t launches = overview->list.groups.items[index].launches;
    char *name = allocated(name_shortened(kernel->name, 2 * TABLE_NAME_BYTES));
    markup(page, "<details %s><summary>%s <span class='soft'>%s", index ? "" : "open", name,
           format_time(kernel->time_us).text);
    if (launches > 1)
        markup(page, ", the longest of %zu", launches);
    markup(page, "</span></summary>\n<p id='kernel%zu'>%s</p>\n", index, explain_limiter(kernel).text);
    write_kernel_panels(page, overview->prediction, kernel);
    write_listing(page, overview->prediction, kernel);
    markup(page, "</details>\n");
    free(name);
}

void write_notes(FILE *page, const struct report *report)
{
    const char *shown[MAX_NOTES];
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++) {
        const struct result *result = &report->predictions[i].result;
        for (size_t n = 0; n < result->notes.count && count < MAX_NOTES; n++) {
            size_t at = 0;
            while (at < count && strcmp(shown[at], result->notes.items[n]) != 0)
                at++;
            if (at < count)
                continue;
            if (!count)
                markup(page, "<h2>Notes</h2>\n");
            shown[count++] = result->notes.items[n];
            markup(page, "<p class='soft'>Note%s: %s</p>\n", note_holders(report, shown[at]).text, shown[at]);
        }
    }
}

static void write_simulation_page(FILE *page, const struct report *report)
{
    struct overview overview = {.prediction = first_result(report)};
    overview.list = group_by_name(&overview.prediction->result);
    find_longest_launches(&overview);
    write_answer(page, &overview);
    if (report->count > 1)
        write_gpus(page, report);
    if (overview.prediction->result.kernels.count > 1)
        write_kernel_table(page, &overview);
    if (report->count > 1 || overview.prediction->result.kernels.count > 1)
        markup(page, "<h2>Why, on %s</h2>\n", overview.prediction->card->arch.name);
    bool is_alone = overview.detail_count == 1 && overview.prediction->result.kernels.count == 1;
    if (is_alone)
        write_kernel_panels(page, overview.prediction, overview.longest[0]);
    panels_begin(page);
    write_roofline(page, overview.prediction, overview.longest, overview.detail_count);
    if (report->l2_sweep)
        write_miss_curve(page, overview.prediction, report->l2_sweep);
    panels_end(page);
    if (is_alone)
        write_listing(page, overview.prediction, overview.longest[0]);
    for (size_t i = 0; !is_alone && i < overview.detail_count; i++)
        write_details(page, &overview, i);
    write_notes(page, report);
    page_end(page);
    array_free(&overview.list.groups);
}

void write_html_report(const struct report *report, FILE *page)
{
    (report->varied_count || report->is_sensitivity ? write_sweep_page : write_simulation_page)(page, report);
}
