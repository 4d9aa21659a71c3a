/* A warp's count comes before its lines, so each block is read twice: once to count, once to write. */
#include "frontend/accelsim/export_kernel.h"

#include "common/text.h"
#include "frontend/accelsim/export_spelling.h"
#include "traces/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Above every address that a GPU gives out. */
#define SHARED_BASE UINT64_C(0x0000f00000000000)
#define LOCAL_BASE (SHARED_BASE + 16 * MIB)

struct exporter {
    FILE *stream;
    const struct launch *launch;
    const struct code *code;
    struct spelling *spellings; /* for each instruction */
    struct launch_reader *counting, *writing;
    struct accelsim_notes *notes;
};

struct warp_total {
    uint64_t lines;
    uint32_t exited_mask;
};

static bool needs_addresses(struct opcode opcode)
{
    return opcode.space != SPACE_NONE && opcode.class != CLASS_PREFETCH;
}

static uint64_t exported_address(enum address_space space, uint64_t address)
{
    if (space == SPACE_SHARED)
        return address % (UINT64_C(1) << SHARED_RANK_SHIFT);
    if (address - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES)
        return SHARED_BASE + exported_address(SPACE_SHARED, address);
    return address - GENERIC_LOCAL_BASE < GENERIC_WINDOW_BYTES ? LOCAL_BASE + (address - GENERIC_LOCAL_BASE) : address;
}

static void write_addresses(FILE *stream, const struct address_set *set, uint32_t mask, struct opcode opcode)
{
    uint64_t lanes[WARP_LANES] = {0};
    unsigned count = 0;
    for (uint32_t left = mask; left; left &= left - 1)
        lanes[count++] =
            exported_address(opcode.space, set->base + (uint64_t)set->pattern->offsets_bytes[lowest_bit(left)]);
    int64_t stride = count > 1 ? (int64_t)(lanes[1] - lanes[0]) : 0;
    uint64_t run_of_lanes = mask ? mask >> lowest_bit(mask) : 0;
    bool is_strided = !(run_of_lanes & (run_of_lanes + 1)) && stride == (int32_t)stride;
    for (unsigned i = 2; i < count; i++)
        is_strided &= lanes[i] - lanes[i - 1] == (uint64_t)stride;
    fprintf(stream, "%u %d 0x%" PRIx64 " ", opcode.access_bytes, is_strided ? 1 : 2, lanes[0]);
    if (is_strided)
        fprintf(stream, "%" PRId64 " ", stride);
    for (unsigned i = 1; !is_strided && i < count; i++)
        fprintf(stream, "%" PRId64 " ", (int64_t)(lanes[i] - lanes[i - 1]));
}

/* Accel-Sim hangs at a barrier that is not for the whole block, and may abort at a generic access by no lane. */
static const char *safe_mnemonic(struct exporter *exporter, const struct instruction *instruction, struct opcode opcode,
                                 const struct operands *operands, uint32_t mask)
{
    bool has_count = operands->mask && instruction->value_count == BARRIER_VALUE_COUNT;
    uint32_t threads = has_count ? operands->values[BARRIER_THREADS] : 0;
    if (opcode.class == CLASS_BARRIER_ARRIVE ||
        (opcode.class == CLASS_BARRIER && threads && threads < dimensions_volume(exporter->launch->block))) {
        accelsim_note(exporter->notes, NOTE_NAMED_BARRIER,
                      "barriers for part of a block are written as NOP, since Accel-Sim 1.x would hang at them");
        return "NOP";
    }
    if (opcode.class == CLASS_BARRIER && !mask)
        return "NOP";
    if (opcode.space == SPACE_GENERIC && !mask && (opcode.class == CLASS_LOAD || opcode.class == CLASS_STORE))
        return opcode.class == CLASS_LOAD ? "LDG.E" : "STG.E";
    return NULL;
}

static void write_line(struct exporter *exporter, uint32_t index, const struct operands *operands)
{
    const struct instruction *instruction = &exporter->code->instructions[index];
    const struct spelling *spelling = &exporter->spellings[index];
    uint32_t mask = operands->mask;
    if (needs_addresses(spelling->opcode))
        mask = mask && instruction->address_set_count && (instruction->flags & INSTRUCTION_RECORDED)
                   ? operands->addresses[0].mask
                   : 0;
    const char *other = safe_mnemonic(exporter, instruction, spelling->opcode, operands, mask);
    struct spelling respelt;
    if (other) {
        respelt = spell_instruction(instruction, other);
        spelling = &respelt;
    }
    fprintf(exporter->stream, "%04" PRIx32 " %08" PRIx32 " %s ", instruction->offset_bytes, mask, spelling->text);
    if (needs_addresses(spelling->opcode))
        write_addresses(exporter->stream, &operands->addresses[0], mask, spelling->opcode);
    else
        fputs("0 ", exporter->stream);
    fprintf(exporter->stream, "%" PRIu32 " \n", instruction->immediates[1]);
}

static struct warp_total walk_warp(struct exporter *exporter, struct warp_cursor *cursor, bool writes)
{
    struct warp_total total = {0};
    for (struct run run; cursor_next_run(cursor, &run); total.lines += run.count) {
        for (uint32_t index = run.first; index < run.first + run.count; index++) {
            const struct instruction *instruction = &exporter->code->instructions[index];
            struct operands operands = {.mask = run.active_mask};
            if (instruction->flags & INSTRUCTION_RECORDED)
                cursor_next_operands(cursor, &operands);
            if (writes)
                write_line(exporter, index, &operands);
            else if (text_starts_with(instruction->mnemonic, "EXIT"))
                total.exited_mask |= operands.mask;
        }
    }
    return total;
}

