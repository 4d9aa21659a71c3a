/* One rule for each family of opcodes whose operands are wider than a register. */
#include "frontend/sass/widths.h"

#include "common/numbers.h"
#include "traces/mnemonic.h"

#include <stdlib.h>
#include <string.h>

static bool is_register(const struct sass_operand *operand)
{
    return operand->kind == SASS_REGISTER || operand->kind == SASS_UNIFORM;
}

unsigned sass_destination_count(const struct sass_instruction *instruction)
{
    const struct sass_operand *operands = instruction->operands;
    unsigned count = instruction->operand_count;
    enum opcode_results results = instruction->info->results;
    if (count == 0 || results == RESULTS_NONE)
        return 0;
    if (results == RESULTS_FIRST)
        return 1;
    if (results == RESULTS_FIRST_TWO)
        return (unsigned)min_u64(2, count);
    if (results == RESULTS_ALL_BUT_LAST)
        return count - 1;
    /* Otherwise: predicates, the result, then carries. */
    unsigned taken = 0;
    while (taken < count && sass_is_predicate(&operands[taken]))
        taken++;
    if (taken == count || !is_register(&operands[taken]))
        return taken;
    taken += instruction->info->widths == WIDTHS_TEXTURE && taken + 1 < count ? 2 : 1;
    while (taken + 1 < count && sass_is_predicate(&operands[taken]))
        taken++;
    return taken;
}

static unsigned matrix_input_bits(const struct sass_instruction *instruction)
{
    if (sass_has_modifier(instruction, "TF32"))
        return 32;
    return sass_has_modifier(instruction, "S4 U4") ? 4 : instruction->info->input_bits;
}

struct sass_matrix_shape sass_matrix_shape(const struct sass_instruction *instruction)
{
    struct sass_matrix_shape shape = {.input_bits = matrix_input_bits(instruction), .accumulator_bits = 32};
    const char *digits = instruction->mnemonic + strcspn(instruction->mnemonic, "0123456789");
    char *end = NULL;
    shape.m = (unsigned)strtoul(digits, &end, 10);
    if (*end == 'x') {
        shape.n = (unsigned)strtoul(end + 1, &end, 10);
        shape.k = (unsigned)strtoul(end + (*end == 'x'), &end, 10);
    } else if (end - digits >= 3) { /* run together: 884, 16816 */
        shape.m = *digits == '8' ? 8 : 16;
        shape.n = 8;
        shape.k = (unsigned)strtoul(digits + (shape.m == 8 ? 2 : 3), NULL, 10);
    }
    if (shape.input_bits == 64)
        shape.accumulator_bits = 64;
    else if (strncmp(end, ".F16", 4) == 0)
        shape.accumulator_bits = 16;
    return shape;
}

static uint8_t registers_for(unsigned bits, unsigned threads)
{
    return (uint8_t)min_u64(divide_up(bits, UINT64_C(32) * threads), UINT8_MAX);
}

static void all_pairs(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    (void)instruction;
    memset(widths, 2, sizeof *widths);
}

static void pairs_if_64(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    if (sass_has_modifier(instruction, "64 F64"))
        all_pairs(instruction, widths);
}

static void pair_unless_32(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    widths->destinations[0] = sass_has_modifier(instruction, "32") ? 1 : 2;
}

static void access(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    memset(widths, registers_for(8 * mnemonic_access_bytes(instruction->mnemonic), 1), sizeof *widths);
    if (sass_has_modifier(instruction, "CAST")) /* returns only whether it stored */
        widths->destinations[0] = 1;
}

static void mbarrier(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    widths->destinations[0] = 2;
    widths->sources[1] = sass_has_modifier(instruction, "EXCH") ? 2 : 1;
}

static void multiply_add(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    widths->destinations[0] = sass_has_modifier(instruction, "WIDE") ? 2 : 1;
    widths->sources[2] = sass_has_modifier(instruction, "WIDE HI") ? 2 : 1;
}

static void conversion(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    bool wide_float = sass_has_modifier(instruction, "F64");
    bool wide_integer = sass_has_modifier(instruction, "S64 U64");
    bool wide_result = sass_is(instruction, "F2I") ? wide_integer : wide_float;
    bool wide_source = sass_is(instruction, "F2I") ? wide_float : wide_integer;
    if (sass_is(instruction, "F2F")) { /* the result's type comes first */
        wide_result = strstr(instruction->mnemonic, ".F64.F") || strstr(instruction->mnemonic, ".F64.BF");
        wide_source = wide_float && (!wide_result || strstr(instruction->mnemonic, ".F64.F64"));
    }
    widths->destinations[0] = wide_result ? 2 : 1;
    widths->sources[0] = wide_source ? 2 : 1;
}

static void match(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    widths->sources[0] = sass_has_modifier(instruction, "U64") ? 2 : 1;
}

static void warp_matrix(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    struct sass_matrix_shape shape = sass_matrix_shape(instruction);
    if (sass_has_modifier(instruction, "STEP0 STEP1 STEP2 STEP3")) {
        all_pairs(instruction, widths);
        return;
    }
    unsigned stored_k = sass_has_modifier(instruction, "SP") ? shape.k / 2 : shape.k;
    widths->sources[0] = registers_for(shape.m * stored_k * shape.input_bits, WARP_LANES);
    widths->sources[1] = registers_for(shape.n * shape.k * shape.input_bits, WARP_LANES);
    widths->sources[2] = widths->destinations[0] =
        registers_for(shape.m * shape.n * shape.accumulator_bits, WARP_LANES);
}

static void warpgroup_matrix(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    struct sass_matrix_shape shape = sass_matrix_shape(instruction);
    bool a_in_registers = instruction->operand_count > 1 && instruction->operands[1].kind == SASS_REGISTER;
    widths->sources[0] = 4; /* A, or the two descriptors */
    widths->sources[1] = 4;
    widths->destinations[0] = registers_for(shape.m * shape.n * shape.accumulator_bits, 4 * WARP_LANES);
    widths->sources[a_in_registers ? 2 : 1] = widths->destinations[0];
}

/* The last operand says which channels are wanted. The second destination takes two of them, the first the rest. */
static void texture(const struct sass_instruction *instruction, struct sass_widths *widths)
{
    const struct sass_operand *last = &instruction->operands[instruction->operand_count - 1];
    unsigned channels = last->kind == SASS_INTEGER ? count_bits((uint64_t)last->value & 0xf) : 4;
    widths->destinations[0] = channels > 3 ? 2 : 1;
    widths->destinations[1] = channels > 1 ? 2 : 1;
}

struct sass_widths sass_widths(const struct sass_instruction *instruction)
{
    static void (*const rules[WIDTHS_COUNT])(const struct sass_instruction *, struct sass_widths *) = {
        [WIDTHS_PAIRS] = all_pairs,
        [WIDTHS_PAIRS_IF_64] = pairs_if_64,
        [WIDTHS_PAIR_UNLESS_32] = pair_unless_32,
        [WIDTHS_MULTIPLY_ADD] = multiply_add,
        [WIDTHS_CONVERSION] = conversion,
        [WIDTHS_ACCESS] = access,
        [WIDTHS_MBARRIER] = mbarrier,
        [WIDTHS_MATCH] = match,
        [WIDTHS_MMA] = warp_matrix,
        [WIDTHS_WGMMA] = warpgroup_matrix,
        [WIDTHS_TEXTURE] = texture,
    };
    struct sass_widths widths;
    memset(&widths, 1, sizeof widths);
    if (rules[instruction->info->widths] && instruction->operand_count > 0)
        rules[instruction->info->widths](instruction, &widths);
    return widths;
}
