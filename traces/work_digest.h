/* Tells whether two operations do the same work, also in different traces, without decoding their blocks. */
#ifndef TRACES_WORK_DIGEST_H
#define TRACES_WORK_DIGEST_H

#include "traces/reader.h"

/* Fills one item for each operation. Its stream, its dependences and its labels do not count. */
bool trace_digest_work(const struct trace *trace, uint64_t *digests, struct error *error);

#endif
