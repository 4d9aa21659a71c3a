/* This process's part of the trace, and the lock under which one thread at a time adds to it. */
#ifndef FRONTEND_CAPTURE_INJECT_RECORDING_H
#define FRONTEND_CAPTURE_INJECT_RECORDING_H

#include "frontend/capture/inject/libraries.h"
#include "frontend/capture/streams.h"
#include "traces/writer.h"

/* Where work goes, on the GPU and in the trace. The two differ for the branches of a graph. */
struct target {
    CUstream stream;
    struct ordered_stream *ordered;
    uint32_t graph_launch;
};

bool recording_start(struct error *error);

/* The region, which cudaProfilerStart and cudaProfilerStop open and close. */
void recording_set_open(bool is_open);
bool recording_is_open(void);

/* Ends the recording for good. The program runs on untouched, and the trace is marked incomplete. */
void recording_fail(const struct error *error);

/* Between these, our own calls do not disturb another thread's stream capture. All below need the lock. */
void recording_lock(void);
void recording_unlock(void);

/* Takes the lock, unless it returns false: outside the region, or while the stream is being captured into a graph. */
bool recording_enter(CUstream stream, struct target *target);

struct trace_writer *recording_writer(void);
struct streams *recording_streams(void);

/* The driver's number for a context, which it never gives again. NULL is the calling thread's context. */
uint64_t recording_context(CUcontext context);

/* A GPU's name in the trace, which is the same in every process. */
uint32_t recording_device(CUdevice device);

/* Whether it belongs to a green context, which has only some of the SMs. */
bool stream_is_green(CUstream stream);

/* What work that is given to the target now comes after. */
frontier *recording_awaited(const struct target *target);
void recording_join(frontier *into, const frontier *other);

/* Fills in all that says where the operation stands. It must be the next that the writer gets. */
void recording_place(const struct target *target, struct operation *operation);

/* A copy or an untraced launch that has been placed. */
void recording_add(const struct operation *operation);
void recording_add_wait(const frontier *set);

#endif
