#include "traces/opcode.h"

#include "traces/mnemonic.h"
#include "traces/opcode_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TENSOR_SIDE = 256 };

static enum tensor_type tensor_type_of(const char *mnemonic, const struct opcode_info *info)
{
    if (info->tensor_type != TENSOR_FP16)
        return info->tensor_type;
    if (mnemonic_has_modifier(mnemonic, "TF32"))
        return TENSOR_TF32;
    if (mnemonic_has_modifier(mnemonic, "BF16"))
        return TENSOR_BF16;
    return mnemonic_has_modifier(mnemonic, "F32") ? TENSOR_FP16_FP32_SUM : TENSOR_FP16;
}

static uint32_t read_side(const char **text)
{
    char *end;
    unsigned long side = strtoul(*text, &end, 10);
    *text = *end == 'x' ? end + 1 : end;
    return side < 1 ? 1 : side > MAX_TENSOR_SIDE ? MAX_TENSOR_SIDE : (uint32_t)side;
}

/* A shape is spelt "64x128x16", or run together: "16816" is 16 x 8 x 16 and "884" is 8 x 8 x 4. */
static void read_tensor_shape(const char *mnemonic, const struct opcode_info *info, struct opcode *opcode)
{
    const char *shape = strchr(mnemonic, '.');
    while (shape && !isdigit((unsigned char)shape[1]))
        shape = strchr(shape + 1, '.');
    shape = shape ? shape + 1 : "16816";
    if (shape[strspn(shape, "0123456789")] == 'x') {
        opcode->m = read_side(&shape);
        opcode->n = read_side(&shape);
    } else {
        opcode->m = strncmp(shape, "168", 3) ? 8 : 16;
        opcode->n = 8;
        shape += strnlen(shape, opcode->m == 16 ? 3 : 2);
    }
    /* Sparse operands, and those narrower than a byte, do several steps of k in the time of one. */
    uint32_t steps = mnemonic_has_modifier(mnemonic, "SP") ? 2 : 1;
    steps *= info->input_bits == 1 ? 8 : mnemonic_has_modifier(mnemonic, "S4 U4") ? 2 : 1;
    opcode->k = (read_side(&shape) + steps - 1) / steps;
    opcode->tensor_type = tensor_type_of(mnemonic, info);
}

static void read_modifiers(const char *mnemonic, const struct opcode_info *info, struct opcode *opcode)
{
    switch (opcode->class) {
    case CLASS_IMAD:
        opcode->passes = mnemonic_has_modifier(mnemonic, "WIDE HI") ? 2 : 1;
        break;
    case CLASS_FP16:
        opcode->uses_tensor_core = mnemonic_has_modifier(mnemonic, "MMA");
        break;
    case CLASS_CONVERT:
        if (mnemonic_access_bytes(mnemonic) == 8)
            opcode->class = CLASS_CONVERT64;
        break;
    case CLASS_MMA:
    case CLASS_WGMMA:
        read_tensor_shape(mnemonic, info, opcode);
        break;
    case CLASS_MATRIX_LOAD:
    case CLASS_MATRIX_STORE:
        opcode->access_bytes = mnemonic_has_modifier(mnemonic, "4") ? 4 : mnemonic_has_modifier(mnemonic, "2") ? 2 : 1;
        break;
    case CLASS_FENCE:
        if (mnemonic_has_modifier(mnemonic, "CTA"))
            opcode->class = CLASS_BLOCK_FENCE;
        break;
    default:
        if (opcode->space == SPACE_NONE)
            break;
        opcode->access_bytes = (uint8_t)mnemonic_access_bytes(mnemonic);
        opcode->fetches_line = mnemonic_has_modifier(mnemonic, "LTC128B LTC256B");
        opcode->merges_lanes = mnemonic_has_modifier(mnemonic, "POPC CAST");
        opcode->multicasts = mnemonic_has_modifier(mnemonic, "MULTICAST");
        opcode->is_float = strstr(mnemonic, ".F") || strstr(mnemonic, ".BF");
        opcode->is_read_only = mnemonic_has_modifier(mnemonic, "CONSTANT CI");
        opcode->skips_l1 = mnemonic_has_modifier(mnemonic, "BYPASS MMIO CG STRONG.GPU STRONG.SYS");
    }
}

struct opcode opcode_of(const char *mnemonic)
{
    const struct opcode_info *info = opcode_info_of(mnemonic);
    struct opcode opcode = {.is_known = !(info->flags & OPCODE_UNTIMED), .access_bytes = 4, .passes = 1};
    opcode_classify(mnemonic, info, &opcode);
    read_modifiers(mnemonic, info, &opcode);
    return opcode;
}
