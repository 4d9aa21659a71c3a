/* The version-1 fixture holds what these functions generate, so their output must never change. */
#include "tests/traces/random_kernel.h"

#include "common/array.h"

#include <pthread.h>
#include <string.h>

enum { LONGEST_RUN = 12, SCATTERING_PRIME = 1000003, MAX_WRITER_THREADS = 8 };

static uint32_t below(uint64_t *state, uint64_t limit)
{
    return (uint32_t)(next_random(state) % limit);
}

static uint8_t random_ranges(uint64_t *state, struct register_range *ranges, unsigned limit)
{
    uint8_t count = (uint8_t)below(state, limit + 1);
    for (unsigned i = 0; i < count; i++) {
        uint64_t bits = next_random(state);
        uint8_t file = bits & 3;
        uint8_t slot = bits >> 2 & 3;
        ranges[i] = (struct register_range){file, (uint8_t)((bits >> 8) % (file == REGISTERS_VECTOR ? 250 : 4)),
                                            (uint8_t)(1 + (bits >> 4 & 3)), slot == 3 ? NO_SLOT : slot};
    }
    return count;
}

static void random_instruction(uint64_t *state, uint32_t index, struct instruction *instruction)
{
    static const char *const mnemonics[] = {"LDG.E.128", "FFMA", "UTMALDG.2D", "EXIT", "BAR.SYNC"};
    uint64_t bits = next_random(state);
    instruction->mnemonic = mnemonics[bits % COUNT_OF(mnemonics)];
    instruction->text = bits >> 8 & 1 ? "a line of the listing" : NULL;
    instruction->offset_bytes = 16 * index;
    instruction->flags = bits >> 9 & 31;
    instruction->control = (struct control){bits >> 14 & 15,      bits >> 18 & 1,  bits >> 19 & 1 ? NO_SCOREBOARD : 5,
                                            (bits >> 20 & 7) % 6, bits >> 23 & 63, bits >> 29 & 7};
    instruction->destination_count = random_ranges(state, instruction->destinations, MAX_DESTINATIONS);
    instruction->source_count = random_ranges(state, instruction->sources, MAX_SOURCES);
    instruction->constant_bank = bits >> 32 & 1 ? NO_CONSTANT_BANK : 3;
    instruction->constant_offset_bytes = below(state, 1 << 16);
    instruction->immediates[0] = below(state, 6);
    instruction->immediates[1] = below(state, 256);
    instruction->address_set_count = (uint8_t)below(state, MAX_ADDRESS_SETS + 1);
    instruction->value_count = bits >> 33 & 3 ? 0 : (uint8_t)below(state, MAX_VALUES + 1);
    instruction->line = below(state, 300);
    instruction->file = instruction->line & 1;
}

static struct code *random_code(const struct random_kernel *kernel)
{
    static const char *const files[] = {"first.cu", "second.cuh"};
    struct code *code = calloc(1, sizeof *code + kernel->instruction_count * sizeof(struct instruction));
    if (!code)
        abort();
    struct instruction *instructions = (struct instruction *)(code + 1);
    uint64_t state = kernel->seed;
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        random_instruction(&state, i, &instructions[i]);
    *code =
        (struct code){"_Z6randomv", 90, true, kernel->instruction_count, instructions, COUNT_OF(files), .files = files};
    return code;
}

/* Choices come from `shared`, which is the same for every warp, unless the warp strays. */
struct player {
    const struct random_kernel *kernel;
    uint64_t warp_index, shared, own, turn;
    struct run run;
};

static struct player start_warp(const struct random_kernel *kernel, uint64_t warp_index)
{
    return (struct player){kernel, warp_index, kernel->seed, mix_bits(kernel->seed + warp_index + 1), 0, {0}};
}

static bool strays(struct player *player)
{
    return below(&player->own, 100) < player->kernel->disorder_percent;
}

static uint64_t choose(struct player *player)
{
    uint64_t shared = next_random(&player->shared);
    return strays(player) ? next_random(&player->own) : shared;
}

static uint32_t choose_mask(struct player *player, uint32_t usual)
{
    uint64_t bits = choose(player);
    const uint32_t masks[] = {usual, usual, usual, ALL_LANES, ~usual, 1U << (bits >> 8 & 31), 0xffff, bits >> 32};
    return masks[bits % COUNT_OF(masks)];
}

