/* Quantities with units, to and from text. */
#ifndef COMMON_UNITS_H
#define COMMON_UNITS_H

#include <stdbool.h>

enum dimension {
    DIMENSION_NONE,
    DIMENSION_BYTES,     /* sizes are binary, as data sheets mean them: 50 MB is 50 MiB. A bare number is bytes */
    DIMENSION_FREQUENCY, /* in Hz */
    DIMENSION_BANDWIDTH, /* in bytes a second; GB/s is decimal */
    DIMENSION_CYCLES,    /* "300 cycles" or a bare number */
    DIMENSION_TIME,      /* in nanoseconds */
};

/* Units may have any letter case, and a space before them. */
bool parse_quantity(const char *text, enum dimension dimension, double *value);

/* Cycles, a time, or a sum such as "130 cycles + 70 ns". */
bool parse_duration(const char *text, double *cycles, double *ns);

/* Returned by value, so that `format_bytes(size).text` can stand in a printf call. */
struct short_text {
    char text[48];
};

/* With the largest unit that loses nothing, so that parse_quantity gives `value` back: "228 KiB". */
struct short_text format_quantity(double value, enum dimension dimension);

/* For programs: a whole number in full, any other to ten digits. */
struct short_text format_plain(double number);

/* For people, rounded to three or four digits: "37.7 MB", "39.90 us". A count is whole: "10,612,800". */
struct short_text format_bytes(double bytes);
struct short_text format_time(double us);
struct short_text format_count(double count);

#endif
