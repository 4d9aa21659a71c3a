/* A kernel's instructions with their counts, and one warp's path through them. */
#include "cli/info/views.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/names.h"
#include "common/text.h"
#include "common/units.h"
#include "traces/operation_record.h"
#include "traces/survey.h"

#include <inttypes.h>

struct line {
    char text[1024];
};

#define append(line, ...) text_append((line)->text, sizeof(line)->text, __VA_ARGS__)

static void append_ranges(struct line *line, const struct register_range *ranges, unsigned count)
{
    static const char *const prefixes[] = {[REGISTERS_VECTOR] = "R",
                                           [REGISTERS_UNIFORM] = "UR",
                                           [REGISTERS_PREDICATE] = "P",
                                           [REGISTERS_UNIFORM_PREDICATE] = "UP"};
    for (const struct register_range *range = ranges; range < ranges + count; range++)
        append(line, range->count > 1 ? " %s%u:%u" : " %s%u", prefixes[range->file], range->first, range->count);
}

/* Without a listing, what the trace knows: "LDG.E.64 R2:2 = R4:2". */
static struct line describe(const struct instruction *instruction)
{
    struct line line = {""};
    append(&line, "%s", instruction->text ? instruction->text : instruction->mnemonic);
    if (instruction->text)
        return line;
    append_ranges(&line, instruction->destinations, instruction->destination_count);
    append(&line, "%s", instruction->destination_count ? " =" : "");
    append_ranges(&line, instruction->sources, instruction->source_count);
    if (instruction->constant_bank != NO_CONSTANT_BANK)
        append(&line, " c[%u][0x%x]", instruction->constant_bank, instruction->constant_offset_bytes);
    append(&line, "%s", instruction->flags & INSTRUCTION_GUARDED ? " (guarded)" : "");
    return line;
}

/* A name for each set bit. */
static void add_bits_cell(struct table *table, unsigned bits, const char *names)
{
    struct line line = {""};
    for (unsigned bit = 0; names[bit]; bit++)
        if (bits >> bit & 1)
            append(&line, "%c", names[bit]);
    table_cell(table, "%s", line.text);
}

static void add_code_row(struct table *table, const struct code *code, uint32_t index, struct execution_count count)
{
    const struct instruction *instruction = &code->instructions[index];
    const struct control *control = &instruction->control;
    table_cell(table, "%04x", instruction->offset_bytes);
    table_cell(table, "%s", format_count((double)count.warps).text);
    if (count.warps)
        table_cell(table, "%.1f", (double)count.lanes / (double)count.warps);
    else
        table_cells(table, "");
    if (code->has_control_bits)
        table_cell(table, "%u%s", control->stall_cycles, control->yields ? "y" : " ");
    else
        table_cells(table, "");
    add_bits_cell(table, control->wait_mask, "012345");
    add_bits_cell(table, 1U << control->read_scoreboard, "012345");
    add_bits_cell(table, 1U << control->write_scoreboard, "012345");
    add_bits_cell(table, control->reuse_mask, "abc");
    table_cell(table, "%s%s%s", describe(instruction).text, instruction->flags & INSTRUCTION_POLLS ? " (polls)" : "",
               instruction->flags & INSTRUCTION_SIGNALS ? " (signals)" : "");
    if (instruction->line)
        table_cell(table, "%s:%u", path_base_name(code->files[instruction->file]), instruction->line);
    table_end_row(table);
}

static void print_code_table(const struct code *code, const struct execution_count *counts, uint32_t launch_count)
{
    char *name = allocated(name_demangled(code->name));
    print_text("%s\nsm_%u, %u instructions, counted over %u %s\n\n", name, code->target_sm, code->instruction_count,
               launch_count, launch_count == 1 ? "launch" : "launches");
    free(name);
    struct table table = {.alignment = "lrrrllllll"};
    table_cells(&table, "offset|executed|lanes|stall|waits|read|write|reuse|instruction|source");
    for (uint32_t i = 0; i < code->instruction_count; i++)
        add_code_row(&table, code, i, counts[i]);
    table_print(&table, stdout);
}

/* Takes the launches of one kernel out of `pending`. */
static bool print_kernel(struct trace *trace, bool *pending, uint32_t first, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    uint32_t code_id = summary->operations[first].launch.code_id, launch_count = 0;
    const struct code *code = trace_code(trace, code_id, error);
    if (!code)
        return false;
    struct execution_count *counts = allocated(calloc(code->instruction_count, sizeof *counts));
    bool ok = true;
    for (uint32_t i = first; ok && i < summary->operation_count; i++) {
        if (pending[i] && summary->operations[i].launch.code_id == code_id) {
            pending[i] = false;
            launch_count++;
            ok = launch_survey(trace, i, counts, error);
        }
    }
    if (ok)
        print_code_table(code, counts, launch_count);
    free(counts);
    return ok;
}

