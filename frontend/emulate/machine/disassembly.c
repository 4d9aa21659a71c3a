#include "frontend/emulate/machine/disassembly.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* About what nvdisasm lists in the time that it takes to start. */
enum { BATCH_INSTRUCTIONS = 24000 };

typedef ARRAY(uint8_t) code_bytes;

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

static bool add_to_batch(struct machine_module *module, uint32_t section, code_bytes *code, struct error *error)
{
    uint32_t first = (uint32_t)(code->count / SASS_INSTRUCTION_BYTES);
    if (module->listed[section].batch_number)
        return true;
    if (!append_code(module, section, code, error))
        return false;
    module->listed[section] = (struct listed_section){(uint32_t)module->batches.count + 1, first};
    return true;
}

static bool list_pieces(const struct machine_program *program, struct error *error)
{
    struct machine_module *module = program->kernel->module;
    code_bytes code = {0};
    bool done = array_reserve(&module->batches, module->batches.count + 1) || fail_out_of_memory(error);
    for (size_t i = 0; done && i < program->pieces.count; i++)
        done = add_to_batch(module, program->pieces.items[i].section, &code, error);
    struct error ignored;
    for (uint32_t i = 0; done && code.count && i < module->cubin.section_count; i++)
        if (module_section_is_code(&module->cubin.sections[i]) &&
            code.count / SASS_INSTRUCTION_BYTES + instruction_count(module, i) <= BATCH_INSTRUCTIONS)
            add_to_batch(module, i, &code, &ignored);
    if (done && code.count) {
        done = sass_disassemble(code.items, code.count, program->target_sm,
                                &module->batches.items[module->batches.count], error);
        module->batches.count += done;
    }
    for (uint32_t i = 0; i < module->cubin.section_count; i++)
        if (module->listed[i].batch_number > module->batches.count)
            module->listed[i] = (struct listed_section){0};
    array_free(&code);
    return done;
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

static void print_piece(FILE *text, const struct machine_module *module, const struct piece *piece)
{
    const struct listed_section *listed = &module->listed[piece->section];
    for (uint32_t i = 0; i < piece->count; i++)
        print_moved(text, &module->batches.items[listed->batch_number - 1].instructions[listed->first + i],
                    ((int64_t)piece->first - listed->first) * SASS_INSTRUCTION_BYTES);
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
    for (size_t i = 0; done && i < program->pieces.count; i++) {
        print_piece(stream, program->kernel->module, &program->pieces.items[i]);
        done = append_code(program->kernel->module, program->pieces.items[i].section, &code, error);
    }
    done = (fclose(stream) == 0 || fail_out_of_memory(error)) && done &&
           sass_parse_listing(text, code.items, code.count, program->target_sm, &program->listing, error);
    array_free(&code);
    free(text);
    return done;
}
