#include "cli/report/lines.h"

#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/parts.h"
#include "common/numbers.h"
#include "common/order.h"
#include "common/text.h"

#include <string.h>

enum { MAX_KERNELS = 10, MAX_UNASKED_KERNELS = 3, MAX_ROWS = 10, SHOWN_TEXT_BYTES = 64, LONG_NAME_BYTES = 48 };

double profile_cycles(const struct instruction_profile *profile)
{
    double cycles = 0;
    for (int i = 0; i < STALL_COUNT; i++)
        cycles += (double)profile->stall_cycles[i];
    return cycles;
}

struct short_text main_stall_name(const struct instruction_profile *profile)
{
    int most = 0;
    for (int i = 0; i < STALL_COUNT; i++)
        most = profile->stall_cycles[i] > profile->stall_cycles[most] ? i : most;
    return stall_name(COUNTER_FIRST_STALL + most);
}

struct sentence describe_accesses(const struct instruction_profile *profile)
{
    struct sentence text = {""};
    if (profile->requests)
        text_append(text.text, sizeof text.text, "%.1f sectors a request",
                    (double)profile->sectors / (double)profile->requests);
    if (profile->bank_conflicts)
        text_append(text.text, sizeof text.text, "%s%s bank conflicts", *text.text ? "; " : "",
                    format_count((double)profile->bank_conflicts).text);
    return text;
}

struct sentence describe_line(const struct code *code, uint32_t file, uint32_t line)
{
    struct sentence text = {""};
    const char *name = line ? path_base_name(code->files[file]) : "";
    bool is_long = strlen(name) > LONG_NAME_BYTES && text_ends_with(name, ".py"); /* Inductor names files by a hash */
    if (line)
        text_append(text.text, sizeof text.text, is_long ? "%.8s...py:%u" : "%s:%u", name, line);
    return text;
}

const struct code_profile *profile_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    for (size_t i = 0; i < prediction->profiles.count && !kernel_is_untraced(kernel) && !kernel->is_call; i++)
        if (prediction->profiles.items[i].code_id == launch_of(prediction, kernel)->code_id)
            return &prediction->profiles.items[i];
    return NULL;
}

static int compare_places(const void *first, const void *second)
{
    const struct line_profile *a = first, *b = second;
    return a->file != b->file ? ORDER(a->file, b->file) : ORDER(a->line, b->line);
}

struct line_list lines_of(const struct prediction *prediction, const struct code_profile *profile)
{
    struct error ignored; /* the simulation has read it already */
    struct line_list list = {.code = trace_code(prediction->input->trace, profile->code_id, &ignored)};
    for (uint32_t i = 0; list.code && i < list.code->instruction_count; i++) {
        const struct instruction *instruction = &list.code->instructions[i];
        if (profile->instructions[i].executed)
            push_or_exit(&list.lines,
                         (struct line_profile){instruction->file, instruction->line, profile->instructions[i]});
        list.has_line_numbers |= instruction->line != 0;
        list.total_cycles += profile_cycles(&profile->instructions[i]);
    }
    struct line_profile *lines = list.lines.items;
    if (!lines)
        return list;
    qsort(lines, list.lines.count, sizeof *lines, compare_places);
    size_t count = 1;
    for (size_t i = 1; i < list.lines.count; i++) {
        if (compare_places(&lines[i], &lines[count - 1]))
            lines[count++] = lines[i];
        else
            profile_add(&lines[count - 1].sum, &lines[i].sum);
    }
    list.lines.count = count;
    return list;
}

static void add_share_cells(struct table *table, const struct instruction_profile *profile, double total_cycles)
{
    table_cell(table, "%.0f%%", percent_of(profile_cycles(profile), total_cycles));
    table_cell(table, "%s", main_stall_name(profile).text);
    table_cell(table, "%s", describe_accesses(profile).text);
}

/* The accesses that cause a stall are often on a line that does not stall, so wasteful ones count too. */
static double weight_of(const struct instruction_profile *profile, double total_cycles)
{
    bool is_wasteful =
        profile->bank_conflicts >= profile->executed || profile->sectors > COALESCED_SECTORS * profile->requests;
    return percent_of(profile_cycles(profile), total_cycles) +
           (is_wasteful && profile->executed ? LEAST_SHOWN_PERCENT : 0);
}

/* The files of a table's rows whose text is not shown, and why. */
struct hidden_files {
    struct {
        const char *path, *reason;
    } items[MAX_ROWS];
    size_t count;
};

