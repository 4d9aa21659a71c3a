/* The constants and limits of the .wct format, which docs/trace-format.md specifies. */
#ifndef TRACES_FORMAT_H
#define TRACES_FORMAT_H

#include "common/numbers.h"
#include "traces/operation.h"

enum { FORMAT_VERSION = 1 };

/* What a reader must know of, lest it misread the trace. */
enum required_feature {
    FEATURE_SEVERAL_DEVICES = 1 << 0,
    FEATURE_LIBRARY_CALLS = 1 << 1,
    FEATURE_BUFFERS = 1 << 2,
    KNOWN_FEATURES = FEATURE_SEVERAL_DEVICES | FEATURE_LIBRARY_CALLS | FEATURE_BUFFERS
};

enum record_tag {
    RECORD_SEAL = 1,
    RECORD_CATALOG,
    RECORD_CODE,
    RECORD_OPERATIONS,
    RECORD_DIRECTORY,
    RECORD_PATTERNS,
    RECORD_CHUNK,
    RECORD_PAGE,
    RECORD_DEVICE, /* this one and the next two only in parts */
    RECORD_MEASURED,
    RECORD_MEMORY,
};

enum {
    LIMIT_RECORD_BYTES = 64 << 20,
    LIMIT_PAGE_BYTES = 16 << 10,
    LIMIT_OPERATIONS = 1 << 20,
    LIMIT_OPERATION_BYTES = 1 << 29, /* of all operations together */
    LIMIT_STREAMS = 1 << 16,
    LIMIT_THREADS = 1 << 16, /* of the host */
    LIMIT_DEVICES = 256,
    LIMIT_INSTRUCTIONS = 1 << 20, /* of one kernel's code */
    LIMIT_BLOCK_THREADS = 1024,
    LIMIT_BLOCK_WARPS = LIMIT_BLOCK_THREADS / WARP_LANES,
    LIMIT_CLUSTER_BLOCKS = 32,
    LIMIT_BARRIERS = 16, /* of a block */
    LIMIT_REGISTERS = 255,
    LIMIT_SHARED_BYTES = 1 << 24, /* of a block */
    LIMIT_LOCAL_BYTES = 1 << 24,  /* of a thread */
    LIMIT_PATTERNS = 1 << 16,
    LIMIT_PAGES = 1 << 22, /* of one launch */
    LIMIT_CHUNK_WARPS = 1 << 16,
    LIMIT_CHUNK_STARTS = 1 << 21,
    LIMIT_WARP_STARTS = 4096,
};
#define LIMIT_COPY_BYTES (UINT64_C(1) << 40)
#define LIMIT_LAUNCH_WARPS (UINT64_C(1) << 32)
#define LIMIT_WEIGHT 0x1p32
#define LIMIT_WHOLE_BLOCKS 0x1p63 /* of the real grid, which may be sampled or untraced */
#define LIMIT_WARP_INSTRUCTIONS (UINT64_C(1) << 32)

/* A warp is four byte strings. What warps tend to share is kept apart from what they do not. */
enum strand { STRAND_RUNS, STRAND_FORMS, STRAND_SURPRISES, STRAND_LANES, STRAND_COUNT };

/* No item of a strand is longer, so a decoder that starts an item inside a padded page cannot leave it. */
enum { ITEM_BYTES = 352 };

enum run_mask { RUN_MASK_SAME, RUN_MASK_ALL, RUN_MASK_OTHER_SIDE, RUN_MASK_GIVEN, RUN_MASK_BITS = 2 };
enum guard_mask { GUARD_ACTIVE, GUARD_NONE, GUARD_SAME, GUARD_GIVEN, GUARD_BITS = 2 };

/* In place of a scaled number, whose low four bits are at most 8. */
enum step_escape { STEP_SURPRISE = 9, STEP_SAME_SURPRISE, STEP_START, STEP_ABSOLUTE };
enum token_escape { TOKEN_ZEROS = 9, TOKEN_SAME, TOKEN_NEGATED };

enum { PATTERN_INLINE, PATTERN_UNIFORM, PATTERN_FIRST_STORED };
enum { SEQUENCE_SAME, SEQUENCE_NEW, SEQUENCE_FIRST_OLD };

static inline unsigned warps_of_block(struct dimensions block)
{
    return (unsigned)divide_up(dimensions_volume(block), WARP_LANES);
}

#endif