static void write_warp(struct exporter *exporter, struct block_trace *counted, struct block_trace *written,
                       unsigned warp)
{
    uint64_t threads = dimensions_volume(exporter->launch->block) - warp * WARP_LANES;
    struct warp_total total = walk_warp(exporter, block_warp(counted, warp), false);
    uint32_t still_running = (threads < WARP_LANES ? (1U << threads) - 1 : ALL_LANES) & ~total.exited_mask;
    fprintf(exporter->stream, "warp = %u\ninsts = %" PRIu64 "\n", warp, total.lines + (still_running != 0));
    walk_warp(exporter, block_warp(written, warp), true);
    if (still_running) {
        const struct instruction *last = &exporter->code->instructions[exporter->code->instruction_count - 1];
        fprintf(exporter->stream, "%04" PRIx32 " %08" PRIx32 " 0 EXIT 0 0 0 \n", last->offset_bytes + 16,
                still_running);
        accelsim_note(exporter->notes, NOTE_ADDED_EXIT,
                      "threads that never exit were given an EXIT, as Accel-Sim needs");
    }
    fputc('\n', exporter->stream);
}

static bool write_block(struct exporter *exporter, uint64_t index, struct error *error)
{
    struct block_trace *counted = launch_read_block(exporter->counting, index, error);
    if (!counted)
        return false;
    struct block_trace *written = launch_read_block(exporter->writing, index, error);
    if (written) {
        struct dimensions grid = exporter->launch->grid;
        fprintf(exporter->stream, "#BEGIN_TB\n\nthread block = %" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n\n", index % grid.x,
                index / grid.x % grid.y, index / grid.x / grid.y);
        for (unsigned warp = 0; warp < warps_of_block(exporter->launch->block); warp++)
            write_warp(exporter, counted, written, warp);
        fputs("#END_TB\n\n", exporter->stream);
        block_release(written);
    }
    block_release(counted);
    return written != NULL;
}

static void write_header(const struct exporter *exporter, const struct operation *operation, uint32_t kernel_id)
{
    const struct launch *launch = exporter->launch;
    fprintf(exporter->stream,
            "-kernel name = %.*s\n-kernel id = %u\n-grid dim = (%u,%u,%u)\n-block dim = (%u,%u,%u)\n-shmem = %u\n"
            "-nregs = %u\n-binary version = %u\n-cuda stream id = %u\n-shmem base_addr = 0x%016" PRIx64 "\n"
            "-local mem base_addr = 0x%016" PRIx64 "\n-nvbit version = warpclock\n-accelsim tracer version = 5\n"
            "-enable lineinfo = 0\n\n"
            "#traces format = PC mask destinations opcode sources width [mode addresses] immediate\n\n",
            (int)strcspn(launch->name, "\r\n"), launch->name, kernel_id, launch->grid.x, launch->grid.y, launch->grid.z,
            launch->block.x, launch->block.y, launch->block.z, launch->shared_bytes, launch->registers_per_thread,
            exported_target(exporter->code->target_sm), operation->stream, SHARED_BASE, LOCAL_BASE);
}

static void spell_code(struct exporter *exporter)
{
    const struct code *code = exporter->code;
    if (exported_target(code->target_sm) != code->target_sm)
        accelsim_note(exporter->notes, NOTE_NEWER_TARGET,
                      "code for sm_%u is written as sm_%u, which every Accel-Sim has a table of opcodes for",
                      code->target_sm, exported_target(code->target_sm));
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        exporter->spellings[i] = spell_instruction(instruction, instruction->mnemonic);
        if (exporter->spellings[i].loses_timing)
            accelsim_note(exporter->notes, NOTE_ASYNCHRONOUS,
                          "%.40s and its like have no counterpart in Accel-Sim 1.x; their stand-ins keep the count of "
                          "instructions, but not the time",
                          instruction->mnemonic);
    }
}

static bool write_launch(struct exporter *exporter, struct error *error)
{
    for (uint64_t i = 0; i < dimensions_volume(exporter->launch->grid) && !ferror(exporter->stream); i++)
        if (!write_block(exporter, i, error))
            return false;
    return launch_stayed_intact(exporter->counting, error) && launch_stayed_intact(exporter->writing, error);
}

bool export_kernel(struct trace *trace, uint32_t operation_index, uint32_t kernel_id, FILE *stream,
                   struct accelsim_notes *notes, struct error *error)
{
    const struct operation *operation = &trace_summary(trace)->operations[operation_index];
    struct exporter exporter = {.stream = stream, .launch = &operation->launch, .notes = notes};
    exporter.code = trace_code(trace, operation->launch.code_id, error);
    if (!exporter.code)
        return false;
    exporter.spellings = calloc(exporter.code->instruction_count, sizeof *exporter.spellings);
    if (!exporter.spellings)
        return fail_out_of_memory(error);
    spell_code(&exporter);
    if (dimensions_volume(operation->launch.cluster) > 1)
        accelsim_note(notes, NOTE_CLUSTER, "the blocks of a cluster are written singly, since Accel-Sim 1.x has none");
    write_header(&exporter, operation, kernel_id);
    exporter.counting = launch_open(trace, operation_index, error);
    exporter.writing = exporter.counting ? launch_open(trace, operation_index, error) : NULL;
    bool is_done = exporter.writing && write_launch(&exporter, error);
    launch_close(exporter.writing);
    launch_close(exporter.counting);
    free(exporter.spellings);
    return is_done;
}