static void add_source_cell(struct table *table, const struct source_finder *finder, const struct code *code,
                            const struct line_profile *line, struct hidden_files *hidden)
{
    struct source_text source = {0};
    if (line->line)
        source_text_load(&source, finder, code, line->file);
    const char *text = source_text_line(&source, line->line);
    table_cell(table, "%.*s", SHOWN_TEXT_BYTES, text + strspn(text, " "));
    size_t at = 0;
    while (at < hidden->count && hidden->items[at].path != source.traced_path)
        at++;
    if (line->line && !source.real_path && at == hidden->count) {
        hidden->items[at].path = source.traced_path;
        hidden->items[hidden->count++].reason = source.reason;
    }
    source_text_free(&source);
}

static void print_code_profile(const struct prediction *prediction, const struct code_profile *profile,
                               const struct line_list *list)
{
    const struct code *code = list->code;
    if (!list->lines.items)
        return;
    int count = (int)(list->has_line_numbers ? list->lines.count : code->instruction_count);
    double *weights = allocated(calloc((size_t)count + 1, sizeof *weights));
    for (int i = 0; i < count; i++)
        weights[i] = weight_of(list->has_line_numbers ? &list->lines.items[i].sum : &profile->instructions[i],
                               list->total_cycles);
    struct hidden_files hidden = {0};
    struct table table = {.alignment = "lrlll", .indent = 2};
    for (int i = -1, rows = 0;
         rows < MAX_ROWS && (i = next_largest(weights, count, i)) >= 0 && weights[i] >= LEAST_SHOWN_PERCENT; rows++) {
        if (list->has_line_numbers) {
            const struct line_profile *line = &list->lines.items[i];
            table_cell(&table, "%s", line->line ? describe_line(code, line->file, line->line).text : "(no line)");
            add_share_cells(&table, &line->sum, list->total_cycles);
            add_source_cell(&table, prediction->input->sources, code, line, &hidden);
        } else {
            const struct instruction *instruction = &code->instructions[i];
            table_cell(&table, "%04x", instruction->offset_bytes);
            add_share_cells(&table, &profile->instructions[i], list->total_cycles);
            table_cell(&table, "%.*s", SHOWN_TEXT_BYTES, instruction->text ? instruction->text : instruction->mnemonic);
        }
    }
    table_print(&table, stdout);
    for (size_t i = 0; i < hidden.count; i++)
        print_text("  The text of %s is not shown: %s.\n", path_base_name(hidden.items[i].path),
                   hidden.items[i].reason);
    free(weights);
}

static bool has_line_numbers(const struct prediction *prediction, const struct code_profile *profile)
{
    struct line_list list = lines_of(prediction, profile);
    array_free(&list.lines);
    return list.has_line_numbers;
}

/* PyTorch's own kernels have no source lines, and its users do not write them. So where a PyTorch program has kernels
 * with lines, such as Triton's, only those are shown. */
static void leave_out_framework(const struct prediction *prediction, bool keeps_some, double *times_us)
{
    bool has_lines = false;
    for (size_t i = 0; i < prediction->profiles.count; i++)
        has_lines = has_lines || has_line_numbers(prediction, &prediction->profiles.items[i]);
    for (size_t i = 0; (has_lines || !keeps_some) && i < prediction->profiles.count; i++)
        if (!has_line_numbers(prediction, &prediction->profiles.items[i]))
            times_us[i] = -1;
}

void print_lines(const struct prediction *prediction, const struct report *report)
{
    bool is_pytorch = result_has_marks(&prediction->result, BY_OPERATOR);
    int count = (int)prediction->profiles.count;
    int most = is_pytorch && !report->asks_for_lines ? MAX_UNASKED_KERNELS : MAX_KERNELS;
    double *times_us = allocated(calloc((size_t)count + 1, sizeof *times_us));
    FOR_EACH (kernel, &prediction->result.kernels) {
        if (profile_of(prediction, kernel))
            times_us[profile_of(prediction, kernel) - prediction->profiles.items] += kernel->time_us;
    }
    if (is_pytorch)
        leave_out_framework(prediction, report->asks_for_lines, times_us);
    for (int i = -1, shown = 0; shown < most && (i = next_largest(times_us, count, i)) >= 0 && times_us[i] >= 0;
         shown++) {
        struct line_list list = lines_of(prediction, &prediction->profiles.items[i]);
        if (!list.code)
            continue;
        char *name = shown_name(list.code->name, SHOWN_NAME_BYTES);
        print_text("\nWarp time of %s on %s, by %s\n", name, prediction->card->arch.name,
                   list.has_line_numbers ? "source line" : "instruction (compile with -lineinfo for source lines)");
        free(name);
        print_code_profile(prediction, &prediction->profiles.items[i], &list);
        array_free(&list.lines);
    }
    free(times_us);
}
