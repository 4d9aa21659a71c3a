/* The time between two CUDA events, from a prediction for the operations around them. */
#ifndef FRONTEND_EMULATE_STOPWATCH_H
#define FRONTEND_EMULATE_STOPWATCH_H

#include "common/result.h"
#include "frontend/emulate/folder.h"
#include "frontend/emulate/protocol.h"
#include "traces/reader.h"

/* Times a trace as predict_trace does. The emulator itself knows no simulator. */
typedef bool time_predictor(struct trace *trace, const struct arch *arch, struct result *result, struct error *error);

enum { KNOWN_SLICES = 8 };

struct predicted_slice {
    char *bytes; /* of its trace */
    size_t byte_count;
    struct result result;
};

/* Set the first four fields and leave the others zeroed. */
struct stopwatch {
    time_predictor *predict;
    const struct arch *arch;
    struct path part, slice; /* what the program has done so far, and room for a piece of it */
    /* The last prediction: for the operations from `first` on. Those before `first_valid` only warmed the caches. */
    uint32_t first, first_valid;
    const struct result *result;
    struct predicted_slice known[KNOWN_SLICES];
    uint64_t predicted_count;
};

bool stopwatch_read(struct stopwatch *stopwatch, const struct event_pair *events, double *elapsed_us,
                    struct error *error);
void stopwatch_free(struct stopwatch *stopwatch);

#endif
