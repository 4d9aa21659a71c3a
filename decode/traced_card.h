/* The GPU that a trace was captured on or emulated for, as far as the trace tells. */
#ifndef DECODE_TRACED_CARD_H
#define DECODE_TRACED_CARD_H

#include "archs/arch.h"
#include "traces/reader.h"

/* A GPU that is not built in is taken to be like `target`, but for its SM count if the trace has that. */
struct arch traced_card_of(const struct trace_summary *summary, const struct arch *target);

#endif
