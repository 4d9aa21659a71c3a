/* Each function's listing comes from memory, from the disk cache, or else from nvdisasm. That takes a quarter of a
 * second to start, so one run lists a batch: the functions that are needed now, and some that may be needed soon. */
#include "frontend/emulate/machine/disassembly.h"

#include "common/disk_cache.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* About what nvdisasm lists in the time that it takes to start. */
enum { START_UP_INSTRUCTIONS = 24000 };

typedef ARRAY(uint8_t) code_bytes;

struct batch {
    struct machine_module *module;
    char *recipe; /* for the cache's keys */
    code_bytes code;
    ARRAY(struct piece) pieces;
};

static uint32_t instruction_count(const struct machine_module *module, uint32_t section)
{
    return (uint32_t)(module->cubin.sections[section].bytes / SASS_INSTRUCTION_BYTES);
}

static bool append_code(const struct machine_module *module, uint32_t section, code_bytes *code, struct error *error)
{
    size_t start = code->count;
    if (!array_reserve(code, start + module->cubin.sections[section].bytes + 1))
        return fail_out_of_memory(error);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the array was just reserved
    memcpy(code->items + start, module->cubin.sections[section].data, module->cubin.sections[section].bytes);
    if (!module_relocate(module, section, code->items + start, error))
        return false;
    code->count += (size_t)instruction_count(module, section) * SASS_INSTRUCTION_BYTES;
    return true;
}

/* As nvdisasm would print the instruction if it stood `shift_bytes` further on. */
static void print_moved(FILE *text, const struct sass_instruction *instruction, int64_t shift_bytes)
{
    int64_t target = 0;
    bool has_target = sass_target(instruction, &target);
    if (sass_is(instruction, "RET") && sass_has_modifier(instruction, "REL")) {
        has_target = true;
        target = instruction->operands[instruction->operand_count - 1].value;
    }
    fprintf(text, "/*%" PRIx64 "*/ ", instruction->offset_bytes + shift_bytes);
    if (has_target)
        fprintf(text, "%.*s 0x%" PRIx64 ";\n", (int)(strrchr(instruction->text, ' ') - instruction->text),
                instruction->text, target + shift_bytes);
    else
        fprintf(text, "%s;\n", instruction->text);
}

static struct disk_cache_key key_of(const struct batch *batch, const struct piece *piece)
{
    return (struct disk_cache_key){batch->recipe, batch->code.items + (size_t)piece->first * SASS_INSTRUCTION_BYTES,
                                   (size_t)piece->count * SASS_INSTRUCTION_BYTES};
}

/* Adds the section unless its listing is known or cached. */
static bool add_to_batch(struct batch *batch, uint32_t section, struct error *error)
{
    struct machine_module *module = batch->module;
    struct piece piece = {section, (uint32_t)(batch->code.count / SASS_INSTRUCTION_BYTES),
                          instruction_count(module, section)};
    if (module->listings[section])
        return true;
    for (size_t i = 0; i < batch->pieces.count; i++)
        if (batch->pieces.items[i].section == section)
            return true;
    if (!append_code(module, section, &batch->code, error))
        return false;
    struct disk_cache_key key = key_of(batch, &piece);
    size_t bytes = 0;
    module->listings[section] = disk_cache_get(&key, &bytes);
    if (module->listings[section]) {
        batch->code.count -= key.input_bytes;
        return true;
    }
    return array_push(&batch->pieces, piece) || fail_out_of_memory(error);
}

/* A program tends to use all the kernels of a small module, but only a few of the hundreds in a library's. So a large
 * module gets no guesses at first, and more each time that it has needed nvdisasm. */
