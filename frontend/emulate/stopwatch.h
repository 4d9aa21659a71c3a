/* The time between two CUDA events, from a prediction for the operations around them. */
#ifndef FRONTEND_EMULATE_STOPWATCH_H
#define FRONTEND_EMULATE_STOPWATCH_H

#include "common/result.h"
#include "frontend/emulate/folder.h"
#include "frontend/emulate/protocol.h"
#include "traces/reader.h"

/* Times a trace as predict_trace does; the emulator itself knows no simulator. The operations before `first_timed` only
 * warm the caches. */
struct time_predictor {
    bool (*predict)(void *context, struct trace *trace, const struct arch *arch, uint32_t first_timed,
                    struct result *result, struct error *error);
    void *context;
};

/* Set the first four fields and leave the others zeroed. */
struct stopwatch {
    struct time_predictor predictor;
    const struct arch *arch;
    struct path part, slice; /* what the program has done so far, and room for a piece of it */
    /* The last prediction: for the operations from `first` on. Those before `first_valid` only warmed the caches. */
    uint32_t first, first_valid;
    struct result result;
};

bool stopwatch_read(struct stopwatch *stopwatch, const struct event_pair *events, double *elapsed_us,
                    struct error *error);
void stopwatch_free(struct stopwatch *stopwatch);

#endif
