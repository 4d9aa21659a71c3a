/* Which PyTorch operator and module a launch belongs to. */
#ifndef PREDICT_MARKS_H
#define PREDICT_MARKS_H

#include "common/result.h"
#include "traces/operation.h"

/* Sets the entry's operator, module and pass, as far as the operation tells them. False when memory ran out. */
bool mark_entry(const struct operation *operation, struct kernel_result *entry);

#endif
