#include "cli/report/lines.h"

#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/parts.h"
#include "common/numbers.h"
#include "common/text.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 16 << 20, MAX_LINE_BYTES = 400, TAB_COLUMNS = 4 };
enum { MAX_KERNELS = 10, MAX_ROWS = 10, SHOWN_TEXT_BYTES = 64 };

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
    if (line)
        text_append(text.text, sizeof text.text, "%s:%u", path_base_name(code->files[file]), line);
    return text;
}

const struct code_profile *profile_of(const struct prediction *prediction, const struct kernel_result *kernel)
{
    for (size_t i = 0; i < prediction->profiles.count && !kernel_is_untraced(kernel); i++)
        if (prediction->profiles.items[i].code_id == launch_of(prediction, kernel)->code_id)
            return &prediction->profiles.items[i];
    return NULL;
}

static int compare_places(const void *first, const void *second)
{
    const struct line_profile *a = first, *b = second;
    return a->file != b->file ? (a->file > b->file) - (a->file < b->file) : (a->line > b->line) - (a->line < b->line);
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

/* A stranger's trace may name any file, so only what looks like source code is copied into a report. */
static FILE *open_source(const char *path)
{
    static const char *const endings[] = {".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp", ".inl", ".py"};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(path, endings[i]) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_size <= MAX_SOURCE_BYTES)
            return fopen(path, "re");
    return NULL;
}

static FILE *open_source_in(const char *folder, const char *path)
{
    char *whole = allocated(text_format("%s/%s", folder, path));
    FILE *stream = open_source(whole);
    free(whole);
    return stream;
}

/* A new string, without the line's end. */
static char *without_tabs(const char *line)
{
    size_t bytes = min_u64(strcspn(line, "\r\n"), MAX_LINE_BYTES), column = 0;
    char *text = allocated(calloc(TAB_COLUMNS * bytes + 1, 1));
    for (const char *at = line; at < line + bytes; at++) {
        do
            text[column++] = *at == '\t' ? ' ' : *at;
        while (*at == '\t' && column % TAB_COLUMNS);
    }
    return text;
}

/* Where the trace says; beside the trace; or, for a relative path, under a folder that holds the trace. */
static FILE *find_source(const char *path, const char *input_name)
{
    char folder[PATH_MAX];
    FILE *stream = open_source(path);
    if (stream || !realpath(input_name, folder))
        return stream;
    *strrchr(folder, '/') = '\0';
    stream = open_source_in(folder, path_base_name(path));
    for (char *end = folder + strlen(folder); !stream && end && *path != '/'; end = strrchr(folder, '/')) {
        *end = '\0';
        stream = open_source_in(folder, path);
    }
    return stream;
}

static void read_source(struct source_file *file, const char *path, const char *input_name)
{
    FILE *stream = find_source(path, input_name);
    file->path = path;
    char *line = NULL;
    for (size_t capacity = 0; stream && getline(&line, &capacity, stream) >= 0;)
        push_or_exit(&file->lines, without_tabs(line));
    free(line);
    if (stream)
        fclose(stream);
}

const char *source_line(struct source_file *file, const char *path, uint32_t line, const char *input_name)
{
    if (file->path != path) {
        source_file_free(file);
        read_source(file, path, input_name);
    }
    return line && line <= file->lines.count ? file->lines.items[line - 1] : "";
}

void source_file_free(struct source_file *file)
{
    for (size_t i = 0; i < file->lines.count; i++)
        free(file->lines.items[i]);
    array_free(&file->lines);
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
    struct source_file source = {0};
    struct table table = {.alignment = "lrlll", .indent = 2};
    for (int i = -1, rows = 0;
         rows < MAX_ROWS && (i = next_largest(weights, count, i)) >= 0 && weights[i] >= LEAST_SHOWN_PERCENT; rows++) {
        if (list->has_line_numbers) {
            const struct line_profile *line = &list->lines.items[i];
            table_cell(&table, "%s", line->line ? describe_line(code, line->file, line->line).text : "(no line)");
            add_share_cells(&table, &line->sum, list->total_cycles);
            const char *text =
                line->line ? source_line(&source, code->files[line->file], line->line, prediction->input->name) : "";
            table_cell(&table, "%.*s", SHOWN_TEXT_BYTES, text + strspn(text, " "));
        } else {
            const struct instruction *instruction = &code->instructions[i];
            table_cell(&table, "%04x", instruction->offset_bytes);
            add_share_cells(&table, &profile->instructions[i], list->total_cycles);
            table_cell(&table, "%.*s", SHOWN_TEXT_BYTES, instruction->text ? instruction->text : instruction->mnemonic);
        }
    }
    table_print(&table, stdout);
    source_file_free(&source);
    free(weights);
}

void print_lines(const struct prediction *prediction)
{
    int count = (int)prediction->profiles.count;
    double *times_us = allocated(calloc((size_t)count + 1, sizeof *times_us));
    for (size_t i = 0; i < prediction->result.kernels.count; i++) {
        const struct kernel_result *kernel = &prediction->result.kernels.items[i];
        if (profile_of(prediction, kernel))
            times_us[profile_of(prediction, kernel) - prediction->profiles.items] += kernel->time_us;
    }
    for (int i = -1, shown = 0; shown < MAX_KERNELS && (i = next_largest(times_us, count, i)) >= 0; shown++) {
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
