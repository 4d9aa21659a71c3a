/* What a mnemonic means for timing. Traces keep the spelling, so a better table also improves old traces. */
#ifndef TRACES_OPCODE_H
#define TRACES_OPCODE_H

#include <stdbool.h>
#include <stdint.h>

/* Opcodes of one class are timed alike. The order means nothing: ask `class_has`. */
enum opcode_class {
    CLASS_ALU,
    CLASS_FP32,
    CLASS_IMAD,
    CLASS_DOT, /* of packed integers */
    CLASS_FP16,
    CLASS_FP64,
    CLASS_SFU,
    CLASS_CONVERT,
    CLASS_CONVERT64,
    CLASS_UNIFORM,
    CLASS_SPECIAL_REGISTER,
    CLASS_CONTROL, /* takes an issue slot and no pipe */
    CLASS_CALL,
    CLASS_RECONVERGE,
    CLASS_BRANCH,
    CLASS_SHUFFLE,
    CLASS_WARP_REDUCE,
    CLASS_MMA,
    CLASS_WGMMA,
    CLASS_WGMMA_FENCE,
    CLASS_WGMMA_WAIT,
    CLASS_LOAD,
    CLASS_STORE,
    CLASS_ATOMIC,    /* returns the old value */
    CLASS_REDUCTION, /* does not */
    CLASS_MATRIX_LOAD,
    CLASS_MATRIX_STORE,
    CLASS_CONSTANT_LOAD,
    CLASS_TEXTURE,
    CLASS_ASYNC_COPY,
    CLASS_COMMIT_COPIES,
    CLASS_WAIT_COUNT, /* until a scoreboard is at most some count */
    CLASS_FENCE,
    CLASS_BLOCK_FENCE,
    CLASS_INVALIDATE_L1,
    CLASS_PREFETCH,
    CLASS_BARRIER,
    CLASS_BARRIER_ARRIVE,
    CLASS_MBARRIER_INIT,
    CLASS_MBARRIER_ARRIVE,
    CLASS_MBARRIER_WAIT,
    CLASS_COPIES_ARRIVE, /* at an mbarrier, once earlier asynchronous copies have landed */
    CLASS_REMOTE_STORE,  /* to another block's shared memory, counted by its mbarrier */
    CLASS_BULK_LOAD,
    CLASS_BULK_STORE,
    CLASS_BULK_REDUCTION,
    CLASS_BULK_PREFETCH,
    CLASS_PREFETCH_TENSOR_MAP,
    CLASS_CLUSTER_ARRIVE,
    CLASS_CLUSTER_WAIT,
    CLASS_SET_REGISTERS,
    CLASS_SLEEP,
    CLASS_COUNT
};

/* What several classes have in common. */
enum class_trait {
    TRAIT_ONLY_HOLDS_PIPE = 1 << 0, /* it occupies a pipe at most, and its result comes after that pipe's latency */
    TRAIT_STAYS_IN_WARP = 1 << 1,   /* it involves neither memory nor other warps */
    TRAIT_FIXED_LATENCY = 1 << 2,   /* the compiler gives its result no scoreboard */
    TRAIT_READS_AT_ISSUE = 1 << 3,  /* it reads its registers as it issues, so their banks can conflict */
    TRAIT_BRANCHES = 1 << 4,
    TRAIT_MEMORY_QUEUE = 1 << 5,   /* it goes through the queue to L1 and shared memory */
    TRAIT_LANE_ADDRESSES = 1 << 6, /* each lane accesses data at an address of its own */
    TRAIT_MBARRIER = 1 << 7,       /* it works on an mbarrier in shared memory */
    TRAIT_BULK_COPY = 1 << 8,      /* the tensor memory accelerator carries it out */
};