static void add_guesses(struct batch *batch)
{
    const struct machine_module *module = batch->module;
    uint64_t unlisted = 0, room = (uint64_t)module->nvdisasm_runs * module->nvdisasm_runs * START_UP_INSTRUCTIONS / 16;
    for (uint32_t i = 0; i < module->cubin.section_count; i++)
        if (module_section_is_code(&module->cubin.sections[i]) && !module->listings[i])
            unlisted += instruction_count(module, i);
    room = unlisted <= START_UP_INSTRUCTIONS / 2 ? unlisted : min_u64(room, 4 * (uint64_t)START_UP_INSTRUCTIONS);
    struct error ignored;
    for (uint32_t i = 0; i < module->cubin.section_count; i++) {
        if (module_section_is_code(&module->cubin.sections[i]) && !module->listings[i] &&
            instruction_count(module, i) <= room) {
            room -= instruction_count(module, i);
            add_to_batch(batch, i, &ignored);
        }
    }
}

static bool keep_listing(struct batch *batch, const struct sass_listing *all, const struct piece *piece)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);
    for (uint32_t i = 0; stream && i < piece->count; i++)
        print_moved(stream, &all->instructions[piece->first + i], -(int64_t)piece->first * SASS_INSTRUCTION_BYTES);
    if (!stream || fclose(stream) != 0) {
        free(text);
        return false;
    }
    struct disk_cache_key key = key_of(batch, piece);
    disk_cache_put(&key, text, bytes);
    batch->module->listings[piece->section] = text;
    return true;
}

static bool list_batch(struct batch *batch, struct error *error)
{
    add_guesses(batch);
    batch->module->nvdisasm_runs++;
    struct sass_listing all;
    bool done = sass_disassemble(batch->code.items, batch->code.count, batch->module->cubin.target_sm, &all, error);
    for (size_t i = 0; done && i < batch->pieces.count; i++)
        done = keep_listing(batch, &all, &batch->pieces.items[i]) || fail_out_of_memory(error);
    sass_listing_free(&all);
    return done;
}

static bool list_pieces(const struct machine_program *program, struct error *error)
{
    const char *version = sass_disassembler_version(error);
    if (!version)
        return false;
    struct batch batch = {program->kernel->module,
                          .recipe = text_format("%slisting of sm_%u", version, program->target_sm)};
    bool done = batch.recipe || fail_out_of_memory(error);
    for (size_t i = 0; done && i < program->pieces.count; i++)
        done = add_to_batch(&batch, program->pieces.items[i].section, error);
    done = done && (!batch.pieces.count || list_batch(&batch, error));
    array_free(&batch.pieces);
    array_free(&batch.code);
    free(batch.recipe);
    return done;
}

static bool print_piece(FILE *text, const struct machine_module *module, const struct piece *piece, struct error *error)
{
    if (piece->first == 0)
        return fputs(module->listings[piece->section], text) >= 0 || fail_out_of_memory(error);
    struct sass_listing alone;
    if (!sass_parse_listing(module->listings[piece->section], NULL, (size_t)piece->count * SASS_INSTRUCTION_BYTES,
                            module->cubin.target_sm, &alone, error))
        return false;
    for (uint32_t i = 0; i < piece->count; i++)
        print_moved(text, &alone.instructions[i], (int64_t)piece->first * SASS_INSTRUCTION_BYTES);
    sass_listing_free(&alone);
    return true;
}

bool disassemble_program(struct machine_program *program, struct error *error)
{
    if (!list_pieces(program, error))
        return false;
    char *text = NULL;
    size_t text_bytes = 0;
    FILE *stream = open_memstream(&text, &text_bytes);
    if (!stream)
        return fail_out_of_memory(error);
    code_bytes code = {0};
    bool done = true;
    for (size_t i = 0; done && i < program->pieces.count; i++)
        done = print_piece(stream, program->kernel->module, &program->pieces.items[i], error) &&
               append_code(program->kernel->module, program->pieces.items[i].section, &code, error);
    done = (fclose(stream) == 0 || fail_out_of_memory(error)) && done &&
           sass_parse_listing(text, code.items, code.count, program->target_sm, &program->listing, error);
    array_free(&code);
    free(text);
    return done;
}
