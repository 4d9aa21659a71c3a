/* Runs the DWARF line program of a cubin (versions 2 to 4), with NVIDIA's extension for inlined calls. A sequence
 * belongs to the section that the relocation of its first address names. */
#include "frontend/sass/lines.h"

#include "frontend/sass/listing.h"

#include <stdio.h>
#include <string.h>

enum { OP_EXTENDED, OP_COPY, OP_ADVANCE_PC, OP_ADVANCE_LINE, OP_SET_FILE, OP_CONST_ADD_PC = 8, OP_FIXED_ADVANCE_PC };
enum { EXTENDED_END_SEQUENCE = 1, EXTENDED_SET_ADDRESS = 2, EXTENDED_INLINED_CALL = 0x90 };

/* Reads past the end give zeros. */
struct bytes {
    const uint8_t *at, *end;
};

struct source_file {
    const char *folder, *name;
};

struct row {
    uint64_t address;
    uint64_t file, line;
};

struct line_machine {
    const struct cubin *cubin;
    const struct cubin_section *table;
    uint32_t section;
    struct sass_lines *lines;
    size_t first_line; /* of the section, in lines */
    bool out_of_memory;

    uint8_t address_unit, line_range, opcode_base;
    int line_base;
    const uint8_t *operand_counts;
    ARRAY(struct source_file) files;

    bool in_section;
    struct row state;
    uint64_t caller;        /* the row, counted from 1, whose line inlined this code; or 0 */
    ARRAY(struct row) rows; /* of this sequence */
};

static uint64_t read_fixed(struct bytes *from, unsigned count)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < count && from->at < from->end; i++)
        value |= (uint64_t)*from->at++ << 8 * i;
    return value;
}

static uint64_t read_leb(struct bytes *from, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_fixed(from, 1);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
    return value;
}

static struct bytes read_part(struct bytes *from, uint64_t count)
{
    struct bytes part = {from->at, count < (uint64_t)(from->end - from->at) ? from->at + count : from->end};
    from->at = part.end;
    return part;
}

static const char *read_string(struct bytes *from)
{
    const char *text = (const char *)from->at;
    const uint8_t *end = memchr(text, 0, (size_t)(from->end - from->at));
    from->at = end ? end + 1 : from->end;
    return end ? text : "";
}

static bool read_header(struct line_machine *machine, struct bytes *unit)
{
    uint64_t version = read_fixed(unit, 2);
    struct bytes header = read_part(unit, read_fixed(unit, 4));
    machine->address_unit = (uint8_t)read_fixed(&header, 1);
    read_part(&header, version >= 4 ? 2 : 1);
    machine->line_base = (int)(read_fixed(&header, 1) ^ 0x80) - 0x80;
    machine->line_range = (uint8_t)read_fixed(&header, 1);
    machine->opcode_base = (uint8_t)read_fixed(&header, 1);
    machine->operand_counts = read_part(&header, machine->opcode_base - 1U).at;
    struct bytes folders = header;
    while (*read_string(&header))
        continue;
    machine->files.count = 0;
    for (const char *name = read_string(&header); *name; name = read_string(&header)) {
        struct source_file file = {"", name};
        struct bytes walk = folders;
        for (uint64_t index = read_leb(&header, false); index > 0 && walk.at < walk.end && name[0] != '/'; index--)
            file.folder = read_string(&walk);
        read_leb(&header, false);
        read_leb(&header, false);
        machine->out_of_memory |= !array_push(&machine->files, file);
    }
    return version >= 2 && version <= 4 && machine->line_range > 0 && machine->files.count > 0;
}

static const struct source_file *file_of(const struct line_machine *machine, const struct row *row)
{
    return row->file - 1 < machine->files.count ? &machine->files.items[row->file - 1] : NULL;
}

/* nvcc reaches its own headers through its bin folder, but names some by their real paths. Triton's and Inductor's
 * helpers count too. */
static bool is_toolkit_header(const struct source_file *file)
{
    const char *path = file->folder[0] ? file->folder : file->name;
    return strstr(path, "/bin/../") || strstr(path, "/cuda/include") || strstr(path, "/include/cccl") ||
           strstr(path, "/usr/local/cuda") == path || strstr(path, "/usr/include") == path ||
           strstr(path, "/triton/language") || strstr(path, "/torch/_inductor/runtime");
}

static bool intern_file(struct sass_lines *lines, const struct source_file *file, uint32_t *index)
{
    char *path = NULL;
    if (asprintf(&path, "%s%s%s", file->folder, file->folder[0] ? "/" : "", file->name) < 0)
        return false;
    for (*index = 0; *index < lines->files.count; ++*index) {
        if (strcmp(lines->files.items[*index], path) == 0) {
            free(path);
            return true;
        }
    }
    if (array_push(&lines->files, path))
        return true;
    free(path);
    return false;
}

