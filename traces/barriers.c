#include "traces/barriers.h"

#include "common/text.h"
#include "traces/mnemonic.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BARRIERS = 16 };

/* A block holds every barrier up to the highest that its code names. One that a register names could be any. */
static uint32_t count_in_text(const char *text)
{
    const char *operand = strstr(text, "BAR");
    operand = operand ? operand + strcspn(operand, " ") : "";
    char *end;
    uint64_t id = strtoul(operand, &end, 0);
    return end > operand && id < MOST_BARRIERS ? (uint32_t)id + 1 : MOST_BARRIERS;
}

static uint32_t count_in_warp(const struct code *code, struct warp_cursor *cursor)
{
    uint64_t count = 0;
    struct operands operands;
    for (struct run run; cursor_next_run(cursor, &run);) {
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            const struct instruction *instruction = &code->instructions[i];
            if (!(instruction->flags & INSTRUCTION_RECORDED))
                continue;
            cursor_next_operands(cursor, &operands);
            if (operands.mask && instruction->value_count == BARRIER_VALUE_COUNT &&
                mnemonic_starts_with(instruction->mnemonic, "BAR"))
                count = max_u64(count, operands.values[BARRIER_ID] % MOST_BARRIERS + 1);
        }
    }
    return (uint32_t)count;
}

static bool count_in_first_block(struct trace *trace, uint32_t operation, const struct code *code, uint32_t *count,
                                 struct error *error)
{
    uint64_t threads = dimensions_volume(trace_summary(trace)->operations[operation].launch.block);
    struct launch_reader *reader = launch_open(trace, operation, error);
    struct block_trace *block = reader ? launch_read_block(reader, 0, error) : NULL;
    for (unsigned warp = 0; block && warp < divide_up(threads, WARP_LANES); warp++)
        *count = (uint32_t)max_u64(*count, count_in_warp(code, block_warp(block, warp)));
    bool is_read = block;
    if (block)
        block_release(block);
    launch_close(reader);
    return is_read;
}

bool trace_barrier_count(struct trace *trace, uint32_t operation, uint32_t *count, struct error *error)
{
    const struct launch *launch = &trace_summary(trace)->operations[operation].launch;
    *count = launch->barrier_count;
    if (*count)
        return true;
    const struct code *code = trace_code(trace, launch->code_id, error);
    bool lacks_listing = false, is_in_collective = false;
    for (uint32_t i = 0; code && i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        if (text_starts_with(instruction->mnemonic, "WARPSYNC.COLLECTIVE"))
            is_in_collective = true;
        else if (text_starts_with(instruction->mnemonic, "ENDCOLLECTIVE"))
            is_in_collective = false;
        if (!mnemonic_starts_with(instruction->mnemonic, "BAR"))
            continue;
        /* The text of an imported trace, which has no control bits, has no immediates either. A collective is
         * the path of a diverged warp, where the compiler puts even a constant barrier into a register. */
        bool is_listed = instruction->text && code->has_control_bits && !is_in_collective;
        *count = (uint32_t)max_u64(*count, is_listed ? count_in_text(instruction->text) : 1);
        lacks_listing |= !is_listed;
    }
    return code && (!lacks_listing || count_in_first_block(trace, operation, code, count, error));
}