bool print_code(const struct selection *selection, struct error *error)
{
    const struct trace_summary *summary = trace_summary(selection->trace);
    bool *pending = allocated(calloc((size_t)summary->operation_count + 1, sizeof *pending));
    for (uint32_t i = 0; i < summary->operation_count; i++)
        pending[i] = selection->shows[i] && operation_is_traced(&summary->operations[i]);
    bool ok = true;
    const char *separator = "";
    for (uint32_t i = 0; ok && i < summary->operation_count; i++) {
        if (pending[i]) {
            fputs(separator, stdout);
            separator = "\n";
            ok = print_kernel(selection->trace, pending, i, error);
        }
    }
    free(pending);
    return ok;
}

static bool find_stride(const struct address_set *set, int64_t *stride_bytes)
{
    const int64_t *offsets = set->pattern->offsets_bytes;
    unsigned first = lowest_bit(set->mask);
    uint32_t rest = set->mask & (set->mask - 1);
    *stride_bytes = rest ? offsets[lowest_bit(rest)] / (lowest_bit(rest) - first) : 0;
    for (; rest; rest &= rest - 1)
        if ((uint64_t)offsets[lowest_bit(rest)] != (uint64_t)*stride_bytes * (lowest_bit(rest) - first))
            return false;
    return true;
}

static void print_addresses(const struct address_set *set, uint32_t mask)
{
    if (set->mask != mask)
        printf("  only %08x", set->mask);
    if (!set->mask)
        return;
    printf("  0x%" PRIx64, set->base);
    int64_t stride_bytes;
    if (find_stride(set, &stride_bytes)) {
        if (count_bits(set->mask) > 1)
            printf(" stride %" PRId64, stride_bytes);
        return;
    }
    const char *separator = " + {";
    for (uint32_t rest = set->mask; rest; rest &= rest - 1, separator = " ")
        printf("%s%" PRId64, separator, set->pattern->offsets_bytes[lowest_bit(rest)]);
    putchar('}');
}

static void print_operands(const struct instruction *instruction, const struct operands *operands, uint32_t active_mask)
{
    if (operands->mask != active_mask)
        printf("  guard %08x", operands->mask);
    for (unsigned set = 0; operands->mask && set < instruction->address_set_count; set++)
        print_addresses(&operands->addresses[set], operands->mask);
    for (unsigned i = 0; operands->mask && i < instruction->value_count; i++)
        printf("%s %" PRId32, i ? "" : "  values", (int32_t)operands->values[i]);
}

/* Not a table, since a warp may run for billions of instructions. */
static void print_path(const struct code *code, struct warp_cursor *cursor)
{
    puts("offset  lanes     instruction, then its addresses and values");
    for (struct run run; !ferror(stdout) && cursor_next_run(cursor, &run);) {
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            const struct instruction *instruction = &code->instructions[i];
            bool is_recorded = instruction->flags & INSTRUCTION_RECORDED;
            bool has_operands = is_recorded && instruction->address_set_count + instruction->value_count;
            print_text("%04x    %08x  %-*s", instruction->offset_bytes, run.active_mask, has_operands ? 44 : 0,
                       describe(instruction).text);
            if (is_recorded) {
                struct operands operands;
                cursor_next_operands(cursor, &operands);
                print_operands(instruction, &operands, run.active_mask);
            }
            putchar('\n');
        }
    }
}

bool print_warp(struct trace *trace, uint32_t operation_index, uint64_t block_index, unsigned warp, struct error *error)
{
    struct launch_reader *reader = launch_open(trace, operation_index, error);
    struct block_trace *block = reader ? launch_read_block(reader, block_index, error) : NULL;
    if (block) {
        const struct launch *launch = &trace_summary(trace)->operations[operation_index].launch;
        char *name = allocated(name_demangled(launch->name));
        print_text("%s\nlaunch %u, block %" PRIu64 ", warp %u\n\n", name, operation_index, block_index, warp);
        free(name);
        print_path(trace_code(trace, launch->code_id, error), block_warp(block, warp));
    }
    bool ok = block && launch_stayed_intact(reader, error);
    block_release(block);
    launch_close(reader);
    return ok;
}
