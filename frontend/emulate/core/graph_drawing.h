/* Writes a graph in Graphviz's DOT language. */
#ifndef FRONTEND_EMULATE_CORE_GRAPH_DRAWING_H
#define FRONTEND_EMULATE_CORE_GRAPH_DRAWING_H

#include "frontend/emulate/core/graph.h"

enum status graph_draw(graph_handle graph, const char *path);

#endif
