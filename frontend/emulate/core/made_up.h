/* The values that --sample does not compute. A stretch of device memory that holds them repeats a pattern, and takes
 * no host memory until something touches it. Without --sample nothing is made up, and none of this costs anything. */
#ifndef FRONTEND_EMULATE_CORE_MADE_UP_H
#define FRONTEND_EMULATE_CORE_MADE_UP_H

#include "frontend/emulate/core/context.h"

/* A buffer of up to this size is small: masks, positions and lengths, which the program may steer by. */
enum { SMALL_BUFFER_BYTES = 1 << 20 };

/* For a library's call. If this is true, call made_up_fill_in on each of its buffers and compute it. If not, call
 * made_up_noise on each result. It is always true without --sample. */
bool made_up_allows_computing(double multiply_adds, uint64_t largest_buffer_bytes);

/* Call before the host reads or writes these bytes of device memory itself. */
void made_up_fill_in(uint64_t address, uint64_t bytes);

/* The stretch now holds random positive numbers below 2, whether it is read as FP16, BF16, FP32 or FP64. */
void made_up_noise(uint64_t address, uint64_t bytes);

typedef uint32_t pattern_id; /* 0 for none */
enum { MAX_PATTERN_BYTES = 16 << 10 };

/* Keeps the start of these values, which lie or would lie at `address`. They must be whole elements. */
pattern_id made_up_keep_pattern(const uint8_t *values, uint64_t bytes, uint64_t address);
/* For integers that are not negative and come in no order, as indices do: the pattern draws each anew from their range,
 * and so never repeats. It is 0 for any others. */
pattern_id made_up_keep_index_range(const uint8_t *values, uint64_t bytes, uint64_t address);
/* The stretch now repeats the pattern. Memory that the host can reach is left as it is. */
void made_up_repeat(uint64_t address, uint64_t bytes, pattern_id pattern);
/* The pattern that waits to be filled in at this address, if any. */
pattern_id made_up_pattern_at(uint64_t address);

/* Call when work is left undone. The first call tells the user that the program's numbers are not real. */
void made_up_begin(void);
bool made_up_has_begun(void);

#endif
