/* L2: partitions of slices, in front of DRAM. Its times are nanoseconds, since it has its own clock. */
#ifndef SIM_MEMORY_L2_H
#define SIM_MEMORY_L2_H

#include "sim/memory/cache.h"
#include "sim/memory/dram.h"
#include "sim/memory/request.h"

enum { MAX_PARTITIONS = 8 };

struct atomic_unit {
    double busy_until_ns;
    double chain_until_ns; /* of the floating-point atomics on the sectors that `chain_key` names */
    uint64_t chain_key;
};

/* A part of a partition that serves its own share of the lines, one request at a time. */
struct l2_slice {
    double busy_until_ns, write_until_ns;
    struct atomic_unit atomics;
    uint32_t next_mshr; /* its MSHRs are taken in turn */
};

/* A part of L2 with a cache of its own, which lies near some of the SMs. */
struct l2_partition {
    struct cache cache;
    struct l2_slice *slices;
    double link_until_ns;       /* data coming in from the others */
    double *mshr_free_ns;       /* when each MSHR of each slice comes free */
    struct cache_line uncached; /* stands for a line that is not kept */
};

struct partial_line {
    uint32_t number, set;
};

/* A ring of the lines that were left with a partly written sector. */
struct partial_writes {
    struct partial_line *lines;
    uint32_t capacity, next;
};

struct l2 {
    struct divisor partition_count, slices_per_partition;
    uint64_t access_bytes; /* the least that is read from DRAM */
    /* How long one of these keeps its slice, link or atomic unit busy. */
    double request_ns, read_sector_ns, write_sector_ns, link_sector_ns, atomic_ns, float_atomic_ns;
    double queue_ns; /* the longest wait for DRAM that a slice can queue; see stall_for_dram */
    /* The whole way from the SM and back, for a hit and a miss. */
    double hit_latency_ns, miss_latency_ns;
    double far_latency_ns, atomic_latency_ns; /* what another partition, and an atomic, add to that */
    double spread_ns;                         /* between the nearest slice and the farthest */
    struct l2_partition partitions[MAX_PARTITIONS];
    struct divisor interleave_lines;
    uint32_t home_shift; /* lines whose numbers differ only in this many low bits have one home */
    double wide_atomic_ratio, byte_mask_sectors;
    uint32_t misses_in_flight;
    bool is_ideal;      /* every lookup hits */
    bool keeps_nothing; /* it is ideal or bypassed, and so needs no lines */
    bool is_one_lookup; /* each request is one lookup: no short lines, and no prefetcher */
    uint8_t missed;     /* the sectors that lookups did not find at home, since this was cleared */
    struct partial_writes partial;
    bool spares_home; /* half of the reads from another partition leave no line at home; see l2_settle */
    struct dram dram;
    struct l2_undo *undo; /* NULL, except in the twin that serves untimed requests */
};

bool l2_init(struct l2 *l2, const struct arch *arch, uint8_t **storage, struct error *error);
void l2_free(struct l2 *l2);

/* Part of each latency is spent in the SM's clock domain. */
void l2_set_clock(struct l2 *l2, const struct arch *arch, double clock_hz);

/* Where a request goes. The set and slice are the same in every partition. */
struct l2_route {
    uint32_t set;
    uint16_t slice;
    uint8_t near, home; /* partitions: the SM's, and the line's */
};

struct l2_route l2_route_of(const struct l2 *l2, uint32_t partition, uint32_t line);

/* The host's cache is asked for a request's tags so many requests ahead, and a little later for the lines that they
 * point to. That changes no result. */
enum { TAGS_AHEAD = 16, LINES_AHEAD = 8 };

static inline void l2_prefetch_tags(const struct l2 *l2, struct l2_route route)
{
    cache_prefetch(&l2->partitions[route.near].cache, route.set);
    cache_prefetch(&l2->partitions[route.home].cache, route.set);
}

void l2_prefetch_lines(const struct l2 *l2, struct l2_route route, const struct request *request);

/* How much farther than the mean the slice is from a GPC; negative if nearer. No floor plan is published, so a hash of
 * the pair draws its distance evenly from the measured spread. */
static inline double l2_distance_ns(const struct l2 *l2, struct l2_route route, uint32_t gpc)
{
    double drawn = (route.slice + 11 * gpc) * GOLDEN_RATIO_BITS * 0x1p-32; /* from 0 to 1 */
    return (drawn - 0.5) * l2->spread_ns;
}

/* Gives the time at which the SM has its answer. Requests come in time order. */
double l2_serve(struct l2 *l2, struct l2_route route, const struct request *request, double now_ns);

/* How many lines it has taken in so far, copies in other partitions included. The count wraps. */
static inline uint32_t l2_allocations(const struct l2 *l2)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < l2->partition_count.value; i++)
        count += l2->partitions[i].cache.allocations;
    return count;
}

/* Whether a kernel's blocks stay put and fill all partitions, as `spares_home` assumes. */
static inline bool blocks_stay_on_all_sides(uint64_t block_count, uint64_t wave_blocks, uint32_t sm_count)
{
    return block_count <= wave_blocks && 2 * block_count > sm_count;
}

/* For --cache warm: after one pass over the kernels, changes L2 to what many passes would have left. */
void l2_settle(struct l2 *l2);

/* Leaves a line as a copy engine's read or write would, in no time. */
void l2_leave_line(struct l2 *l2, uint32_t line, bool is_written);

#endif
