/* One SM cycle by cycle: a row for each warp, with a capital where it issues and a mark for what it waits for. */
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/report/lines.h"
#include "cli/report/parts.h"
#include "traces/opcode.h"

#include <inttypes.h>
#include <string.h>

enum { RULER_STEP = 20, LABEL_COLUMNS = 10, MAX_LISTED_ISSUES = 20 };

static const struct {
    char letter;
    const char *meaning;
} issue_marks[] = {{'F', "floating point"}, {'I', "integer"}, {'T', "tensor"}, {'G', "global memory"},
                   {'S', "shared memory"},  {'B', "branch"},  {'X', "other"}};

static const char stall_marks[COUNTER_COUNT] = {[COUNTER_STALL_NOT_SELECTED] = ':',
                                                [COUNTER_STALL_WAIT] = '.',
                                                [COUNTER_STALL_LONG_SCOREBOARD] = '=',
                                                [COUNTER_STALL_SHORT_SCOREBOARD] = '-',
                                                [COUNTER_STALL_MATH_PIPE_THROTTLE] = 'p',
                                                [COUNTER_STALL_LG_THROTTLE] = 'q',
                                                [COUNTER_STALL_MIO_THROTTLE] = 'o',
                                                [COUNTER_STALL_BARRIER] = '|',
                                                [COUNTER_STALL_MEMBAR] = 'm',
                                                [COUNTER_STALL_BRANCH_RESOLVING] = '>',
                                                [COUNTER_STALL_NO_INSTRUCTION] = '_',
                                                [COUNTER_STALL_IMC_MISS] = 'c',
                                                [COUNTER_STALL_DISPATCH_STALL] = 'r',
                                                [COUNTER_STALL_DRAIN] = 'd',
                                                [COUNTER_STALL_SLEEPING] = 'z',
                                                [COUNTER_STALL_GMMA] = 'w'};

struct diagram {
    char rows[MAX_WARPS_PER_SM][PIPELINE_CYCLES + 1];
    uint8_t sub_cores[MAX_WARPS_PER_SM];
};

static char letter_of(struct opcode opcode)
{
    if (opcode.space != SPACE_NONE)
        return opcode.space == SPACE_SHARED ? 'S' : 'G';
    switch (opcode.class) {
    case CLASS_FP32:
    case CLASS_FP16:
    case CLASS_FP64:
    case CLASS_SFU:
        return 'F';
    case CLASS_ALU:
    case CLASS_IMAD:
    case CLASS_DOT:
    case CLASS_UNIFORM:
        return 'I';
    case CLASS_MMA:
    case CLASS_WGMMA:
        return 'T';
    default:
        return opcode.class == CLASS_BRANCH ? 'B' : 'X';
    }
}

static void draw_issue(struct diagram *diagram, const struct prediction *prediction, const struct issue_event *event)
{
    char *row = diagram->rows[event->slot];
    uint64_t start = event->cycle - min_u64(event->cycle, event->waited_cycles);
    if (start >= PIPELINE_CYCLES)
        return;
    if (!*row)
        memset(row, ' ', PIPELINE_CYCLES);
    diagram->sub_cores[event->slot] = event->sub_core;
    memset(row + start, stall_marks[event->stall] ? stall_marks[event->stall] : '?',
           min_u64(event->cycle, PIPELINE_CYCLES) - start);
    const struct code *code = code_of(prediction, &(struct kernel_result){.operation = event->operation});
    if (code && event->cycle < PIPELINE_CYCLES)
        row[event->cycle] = letter_of(opcode_of(code->instructions[event->instruction].mnemonic));
}

static bool diagram_has(const struct diagram *diagram, char mark)
{
    return mark && memchr(diagram->rows, mark, sizeof diagram->rows);
}

