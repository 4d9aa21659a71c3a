#include "traces/opcode.h"

#include "common/array.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WORD_BYTES = 48, MAX_TENSOR_SIDE = 256 };

/* Names have a space on each side. One with a modifier wins over the bare name. */
static const struct {
    enum opcode_class class;
    enum address_space space;
    const char *names;
} opcode_rows[] = {
    {CLASS_FP32, SPACE_NONE, " FFMA FADD FMUL FFMA32I FADD32I FMUL32I FSWZADD RRO "},
    {CLASS_IMAD, SPACE_NONE, " IMAD IMAD32I IMUL IMUL32I VIADD XMAD IMADSP HADD2.F32 "},
    {CLASS_DOT, SPACE_NONE, " IDP IDP4A "},
    {CLASS_ALU, SPACE_NONE,
     " IADD3 IADD IADD32I LOP3 LOP LOP32I SHF SHL SHR LEA ISCADD ISCADD32I PRMT SEL FSEL MOV MOV32I ISETP ISET ICMP"
     " FSETP FSET FCMP FMNMX IMNMX VIMNMX VIMNMX3 VIADDMNMX IABS PLOP3 PSETP PSET P2R R2P CS2R SGXT BMSK BFE BFI"
     " VABSDIFF VABSDIFF4 F2FP I2FP F2IP I2IP I2I VOTE VOTEU LEPC CSET CSETP RPCMOV "},
    {CLASS_FP16, SPACE_NONE, " HFMA2 HADD2 HMUL2 HFMA2_32I HADD2_32I HMUL2_32I HSET2 HSETP2 HMNMX2 VHMNMX "},
    {CLASS_FP64, SPACE_NONE, " DFMA DADD DMUL DSETP DSET DMNMX "},
    {CLASS_SFU, SPACE_NONE, " MUFU POPC FLO BREV FCHK "},
    {CLASS_CONVERT, SPACE_NONE, " F2I I2F F2F FRND "},
    {CLASS_UNIFORM, SPACE_NONE,
     " ULDC UMOV UIADD3 UIMAD ULOP3 ULOP ULOP32I USHF USHL USHR ULEA UISETP USEL UPRMT UPLOP3 UPSETP UFLO UPOPC UBREV"
     " USGXT UBMSK UP2UR UR2UP UCLEA UF2FP ULEPC R2UR UCGABAR_GET UCGABAR_SET "},
    {CLASS_SPECIAL_REGISTER, SPACE_NONE, " S2R S2UR B2R R2B BMOV GETLMEMBASE QSPC ELECT "},
    {CLASS_CONTROL, SPACE_NONE,
     " NOP YIELD ERRBAR CGAERRBAR ENDCOLLECTIVE PMTRIG SETCTAID SETLMEMBASE USETSHMSZ PREEXIT ACQBULK UTMACCTL CCTLL"
     " CCTLT WARPGROUP WARPGROUPSET SYNCS TEXDEPBAR "},
    {CLASS_BRANCH, SPACE_NONE,
     " BRA BRX BRXU JMP JMX JMXU EXIT KILL BPT BSSY BREAK WARPSYNC SSY SYNC PBK BRK PCNT CONT PRET RTT "},
    {CLASS_CALL, SPACE_NONE, " CALL CAL JCAL RET "},
    {CLASS_RECONVERGE, SPACE_NONE, " BSYNC "},
    {CLASS_SHUFFLE, SPACE_NONE, " SHFL MOVM "},
    {CLASS_WARP_REDUCE, SPACE_NONE, " REDUX MATCH "},
    {CLASS_MMA, SPACE_NONE, " HMMA IMMA DMMA QMMA BMMA "},
    {CLASS_WGMMA, SPACE_NONE, " HGMMA IGMMA QGMMA BGMMA "},
    {CLASS_WGMMA_FENCE, SPACE_NONE, " WARPGROUP.ARRIVE "},
    {CLASS_WGMMA_WAIT, SPACE_NONE, " WARPGROUP.DEPBAR "},
    {CLASS_LOAD, SPACE_GLOBAL, " LDG "},
    {CLASS_LOAD, SPACE_SHARED, " LDS "},
    {CLASS_LOAD, SPACE_LOCAL, " LDL "},
    {CLASS_LOAD, SPACE_GENERIC, " LD "},
    {CLASS_STORE, SPACE_GLOBAL, " STG "},
    {CLASS_STORE, SPACE_SHARED, " STS "},
    {CLASS_STORE, SPACE_LOCAL, " STL "},
    {CLASS_STORE, SPACE_GENERIC, " ST "},
    {CLASS_ATOMIC, SPACE_GLOBAL, " ATOMG "},
    {CLASS_ATOMIC, SPACE_SHARED, " ATOMS "},
    {CLASS_ATOMIC, SPACE_GENERIC, " ATOM "},
    {CLASS_REDUCTION, SPACE_GENERIC, " RED REDG "},
    {CLASS_MATRIX_LOAD, SPACE_SHARED, " LDSM "},
    {CLASS_MATRIX_STORE, SPACE_SHARED, " STSM "},
    {CLASS_CONSTANT_LOAD, SPACE_NONE, " LDC "},
    {CLASS_TEXTURE, SPACE_NONE, " TEX TEXS TLD TLDS TLD4 TLD4S TXD TXQ TMML SULD SUST SUATOM SURED SUQUERY "},
    {CLASS_ASYNC_COPY, SPACE_GLOBAL, " LDGSTS "},
    {CLASS_COMMIT_COPIES, SPACE_NONE, " LDGDEPBAR UTMACMDFLUSH "},
    {CLASS_WAIT_COUNT, SPACE_NONE, " DEPBAR "},
    {CLASS_FENCE, SPACE_NONE, " MEMBAR "},
    {CLASS_BLOCK_FENCE, SPACE_NONE, " FENCE "},
    {CLASS_INVALIDATE_L1, SPACE_NONE, " CCTL.IVALL "},
    {CLASS_PREFETCH, SPACE_GENERIC, " CCTL "},
    {CLASS_BARRIER, SPACE_NONE, " BAR "},
    {CLASS_BARRIER_ARRIVE, SPACE_NONE, " BAR.ARV "},
    {CLASS_MBARRIER_INIT, SPACE_SHARED, " SYNCS.EXCH "},
    {CLASS_MBARRIER_ARRIVE, SPACE_SHARED, " SYNCS.ARRIVE "},
    {CLASS_MBARRIER_WAIT, SPACE_SHARED, " SYNCS.PHASECHK "},
    {CLASS_COPIES_ARRIVE, SPACE_SHARED, " ARRIVES "},
    {CLASS_REMOTE_STORE, SPACE_SHARED, " STAS REDAS "},
    {CLASS_BULK_LOAD, SPACE_GLOBAL, " UTMALDG UBLKCP "},
    {CLASS_BULK_STORE, SPACE_GLOBAL, " UTMASTG UBLKCP.G "},
    {CLASS_BULK_REDUCTION, SPACE_GLOBAL, " UTMAREDG UBLKRED "},
    {CLASS_BULK_PREFETCH, SPACE_GLOBAL, " UTMAPF UBLKPF "},
    {CLASS_PREFETCH_TENSOR_MAP, SPACE_NONE, " UTMACCTL.PF "},
    {CLASS_CLUSTER_ARRIVE, SPACE_NONE, " UCGABAR_ARV "},
    {CLASS_CLUSTER_WAIT, SPACE_NONE, " UCGABAR_WAIT "},
    {CLASS_SET_REGISTERS, SPACE_NONE, " USETMAXREG "},
    {CLASS_SLEEP, SPACE_NONE, " NANOSLEEP "},
};

