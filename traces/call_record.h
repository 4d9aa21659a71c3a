/* A library call as bytes. */
#ifndef TRACES_CALL_RECORD_H
#define TRACES_CALL_RECORD_H

#include "traces/coding.h"
#include "traces/library_call.h"

void call_encode(const struct library_call *call, struct sink *sink);

/* One allocation, for free(); its strings point into the source. NULL if it is malformed or memory ran out. */
struct library_call *call_decode(struct source *source);

#endif