static void print_key(const struct diagram *diagram)
{
    fputs("\nIssues:", stdout);
    for (size_t i = 0; i < COUNT_OF(issue_marks); i++)
        if (diagram_has(diagram, issue_marks[i].letter))
            printf("  %c %s", issue_marks[i].letter, issue_marks[i].meaning);
    puts("\nWaits, each marked by its main cause:");
    for (enum counter stall = COUNTER_FIRST_STALL; stall < COUNTER_COUNT; stall++)
        if (diagram_has(diagram, stall_marks[stall]))
            printf("  %c  %-18s  %s\n", stall_marks[stall], stall_name(stall).text, counter_rows[stall].help);
}

/* Those of the first warp to issue, and the one that it waits for at the end. */
static void print_instructions(const struct prediction *prediction, uint64_t first_cycle)
{
    const struct issue_event *events = prediction->issues.items;
    struct table table = {.alignment = "rlll", .indent = 2};
    printf("\nWhat warp %u issues\n", events->slot);
    table_cells(&table, "Cycle|Instruction|Line|After waiting");
    for (size_t i = 0, rows = 0; i < prediction->issues.count && rows < MAX_LISTED_ISSUES; i++) {
        const struct code *code = code_of(prediction, &(struct kernel_result){.operation = events[i].operation});
        if (events[i].slot != events->slot || !code)
            continue;
        const struct instruction *instruction = &code->instructions[events[i].instruction];
        table_cell(&table, "%" PRIu64, first_cycle + events[i].cycle);
        table_cell(&table, "%.*s", SHOWN_NAME_BYTES, instruction->text ? instruction->text : instruction->mnemonic);
        table_cell(&table, "%s", describe_line(code, instruction->file, instruction->line).text);
        if (events[i].waited_cycles)
            table_cell(&table, "%" PRIu64 " for %s", events[i].waited_cycles, stall_name(events[i].stall).text);
        table_end_row(&table);
        rows++;
    }
    table_print(&table, stdout);
}

static void print_pipeline(const struct prediction *prediction, uint64_t first_cycle)
{
    struct diagram diagram = {0};
    for (size_t i = 0; i < prediction->issues.count; i++)
        draw_issue(&diagram, prediction, &prediction->issues.items[i]);
    if (!prediction->issues.count) {
        print_text("\nSM 0 of %s issues nothing from cycle %" PRIu64 " on; keep --from-cycle under %" PRIu64 ".\n",
                   prediction->card->arch.name, first_cycle, prediction->issuing_cycles);
        return;
    }
    print_text("\nSM 0 of %s, a column for each cycle\n%-*s", prediction->card->arch.name, LABEL_COLUMNS, "");
    for (unsigned cycle = 0; cycle < PIPELINE_CYCLES; cycle += RULER_STEP)
        printf("%-*" PRIu64, cycle + RULER_STEP < PIPELINE_CYCLES ? RULER_STEP : 0, first_cycle + cycle);
    putchar('\n');
    for (unsigned sub_core = 0; sub_core < prediction->card->arch.sm.sub_cores; sub_core++) {
        printf("Scheduler %u\n", sub_core);
        for (unsigned slot = 0; slot < MAX_WARPS_PER_SM; slot++)
            if (*diagram.rows[slot] && diagram.sub_cores[slot] == sub_core)
                printf("  warp %-*u%s\n", LABEL_COLUMNS - (int)strlen("  warp "), slot, diagram.rows[slot]);
    }
    print_key(&diagram);
    print_instructions(prediction, first_cycle);
    if (prediction->issuing_cycles > 2 * PIPELINE_CYCLES && !first_cycle)
        printf("\nThis SM issues for %s cycles; --from-cycle %" PRIu64 " shows the middle.\n",
               format_count((double)prediction->issuing_cycles).text, prediction->issuing_cycles / 2);
}

void print_pipelines(const struct report *report, uint64_t first_cycle)
{
    for (size_t i = 0; i < report->count; i++)
        if (!report->predictions[i].failure)
            print_pipeline(&report->predictions[i], first_cycle);
}
