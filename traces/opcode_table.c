#include "traces/opcode_table.h"

#include "common/array.h"
#include "traces/mnemonic.h"

/* Short names for the flags, and for the sets of them, that many rows have. */
enum {
    LATE = OPCODE_FINISHES_LATE,
    WORK = OPCODE_DOES_WORK,
    REGROUPS = OPCODE_REGROUPS_LANES,
    LOSES = OPCODE_EXPORT_LOSES_TIMING,
    WRITE = LATE | WORK,
    BARRIER = OPCODE_BARRIER | OPCODE_SYNCHRONIZES,
    SIGNAL = WORK | OPCODE_SYNCHRONIZES | LOSES,
    WGMMA = WORK | LOSES,
};

#define ACCESS .widths = WIDTHS_ACCESS, .record = RECORD_ADDRESS
#define USUAL_MMA "HMMA.16816.F32"

static const struct opcode_info opcodes[] = {
    /* Arithmetic. */
    {"FFMA FFMA32I", CLASS_FP32, .flop = 2},
    {"FADD", CLASS_FP32, .slots = SLOTS_SECOND_IN_C, .flop = 1},
    {"FMUL FADD32I FMUL32I", CLASS_FP32, .flop = 1},
    {"FSWZADD RRO", CLASS_FP32, .flags = 0},
    {"IMAD", CLASS_IMAD, .widths = WIDTHS_MULTIPLY_ADD},
    {"IMAD32I IMUL IMUL32I XMAD IMADSP", CLASS_IMAD, .flags = 0},
    {"VIADD", CLASS_IMAD, .exported_as = "IADD3"},
    {"IDP IDP4A", CLASS_DOT, .flags = 0},
    {"IADD3 IADD IADD32I LOP3 LOP LOP32I SHF SHL SHR LEA ISCADD ISCADD32I PRMT SEL FSEL MOV32I ISET ICMP", CLASS_ALU,
     .flags = 0},
    {"FSET FCMP FMNMX IMNMX PSET SGXT BMSK BFE BFI VABSDIFF VABSDIFF4 F2IP I2IP CSET CSETP RPCMOV", CLASS_ALU,
     .flags = 0},
    {"MOV IABS F2FP I2FP I2I", CLASS_ALU, .slots = SLOTS_LONE_IN_B},
    {"ISETP FSETP PSETP PLOP3", CLASS_ALU, .results = RESULTS_FIRST_TWO},
    {"VIMNMX VIMNMX3 VIADDMNMX", CLASS_ALU, .exported_as = "IMNMX"},
    {"P2R", CLASS_ALU, .slots = SLOTS_ALL_IN_A},
    {"R2P", CLASS_ALU, .results = RESULTS_FIRST, .slots = SLOTS_ALL_IN_A},
    {"VOTE VOTEU", CLASS_ALU, .results = RESULTS_ALL_BUT_LAST},
    {"CS2R", CLASS_ALU, .widths = WIDTHS_PAIR_UNLESS_32},
    {"LEPC", CLASS_ALU, .widths = WIDTHS_PAIRS},
    {"HFMA2 HFMA2_32I", CLASS_FP16, .flop = 2},
    {"HADD2", CLASS_FP16, .slots = SLOTS_SECOND_IN_C, .flop = 1},
    {"HMUL2 HADD2_32I HMUL2_32I", CLASS_FP16, .flop = 1},
    {"HSET2", CLASS_FP16, .slots = SLOTS_SECOND_IN_C},
    {"HSETP2", CLASS_FP16, .results = RESULTS_FIRST_TWO, .slots = SLOTS_SECOND_IN_C},
    {"HMNMX2", CLASS_FP16, .flags = 0},
    {"VHMNMX", CLASS_FP16, .exported_as = "HMNMX2"},
    {"DFMA", CLASS_FP64, .widths = WIDTHS_PAIRS, .flop = 2},
    {"DADD", CLASS_FP64, .widths = WIDTHS_PAIRS, .slots = SLOTS_SECOND_IN_C, .flop = 1},
    {"DMUL", CLASS_FP64, .widths = WIDTHS_PAIRS, .flop = 1},
    {"DSETP", CLASS_FP64, .results = RESULTS_FIRST_TWO, .widths = WIDTHS_PAIRS, .slots = SLOTS_SECOND_IN_C},
    {"DMNMX", CLASS_FP64, .widths = WIDTHS_PAIRS},
    {"DSET", CLASS_FP64, .flags = 0},
    {"MUFU POPC FLO BREV", CLASS_SFU, .flags = LATE, .slots = SLOTS_LONE_IN_B},
    {"FCHK", CLASS_SFU, .flags = LATE, .results = RESULTS_FIRST},
    {"F2I I2F F2F", CLASS_CONVERT, .flags = LATE, .widths = WIDTHS_CONVERSION, .slots = SLOTS_LONE_IN_B},
    {"FRND", CLASS_CONVERT, .flags = LATE, .widths = WIDTHS_PAIRS_IF_64, .slots = SLOTS_LONE_IN_B},

    /* Uniform and special registers. */
    {"ULOP3 ULOP ULOP32I USHF USHL USHR ULEA USEL UPRMT UFLO UPOPC UBREV", CLASS_UNIFORM, .flags = 0},
    {"USGXT UBMSK UP2UR UCLEA UF2FP R2UR", CLASS_UNIFORM, .flags = 0},
    {"UMOV UIADD3", CLASS_UNIFORM, .widths = WIDTHS_PAIRS_IF_64},
    {"UIMAD", CLASS_UNIFORM, .widths = WIDTHS_MULTIPLY_ADD},
    {"UISETP UPSETP UPLOP3", CLASS_UNIFORM, .results = RESULTS_FIRST_TWO},
    {"UR2UP", CLASS_UNIFORM, .results = RESULTS_FIRST},
    {"ULDC", CLASS_UNIFORM, .widths = WIDTHS_ACCESS, .record = RECORD_CONSTANT_INDEX},
    {"ULEPC", CLASS_UNIFORM, .widths = WIDTHS_PAIRS, .exported_as = "UMOV"},
    {"UCGABAR_GET UCGABAR_SET", CLASS_UNIFORM, .exported_as = "UMOV"},
    {"S2R S2UR QSPC", CLASS_SPECIAL_REGISTER, .flags = LATE},
    {"B2R", CLASS_SPECIAL_REGISTER, .results = RESULTS_FIRST_TWO},
    {"R2B", CLASS_SPECIAL_REGISTER, .results = RESULTS_NONE},
    {"BMOV", CLASS_SPECIAL_REGISTER, .widths = WIDTHS_PAIRS_IF_64},
    {"GETLMEMBASE", CLASS_SPECIAL_REGISTER, .widths = WIDTHS_PAIRS},
    {"ELECT", CLASS_SPECIAL_REGISTER, .exported_as = "VOTE"},

    /* Control flow. */
    {"BRA JMP KILL BREAK WARPSYNC", CLASS_BRANCH, .flags = REGROUPS, .results = RESULTS_NONE},
    {"BRX BRXU JMX JMXU", CLASS_BRANCH, .flags = REGROUPS, .results = RESULTS_NONE, .widths = WIDTHS_PAIRS},
    {"EXIT", CLASS_BRANCH, .flags = REGROUPS, .results = RESULTS_NONE, .record = RECORD_EXIT},
    {"BPT", CLASS_BRANCH, .flags = REGROUPS},
    {"BSSY", CLASS_BRANCH, .results = RESULTS_NONE},
    {"SSY SYNC PBK BRK PCNT CONT PRET RTT", CLASS_BRANCH, .flags = 0},
    {"BSYNC", CLASS_RECONVERGE, .flags = REGROUPS, .results = RESULTS_NONE},
    {"CALL RET", CLASS_CALL, .flags = REGROUPS | WORK, .results = RESULTS_NONE, .widths = WIDTHS_PAIRS},
    {"CAL JCAL", CLASS_CALL, .flags = 0},
    {"NOP ERRBAR CCTLT TEXDEPBAR", CLASS_CONTROL, .flags = 0},
    {"YIELD", CLASS_CONTROL, .flags = REGROUPS, .results = RESULTS_NONE},
    {"ENDCOLLECTIVE", CLASS_CONTROL, .flags = REGROUPS, .exported_as = "NOP"},
    {"PMTRIG SETCTAID", CLASS_CONTROL, .results = RESULTS_NONE},
    {"SETLMEMBASE", CLASS_CONTROL, .results = RESULTS_NONE, .widths = WIDTHS_PAIRS},
    {"USETSHMSZ", CLASS_CONTROL, .results = RESULTS_NONE, .exported_as = "NOP"},
    {"CGAERRBAR PREEXIT ACQBULK", CLASS_CONTROL, .exported_as = "NOP"},
    {"NANOSLEEP", CLASS_SLEEP, .results = RESULTS_NONE, .record = RECORD_SLEEP},
    {"NANOTRAP", CLASS_ALU, .flags = OPCODE_UNTIMED, .results = RESULTS_NONE},

    /* Across the lanes of a warp, and tensor cores. */
    {"SHFL MOVM", CLASS_SHUFFLE, .flags = LATE},
    {"REDUX", CLASS_WARP_REDUCE, .flags = LATE},
    {"MATCH", CLASS_WARP_REDUCE, .flags = LATE, .widths = WIDTHS_MATCH},
    {"HMMA", CLASS_MMA, .flags = WORK, .widths = WIDTHS_MMA, .tensor_type = TENSOR_FP16, .input_bits = 16},
    {"DMMA", CLASS_MMA, .flags = WORK, .widths = WIDTHS_MMA, .tensor_type = TENSOR_FP64, .input_bits = 64},
    {"IMMA", CLASS_MMA, .flags = WORK, .widths = WIDTHS_MMA, .tensor_type = TENSOR_INT8, .input_bits = 8},
    {"BMMA", CLASS_MMA, .flags = WORK, .widths = WIDTHS_MMA, .tensor_type = TENSOR_INT8, .input_bits = 1},
    {"QMMA", CLASS_MMA, .flags = WORK | LOSES, .widths = WIDTHS_MMA, .tensor_type = TENSOR_FP8, .input_bits = 8,
     .exported_as = USUAL_MMA},
    {"HGMMA", CLASS_WGMMA, .flags = WGMMA, .widths = WIDTHS_WGMMA, .tensor_type = TENSOR_FP16, .input_bits = 16,
     .exported_as = USUAL_MMA},
    {"IGMMA", CLASS_WGMMA, .flags = WGMMA, .widths = WIDTHS_WGMMA, .tensor_type = TENSOR_INT8, .input_bits = 8,
     .exported_as = USUAL_MMA},
    {"BGMMA", CLASS_WGMMA, .flags = WGMMA, .widths = WIDTHS_WGMMA, .tensor_type = TENSOR_INT8, .input_bits = 1,
     .exported_as = USUAL_MMA},
    {"QGMMA", CLASS_WGMMA, .flags = WGMMA, .widths = WIDTHS_WGMMA, .tensor_type = TENSOR_FP8, .input_bits = 8,
     .exported_as = USUAL_MMA},
    {"WARPGROUP", CLASS_CONTROL, .flags = OPCODE_KEEPS_INTEGER | LOSES, .exported_as = "NOP"},
    {"WARPGROUPSET", CLASS_CONTROL, .flags = LOSES, .exported_as = "NOP"},

    /* Memory. */
    {"LDG", CLASS_LOAD, SPACE_GLOBAL, .flags = LATE, ACCESS},
    {"LDS", CLASS_LOAD, SPACE_SHARED, .flags = LATE | OPCODE_OWN_SHARED, ACCESS},
    {"LDL", CLASS_LOAD, SPACE_LOCAL, .flags = LATE, ACCESS},
    {"LD", CLASS_LOAD, SPACE_GENERIC, .flags = LATE, ACCESS},
    {"LDGMC", CLASS_ALU, .flags = OPCODE_UNTIMED, ACCESS},
    {"STG", CLASS_STORE, SPACE_GLOBAL, .flags = WRITE, ACCESS},
    {"STS", CLASS_STORE, SPACE_SHARED, .flags = WRITE | OPCODE_OWN_SHARED, ACCESS},
    {"STL", CLASS_STORE, SPACE_LOCAL, .flags = LATE, ACCESS},
    {"ST", CLASS_STORE, SPACE_GENERIC, .flags = WRITE, ACCESS},
    {"ATOMG", CLASS_ATOMIC, SPACE_GLOBAL, .flags = WRITE, ACCESS},
    {"ATOMS", CLASS_ATOMIC, SPACE_SHARED, .flags = WRITE | OPCODE_OWN_SHARED, ACCESS},
    {"ATOM", CLASS_ATOMIC, SPACE_GENERIC, .flags = WRITE, ACCESS},
    {"REDG", CLASS_REDUCTION, SPACE_GLOBAL, .flags = WRITE | OPCODE_EXPORT_KEEPS_MODIFIERS, ACCESS,
     .exported_as = "RED"},
    {"RED", CLASS_REDUCTION, SPACE_GENERIC, .flags = WRITE, ACCESS},
    {"LDSM", CLASS_MATRIX_LOAD, SPACE_SHARED, .flags = LATE | OPCODE_OWN_SHARED, ACCESS},
    {"STSM", CLASS_MATRIX_STORE, SPACE_SHARED, .flags = WRITE | OPCODE_OWN_SHARED | LOSES, ACCESS,
     .exported_as = "STS.128"},
    {"LDC", CLASS_CONSTANT_LOAD, .flags = LATE, .widths = WIDTHS_ACCESS, .record = RECORD_CONSTANT_INDEX},
    {"CCTL", CLASS_PREFETCH, SPACE_GENERIC, .record = RECORD_ADDRESS},
    {"CCTLL", CLASS_CONTROL, .record = RECORD_ADDRESS},

    /* Textures and surfaces. Accel-Sim wants a texture access's addresses, which a trace does not have. */
    {"TEX TLD TLD4 TXD TXQ", CLASS_TEXTURE, .flags = LATE | LOSES, .widths = WIDTHS_TEXTURE, .exported_as = "MOV"},
    {"TMML", CLASS_TEXTURE, .flags = LOSES, .widths = WIDTHS_TEXTURE, .exported_as = "MOV"},
    {"TEXS TLDS TLD4S", CLASS_TEXTURE, .flags = LOSES, .exported_as = "MOV"},
    {"SULD", CLASS_TEXTURE, .flags = LATE, .widths = WIDTHS_ACCESS},
    {"SUST", CLASS_TEXTURE, .flags = WRITE, .widths = WIDTHS_ACCESS},
    {"SUATOM SURED", CLASS_TEXTURE, .flags = WORK, .widths = WIDTHS_ACCESS},
    {"SUQUERY", CLASS_TEXTURE, .flags = 0},

    /* Asynchronous copies. */
    {"LDGSTS", CLASS_ASYNC_COPY, SPACE_GLOBAL, .flags = WRITE | OPCODE_OWN_SHARED, .record = RECORD_TWO_ADDRESSES},
    {"LDGDEPBAR", CLASS_COMMIT_COPIES, .flags = 0},
    {"STAS REDAS", CLASS_REMOTE_STORE, SPACE_SHARED, .flags = SIGNAL | LATE, .widths = WIDTHS_ACCESS,
     .record = RECORD_TWO_ADDRESSES, .exported_as = "NOP"},
    {"UTMALDG", CLASS_BULK_LOAD, SPACE_GLOBAL, .flags = SIGNAL | OPCODE_UNIFORM_PAIRS, .record = RECORD_TENSOR_COPY,
     .exported_as = "NOP"},
    {"UTMASTG", CLASS_BULK_STORE, SPACE_GLOBAL, .flags = SIGNAL | OPCODE_UNIFORM_PAIRS, .record = RECORD_TENSOR_COPY,
     .exported_as = "NOP"},
    {"UTMAREDG", CLASS_BULK_REDUCTION, SPACE_GLOBAL, .flags = SIGNAL | OPCODE_UNIFORM_PAIRS,
     .record = RECORD_TENSOR_COPY, .exported_as = "NOP"},
    {"UTMAPF", CLASS_BULK_PREFETCH, SPACE_GLOBAL, .flags = OPCODE_UNIFORM_PAIRS | LOSES, .record = RECORD_TENSOR_COPY,
     .exported_as = "NOP"},
    {"UTMACCTL", CLASS_CONTROL, .flags = OPCODE_UNIFORM_PAIRS | LOSES, .exported_as = "NOP"},
    {"UTMACMDFLUSH", CLASS_COMMIT_COPIES, .flags = LOSES, .exported_as = "NOP"},
    {"UBLKCP", CLASS_BULK_LOAD, SPACE_GLOBAL, .flags = SIGNAL | OPCODE_UNIFORM_PAIRS, .record = RECORD_BULK_COPY,
     .exported_as = "NOP"},
    {"UBLKRED", CLASS_BULK_REDUCTION, SPACE_GLOBAL, .flags = SIGNAL | OPCODE_UNIFORM_PAIRS, .record = RECORD_BULK_COPY,
     .exported_as = "NOP"},
    {"UBLKPF", CLASS_BULK_PREFETCH, SPACE_GLOBAL, .flags = OPCODE_UNIFORM_PAIRS | LOSES, .record = RECORD_BULK_COPY,
     .exported_as = "NOP"},

    /* Waits, fences and barriers. */
    {"DEPBAR", CLASS_WAIT_COUNT, .flags = OPCODE_KEEPS_INTEGER},
    {"MEMBAR", CLASS_FENCE, .flags = 0},
    {"FENCE", CLASS_BLOCK_FENCE, .exported_as = "NOP"},
    {"BAR", CLASS_BARRIER, .flags = BARRIER | REGROUPS, .results = RESULTS_NONE, .record = RECORD_BARRIER},
    {"UCGABAR_ARV", CLASS_CLUSTER_ARRIVE, .flags = BARRIER | LOSES, .exported_as = "NOP"},
    {"UCGABAR_WAIT", CLASS_CLUSTER_WAIT, .flags = BARRIER | LOSES, .exported_as = "NOP"},
    {"SYNCS", CLASS_CONTROL, .flags = SIGNAL | OPCODE_OWN_SHARED, .widths = WIDTHS_MBARRIER, .record = RECORD_MBARRIER,
     .exported_as = "NOP"},
    {"ARRIVES", CLASS_COPIES_ARRIVE, SPACE_SHARED, .flags = SIGNAL | OPCODE_OWN_SHARED, .record = RECORD_MBARRIER,
     .exported_as = "NOP"},
    {"USETMAXREG", CLASS_SET_REGISTERS, .flags = OPCODE_SYNCHRONIZES | OPCODE_KEEPS_INTEGER | LOSES,
     .exported_as = "NOP"},
};

