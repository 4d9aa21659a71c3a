/* The parameter table. Loading, range checks, --set and the reference page all come from it. */
#ifndef ARCHS_PARAMETERS_H
#define ARCHS_PARAMETERS_H

#include <stddef.h>

enum parameter_type {
    PARAMETER_TEXT,       /* char[ARCH_TEXT_BYTES]: a label or a policy's name */
    PARAMETER_FLAG,       /* bool */
    PARAMETER_COUNT,      /* uint32_t */
    PARAMETER_CYCLES,     /* uint32_t, SM cycles */
    PARAMETER_REAL,       /* double */
    PARAMETER_BYTES,      /* uint64_t */
    PARAMETER_FREQUENCY,  /* double, Hz */
    PARAMETER_BANDWIDTH,  /* double, bytes a second */
    PARAMETER_DURATION,   /* struct duration; the range holds for the sum of its parts */
    PARAMETER_COUNT_LIST, /* struct number_list; the range holds for each item */
    PARAMETER_BYTES_LIST,
};

/* What can read a key. The emulator is no timing engine, but it tells a program about the card that it runs on. */
enum key_reader { ENGINE_REPLAY = 1, ENGINE_TRACE_MODEL = 2, ENGINE_OPERATOR_MODEL = 4, ENGINE_EMULATOR = 8 };

struct parameter {
    const char *key;
    enum parameter_type type;
    size_t offset; /* in struct arch */
    double min, max;
    unsigned engines; /* those that read it: tests/sim/keys_test.c tries each */
    const char *help;
};

extern const struct parameter parameters[];
extern const size_t parameter_count;

#endif
