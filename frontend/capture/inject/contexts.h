/* What capture keeps in each of the program's contexts. All of this needs the recording's lock. */
#ifndef FRONTEND_CAPTURE_INJECT_CONTEXTS_H
#define FRONTEND_CAPTURE_INJECT_CONTEXTS_H

#include "frontend/capture/inject/libraries.h"
#include "frontend/capture/ring.h"

struct context {
    uint64_t id;
    struct rings rings;
    CUgraphExec empty_graph; /* launched in place of a graph that was run node by node */
};

/* The calling thread's. `stream` is used to set a new one up. */
struct context *context_current(CUstream stream, struct error *error);

bool context_make_empty_graph(struct context *context, struct error *error);

/* Empties the rings, whatever a failed launch has left in them. */
bool context_reset_rings(struct context *context, CUstream stream, struct error *error);

#endif
