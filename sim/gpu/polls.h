/* Polling loops of one kernel. Each waits until its addresses have been written often enough, in simulated time. */
#ifndef SIM_GPU_POLLS_H
#define SIM_GPU_POLLS_H

#include "common/hash_map.h"
#include "sim/sm/sm.h"

struct signal {
    uint64_t first_cycle, cycle; /* of the first and the latest write to its address */
    uint64_t writes;
};

struct poller {
    struct sm *sm;
    struct warp *warp;
    uint64_t addresses[WARP_LANES];
    uint32_t address_count, awaited_writes;
};

struct polls {
    HASH_MAP(uint64_t, struct signal) signals; /* by address */
    ARRAY(struct poller) pollers;
    struct poller next; /* being put together: its addresses come as messages before the poll itself */
    bool has_news;      /* since polls_resume last looked */
    uint64_t block_count;
    bool has_short_wait; /* some loop has awaited fewer writes than there are blocks, as at a lock */
};

/* Takes a signal, a poll or a poll's address. False when memory ran out. */
bool polls_take(struct polls *polls, const struct message *message);

/* Resumes the warps whose writes have come, `delay_cycles` after the last of them was made. */
void polls_resume(struct polls *polls, uint64_t delay_cycles);

/* Resumes the warp that has waited longest. False if there is none. */
bool polls_give_up(struct polls *polls, uint64_t cycle);
void polls_free(struct polls *polls);

#endif
