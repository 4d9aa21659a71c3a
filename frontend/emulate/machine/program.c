#include "frontend/emulate/machine/program.h"

#include "frontend/emulate/machine/decode.h"
#include "frontend/emulate/machine/disassembly.h"

#include <stdio.h>

static bool add_piece(struct machine_program *program, uint32_t section)
{
    struct piece piece = {section, 0,
                          (uint32_t)(program->kernel->module->cubin.sections[section].bytes / SASS_INSTRUCTION_BYTES)};
    for (size_t i = 0; i < program->pieces.count; i++) {
        if (program->pieces.items[i].section == section)
            return true;
        piece.first += program->pieces.items[i].count;
    }
    return array_push(&program->pieces, piece);
}

/* Adds the functions that the relocations of a section name. */
static bool add_callees(struct machine_program *program, uint32_t section)
{
    const struct cubin *cubin = &program->kernel->module->cubin;
    for (uint32_t i = 0; i < cubin->section_count; i++) {
        const struct cubin_section *table = &cubin->sections[i];
        for (size_t n = 0; table->info == section && n < cubin_relocation_count(table); n++) {
            uint32_t index = cubin_relocation(table, n).symbol;
            const struct cubin_symbol *symbol = &cubin->symbols[index < cubin->symbol_count ? index : 0];
            if (module_section_is_code(&cubin->sections[symbol->section]) && !cubin_is_kernel(symbol) &&
                !add_piece(program, symbol->section))
                return false;
        }
    }
    return true;
}

/* Any function whose address is taken may come to this kernel in a pointer, so those count as well as its callees. */
static bool find_pieces(struct machine_program *program)
{
    const struct machine_module *module = program->kernel->module;
    if (!add_piece(program, program->kernel->info.section))
        return false;
    for (uint32_t i = 0; i < module->cubin.section_count; i++)
        if (module->addresses[i] && !module_section_is_code(&module->cubin.sections[i]) && !add_callees(program, i))
            return false;
    for (size_t i = 0; i < program->pieces.count; i++)
        if (!add_callees(program, program->pieces.items[i].section))
            return false;
    return true;
}

static bool find_lines(struct machine_program *program, struct error *error)
{
    for (size_t i = 0; i < program->pieces.count; i++)
        if (!sass_lines_append(&program->lines, &program->kernel->module->cubin, program->pieces.items[i].section,
                               error))
            return false;
    return true;
}

static bool find_banks(struct machine_program *program)
{
    const struct machine_kernel *kernel = program->kernel;
    const struct machine_module *module = kernel->module;
    for (unsigned bank = 0; bank < CONSTANT_BANKS; bank++) {
        char name[32];
        int length = snprintf(name, sizeof name, ".nv.constant%u.", bank);
        const struct cubin_section *section = cubin_find_section(&module->cubin, name, kernel->info.name);
        name[length - 1] = '\0';
        section = section ? section : cubin_find_section(&module->cubin, name, "");
        uint64_t address = section ? module->addresses[section - module->cubin.sections] : 0;
        if (bank == 0)
            address = machine_allocate(module->machine,
                                       round_up(kernel->info.parameter_base + kernel->info.parameter_bytes, 16));
        const struct machine_region *region = machine_find_region(module->machine, address);
        if (region)
            program->banks[bank] = (struct constant_bank){region->data, address, region->bytes};
    }
    return program->banks[0].data != NULL;
}

struct machine_program *program_prepare(struct machine_kernel *kernel, struct error *error)
{
    struct machine_program *program = calloc(1, sizeof *program);
    if (program)
        *program = (struct machine_program){kernel, .target_sm = kernel->module->cubin.target_sm};
    bool done = (program && find_pieces(program) && find_banks(program)) || fail_out_of_memory(error);
    done = done && disassemble_program(program, error) && find_lines(program, error) &&
           sass_code_build(kernel->info.name, &program->listing, &program->lines, &program->code, error) &&
           wait_plan_build(&program->plan, &program->listing, &program->code, error) && decode_program(program, error);
    if (done)
        return program;
    program_release(program);
    return NULL;
}

void program_release(struct machine_program *program)
{
    if (!program)
        return;
    free(program->ops);
    wait_plan_free(&program->plan);
    sass_code_free(&program->code);
    sass_lines_free(&program->lines);
    sass_listing_free(&program->listing);
    array_free(&program->pieces);
    free(program);
}

uint64_t program_address_of(const struct machine_program *program, uint32_t instruction)
{
    const struct piece *piece = &program->pieces.items[program->pieces.count - 1];
    while (piece->first > instruction)
        piece--;
    return program->kernel->module->addresses[piece->section] +
           (uint64_t)(instruction - piece->first) * SASS_INSTRUCTION_BYTES;
}

bool program_instruction_at(const struct machine_program *program, uint64_t address, uint32_t *instruction)
{
    for (size_t i = 0; i < program->pieces.count; i++) {
        const struct piece *piece = &program->pieces.items[i];
        uint64_t index = (address - program->kernel->module->addresses[piece->section]) / SASS_INSTRUCTION_BYTES;
        if (index < piece->count) {
            *instruction = piece->first + (uint32_t)index;
            return true;
        }
    }
    return false;
}
