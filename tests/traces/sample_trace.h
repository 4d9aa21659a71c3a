/* A small trace that uses every kind of record and field. tests/traces/version-1.wct is this one. */
#ifndef TESTS_TRACES_SAMPLE_TRACE_H
#define TESTS_TRACES_SAMPLE_TRACE_H

#include "tests/traces/random_kernel.h"

enum sample_operation {
    SAMPLE_COPY,
    SAMPLE_REGULAR,
    SAMPLE_IRREGULAR,
    SAMPLE_UNTRACED,
    SAMPLE_ADD,
    SAMPLE_WAIT,
    SAMPLE_COUNT
};

/* Everything but the seal. */
bool sample_write(struct trace_writer *writer, struct error *error);
enum comparison sample_compare(struct trace *trace, struct error *error);

#endif
