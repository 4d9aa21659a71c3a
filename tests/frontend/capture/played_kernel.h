/* Stands in for the GPU: a kernel is given as text, and a test sends the records that its probes would. */
#ifndef TESTS_FRONTEND_CAPTURE_PLAYED_KERNEL_H
#define TESTS_FRONTEND_CAPTURE_PLAYED_KERNEL_H

#include "frontend/capture/decoder.h"
#include "traces/reader.h"

enum { PLAYED_RINGS = 2, PLAYED_RING_BYTES = 2048, MAX_PLAYED_STEPS = 256 };

struct played_kernel {
    struct instrumented_kernel kernel;
    struct rings rings;
    uint64_t positions[PLAYED_RINGS + 1];
    struct trace_writer *writer;
    struct decoder *decoder;
    struct operation operation;
};

/* What a probe finds in the registers. Lane i's address is `address` + i * `stride`, without the offset. */
struct played_record {
    uint32_t at, warp;
    uint32_t active_mask; /* 0 for all lanes */
    bool is_skipped;      /* by its guard */
    uint64_t address, stride;
    uint32_t scalars[MAX_SCALARS];
};

/* One instruction a line, for sm_90. The launch has two blocks of whole warps, and only the first is kept. */
void played_begin(struct played_kernel *played, const char *text, uint32_t warps);
void played_send(struct played_kernel *played, struct played_record record);

struct replayed_warp {
    uint32_t count;
    struct {
        uint32_t instruction, active_mask;
        uint64_t first_address, last_address;
        uint32_t values[MAX_VALUES];
    } steps[MAX_PLAYED_STEPS];
};

/* Writes the trace, and reads back the first steps of one warp. `count` is of all of them. */
bool played_finish(struct played_kernel *played, unsigned warp, struct replayed_warp *replayed, struct error *error);

#endif
