/* Seeded programs that make sampling hard, each with a small GPU and a state of the caches to run it on. */
#ifndef TESTS_SIM_RANDOM_PROGRAM_H
#define TESTS_SIM_RANDOM_PROGRAM_H

#include "tests/sim/simulate.h"

enum { SETTINGS_BYTES = 400 };

struct random_program {
    struct trace *trace; /* the caller closes it */
    char settings[SETTINGS_BYTES];
    enum cache_start cache;
};

struct random_program random_program(uint64_t seed);

#endif
