/* What a line of tracer 2.0 says about a barrier or an mbarrier, from its immediates and its registers' values. */
#ifndef FRONTEND_ACCELSIM_WAITS_H
#define FRONTEND_ACCELSIM_WAITS_H

#include "frontend/accelsim/line.h"
#include "traces/opcode.h"

/* Both give false if the line lacks what is needed. The values are those of traces/operands.h. */
bool barrier_values(const struct trace_line *line, uint32_t *values);
bool mbarrier_values(const struct trace_line *line, enum opcode_class class, const char *mnemonic, uint32_t *values);

#endif
