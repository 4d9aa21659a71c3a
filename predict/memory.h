/* What a trace's peaks of memory say about the cards that can hold its program. */
#ifndef PREDICT_MEMORY_H
#define PREDICT_MEMORY_H

#include "archs/arch.h"
#include "common/result.h"
#include "traces/reader.h"

/* Sets the result's peak, and how much memory is enough and too little. False when the host's memory ran out. */
bool weigh_traced_memory(const struct trace_summary *program, const struct arch *arch, struct result *result);

#endif