static inline bool class_has(enum opcode_class class, enum class_trait trait)
{
    enum { PIPED = TRAIT_ONLY_HOLDS_PIPE | TRAIT_STAYS_IN_WARP, ACCESS = TRAIT_MEMORY_QUEUE | TRAIT_LANE_ADDRESSES };
    static const uint16_t traits[CLASS_COUNT] = {
        [CLASS_ALU] = PIPED | TRAIT_READS_AT_ISSUE | TRAIT_FIXED_LATENCY,
        [CLASS_FP32] = PIPED | TRAIT_READS_AT_ISSUE | TRAIT_FIXED_LATENCY,
        [CLASS_IMAD] = PIPED | TRAIT_READS_AT_ISSUE | TRAIT_FIXED_LATENCY,
        [CLASS_DOT] = PIPED | TRAIT_READS_AT_ISSUE | TRAIT_FIXED_LATENCY,
        [CLASS_FP16] = PIPED | TRAIT_READS_AT_ISSUE | TRAIT_FIXED_LATENCY,
        [CLASS_FP64] = PIPED | TRAIT_READS_AT_ISSUE,
        [CLASS_SFU] = PIPED,
        [CLASS_CONVERT] = PIPED,
        [CLASS_CONVERT64] = PIPED,
        [CLASS_UNIFORM] = PIPED | TRAIT_FIXED_LATENCY,
        [CLASS_SPECIAL_REGISTER] = PIPED,
        [CLASS_CONTROL] = PIPED,
        [CLASS_CALL] = PIPED | TRAIT_BRANCHES,
        [CLASS_RECONVERGE] = PIPED | TRAIT_BRANCHES,
        [CLASS_BRANCH] = PIPED | TRAIT_BRANCHES,
        [CLASS_SHUFFLE] = TRAIT_STAYS_IN_WARP | TRAIT_MEMORY_QUEUE,
        [CLASS_WARP_REDUCE] = TRAIT_STAYS_IN_WARP | TRAIT_MEMORY_QUEUE,
        [CLASS_MMA] = TRAIT_STAYS_IN_WARP | TRAIT_READS_AT_ISSUE,
        [CLASS_WGMMA] = TRAIT_FIXED_LATENCY,
        [CLASS_LOAD] = ACCESS,
        [CLASS_STORE] = ACCESS,
        [CLASS_ATOMIC] = ACCESS,
        [CLASS_REDUCTION] = ACCESS,
        [CLASS_MATRIX_LOAD] = ACCESS,
        [CLASS_MATRIX_STORE] = ACCESS,
        [CLASS_ASYNC_COPY] = ACCESS,
        [CLASS_PREFETCH] = ACCESS,
        [CLASS_CONSTANT_LOAD] = TRAIT_LANE_ADDRESSES,
        [CLASS_TEXTURE] = TRAIT_MEMORY_QUEUE,
        [CLASS_REMOTE_STORE] = TRAIT_MEMORY_QUEUE,
        [CLASS_MBARRIER_INIT] = TRAIT_MBARRIER,
        [CLASS_MBARRIER_ARRIVE] = TRAIT_MBARRIER,
        [CLASS_MBARRIER_WAIT] = TRAIT_MBARRIER,
        [CLASS_COPIES_ARRIVE] = TRAIT_MBARRIER,
        [CLASS_BULK_LOAD] = TRAIT_BULK_COPY,
        [CLASS_BULK_STORE] = TRAIT_BULK_COPY,
        [CLASS_BULK_REDUCTION] = TRAIT_BULK_COPY,
        [CLASS_BULK_PREFETCH] = TRAIT_BULK_COPY,
    };
    return traits[class] & trait;
}

enum address_space { SPACE_NONE, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_GENERIC };

enum tensor_type {
    TENSOR_FP16,
    TENSOR_FP16_FP32_SUM,
    TENSOR_BF16,
    TENSOR_TF32,
    TENSOR_FP8,
    TENSOR_INT8,
    TENSOR_FP64,
};

struct opcode {
    enum opcode_class class;
    enum address_space space;
    bool is_known;         /* otherwise it is classed as an ALU instruction */
    bool skips_l1;         /* a load that must see other SMs' writes, or is not worth keeping */
    bool fetches_line;     /* asks L2 to fetch all 128 bytes on a miss */
    bool merges_lanes;     /* a shared atomic that serves all lanes of one address at once */
    bool uses_tensor_core; /* FP16 arithmetic that the compiler sent there */
    bool multicasts;
    bool is_float;        /* of an atomic */
    bool is_read_only;    /* a load that may use the texture cache where L1 does not hold global data */
    uint8_t access_bytes; /* per lane; for a matrix load or store, the number of matrices */
    uint8_t passes;       /* through its pipe: 2 for a 64-bit integer product */
    enum tensor_type tensor_type;
    uint32_t m, n, k; /* of an mma; k counts dense steps */
};

struct opcode opcode_of(const char *mnemonic);

#endif
