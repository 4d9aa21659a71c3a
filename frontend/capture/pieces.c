/* Calls between sections are found through their relocations. */
#include "frontend/capture/pieces.h"

#include <elf.h>
#include <string.h>

static bool is_function(const struct cubin *cubin, uint32_t index)
{
    const struct cubin_symbol *symbol = index < cubin->symbol_count ? &cubin->symbols[index] : NULL;
    return symbol && symbol->type == STT_FUNC && symbol->section && !cubin_is_kernel(symbol);
}

static bool add_piece(code_pieces *pieces, const struct cubin *cubin, uint32_t symbol, struct error *error)
{
    struct code_piece piece = {symbol, .section = cubin->symbols[symbol].section};
    const struct cubin_section *text = &cubin->sections[piece.section];
    for (size_t i = 0; i < pieces->count; i++) {
        if (pieces->items[i].section == piece.section)
            return true;
        piece.first += pieces->items[i].count;
    }
    if (!text->data || !text->bytes || text->bytes % SASS_INSTRUCTION_BYTES)
        return fail(error, "the code of %s is damaged", cubin->symbols[symbol].name);
    piece.count = (uint32_t)(text->bytes / SASS_INSTRUCTION_BYTES);
    return array_push(pieces, piece) || fail_out_of_memory(error);
}

static bool launches_kernels(const char *function)
{
    return strstr(function, "cuda") && (strstr(function, "LaunchDevice") || strstr(function, "cudaGraphLaunch"));
}

static bool add_callees(code_pieces *pieces, const struct cubin *cubin, const struct cubin_section *relocations,
                        struct error *error)
{
    for (size_t i = 0; i < cubin_relocation_count(relocations); i++) {
        uint32_t symbol = cubin_relocation(relocations, i).symbol;
        if (symbol < cubin->symbol_count && launches_kernels(cubin->symbols[symbol].name))
            return fail(error, "it launches kernels from the GPU");
        if (is_function(cubin, symbol) && !add_piece(pieces, cubin, symbol, error))
            return false;
    }
    return true;
}

bool pieces_find(code_pieces *pieces, const struct cubin *cubin, const char *kernel, struct error *error)
{
    const struct cubin_symbol *entry = cubin_find_symbol(cubin, kernel);
    if (!entry || !entry->section)
        return fail(error, "its cubin does not define it");
    bool is_done = add_piece(pieces, cubin, (uint32_t)(entry - cubin->symbols), error);
    for (size_t caller = 0; caller < pieces->count; caller++)
        for (uint32_t i = 0; is_done && i < cubin->section_count; i++)
            if (cubin->sections[i].info == pieces->items[caller].section)
                is_done = add_callees(pieces, cubin, &cubin->sections[i], error);
    return is_done;
}

/* ---- Calls through pointers. One that the program has stored leads into the original module, which has no probes.
 * ---- */

static bool calls_through_register(const struct sass_listing *listing)
{
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sass_instruction *sass = &listing->instructions[i];
        if (sass_is(sass, "CALL") && sass_has_modifier(sass, "ABS") && sass->operand_count &&
            sass->operands[0].kind != SASS_INTEGER)
            return true;
    }
    return false;
}

/* Code also refers to a function to call it directly, and to itself for a return address. */
static bool takes_address(const struct cubin *cubin, const struct cubin_section *relocations, size_t index)
{
    struct cubin_relocation relocation = cubin_relocation(relocations, index);
    if (!is_function(cubin, relocation.symbol) || cubin->symbols[relocation.symbol].section == relocations->info)
        return false;
    const struct cubin_section *place = &cubin->sections[relocations->info];
    if (!(place->flags & SHF_EXECINSTR))
        return place->flags & SHF_ALLOC;
    enum { OPCODE_CALL_ABS = 0x943, OPCODE_MASK = 0xfff };
    uint16_t opcode = 0;
    if (place->data && relocation.offset < place->bytes - sizeof opcode)
        memcpy(&opcode, place->data + relocation.offset, sizeof opcode);
    return (opcode & OPCODE_MASK) != OPCODE_CALL_ABS;
}

static bool has_function_pointers(const struct cubin *cubin)
{
    for (uint32_t i = 0; i < cubin->section_count; i++)
        for (size_t n = 0;
             cubin->sections[i].info < cubin->section_count && n < cubin_relocation_count(&cubin->sections[i]); n++)
            if (takes_address(cubin, &cubin->sections[i], n))
                return true;
    return false;
}

/* Without function pointers, a call through a register is one into the driver, as for printf. */
bool pieces_disassemble(const code_pieces *pieces, const struct cubin *cubin, struct sass_listing *listing,
                        struct error *error)
{
    const struct code_piece *last = &pieces->items[pieces->count - 1];
    size_t bytes = ((size_t)last->first + last->count) * SASS_INSTRUCTION_BYTES;
    uint8_t *code = malloc(bytes);
    if (!code)
        return fail_out_of_memory(error);
    for (const struct code_piece *piece = pieces->items; piece <= last; piece++)
        memcpy(code + (size_t)piece->first * SASS_INSTRUCTION_BYTES, cubin->sections[piece->section].data,
               cubin->sections[piece->section].bytes);
    bool is_done = sass_disassemble(code, bytes, cubin->target_sm, listing, error);
    free(code);
    if (is_done && calls_through_register(listing) && has_function_pointers(cubin))
        return fail(error, "it calls separately compiled functions through pointers; build it without -rdc and -G");
    return is_done;
}
