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
    REQUEST_REDUCTION, /* an atomic that returns nothing */
    REQUEST_PREFETCH,
    REQUEST_FETCH, /* code or constants */
    /* The rest never leave the SM. They are markers in its queue, which learn when earlier requests end. */
    REQUEST_AWAIT_FILL, /* the one that fills its line */
    REQUEST_AWAIT_ALL,
};

struct request {
    uint64_t cycle;      /* when it can leave; once it has left, when it did */
    uint64_t done_cycle; /* when its answer is back */
    struct tally *tally;
    uint32_t line;     /* as line_number gives it */
    uint32_t words;    /* that it writes, a bit for each 4 bytes */
    uint32_t ticket;   /* that waits for it, or NO_TICKET; see sim/sm/tickets.h */
    uint32_t set;      /* of the SM's cache, where it fills or awaits a line; else NO_SET */
    uint32_t position; /* in its queue, once it has left */
    uint8_t kind;      /* enum request_kind */
    uint8_t sectors;   /* a bit for each */
    /* For an atomic, its operations: one for each sector, and more where lanes share a word. For a read, how many SMs
     * receive it. */
    uint8_t repeats;
    bool fetches_line : 1;          /* a miss brings the whole line from DRAM */
    bool can_merge : 1;             /* with other stores to its line */
    bool is_float : 1, is_wide : 1; /* of an atomic; the second has more than 32 bits */
    unsigned queue : 2;             /* enum queue_name */
};

#endif
