/* What the parts of L2 have in common: a request on its way through them, and the ports that it books. Only the files
 * of L2 include this. `near` is always the partition of the SM that asks, and `home` that of the line. */
#ifndef SIM_MEMORY_L2_ACCESS_H
#define SIM_MEMORY_L2_ACCESS_H

#include "sim/memory/l2.h"
#include "sim/memory/resource.h"

struct l2_access {
    const struct request *request;
    struct tally *tally;
    uint32_t set, slice; /* the same in every partition */
    double now_ns;       /* when it left its SM */
    double wait_ns;      /* the longest of its waits so far */
};

static inline uint32_t home_of(const struct l2 *l2, uint32_t line)
{
    return spread_evenly(line >> l2->home_shift, l2->partition_count);
}

/* A slice is busy with a request for its tag lookup, or for `data_ns` if moving the data takes longer. */
static inline void use_slice(struct l2 *l2, struct l2_partition *partition, struct l2_access *access, double data_ns)
{
    double hold_ns = later(data_ns, l2->request_ns);
    double wait_ns = resource_take(&partition->slices[access->slice].busy_until_ns, access->now_ns, hold_ns);
    access->wait_ns = later(access->wait_ns, wait_ns);
    access->tally->l2_ns += hold_ns;
    access->tally->cause_ns[data_ns > l2->request_ns ? CAUSE_SLICE_DATA : CAUSE_SLICE_LOOKUPS] += hold_ns;
}

/* Books the link between partitions, for the request's address and for its sectors. */
static inline void use_link(struct l2 *l2, struct l2_partition *receiver, struct l2_access *access,
                            unsigned sector_count)
{
    const struct request *request = access->request;
    bool has_mask = request->kind == REQUEST_WRITE && request->sectors & ~sectors_covered(request->words);
    double hold_ns = (1 + sector_count + has_mask * l2->byte_mask_sectors) * l2->link_sector_ns;
    access->wait_ns = later(access->wait_ns, resource_take(&receiver->link_until_ns, access->now_ns, hold_ns));
    access->tally->link_ns += hold_ns;
    access->tally->counts[COUNTER_L2_LINK_SECTORS] += sector_count;
}

static inline void count_lookup(struct tally *tally, uint8_t sectors, uint8_t missing)
{
    tally->counts[COUNTER_L2_SECTORS] += count_bits(sectors);
    tally->counts[COUNTER_L2_HITS] += count_bits(sectors & ~missing);
}

/* A slice can keep only so much waiting for DRAM. Beyond that it stands still, and its hits wait too. */
static inline void stall_for_dram(const struct l2 *l2, struct l2_partition *home, struct l2_access *access,
                                  double dram_wait_ns)
{
    double excess_ns = dram_wait_ns - l2->queue_ns;
    if (excess_ns <= 0)
        return;
    struct l2_slice *slice = &home->slices[access->slice];
    slice->busy_until_ns = later(slice->busy_until_ns, access->now_ns + excess_ns);
    access->wait_ns = later(access->wait_ns, excess_ns);
}

/* A scratch line for data that L2 does not keep. */
static inline struct cache_line *uncached_line(const struct l2 *l2, struct l2_partition *partition)
{
    partition->uncached = (struct cache_line){.valid = l2->is_ideal ? ALL_SECTORS : 0};
    return &partition->uncached;
}

/* l2_lookup.c. The first finds the request's line, and allocates one if it misses. The second reads what that line
 * lacks from DRAM, and gives the time of the answer. */
struct cache_line *l2_line_in(struct l2 *l2, struct l2_partition *partition, struct l2_access *access);
double l2_read_at_home(struct l2 *l2, struct l2_partition *home, struct cache_line *line, uint8_t sectors,
                       struct l2_access *access);

/* l2_writes.c */
double l2_serve_write(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct l2_access *access);
void l2_write_words(struct l2 *l2, struct l2_partition *home, struct cache_line *line, struct l2_access *access);
double l2_write_back(struct l2 *l2, struct l2_partition *home, struct l2_access *access, uint32_t number,
                     struct cache_line *line);
void l2_drop_other_copies(struct l2 *l2, const struct l2_partition *near, const struct l2_partition *home,
                          const struct l2_access *access);

/* l2_partial.c: call when the request has left its line partly written */
void l2_track_partial_line(struct l2 *l2, struct l2_access *access);

/* Whether some sector has bytes that were written, and others that L2 does not have. */
static inline bool is_partial(const struct cache_line *line)
{
    return sectors_touched(line->written_words) & ~line->valid;
}

/* l2_atomics.c */
double l2_serve_atomic(struct l2 *l2, struct l2_partition *near, struct l2_partition *home, struct l2_access *access);

#endif
