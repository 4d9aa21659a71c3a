#include "tests/support/trace_builder.h"

#include "common/array.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <string.h>

enum { INSTRUCTION_BYTES = 16, SLOT_COUNT = 3, DEFAULT_SM = 90, DEFAULT_REGISTERS = 32 };

static _Noreturn void give_up(const char *why, const char *detail)
{
    fprintf(stderr, "cannot build a test's trace: %s%s\n", why, detail);
    abort();
}

static struct register_range parse_register(const char *word)
{
    static const char *const prefixes[] = {[REGISTERS_VECTOR] = "R",
                                           [REGISTERS_UNIFORM] = "UR",
                                           [REGISTERS_PREDICATE] = "P",
                                           [REGISTERS_UNIFORM_PREDICATE] = "UP"};
    for (size_t file = 0; file < COUNT_OF(prefixes); file++) {
        if (strncmp(word, prefixes[file], strlen(prefixes[file])) != 0)
            continue;
        char *end;
        uint8_t first = (uint8_t)strtoul(word + strlen(prefixes[file]), &end, 10);
        uint8_t count = *end == ':' ? (uint8_t)strtoul(end + 1, &end, 10) : 1;
        if (*end == '\0')
            return (struct register_range){(uint8_t)file, first, count, NO_SLOT};
    }
    give_up("not a register: ", word);
}

static void add_source(struct instruction *instruction, const char *word, unsigned *slot)
{
    if (strcmp(word, "RZ") == 0) {
        ++*slot;
        return;
    }
    if (instruction->source_count == MAX_SOURCES)
        give_up("too many sources: ", instruction->text);
    struct register_range range = parse_register(word);
    if (range.file == REGISTERS_VECTOR && *slot < SLOT_COUNT)
        range.slot = (uint8_t)(*slot)++;
    instruction->sources[instruction->source_count++] = range;
}

static void add_destination(struct instruction *instruction, const char *word)
{
    if (instruction->destination_count == MAX_DESTINATIONS)
        give_up("too many destinations: ", instruction->text);
    instruction->destinations[instruction->destination_count++] = parse_register(word);
}

static void apply_setting(struct instruction *instruction, char *word)
{
    const char *name = strsep(&word, "=");
    uint32_t value = word ? (uint32_t)strtoul(word, NULL, 0) : 1;
    struct control *control = &instruction->control;
    uint8_t awaited = NO_SCOREBOARD;
    uint8_t yields = control->yields;
    const struct {
        const char *name;
        uint8_t *byte;
        uint32_t *word;
        uint32_t flags;
    } settings[] = {
        {"stall", .byte = &control->stall_cycles},
        {"yield", .byte = &yields},
        {"write", .byte = &control->write_scoreboard},
        {"read", .byte = &control->read_scoreboard},
        {"wait", .byte = &awaited},
        {"reuse", .byte = &control->reuse_mask},
        {"bank", .byte = &instruction->constant_bank},
        {"constant", .word = &instruction->constant_offset_bytes},
        {"immediate0", .word = &instruction->immediates[0]},
        {"immediate1", .word = &instruction->immediates[1]},
        {"line", .word = &instruction->line},
        {"commits", .flags = INSTRUCTION_COMMITS_GROUP},
        {"polls", .flags = INSTRUCTION_POLLS},
        {"signals", .flags = INSTRUCTION_SIGNALS},
        {"recorded", .flags = INSTRUCTION_RECORDED},
        {"sets", .byte = &instruction->address_set_count, .flags = INSTRUCTION_RECORDED},
        {"values", .byte = &instruction->value_count, .flags = INSTRUCTION_RECORDED},
    };
    size_t row = 0;
    while (strcmp(settings[row].name, name) != 0)
        if (++row == COUNT_OF(settings))
            give_up("not a setting: ", name);
    if (settings[row].byte)
        *settings[row].byte = (uint8_t)value;
    if (settings[row].word)
        *settings[row].word = value;
    instruction->flags |= settings[row].flags;
    control->yields = yields;
    if (awaited != NO_SCOREBOARD)
        control->wait_mask |= 1U << awaited;
}

static void parse_operands(struct instruction *instruction, char *words)
{
    bool in_destinations = strchr(words, '=');
    unsigned slot = 0;
    char *rest;
    for (char *word = strtok_r(words, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest)) {
        if (*word == '@') {
            instruction->flags |= INSTRUCTION_GUARDED;
            add_source(instruction, word + strspn(word, "@!"), &slot);
        } else if (!instruction->mnemonic) {
            instruction->mnemonic = strdup(word);
        } else if (*word == '=') {
            in_destinations = false;
        } else if (in_destinations) {
            add_destination(instruction, word);
        } else {
            add_source(instruction, word, &slot);
        }
    }
}

static struct instruction parse_line(const char *line, uint32_t index)
{
    struct instruction instruction = {
        .text = line,
        .offset_bytes = index * INSTRUCTION_BYTES,
        .control = {.stall_cycles = 1, .write_scoreboard = NO_SCOREBOARD, .read_scoreboard = NO_SCOREBOARD},
        .constant_bank = NO_CONSTANT_BANK};
    char *copy = strdup(line);
    if (!copy)
        give_up("out of memory", "");
    char *settings = copy;
    parse_operands(&instruction, strsep(&settings, ";"));
    while (settings) {
        char *word = strsep(&settings, " ");
        if (*word)
            apply_setting(&instruction, word);
    }
    free(copy);
    return instruction;
}