static const struct {
    const char *modifier;
    uint8_t bytes;
} width_rows[] = {{"128", 16},   {"F32x4", 16}, {"F16x8", 16}, {"BF16x8", 16}, {"64", 8},
                  {"F64", 8},    {"S64", 8},    {"U64", 8},    {"F32x2", 8},   {"F16x4", 8},
                  {"BF16x4", 8}, {"U16", 2},    {"S16", 2},    {"U8", 1},      {"S8", 1}};

static bool has_modifier(const char *mnemonic, const char *modifier)
{
    size_t length = strlen(modifier);
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        if (!strncmp(dot + 1, modifier, length) && (dot[1 + length] == '.' || !dot[1 + length]))
            return true;
    return false;
}

static bool find_row(const char *mnemonic, size_t length, struct opcode *opcode)
{
    char word[MAX_WORD_BYTES];
    if (length + 3 > sizeof word)
        return false;
    snprintf(word, sizeof word, " %.*s ", (int)length, mnemonic);
    for (size_t i = 0; i < COUNT_OF(opcode_rows); i++)
        if (strstr(opcode_rows[i].names, word)) {
            opcode->class = opcode_rows[i].class;
            opcode->space = opcode_rows[i].space;
            return true;
        }
    return false;
}

static uint8_t access_bytes_of(const char *mnemonic)
{
    for (size_t i = 0; i < COUNT_OF(width_rows); i++)
        if (has_modifier(mnemonic, width_rows[i].modifier))
            return width_rows[i].bytes;
    return 4;
}

