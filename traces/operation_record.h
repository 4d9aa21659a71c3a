/* An operation as bytes, and the checks that it must pass both when written and when read. */
#ifndef TRACES_OPERATION_RECORD_H
#define TRACES_OPERATION_RECORD_H

#include "traces/coding.h"
#include "traces/operation.h"

#include <math.h>

static inline bool is_amount(double number)
{
    return isfinite(number) && number >= 0;
}

static inline bool operation_is_traced(const struct operation *operation)
{
    return operation->kind == OPERATION_LAUNCH && !operation->launch.untraced_reason;
}

/* What is out of range, or NULL. */
const char *launch_shape_fault(struct dimensions grid, struct dimensions block);
const char *operation_fault(const struct operation *operation, uint32_t index, size_t code_count);

/* `directory_offset` is 0 unless it is a traced launch. */
void operation_encode(const struct operation *operation, uint64_t directory_offset, struct sink *sink);

/* Strings and tensor maps point into the source. Call operation_free afterwards, even on failure. */
bool operation_decode(struct source source, struct operation *operation, uint64_t *directory_offset);
void operation_free(struct operation *operation);

/* A source that has ended gives zeros. */
void memory_peaks_encode(const struct memory_peaks *peaks, struct sink *sink);
struct memory_peaks memory_peaks_decode(struct source *source);

#endif
