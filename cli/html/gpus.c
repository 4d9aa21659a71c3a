/* The page of one input on some GPUs: the answer first, then the GPUs, then the kernels that matter most. */
#include "cli/html/chart.h"
#include "cli/html/sections.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/explain.h"
#include "cli/report/operator.h"
#include "common/numbers.h"
#include "common/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_KERNELS_IN_DETAIL = 20, MAX_RANGES = 20, FULL_NAME_BYTES = 400 };

struct overview {
    const struct report *report;
    const struct prediction *prediction; /* the one that is explained */
    struct group all;
    struct group_list list;
    const struct kernel_result *longest[MAX_KERNELS_IN_DETAIL]; /* of the first groups that can be explained */
    size_t detailed_groups[MAX_KERNELS_IN_DETAIL];
    size_t detail_count;
    bool is_single, is_of_operators;
};

static void find_longest_launches(struct overview *overview)
{
    const struct result *result = &overview->prediction->result;
    for (size_t g = 0; g < overview->list.groups.count && g < MAX_KERNELS_IN_DETAIL; g++) {
        const struct kernel_result *longest = NULL;
        FOR_EACH (kernel, &result->kernels) {
            if (kernel_is_explained(kernel) && !strcmp(kernel_label(kernel), overview->list.groups.items[g].key) &&
                (!longest || kernel->time_us > longest->time_us))
                longest = kernel;
        }
        if (!longest)
            continue;
        overview->detailed_groups[overview->detail_count] = g;
        overview->longest[overview->detail_count++] = longest;
    }
}

static void write_figures(FILE *page, const struct overview *overview)
{
    const struct prediction *prediction = overview->prediction;
    const struct result *result = &prediction->result;
    const struct group *all = &overview->all;
    double bytes_per_s = all->dram_bytes / fmax(result->busy_us - all->scaled_us, 1e-9) * 1e6;
    struct short_text none = {""}, error = measures_same_gpu(prediction) ? group_error(all) : none;
    const char *mark = total_mark(result);
    double peak_bytes = result_peak_memory_bytes(result, &prediction->card->arch);
    struct tile tiles[] = {
        {"GPU time", format_time(result->time_us),
         *mark                 ? brief("a %s total", mark)
         : overview->is_single ? brief("at %.0f MHz", overview->longest[0]->clock_mhz)
                               : brief("%s launches", format_count((double)all->launches).text)},
        {"One step", result->profiler_steps > 1 ? format_time(result->time_us / result->profiler_steps) : none,
         brief("the mean of %u", result->profiler_steps)},
        {"Measured", *error.text ? format_time(all->measured_us) : none, brief("error %s", error.text)},
        {"Wall clock", overview->is_single ? none : format_time(result->wall_us),
         brief("%s", result->is_launch_bound ? "launch-bound" : "not launch-bound")},
        {"DRAM traffic", 2 * all->scaled_us < all->time_us ? brief("%.0f GB/s", bytes_per_s / 1e9) : none,
         brief("%.0f%% of the peak", percent_of(bytes_per_s, prediction->card->arch.dram.bandwidth_bytes_per_s))},
        {overview->is_of_operators ? "TFLOP/s" : "Occupancy", format_activity(all, overview->is_of_operators),
         brief("%s", overview->is_of_operators ? "of useful work" : "of the warp slots")},
        {"Energy", format_energy(result->energy_j),
         brief("%s", card_energy_is_measured(prediction->card) ? "of the kernels" : "an estimate")},
        {"Memory", prediction->trace && peak_bytes > 0 ? format_bytes(peak_bytes) : none,
         brief("of %s", format_quantity((double)prediction->card->arch.dram.size_bytes, DIMENSION_BYTES).text)},
        {"Predicted by", brief("%s", is_modelled(prediction) ? "formula" : "simulation"),
         brief("trust: %s", trust_in(prediction->card))},
    };
    write_tiles(page, tiles, COUNT_OF(tiles));
}

