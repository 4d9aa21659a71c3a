/* Builds a trace from a few hand-written instructions. Any failure aborts the tests with its message.
 *
 *     static const char *const lines[] = {"LDG.E.64 R2:2 = R4:2 ; write=0 stall=2 sets=1",
 *                                         "FADD R6 = R2 R3 ; wait=0 stall=4", "EXIT", NULL};
 *     static void warp(struct test_warp *w)
 *     {
 *         for (uint64_t turn = 0; turn < 10; turn++) {
 *             warp_access(w, 0, 0x10000 + 256 * (10 * w->index + turn), 8);
 *             warp_run(w, 1, 1);
 *         }
 *         warp_run(w, 2, 1);
 *     }
 *     struct trace *trace = build_trace(&(struct test_kernel){.lines = lines, .blocks = 4, .threads = 64, .warp =
 * warp});
 *
 * A line is `[@P0] MNEMONIC [DESTINATIONS =] [SOURCES] [; SETTINGS]`. A register is R4, UR4, P0 or UP0, with `:N` for N
 * in a row. Vector sources take the slots a, b and c in order, and RZ skips one. The settings are stall=N (default 1),
 * yield, write=SCOREBOARD, read=SCOREBOARD, wait=SCOREBOARD (repeatable), reuse=MASK, bank=N, constant=BYTES,
 * immediate0=N, immediate1=N, line=N, commits, polls, signals, and recorded, sets=N and values=N, each of which makes
 * the instruction a recorded one. */
#ifndef TESTS_SUPPORT_TRACE_BUILDER_H
#define TESTS_SUPPORT_TRACE_BUILDER_H

#include "traces/reader.h"
#include "traces/writer.h"

struct test_warp {
    uint64_t block, index; /* `index` counts the warps of the whole grid */
    unsigned warp;
    uint32_t mask; /* the active lanes of what follows: at first, all that the warp has */
    const void *data;
    const struct code *code;
    struct warp_recorder *recorder;
};

/* Recorded instructions among these get the active mask, and zeros for their addresses and values. */
void warp_run(struct test_warp *warp, uint32_t first, uint32_t count);

/* These execute one recorded instruction. In warp_access, lane i uses base + i * stride. */
void warp_access(struct test_warp *warp, uint32_t instruction, uint64_t base, int64_t stride_bytes);
void warp_operands(struct test_warp *warp, uint32_t instruction, const struct lane_operands *operands);

/* To add values or a second address set to, for warp_operands. */
struct lane_operands strided_operands(uint32_t mask, uint64_t base, int64_t stride_bytes);

struct test_kernel {
    const char *const *lines;         /* ended by NULL */
    void (*warp)(struct test_warp *); /* NULL: every line once */
    const void *data;                 /* for `warp` */
    uint32_t blocks, threads;         /* short for a launch.grid and launch.block of one dimension */
    uint32_t target_sm;               /* 90 if 0 */
    bool lacks_control_bits;
    /* Zeros mean: the name "kernel", one block, one warp, no cluster, 32 registers, no carve-out preference, no parent
     * and a weight of 1. */
    struct operation operation;
};

/* One launch, opened. */
struct trace *build_trace(const struct test_kernel *kernel);

/* For several operations: build_begin, then build_kernel and build_operation in any order, then build_end. */
struct trace_writer *build_begin(void);
void build_kernel(struct trace_writer *writer, const struct test_kernel *kernel);
void build_operation(struct trace_writer *writer, const struct operation *operation);
struct trace *build_end(struct trace_writer *writer);

/* Where build_end leaves the file, until the next one replaces it. */
const char *built_path(void);

/* The lines must outlive the code. */
struct code *build_code(const char *const *lines);
void built_code_free(struct code *code);

#endif
