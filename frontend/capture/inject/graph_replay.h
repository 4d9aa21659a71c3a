/* Runs a graph a node at a time, so that each kernel is traced like any other. Needs the recording's lock. */
#ifndef FRONTEND_CAPTURE_INJECT_GRAPH_REPLAY_H
#define FRONTEND_CAPTURE_INJECT_GRAPH_REPLAY_H

#include "frontend/capture/inject/graph_copy.h"
#include "frontend/capture/inject/recording.h"

/* A graph with an obstacle is not run here: its nodes are only recorded, and its kernels marked untraced. */
bool graph_replay(const struct graph_copy *graph, const struct target *target, struct error *error);

#endif
