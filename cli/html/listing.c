/* A kernel's source lines and SASS, tinted by the time that warps spend at each. */
#include "cli/html/sections.h"
#include "cli/report/lines.h"

#include <math.h>

enum { MAX_ROWS = 1500 };
static const double LEAST_PERCENT_IN_LONG_CODE = 0.1;

static void write_row(FILE *page, const char *place, const char *text, const struct instruction_profile *profile,
                      double total_cycles)
{
    double percent = percent_of(profile_cycles(profile), total_cycles);
    markup(page,
           "<tr><td class='text soft'>%s</td><td class='heat' style='--heat:%.0f'>%.1f%%</td><td class='code'>%s</td>"
           "<td class='text'>%s</td><td class='text'>%s</td><td>%s</td></tr>\n",
           place, fmin(3 * percent, 100), percent, text,
           percent >= LEAST_SHOWN_PERCENT ? main_stall_name(profile).text : "", describe_accesses(profile).text,
           format_count((double)profile->executed).text);
}

static void write_source(FILE *page, const struct line_list *list, const char *input_name)
{
    struct source_file source = {0};
    panel_begin(page, "By source line");
    table_begin(page, "<Line|Warp time|<Source|<Main stall|<Accesses|Instructions");
    for (size_t i = 0; i < list->lines.count; i++) {
        const struct line_profile *line = &list->lines.items[i];
        if (list->lines.count <= MAX_ROWS ||
            percent_of(profile_cycles(&line->sum), list->total_cycles) >= LEAST_PERCENT_IN_LONG_CODE)
            write_row(page, describe_line(list->code, line->file, line->line).text,
                      line->line ? source_line(&source, list->code->files[line->file], line->line, input_name)
                                 : "(no line)",
                      &line->sum, list->total_cycles);
    }
    table_end(page);
    panel_end(page);
    source_file_free(&source);
}

static void write_sass(FILE *page, const struct line_list *list, const struct code_profile *profile)
{
    const struct code *code = list->code;
    bool is_long = code->instruction_count > MAX_ROWS;
    panel_begin(page, "By instruction");
    table_begin(page, "<Offset|Warp time|<SASS|<Main stall|<Accesses|Executed");
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        const struct instruction_profile *counts = &profile->instructions[i];
        struct sentence place;
        snprintf(place.text, sizeof place.text, "%04x %.200s", instruction->offset_bytes,
                 describe_line(code, instruction->file, instruction->line).text);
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
        write_source(page, &list, input_name_of(prediction));
    if (list.code)
        write_sass(page, &list, profile);
    array_free(&list.lines);
}