static enum tensor_type tensor_type_of(const char *mnemonic)
{
    switch (mnemonic[0]) {
    case 'D':
        return TENSOR_FP64;
    case 'Q':
        return TENSOR_FP8;
    case 'H':
        if (has_modifier(mnemonic, "TF32"))
            return TENSOR_TF32;
        if (has_modifier(mnemonic, "BF16"))
            return TENSOR_BF16;
        return has_modifier(mnemonic, "F32") ? TENSOR_FP16_FP32_SUM : TENSOR_FP16;
    default:
        return TENSOR_INT8;
    }
}

static uint32_t read_side(const char **text)
{
    char *end;
    unsigned long side = strtoul(*text, &end, 10);
    *text = *end == 'x' ? end + 1 : end;
    return side < 1 ? 1 : side > MAX_TENSOR_SIDE ? MAX_TENSOR_SIDE : (uint32_t)side;
}

/* A shape is spelt "64x128x16", or run together: "16816" is 16 x 8 x 16 and "884" is 8 x 8 x 4. */
static void read_tensor_shape(const char *mnemonic, struct opcode *opcode)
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
    uint32_t steps = has_modifier(mnemonic, "SP") ? 2 : 1;
    steps *= mnemonic[0] == 'B' ? 8 : has_modifier(mnemonic, "S4") || has_modifier(mnemonic, "U4") ? 2 : 1;
    opcode->k = (read_side(&shape) + steps - 1) / steps;
    opcode->tensor_type = tensor_type_of(mnemonic);
}

static void read_modifiers(const char *mnemonic, struct opcode *opcode)
{
    switch (opcode->class) {
    case CLASS_IMAD:
        opcode->passes = has_modifier(mnemonic, "WIDE") || has_modifier(mnemonic, "HI") ? 2 : 1;
        break;
    case CLASS_FP16:
        opcode->uses_tensor_core = has_modifier(mnemonic, "MMA");
        break;
    case CLASS_CONVERT:
        if (access_bytes_of(mnemonic) == 8)
            opcode->class = CLASS_CONVERT64;
        break;
    case CLASS_MMA:
    case CLASS_WGMMA:
        read_tensor_shape(mnemonic, opcode);
        break;
    case CLASS_MATRIX_LOAD:
    case CLASS_MATRIX_STORE:
        opcode->access_bytes = has_modifier(mnemonic, "4") ? 4 : has_modifier(mnemonic, "2") ? 2 : 1;
        break;
    case CLASS_FENCE:
        if (has_modifier(mnemonic, "CTA"))
            opcode->class = CLASS_BLOCK_FENCE;
        break;
    default:
        if (opcode->space == SPACE_NONE)
            break;
        opcode->access_bytes = access_bytes_of(mnemonic);
        opcode->fetches_line = has_modifier(mnemonic, "LTC128B") || has_modifier(mnemonic, "LTC256B");
        opcode->merges_lanes = has_modifier(mnemonic, "POPC") || has_modifier(mnemonic, "CAST");
        opcode->multicasts = has_modifier(mnemonic, "MULTICAST");
        opcode->is_float = strstr(mnemonic, ".F") || strstr(mnemonic, ".BF");
        opcode->is_read_only = has_modifier(mnemonic, "CONSTANT") || has_modifier(mnemonic, "CI");
        opcode->skips_l1 = has_modifier(mnemonic, "BYPASS") || has_modifier(mnemonic, "MMIO") ||
                           has_modifier(mnemonic, "CG") || has_modifier(mnemonic, "STRONG.GPU") ||
                           has_modifier(mnemonic, "STRONG.SYS");
    }
}

struct opcode opcode_of(const char *mnemonic)
{
    struct opcode opcode = {.class = CLASS_ALU, .access_bytes = 4, .passes = 1};
    size_t name_length = strcspn(mnemonic, ".");
    bool is_modified = mnemonic[name_length] != '\0';
    opcode.is_known =
        (is_modified && find_row(mnemonic, name_length + 1 + strcspn(mnemonic + name_length + 1, "."), &opcode)) ||
        find_row(mnemonic, name_length, &opcode);
    read_modifiers(mnemonic, &opcode);
    return opcode;
}