/* No run follows on from the last with the same mask, so none are joined. */
static bool next_run(struct player *player)
{
    uint64_t bits = choose(player);
    if (player->turn++ == player->kernel->runs || (bits >> 40) % (4 * (uint64_t)player->kernel->runs) == 0)
        return false;
    uint32_t size = player->kernel->instruction_count;
    struct run run = {.first = (uint32_t)bits % size, .active_mask = choose_mask(player, player->run.active_mask)};
    run.count = 1 + (uint32_t)((bits >> 32) % min_u64(LONGEST_RUN, size - run.first));
    if (run.first == player->run.first + player->run.count && run.active_mask == player->run.active_mask)
        run.active_mask ^= 1;
    player->run = run;
    return true;
}

static void choose_addresses(struct player *player, uint64_t site, uint64_t *addresses)
{
    uint64_t habit = strays(player) ? next_random(&player->own) : mix_bits(site);
    uint64_t base = (habit >> 16 << 4) + (habit >> 8 & 3) * 128 * player->warp_index + (habit & 0x30) * player->turn;
    for (uint64_t lane = 0; lane < WARP_LANES; lane++) {
        uint64_t noise = mix_bits(habit + lane);
        const uint64_t offsets[] = {0,     4 * lane,         0 - 16 * lane,          lane / 8 * 4096 + lane % 8 * 4,
                                    noise, noise >> 40 << 2, 64 * lane + noise % 64, noise >> (habit >> 10 & 63)};
        addresses[lane] = base + offsets[habit % COUNT_OF(offsets)];
    }
}

static void next_operands(struct player *player, const struct code *code, uint32_t index,
                          struct lane_operands *operands)
{
    const struct instruction *instruction = &code->instructions[index];
    operands->mask = choose_mask(player, player->run.active_mask) & player->run.active_mask;
    for (unsigned set = 0; set < instruction->address_set_count; set++) {
        operands->address_masks[set] = choose_mask(player, operands->mask) & operands->mask;
        choose_addresses(player, 2 * (uint64_t)index + set, operands->addresses[set]);
    }
    for (unsigned i = 0; i < instruction->value_count; i++)
        operands->values[i] = (uint32_t)(i % 2 ? choose(player) : player->warp_index - i * player->turn);
}

struct writing {
    const struct random_kernel *kernel;
    const struct code *code;
    struct launch_writer *launch;
    uint64_t first, step;
};

static unsigned block_warps(const struct random_kernel *kernel)
{
    return (unsigned)divide_up(kernel->threads, WARP_LANES);
}

static void record_warp(const struct writing *writing, uint64_t index)
{
    unsigned warps = block_warps(writing->kernel);
    struct warp_recorder *recorder = recorder_begin(writing->launch, index / warps, (unsigned)(index % warps));
    struct lane_operands operands = {0};
    for (struct player player = start_warp(writing->kernel, index); next_run(&player);) {
        recorder_run(recorder, player.run);
        for (uint32_t i = player.run.first; i < player.run.first + player.run.count; i++) {
            if (writing->code->instructions[i].flags & INSTRUCTION_RECORDED) {
                next_operands(&player, writing->code, i, &operands);
                recorder_operands(recorder, i, &operands);
            }
        }
    }
    recorder_end(recorder);
}

static void *record_share(void *argument)
{
    const struct writing *writing = argument;
    uint64_t warps = dimensions_volume(writing->kernel->grid) * block_warps(writing->kernel);
    for (uint64_t i = writing->first; i < warps; i += writing->step)
        record_warp(writing, i * SCATTERING_PRIME % warps);
    return NULL;
}