/* The previous row covers the instructions up to the present address. */
static void close_row(struct line_machine *machine)
{
    if (machine->rows.count == 0 || !machine->in_section)
        return;
    const struct row *row = &machine->rows.items[machine->rows.count - 1];
    const struct source_file *file = file_of(machine, row);
    struct sass_line line = {.line = (uint32_t)row->line};
    if (!file || row->address >= machine->state.address)
        return;
    machine->out_of_memory |= !intern_file(machine->lines, file, &line.file);
    uint64_t count = machine->lines->lines.count - machine->first_line;
    for (uint64_t i = row->address / SASS_INSTRUCTION_BYTES;
         i < count && i < machine->state.address / SASS_INSTRUCTION_BYTES; i++)
        machine->lines->lines.items[machine->first_line + i] = line;
}

static void add_row(struct line_machine *machine)
{
    close_row(machine);
    struct row row = machine->state;
    const struct source_file *file = file_of(machine, &row);
    if (file && machine->caller - 1 < machine->rows.count && is_toolkit_header(file)) {
        const struct row *caller = &machine->rows.items[machine->caller - 1];
        const struct source_file *caller_file = file_of(machine, caller);
        if (caller_file && !is_toolkit_header(caller_file))
            row = (struct row){row.address, caller->file, caller->line};
    }
    machine->out_of_memory |= !array_push(&machine->rows, row);
}

static void set_address(struct line_machine *machine, struct bytes *operands)
{
    uint64_t place = (uint64_t)(operands->at - machine->table->data);
    machine->state.address = read_fixed(operands, 8);
    machine->in_section = false;
    const char *const prefixes[] = {".rel", ".rela"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const struct cubin_section *section = cubin_find_section(machine->cubin, prefixes[i], machine->table->name);
        for (size_t j = 0; section && j < cubin_relocation_count(section); j++) {
            struct cubin_relocation relocation = cubin_relocation(section, j);
            if (relocation.offset != place)
                continue;
            const struct cubin_symbol *symbol = &machine->cubin->symbols[relocation.symbol];
            machine->in_section = symbol->section == machine->section;
            machine->state.address =
                symbol->value + (relocation.has_addend ? (uint64_t)relocation.addend : machine->state.address);
            return;
        }
    }
}

static void start_sequence(struct line_machine *machine)
{
    machine->state = (struct row){.file = 1, .line = 1};
    machine->caller = 0;
    machine->rows.count = 0;
}

static void run_extended(struct line_machine *machine, struct bytes *program)
{
    struct bytes operands = read_part(program, read_leb(program, false));
    uint64_t opcode = read_fixed(&operands, 1);
    if (opcode == EXTENDED_END_SEQUENCE) {
        close_row(machine);
        start_sequence(machine);
    } else if (opcode == EXTENDED_SET_ADDRESS) {
        set_address(machine, &operands);
    } else if (opcode == EXTENDED_INLINED_CALL) {
        machine->caller = read_leb(&operands, false);
    }
}

static void run_opcode(struct line_machine *machine, struct bytes *program)
{
    struct row *state = &machine->state;
    uint64_t opcode = read_fixed(program, 1);
    if (opcode >= machine->opcode_base) {
        opcode -= machine->opcode_base;
        state->address += opcode / machine->line_range * machine->address_unit;
        state->line += (uint64_t)machine->line_base + opcode % machine->line_range;
        add_row(machine);
        return;
    }
    switch (opcode) {
    case OP_EXTENDED:
        run_extended(machine, program);
        break;
    case OP_COPY:
        add_row(machine);
        break;
    case OP_ADVANCE_PC:
        state->address += read_leb(program, false) * machine->address_unit;
        break;
    case OP_ADVANCE_LINE:
        state->line += read_leb(program, true);
        break;
    case OP_SET_FILE:
        state->file = read_leb(program, false);
        break;
    case OP_CONST_ADD_PC:
        state->address += (uint64_t)(UINT8_MAX - machine->opcode_base) / machine->line_range * machine->address_unit;
        break;
    case OP_FIXED_ADVANCE_PC:
        state->address += read_fixed(program, 2);
        break;
    default:
        for (unsigned i = 0; i < machine->operand_counts[opcode - 1]; i++)
            read_leb(program, false);
    }
}

bool sass_lines_append(struct sass_lines *lines, const struct cubin *cubin, uint32_t section, struct error *error)
{
    struct line_machine machine = {.cubin = cubin,
                                   .table = cubin_find_section(cubin, ".debug_line", ""),
                                   .section = section,
                                   .lines = lines,
                                   .first_line = lines->lines.count};
    for (uint64_t i = 0; i < cubin->sections[section].bytes / SASS_INSTRUCTION_BYTES; i++)
        if (!array_push(&lines->lines, (struct sass_line){0}))
            return fail_out_of_memory(error);
    if (!machine.table || !machine.table->data)
        return true;
    struct bytes table = {machine.table->data, machine.table->data + machine.table->bytes};
    while (table.at < table.end && !machine.out_of_memory) {
        struct bytes unit = read_part(&table, read_fixed(&table, 4));
        start_sequence(&machine);
        for (bool is_known = read_header(&machine, &unit); is_known && unit.at < unit.end;)
            run_opcode(&machine, &unit);
    }
    array_free(&machine.files);
    array_free(&machine.rows);
    return !machine.out_of_memory || fail_out_of_memory(error);
}

void sass_lines_free(struct sass_lines *lines)
{
    array_free_all(&lines->files);
    array_free(&lines->lines);
}
