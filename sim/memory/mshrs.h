/* Miss status holding registers (MSHRs). A request takes one when it leaves its SM and keeps it until it is answered,
 * so their number limits how many requests can be under way. Writes have a set of their own, which works alike.
 *
 * All that matters of an MSHR is when it comes free. Those cycles are kept in a ring, nearly in order, so the next
 * request simply takes the next place. */
#ifndef SIM_MEMORY_MSHRS_H
#define SIM_MEMORY_MSHRS_H

#include "common/numbers.h"

#include <stdbool.h>

#define NEVER UINT64_MAX

/* Keeping the ring in order costs the host time. It is done only for rings of up to this size, and to this depth. */
enum { MOST_SORTED_MSHRS = 768, MSHR_SORT_DEPTH = 128 };

struct mshrs {
    uint64_t *free_cycles; /* NEVER until the answer's time is known */
    uint32_t count;
    uint32_t next, next_answered; /* the places of the next to be taken, and of the oldest that awaits its answer */
    bool is_kept_sorted;          /* even when few are in use */
};

static inline uint64_t mshrs_free_cycle(const struct mshrs *mshrs)
{
    return mshrs->free_cycles[mshrs->next];
}

static inline void mshrs_take(struct mshrs *mshrs)
{
    mshrs->free_cycles[mshrs->next] = NEVER;
    mshrs->next = mshrs->next + 1 == mshrs->count ? 0 : mshrs->next + 1;
}

/* The order holds up no request unless most MSHRs were in use when this one left, at `sent_cycle`. */
static inline bool mshrs_need_sorting(const struct mshrs *mshrs, uint64_t sent_cycle)
{
    uint32_t ahead = mshrs->next_answered + mshrs->count / 4;
    return mshrs->count <= MOST_SORTED_MSHRS &&
           (mshrs->is_kept_sorted ||
            mshrs->free_cycles[ahead < mshrs->count ? ahead : ahead - mshrs->count] > sent_cycle);
}

/* A step of insertion sort: moves later cycles up, from `place` down to `floor` at most. Gives the place left empty. */
static inline uint32_t make_place_for(uint64_t *cycles, uint32_t place, uint32_t floor, uint64_t cycle)
{
    for (; place > floor && cycles[place - 1] > cycle; place--)
        cycles[place] = cycles[place - 1];
    return place;
}

/* Frees the oldest at `done_cycle`. Answers are taken in the order of their requests, but a hit is done before an
 * earlier miss. So the cycle is sorted in among those that are already known, round the end of the ring if need be. */
static inline void mshrs_answer(struct mshrs *mshrs, uint64_t sent_cycle, uint64_t done_cycle)
{
    uint64_t *cycles = mshrs->free_cycles;
    uint32_t start = mshrs->next_answered, last = mshrs->count - 1;
    uint32_t known = start >= mshrs->next ? start - mshrs->next : start + mshrs->count - mshrs->next;
    uint32_t depth = mshrs_need_sorting(mshrs, sent_cycle) ? (uint32_t)min_u64(known, MSHR_SORT_DEPTH) : 0;
    mshrs->next_answered = start == last ? 0 : start + 1;
    uint32_t place = make_place_for(cycles, start, start - (uint32_t)min_u64(start, depth), done_cycle);
    if (!place && depth > start && cycles[last] > done_cycle) {
        cycles[0] = cycles[last];
        place = make_place_for(cycles, last, mshrs->count - (depth - start), done_cycle);
    }
    cycles[place] = done_cycle;
}

#endif
