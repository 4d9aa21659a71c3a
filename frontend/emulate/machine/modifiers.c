#include "frontend/emulate/machine/modifiers.h"

#include "common/array.h"
#include "frontend/emulate/machine/isa/forms.h"

#include <string.h>

struct meaning {
    const char *words;
    uint32_t value;
};

static const struct meaning FLAGS[] = {
    {"X", FLAG_X},
    {"HI", FLAG_HI},
    {"SX32", FLAG_SX32},
    {"W", FLAG_W},
    {"SH", FLAG_SH},
    {"EX", FLAG_EX},
    {"RELU", FLAG_RELU},
    {"SAT", FLAG_SAT},
    {"FTZ FMZ", FLAG_FTZ},
    {"FMZ", FLAG_FMZ},
    {"NAN", FLAG_NAN},
    {"XORSIGN", FLAG_XORSIGN},
    {"BF", FLAG_BF},
    {"H_AND", FLAG_H_AND},
    {"NTZ", FLAG_NTZ},
    {"ACC", FLAG_ACC},
    {"SATFINITE", FLAG_SATFINITE},
    {"ZFILL", FLAG_ZFILL},
    {"PAND", FLAG_PAND},
    {"CLEAR", FLAG_CLEAR},
    {"OPTOUT", FLAG_OPTOUT},
    {"TMASK", FLAG_TMASK},
    {"SP", FLAG_SP},
    {"MT88", FLAG_TRANSPOSED},
    {"16x2 S16x2 U16x2", FLAG_PACKED},
};

static const struct meaning COMPARISONS[] = {
    {"LT LE NE NUM LTU LEU NEU T", IS_LESS},
    {"EQ LE GE NUM EQU LEU GEU T", IS_EQUAL},
    {"GT GE NE NUM GTU GEU NEU T", IS_GREATER},
    {"NAN LTU EQU LEU GTU NEU GEU T", IS_UNORDERED},
};

static const struct meaning COMBINATIONS[] = {{"OR", COMBINE_OR}, {"XOR", COMBINE_XOR}};
static const struct meaning ROUNDINGS[] = {
    {"RM FLOOR", ROUND_DOWN}, {"RP CEIL", ROUND_UP}, {"RZ TRUNC", ROUND_TO_ZERO}};

static const struct meaning TYPES[] = {
    {"U2", TYPE_U2},
    {"S2", TYPE_S2},
    {"U4", TYPE_U4},
    {"S4", TYPE_S4},
    {"U8", TYPE_U8},
    {"S8", TYPE_S8},
    {"U16 U16x2", TYPE_U16},
    {"S16 S16x2", TYPE_S16},
    {"U32", TYPE_U32},
    {"S32", TYPE_S32},
    {"U64", TYPE_U64},
    {"S64", TYPE_S64},
    {"E4M3", TYPE_E4M3},
    {"E5M2", TYPE_E5M2},
    {"F16 F16_V2 F16x2 F16x4 F16x8", TYPE_F16},
    {"BF16 BF16_V2 BF16x2 BF16x4 BF16x8", TYPE_BF16},
    {"TF32", TYPE_TF32},
    {"F32 F32x2 F32x4", TYPE_F32},
    {"F64", TYPE_F64},
};

/* `modifier` ends at a dot or at the end of the mnemonic. `words` may be NULL. */
static bool is_listed(const char *modifier, const char *words)
{
    size_t length = strcspn(modifier, ".");
    for (const char *word = words; word && *word; word += *word == ' ') {
        const char *end = strchrnul(word, ' ');
        if ((size_t)(end - word) == length && memcmp(word, modifier, length) == 0)
            return true;
        word = end;
    }
    return false;
}

static uint32_t look_up(const char *modifier, const struct meaning *meanings, size_t count)
{
    uint32_t value = 0;
    for (size_t i = 0; i < count; i++)
        value |= is_listed(modifier, meanings[i].words) ? meanings[i].value : 0;
    return value;
}

void read_modifiers(const struct sass_instruction *sass, struct machine_op *op)
{
    unsigned type_count = 0;
    for (const char *dot = strchr(sass->mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
        op->flags |= look_up(dot + 1, FLAGS, COUNT_OF(FLAGS));
        op->comparison |= look_up(dot + 1, COMPARISONS, COUNT_OF(COMPARISONS));
        op->combination |= look_up(dot + 1, COMBINATIONS, COUNT_OF(COMBINATIONS));
        op->rounding |= look_up(dot + 1, ROUNDINGS, COUNT_OF(ROUNDINGS));
        uint32_t type = look_up(dot + 1, TYPES, COUNT_OF(TYPES));
        if (type && type_count < MAX_OP_TYPES)
            op->types[type_count++] = (uint8_t)type;
    }
}

static bool is_shape(const char *modifier)
{
    size_t length = strcspn(modifier, ".");
    return strspn(modifier, "0123456789x") == length && memchr(modifier, 'x', length);
}

static bool fits(const struct form *form, const struct sass_instruction *sass)
{
    if (!sass_is(sass, form->opcodes) || (form->needs && !sass_has_modifier(sass, form->needs)))
        return false;
    for (const char *dot = strchr(sass->mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        if (!is_listed(dot + 1, form->needs) && !is_listed(dot + 1, form->allows) &&
            !(is_shape(dot + 1) && is_listed(ANY_SHAPE, form->allows)))
            return false;
    return true;
}

const struct form *form_of(const struct sass_instruction *sass)
{
    static const struct form *const tables[] = {
        INTEGER_FORMS, BIT_FORMS,     FLOAT_FORMS,     MEMORY_FORMS,      FLOW_FORMS,   WARP_FORMS,
        SYSTEM_FORMS,  CONVERT_FORMS, FUNCTION_FORMS,  HALF_FORMS,        ATOMIC_FORMS, BARRIER_FORMS,
        COPY_FORMS,    MATRIX_FORMS,  WARPGROUP_FORMS, TENSOR_COPY_FORMS,
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct form *form = tables[i]; form->opcodes; form++)
            if (fits(form, sass))
                return form;
    return NULL;
}