static void record_all(const struct random_kernel *kernel, const struct code *code, struct launch_writer *launch)
{
    struct writing shares[MAX_WRITER_THREADS + 1];
    pthread_t threads[MAX_WRITER_THREADS];
    unsigned count = (unsigned)min_u64(kernel->writer_threads, MAX_WRITER_THREADS);
    for (unsigned i = 0; i <= count; i++) {
        shares[i] = (struct writing){kernel, code, launch, i, count + 1};
        if (i < count && pthread_create(&threads[i], NULL, record_share, &shares[i]) != 0)
            abort();
    }
    record_share(&shares[count]);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

bool random_kernel_write(const struct random_kernel *kernel, struct trace_writer *writer, struct error *error)
{
    struct code *code = random_code(kernel);
    struct operation operation = {
        .launch = {.name = code->name, .cluster = {1, 1, 1}, .parent = NO_OPERATION, .weight = 1}};
    struct launch_writer *launch = NULL;
    if (trace_writer_add_code(writer, code, &operation.launch.code_id, error))
        launch = launch_writer_begin(writer, code, kernel->grid, (struct dimensions){kernel->threads, 1, 1}, error);
    if (launch)
        record_all(kernel, code, launch);
    bool ok = launch && launch_writer_end(launch, &operation, error);
    free(code);
    return ok;
}

static bool same_instruction(const struct instruction *a, const struct instruction *b)
{
    return same_text(a->mnemonic, b->mnemonic) && same_text(a->text, b->text) && a->offset_bytes == b->offset_bytes &&
           a->flags == b->flags && memcmp(&a->control, &b->control, sizeof a->control) == 0 &&
           a->destination_count == b->destination_count && a->source_count == b->source_count &&
           memcmp(a->destinations, b->destinations, sizeof a->destinations) == 0 &&
           memcmp(a->sources, b->sources, sizeof a->sources) == 0 && a->constant_bank == b->constant_bank &&
           a->constant_offset_bytes == b->constant_offset_bytes && a->immediates[0] == b->immediates[0] &&
           a->immediates[1] == b->immediates[1] && a->address_set_count == b->address_set_count &&
           a->value_count == b->value_count && a->file == b->file && a->line == b->line;
}

static bool same_code(const struct code *a, const struct code *b)
{
    bool same = same_text(a->name, b->name) && a->target_sm == b->target_sm &&
                a->has_control_bits == b->has_control_bits && a->instruction_count == b->instruction_count &&
                a->file_count == b->file_count;
    for (uint32_t i = 0; same && i < a->file_count; i++)
        same = same_text(a->files[i], b->files[i]);
    for (uint32_t i = 0; same && i < a->instruction_count; i++)
        same = same_instruction(&a->instructions[i], &b->instructions[i]);
    return same;
}

static bool same_addresses(const struct address_set *read, uint32_t mask, const uint64_t *addresses)
{
    bool same = read->mask == mask && (!mask || read->base == addresses[lowest_bit(mask)]);
    for (unsigned lane = 0; same && lane < WARP_LANES; lane++)
        same = (uint64_t)read->pattern->offsets_bytes[lane] == (mask >> lane & 1 ? addresses[lane] - read->base : 0);
    return same;
}

static bool same_operands(struct player *player, const struct code *code, uint32_t index, struct warp_cursor *cursor)
{
    const struct instruction *instruction = &code->instructions[index];
    struct lane_operands expected = {0};
    struct operands read;
    next_operands(player, code, index, &expected);
    cursor_next_operands(cursor, &read);
    if (read.mask != expected.mask || !read.mask)
        return read.mask == expected.mask;
    for (unsigned set = 0; set < instruction->address_set_count; set++)
        if (!same_addresses(&read.addresses[set], expected.address_masks[set], expected.addresses[set]))
            return false;
    return memcmp(read.values, expected.values, instruction->value_count * sizeof *read.values) == 0;
}

static bool same_warp(struct player player, const struct code *code, struct warp_cursor *cursor, uint64_t *instructions)
{
    struct run run;
    while (next_run(&player)) {
        if (!cursor_next_run(cursor, &run) || memcmp(&run, &player.run, sizeof run) != 0)
            return false;
        *instructions += run.count;
        for (uint32_t i = run.first; i < run.first + run.count; i++)
            if (code->instructions[i].flags & INSTRUCTION_RECORDED && !same_operands(&player, code, i, cursor))
                return false;
    }
    return !cursor_next_run(cursor, &run);
}

static enum comparison compare_blocks(const struct random_kernel *kernel, const struct code *code,
                                      struct launch_reader *reader, uint64_t expected_instructions, struct error *error)
{
    uint64_t instructions = 0;
    bool same = true;
    for (uint64_t index = dimensions_volume(kernel->grid); same && index--;) {
        struct block_trace *block = launch_read_block(reader, index, error);
        if (!block)
            return READ_REFUSED;
        for (unsigned warp = 0; same && warp < block_warps(kernel); warp++)
            same = same_warp(start_warp(kernel, index * block_warps(kernel) + warp), code, block_warp(block, warp),
                             &instructions);
        block_release(block);
    }
    if (!launch_stayed_intact(reader, error))
        return READ_REFUSED;
    return same && instructions == expected_instructions ? READ_SAME : READ_DIFFERENT;
}

enum comparison random_kernel_compare(const struct random_kernel *kernel, struct trace *trace, uint32_t operation_index,
                                      struct error *error)
{
    struct launch_reader *reader = launch_open(trace, operation_index, error);
    if (!reader)
        return READ_REFUSED;
    const struct launch *launch = &trace_summary(trace)->operations[operation_index].launch;
    struct code *code = random_code(kernel);
    enum comparison result = READ_DIFFERENT;
    if (same_code(code, trace_code(trace, launch->code_id, error)) &&
        memcmp(&launch->grid, &kernel->grid, sizeof launch->grid) == 0 && launch->block.x == kernel->threads)
        result = compare_blocks(kernel, code, reader, launch->warp_instructions, error);
    free(code);
    launch_close(reader);
    return result;
}
