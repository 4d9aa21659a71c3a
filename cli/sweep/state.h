/* Keeps each finished point in a file, named after all that decides its result: the program, the trace, the GPU and the
 * options. So a sweep can resume, grow, or be shared between machines, and never takes a stale result. */
#ifndef CLI_SWEEP_STATE_H
#define CLI_SWEEP_STATE_H

#include "cli/batch.h"

/* Starts zeroed, and always needs state_free. */
struct state {
    char *folder;
    bool is_temporary; /* the user did not name it */
    struct prediction *points;
    size_t count;
    uint64_t *keys, key;  /* of each point, and of them all */
    struct error failure; /* of the first point that could not be saved; or empty */
};

/* The folder is that of --state, or else one in the user's cache, named after the sweep. */
bool state_open(struct state *state, const struct arguments *arguments, const struct batch_options *options,
                struct prediction *points, size_t count, struct error *error);

/* Gives saved results to the points that are not done, and returns how many. */
size_t state_load(struct state *state, bool takes_failures);

/* For batch_options.finished, with the state as its context. */
void state_save(void *context, struct prediction *point);

/* Removes a temporary folder. */
void state_forget(struct state *state);
void state_forget_if_empty(const struct state *state);
void state_free(struct state *state);

#endif