static void name_fastest(FILE *page, const struct overview *overview)
{
    const struct report *report = overview->report;
    const struct prediction *fastest = first_ranked(report->predictions, report->count);
    for (const struct prediction *gpu = fastest; fastest && gpu < report->predictions + report->count; gpu++)
        fastest = is_ranked(gpu) && gpu->result.time_us < fastest->result.time_us ? gpu : fastest;
    if (fastest && fastest != overview->prediction)
        markup(page, "<p class='lead'>The fastest here is %s, with %s.</p>\n", fastest->card->arch.title,
               format_total(fastest).text);
}

static void write_answer(FILE *page, const struct overview *overview)
{
    const struct prediction *prediction = overview->prediction;
    const struct group *all = &overview->all;
    struct value_text changes = describe_changes(prediction->card);
    char *top = shown_name(overview->list.groups.count ? overview->list.groups.items->key : "", SHOWN_NAME_BYTES);
    char *subject =
        allocated(text_format("%s%s%s", prediction->input->name, *changes.text ? ", with " : "", changes.text));
    struct short_text many = brief("%s %s", format_count((double)all->launches).text,
                                   overview->is_of_operators ? "operators"
                                   : all->launches == 1      ? "launch"
                                                             : "launches");
    char *title = allocated(text_format("%s take%s %s on %s", overview->is_single ? top : many.text,
                                        all->launches == 1 ? "s" : "", format_total(prediction).text,
                                        describe_gpus(prediction).text));
    page_begin(page, subject, title);
    struct value_text caveats = describe_caveats(prediction);
    *caveats.text = (char)toupper((unsigned char)*caveats.text);
    if (*caveats.text)
        markup(page, "<p class='lead'><b>%s.</b></p>\n", caveats.text);
    if (overview->is_single)
        markup(page, "<p class='lead'>%s</p>\n",
               explain_limiter(overview->prediction->card, overview->longest[0]).text);
    else if (overview->detail_count)
        markup(
            page, "<p class='lead'>For %.0f%% of that time, the limiter is %s. The longest is %s, with %.1f%%.</p>\n",
            percent_of(all->us_by_limiter[group_limiter(all)], all->time_us), limiter_rows[group_limiter(all)].phrase,
            top, percent_of(overview->list.groups.items->time_us, all->time_us));
    if (all->untraced_launches)
        markup(page, "<p class='lead'>That time leaves out %zu untraced.</p>\n", all->untraced_launches);
    name_fastest(page, overview);
    if (prediction->result.time_us > 0)
        write_figures(page, overview);
    page_end_header(page);
    free(title);
    free(subject);
    free(top);
}

static void write_gpu_row(FILE *page, const struct overview *overview, const struct prediction *gpu, double longest_us)
{
    double time_us = gpu->result.time_us;
    struct group all = group_all(&gpu->result);
    markup(page, "<tr><td class='text' title='%s'>%s</td>", gpu->card->arch.title, gpu->card->arch.name);
    if (fit_of(gpu) == FIT_NO) {
        markup(page, "<td class='prose soft' colspan='8'>%s</td></tr>\n", describe_caveats(gpu).text);
        return;
    }
    const struct prediction *reference = first_ranked(overview->report->predictions, overview->report->count);
    markup(page, "<td>%s</td>", format_total(gpu).text);
    bar_cell(page, percent_of(time_us, longest_us), 0);
    markup(page, "<td>%s</td><td>%s%s</td><td>%s</td><td>%s</td>",
           is_ranked(gpu) && time_us > 0 ? brief("%.2f\u00d7", reference->result.time_us / time_us).text : "-",
           card_energy_is_measured(gpu->card) ? "" : "~", format_energy(gpu->result.energy_j).text,
           format_activity(&all, overview->is_of_operators).text, format_dram_rate(&all, time_us).text);
    markup(page, "<td class='text'>%s</td><td class='text'>%s</td></tr>\n", limiter_phrase_of(&gpu->result),
           trust_in(gpu->card));
}

