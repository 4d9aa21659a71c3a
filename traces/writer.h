/* Writes a .wct trace in bounded memory. A file is a trace only once it is sealed. The recorder_ functions may run on
 * many threads; the others on one at a time. */
#ifndef TRACES_WRITER_H
#define TRACES_WRITER_H

#include "common/error.h"
#include "traces/operands.h"
#include "traces/operation.h"

struct trace_writer;
struct launch_writer;
struct warp_recorder;

/* The file takes the name `path` on sealing, so that a failure never damages an existing file. */
struct trace_writer *trace_writer_create(const char *path, struct error *error);

/* Writes at `path` itself and is never sealed. Whatever operations were finished when its process ended, even by a
 * kill, trace_writer_append_part can take. That also records the hashes of their source files. */
struct trace_writer *trace_writer_create_part(const char *path, struct error *error);
bool trace_writer_append_part(struct trace_writer *writer, const char *part_path, struct error *error);

/* Both free the writer. `incomplete_reason` is NULL if the program ran to its end. */
bool trace_writer_seal(struct trace_writer *writer, const char *producer, const char *incomplete_reason,
                       struct error *error);
void trace_writer_discard(struct trace_writer *writer);

/* The traced GPU's name, and how many SMs the program saw on it. */
bool trace_writer_set_device(struct trace_writer *writer, const char *device, struct error *error);
bool trace_writer_set_sm_count(struct trace_writer *writer, uint32_t sm_count, struct error *error);

/* Each peak becomes the larger of what the writer has and what it is given, so callers fill in only what they know. */
bool trace_writer_raise_memory(struct trace_writer *writer, struct memory_peaks peaks, struct error *error);

bool trace_writer_add_code(struct trace_writer *writer, const struct code *code, uint32_t *code_id,
                           struct error *error);

/* The operations so far, which is also the next one's index. */
uint32_t trace_writer_operation_count(const struct trace_writer *writer);
const struct operation *trace_writer_operation(const struct trace_writer *writer, uint32_t index);
void trace_writer_set_measured(struct trace_writer *writer, uint32_t index, double measured_ns);

/* A copy, a host wait or an untraced launch. */
bool trace_writer_add_operation(struct trace_writer *writer, const struct operation *operation, struct error *error);

/* A call of the library's `function`, such as "cublasGemmEx". Of `place`, only its place among the others counts. The
 * writer copies all that it is given. */
bool trace_writer_add_call(struct trace_writer *writer, const struct operation *place, const char *function,
                           const struct library_call *call, struct error *error);

/* A launch that did exactly what the earlier one did. Of `operation`, only its place among the others counts, and
 * its buffers if it has any: those are the earlier one's, at other addresses. */
bool trace_writer_repeat_launch(struct trace_writer *writer, uint32_t earlier, const struct operation *operation,
                                struct error *error);

/* A traced launch. Several may be open. `code` must outlive it. */
struct launch_writer *launch_writer_begin(struct trace_writer *writer, const struct code *code, struct dimensions grid,
                                          struct dimensions block, struct error *error);

/* Adds the operation, filling in warp_instructions. Both free the launch writer and any recorders still open. */
bool launch_writer_end(struct launch_writer *launch, const struct operation *operation, struct error *error);
void launch_writer_discard(struct launch_writer *launch);

/* Warps come in any order, and different ones from different threads. A failure in these calls is kept, and
 * launch_writer_end reports it. Every warp of the grid must be recorded once. */
struct warp_recorder *recorder_begin(struct launch_writer *launch, uint64_t block_index, unsigned warp);
void recorder_end(struct warp_recorder *recorder);

/* One execution of a recorded instruction. The lanes outside a set's mask are ignored. */
struct lane_operands {
    uint32_t mask;
    uint32_t address_masks[MAX_ADDRESS_SETS];
    uint64_t addresses[MAX_ADDRESS_SETS][WARP_LANES];
    uint32_t values[MAX_VALUES];
};

/* A run comes first, then the operands of each of its recorded instructions, in order. Runs that follow on with the
 * same mask are joined, so the trace does not depend on where a front end cuts them. */
void recorder_run(struct warp_recorder *recorder, struct run run);
void recorder_operands(struct warp_recorder *recorder, uint32_t instruction, const struct lane_operands *operands);

#endif
