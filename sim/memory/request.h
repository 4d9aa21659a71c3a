/* What an SM asks of L2: up to one line. */
#ifndef SIM_MEMORY_REQUEST_H
#define SIM_MEMORY_REQUEST_H

#include "sim/tally.h"

#include <stdbool.h>

#define NO_TICKET UINT32_MAX
#define NO_SET UINT32_MAX

enum request_kind {
    REQUEST_READ,
    REQUEST_WRITE,
    REQUEST_ATOMIC,
    REQUEST_REDUCTION,
    REQUEST_PREFETCH,
    REQUEST_FETCH, /* code or constants */
    /* The rest never leave the SM. They keep a place in its queue, to learn when earlier requests end. */
    REQUEST_AWAIT_FILL,
    REQUEST_AWAIT_ALL,
};

struct request {
    uint64_t cycle; /* when it can leave; once it has left, when it did */
    uint64_t done_cycle;
    struct tally *tally;
    uint32_t line;
    uint32_t words; /* written, a bit per 4 bytes */
    uint32_t ticket;
    uint32_t set;      /* of the SM's cache, where it fills or awaits a line; else NO_SET */
    uint32_t position; /* in its queue, once it has left */
    uint8_t kind;
    uint8_t sectors;
    uint8_t repeats; /* atomics: sector operations, with equal addresses apart. Reads: SMs that receive it */
    bool fetches_line : 1, can_merge : 1;
    bool is_float : 1, is_wide : 1; /* of an atomic; the second has more than 32 bits */
    unsigned queue : 2;
};

#endif