static void write_gpus(FILE *page, const struct overview *overview)
{
    const struct report *report = overview->report;
    double longest_us = 0;
    for (size_t i = 0; i < report->count; i++)
        longest_us =
            fmax(longest_us, fit_of(&report->predictions[i]) == FIT_NO ? 0 : report->predictions[i].result.time_us);
    panel_begin(page, "GPUs side by side");
    table_begin(page, "whole",
                overview->is_of_operators ? "<GPU|GPU time||Speed|Energy|TFLOP/s|DRAM GB/s|<Limiter|<Trust"
                                          : "<GPU|GPU time||Speed|Energy|Occupancy|DRAM GB/s|<Limiter|<Trust");
    for (size_t i = 0; i < report->count; i++)
        if (!report->predictions[i].failure)
            write_gpu_row(page, overview, &report->predictions[i], longest_us);
    for (size_t i = 0; i < report->count; i++)
        if (report->predictions[i].failure)
            markup(page, "<tr><td class='text'>%s</td><td class='prose soft' colspan='8'>%s</td></tr>\n",
                   report->predictions[i].card->arch.name, report->predictions[i].failure);
    table_end(page);
    panel_end(page);
}

static void write_kernel_cells(FILE *page, const struct overview *overview, size_t index)
{
    const struct group *group = &overview->list.groups.items[index];
    char *name = shown_name(group->key, SHOWN_NAME_BYTES);
    char *full_name = shown_name(group->key, FULL_NAME_BYTES);
    int colour = (int)min_u64(index, SERIES_GREY);
    markup(page, "<tr><td class='text' title='%s'><i class='key' style='--series:var(--s%d)'></i>", full_name, colour);
    size_t detail = 0;
    while (detail < overview->detail_count && overview->detailed_groups[detail] != index)
        detail++;
    if (detail < overview->detail_count)
        markup(page, "<a href='#kernel%zu'>%s</a>", detail, name);
    else
        markup(page, "%s", name);
    free(full_name);
    free(name);
    markup(page, "</td><td>%zu</td>", group->launches);
    if (group->untraced_launches == group->launches) {
        markup(page, "<td class='text soft' colspan='5'>untraced</td>");
        return;
    }
    markup(page, "<td>%s</td>", format_time(group->time_us).text);
    bar_cell(page, percent_of(group->time_us, overview->list.groups.items->time_us), colour);
    markup(page, "<td>%.1f%%</td><td>%s</td><td class='text'>%s</td>",
           percent_of(group->time_us, overview->all.time_us),
           group->measured_us > 0 ? format_time(group->measured_us).text : "", group_limiter_name(group));
}

/* If there are few other GPUs, they get a column each. */
static void write_kernel_table(FILE *page, const struct overview *overview)
{
    const struct report *report = overview->report;
    const struct prediction *end = report->predictions + (report->count <= MAX_GPU_COLUMNS ? report->count : 0);
    struct group_list others[MAX_GPU_COLUMNS];
    size_t other_count = 0;
    panel_begin(page, brief("%s on %s", overview->is_of_operators ? "Operators" : "Kernels",
                            overview->prediction->card->arch.name)
                          .text);
    table_begin(page, "",
                overview->all.measured_us > 0 ? "<Name|Launches|Time||Share|Measured|<Limiter"
                                              : "<Name|Launches|Time||Share||<Limiter");
    for (const struct prediction *gpu = overview->prediction + 1; gpu < end; gpu++) {
        if (gpu->failure)
            continue;
        markup(page, "<th>%s</th>", gpu->card->arch.name);
        others[other_count++] = group_by_name(&gpu->result);
    }
    for (size_t row = 0; row < overview->list.groups.count; row++) {
        write_kernel_cells(page, overview, row);
        for (size_t i = 0; i < other_count; i++) {
            const struct group *group = group_named(&others[i], overview->list.groups.items[row].key);
            markup(page, "<td>%s</td>", group && group->time_us > 0 ? format_time(group->time_us).text : "-");
        }
        markup(page, "</tr>\n");
    }
    table_end(page);
    panel_end(page);
    for (size_t i = 0; i < other_count; i++)
        group_list_free(&others[i]);
}

