/* A kernel's source lines and SASS, tinted by the time that warps spend at each. */
#include "cli/html/sections.h"
#include "cli/report/lines.h"
#include "common/text.h"

#include <math.h>

/* Up to MAX_GAP_LINES of source between two lines that ran are shown too, so that it reads as it was written. */
enum { MAX_ROWS = 1500, MAX_GAP_LINES = 4 };
static const double LEAST_PERCENT_IN_LONG_CODE = 0.1;

static void write_row(FILE *page, const char *place, const char *text, const struct instruction_profile *profile,
                      double total_cycles)
{
    double percent = percent_of(profile_cycles(profile), total_cycles);
    markup(page,
           "<tr class='heat' style='--heat:%.0f'><td class='soft'>%s</td><td class='code'>%s</td><td>%.1f%%</td>"
           "<td class='text'>%s</td><td class='text'>%s</td><td>%s</td></tr>\n",
           fmin(2 * percent, 100), place, text, percent,
           percent >= LEAST_SHOWN_PERCENT ? main_stall_name(profile).text : "", describe_accesses(profile).text,
           format_count((double)profile->executed).text);
}

static void write_gap(FILE *page, const struct source_text *source, uint32_t first, uint32_t end,
                      struct source_finder *finder)
{
    for (uint32_t line = first; source->lines.count && end - first <= MAX_GAP_LINES && line < end; line++)
        markup(page, "<tr class='soft'><td>%u</td><td class='code'>%s</td><td colspan='4'></td></tr>\n", line,
               source_text_embed(source, line, finder));
}

static void write_file_row(FILE *page, const struct source_text *source)
{
    markup(page, "<tr class='file'><td class='text' colspan='6'>%s", path_base_name(source->traced_path));
    if (!source->real_path)
        markup(page, " is not shown: %s", source->reason);
    markup(page, "</td></tr>\n");
}

static void write_source(FILE *page, const struct line_list *list, struct source_finder *finder)
{
    struct source_text source = {0};
    const struct line_profile *before = NULL;
    panel_begin(page, "By source line");
    table_begin(page, "listing", "Line|<Source|Warp time|<Main stall|<Accesses|Instructions");
    FOR_EACH (line, &list->lines) {
        if (list->lines.count > MAX_ROWS &&
            percent_of(profile_cycles(&line->sum), list->total_cycles) < LEAST_PERCENT_IN_LONG_CODE)
            continue;
        if (!line->line) {
            write_row(page, "", "(no line)", &line->sum, list->total_cycles);
            continue;
        }
        source_text_load(&source, finder, list->code, line->file);
        if (before && before->file == line->file)
            write_gap(page, &source, before->line + 1, line->line, finder);
        else
            write_file_row(page, &source);
        write_row(page, brief("%u", line->line).text, source_text_embed(&source, line->line, finder), &line->sum,
                  list->total_cycles);
        before = line;
    }
    table_end(page);
    panel_end(page);
    source_text_free(&source);
}

static void write_sass(FILE *page, const struct line_list *list, const struct code_profile *profile)
{
    const struct code *code = list->code;
    bool is_long = code->instruction_count > MAX_ROWS;
    panel_begin(page, "By instruction");
    table_begin(page, "listing", "Line and offset|<SASS|Warp time|<Main stall|<Accesses|Executed");
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        const struct instruction_profile *counts = &profile->instructions[i];
        struct sentence place;
        snprintf(place.text, sizeof place.text, "%.200s %04x",
                 describe_line(code, instruction->file, instruction->line).text, instruction->offset_bytes);
        if (counts->executed &&
            (!is_long || percent_of(profile_cycles(counts), list->total_cycles) >= LEAST_PERCENT_IN_LONG_CODE))
            write_row(page, place.text, instruction->text ? instruction->text : instruction->mnemonic, counts,
                      list->total_cycles);
    }
    table_end(page);
    markup(page, "<p>A stall counts for the instruction that could not issue, so a slow load shows at its first use.");
    if (profile->launches > 1)
        markup(page, " Summed over %u launches.", profile->launches);
    if (is_long)
        markup(page, " Instructions under %g%% are left out.", LEAST_PERCENT_IN_LONG_CODE);
    markup(page, "</p>");
    panel_end(page);
}

void write_listing(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel)
{
    const struct code_profile *profile = profile_of(prediction, kernel);
    if (!profile)
        return;
    struct line_list list = lines_of(prediction, profile);
    if (list.has_line_numbers)
        write_source(page, &list, prediction->input->sources);
    if (list.code)
        write_sass(page, &list, profile);
    array_free(&list.lines);
}