/* Opcodes that their first modifier puts in another class. */
static const struct {
    const char *start;
    enum opcode_class class;
    enum address_space space;
} variants[] = {
    {"HADD2.F32", CLASS_IMAD, SPACE_NONE},
    {"WARPGROUP.ARRIVE", CLASS_WGMMA_FENCE, SPACE_NONE},
    {"WARPGROUP.DEPBAR", CLASS_WGMMA_WAIT, SPACE_NONE},
    {"CCTL.IVALL", CLASS_INVALIDATE_L1, SPACE_NONE},
    {"BAR.ARV", CLASS_BARRIER_ARRIVE, SPACE_NONE},
    {"SYNCS.EXCH", CLASS_MBARRIER_INIT, SPACE_SHARED},
    {"SYNCS.ARRIVE", CLASS_MBARRIER_ARRIVE, SPACE_SHARED},
    {"SYNCS.PHASECHK", CLASS_MBARRIER_WAIT, SPACE_SHARED},
    {"UBLKCP.G", CLASS_BULK_STORE, SPACE_GLOBAL},
    {"UTMACCTL.PF", CLASS_PREFETCH_TENSOR_MAP, SPACE_NONE},
};

const struct opcode_info *opcode_info_of(const char *mnemonic)
{
    static const struct opcode_info unknown = {"", CLASS_ALU, .flags = OPCODE_UNTIMED};
    for (size_t i = 0; i < COUNT_OF(opcodes); i++)
        if (mnemonic_starts_with(mnemonic, opcodes[i].names))
            return &opcodes[i];
    return &unknown;
}

void opcode_classify(const char *mnemonic, const struct opcode_info *info, struct opcode *opcode)
{
    opcode->class = info->class;
    opcode->space = info->space;
    for (size_t i = 0; i < COUNT_OF(variants); i++)
        if (mnemonic_starts_with(mnemonic, variants[i].start)) {
            opcode->class = variants[i].class;
            opcode->space = variants[i].space;
        }
}