static void write_ranges(FILE *page, const struct overview *overview)
{
    struct group_list list = group_by_range(&overview->prediction->result);
    if (list.groups.count > 1) {
        panel_begin(page, overview->is_of_operators ? "Phases" : "Longest NVTX ranges");
        for (size_t i = 0; i < list.groups.count && i < MAX_RANGES && list.groups.items[i].time_us > 0; i++) {
            const struct group *group = &list.groups.items[i];
            bar_row(page, group->key, NULL, percent_of(group->time_us, overview->all.time_us),
                    format_time(group->time_us).text, false);
        }
        panel_end(page);
    }
    group_list_free(&list);
}

static void write_charts(FILE *page, const struct overview *overview)
{
    write_roofline(page, overview->prediction, overview->longest, overview->detail_count);
    if (overview->report->l2_sweep)
        write_miss_curve(page, overview->prediction, overview->report->l2_sweep);
    write_ranges(page, overview);
}

static void write_details(FILE *page, const struct overview *overview, size_t index)
{
    const struct kernel_result *kernel = overview->longest[index];
    size_t launches = overview->list.groups.items[overview->detailed_groups[index]].launches;
    char *name = shown_name(kernel_label(kernel), 2 * (size_t)SHOWN_NAME_BYTES);
    markup(page, "<details %s><summary>%s <span class='soft'>%s", index ? "" : "open", name,
           format_time(kernel->time_us).text);
    if (launches > 1)
        markup(page, ", the longest of %zu", launches);
    markup(page, "</span></summary>\n<p id='kernel%zu'>%s</p>\n", index,
           explain_limiter(overview->prediction->card, kernel).text);
    write_findings(page, overview->prediction, kernel);
    write_kernel_panels(page, overview->prediction, kernel);
    write_listing(page, overview->prediction, kernel);
    markup(page, "</details>\n");
    free(name);
}

static void write_program(FILE *page, const struct overview *overview)
{
    if (overview->report->count > 1)
        write_gpus(page, overview);
    if (!overview->all.launches)
        return;
    write_breakdowns(page, overview->report);
    write_streams(page, &overview->prediction->result, &overview->list);
    write_kernel_table(page, overview);
    panels_begin(page);
    write_charts(page, overview);
    panels_end(page);
    if (overview->detail_count)
        markup(page, "<h2>Why, on %s</h2>\n", overview->prediction->card->arch.name);
    for (size_t i = 0; i < overview->detail_count; i++)
        write_details(page, overview, i);
}

static void write_single_launch(FILE *page, const struct overview *overview)
{
    const struct report *report = overview->report;
    write_findings(page, overview->prediction, overview->longest[0]);
    if (report->count > 1) {
        write_gpus(page, overview);
        markup(page, "<h2>Why, on %s</h2>\n", overview->prediction->card->arch.name);
    }
    panels_begin(page);
    add_kernel_panels(page, overview->prediction, overview->longest[0]);
    write_charts(page, overview);
    panels_end(page);
    write_listing(page, overview->prediction, overview->longest[0]);
    for (const struct prediction *gpu = overview->prediction + 1; gpu < report->predictions + report->count; gpu++) {
        const struct kernel_result *kernel = gpu->result.kernels.items;
        if (gpu->result.kernels.count != 1 || !kernel_is_explained(kernel))
            continue;
        markup(page, "<details><summary>Why, on %s <span class='soft'>%s</span></summary>\n<p>%s</p>\n",
               gpu->card->arch.name, format_time(kernel->time_us).text, explain_limiter(gpu->card, kernel).text);
        write_kernel_panels(page, gpu, kernel);
        markup(page, "</details>\n");
    }
}

void write_gpus_page(FILE *page, const struct report *report)
{
    const struct result *result = &first_result(report)->result;
    struct overview overview = {report, first_result(report), group_all(result), group_by_name(result),
                                .is_of_operators = result_is_of_operators(result)};
    find_longest_launches(&overview);
    overview.is_single = result->kernels.count == 1 && overview.detail_count;
    write_answer(page, &overview);
    (overview.is_single ? write_single_launch : write_program)(page, &overview);
    group_list_free(&overview.list);
}
