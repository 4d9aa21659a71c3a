/* Copies operations from one trace to another without decoding their blocks. */
#ifndef TRACES_COPY_H
#define TRACES_COPY_H

#include "traces/reader.h"
#include "traces/traced_sources.h"
#include "traces/writer.h"

struct copy_options {
    const bool *keeps;  /* for each operation of the source, or NULL for all */
    bool drops_listing; /* leaves out every instruction's text */
    /* Unless NULL, source files under this folder are named relative to it, and the others without their folder. */
    const char *source_root;
    /* For a part, whose program has just run here: records the hashes of its sources. `compiled` may be NULL. */
    bool hashes_sources;
    const struct compiled_files *compiled;
    struct memory_peaks memory; /* that are known beyond the source's own; the larger of each counts */
};

/* The copies get streams and graph launches of their own, after those that the writer has. Operations that were
 * ordered through one that is left out stay ordered. */
bool trace_writer_append_trace(struct trace_writer *writer, struct trace *source, struct copy_options options,
                               struct error *error);

/* The same as a new, sealed trace. */
bool trace_write_copy(struct trace *source, const char *path, struct copy_options options, const char *producer,
                      const char *incomplete_reason, struct error *error);

#endif