struct code *build_code(const char *const *lines)
{
    static const char *const files[] = {"kernel.cu"};
    uint32_t count = 0;
    while (lines[count])
        count++;
    struct code *code = malloc(sizeof *code + count * sizeof(struct instruction));
    if (!code)
        give_up("out of memory", "");
    struct instruction *instructions = (struct instruction *)(code + 1);
    for (uint32_t i = 0; i < count; i++)
        instructions[i] = parse_line(lines[i], i);
    *code = (struct code){"kernel", DEFAULT_SM, true, count, instructions, COUNT_OF(files), .files = files};
    return code;
}

void built_code_free(struct code *code)
{
    for (uint32_t i = 0; i < code->instruction_count; i++)
        free((void *)code->instructions[i].mnemonic);
    free(code);
}

struct lane_operands strided_operands(uint32_t mask, uint64_t base, int64_t stride_bytes)
{
    struct lane_operands operands = {.mask = mask, .address_masks = {mask, mask}};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        operands.addresses[0][lane] = base + lane * (uint64_t)stride_bytes;
    return operands;
}

void warp_run(struct test_warp *warp, uint32_t first, uint32_t count)
{
    recorder_run(warp->recorder, (struct run){first, count, warp->mask});
    for (uint32_t i = first; i < first + count && i < warp->code->instruction_count; i++) {
        if (warp->code->instructions[i].flags & INSTRUCTION_RECORDED) {
            struct lane_operands operands = strided_operands(warp->mask, 0, 0);
            recorder_operands(warp->recorder, i, &operands);
        }
    }
}

void warp_operands(struct test_warp *warp, uint32_t instruction, const struct lane_operands *operands)
{
    recorder_run(warp->recorder, (struct run){instruction, 1, warp->mask});
    recorder_operands(warp->recorder, instruction, operands);
}

void warp_access(struct test_warp *warp, uint32_t instruction, uint64_t base, int64_t stride_bytes)
{
    struct lane_operands operands = strided_operands(warp->mask, base, stride_bytes);
    warp_operands(warp, instruction, &operands);
}

static struct dimensions or_row(struct dimensions size, uint32_t length, uint32_t default_length)
{
    return size.x ? size : (struct dimensions){length ? length : default_length, 1, 1};
}

static struct launch with_defaults(const struct test_kernel *kernel)
{
    struct launch launch = kernel->operation.launch;
    launch.name = launch.name ? launch.name : "kernel";
    launch.grid = or_row(launch.grid, kernel->blocks, 1);
    launch.block = or_row(launch.block, kernel->threads, WARP_LANES);
    launch.cluster = or_row(launch.cluster, 1, 1);
    launch.registers_per_thread = launch.registers_per_thread ? launch.registers_per_thread : DEFAULT_REGISTERS;
    launch.carveout_percent = launch.carveout_percent ? launch.carveout_percent : CARVEOUT_DEFAULT;
    launch.parent = launch.parent ? launch.parent : NO_OPERATION;
    launch.weight = launch.weight > 0 ? launch.weight : 1;
    return launch;
}

static void record_warps(struct launch_writer *writer, const struct test_kernel *kernel, const struct code *code,
                         const struct launch *launch)
{
    uint64_t threads = dimensions_volume(launch->block);
    uint64_t block_warps = divide_up(threads, WARP_LANES);
    for (uint64_t i = 0; i < dimensions_volume(launch->grid) * block_warps; i++) {
        struct test_warp warp = {i / block_warps, i, (unsigned)(i % block_warps), .data = kernel->data, .code = code};
        warp.mask = ALL_LANES >> (WARP_LANES - min_u64(WARP_LANES, threads - (uint64_t)warp.warp * WARP_LANES));
        warp.recorder = recorder_begin(writer, warp.block, warp.warp);
        if (kernel->warp)
            kernel->warp(&warp);
        else
            warp_run(&warp, 0, code->instruction_count);
        recorder_end(warp.recorder);
    }
}

void build_kernel(struct trace_writer *writer, const struct test_kernel *kernel)
{
    struct operation operation = kernel->operation;
    operation.launch = with_defaults(kernel);
    struct code *code = build_code(kernel->lines);
    code->name = operation.launch.name;
    code->target_sm = kernel->target_sm ? kernel->target_sm : DEFAULT_SM;
    code->has_control_bits = !kernel->lacks_control_bits;
    struct error error;
    if (!trace_writer_add_code(writer, code, &operation.launch.code_id, &error))
        give_up(error.message, "");
    struct launch_writer *launch =
        launch_writer_begin(writer, code, operation.launch.grid, operation.launch.block, &error);
    if (!launch)
        give_up(error.message, "");
    record_warps(launch, kernel, code, &operation.launch);
    if (!launch_writer_end(launch, &operation, &error))
        give_up(error.message, "");
    built_code_free(code);
}

void build_operation(struct trace_writer *writer, const struct operation *operation)
{
    struct error error;
    if (!trace_writer_add_operation(writer, operation, &error))
        give_up(error.message, "");
}

const char *built_path(void)
{
    return scratch_path("built.wct");
}

struct trace_writer *build_begin(void)
{
    struct error error;
    struct trace_writer *writer = trace_writer_create(built_path(), &error);
    if (!writer)
        give_up(error.message, "");
    return writer;
}

struct trace *build_end(struct trace_writer *writer)
{
    struct error error;
    struct trace *trace = trace_writer_seal(writer, "emulate", NULL, &error) ? trace_open(built_path(), &error) : NULL;
    if (!trace)
        give_up(error.message, "");
    return trace;
}

struct trace *build_trace(const struct test_kernel *kernel)
{
    struct trace_writer *writer = build_begin();
    build_kernel(writer, kernel);
    return build_end(writer);
}
