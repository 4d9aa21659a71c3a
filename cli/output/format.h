/* Figures and names as people read them. Times, bytes and counts are in common/units.h. */
#ifndef CLI_OUTPUT_FORMAT_H
#define CLI_OUTPUT_FORMAT_H

#include "common/percent.h"
#include "common/units.h"
#include "traces/operation.h"

#include <stddef.h>

/* "42%", "12.3 mJ", "+1.2%". A percentage that is NAN is "-". */
struct short_text format_percent(double percent);
struct short_text format_energy(double joules);
struct short_text format_error(double predicted, double measured);

/* "32x8" */
struct short_text format_dimensions(struct dimensions size);

/* A kernel's name for a table, as a new string. */
char *shown_name(const char *mangled, size_t max_bytes);

#endif
