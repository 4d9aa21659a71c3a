/* The L1s, L2 and DRAM rows of one GPU, followed for only one line in every few. Caches that are as many times smaller
 * treat those lines as the real ones treat all, so their traffic scales up. Nothing here keeps time. */
#ifndef MODEL_TRACE_SAMPLED_CACHES_H
#define MODEL_TRACE_SAMPLED_CACHES_H

#include "archs/arch.h"
#include "common/extent.h"

/* What a launch asks of the memory behind L1. */
enum traffic_part {
    TRAFFIC_L1_READ_BYTES, /* that loads ask for, and that they find there */
    TRAFFIC_L1_HIT_BYTES,
    TRAFFIC_L2_READ_BYTES,
    TRAFFIC_L2_READS,
    TRAFFIC_SLICE_NS,     /* that reads and the link's requests hold L2's slices */
    TRAFFIC_LINK_SECTORS, /* between partitions, with one for each address */
    TRAFFIC_DIRTIED_BYTES,
    TRAFFIC_DRAM_READ_BYTES,
    TRAFFIC_DRAM_WRITTEN_BYTES,
    TRAFFIC_DRAM_WRITES,
    TRAFFIC_ROWS,           /* that DRAM must open */
    TRAFFIC_SCATTERED_ROWS, /* of those, the ones for reads that follow no stream */
    /* The rest are counted for every line, since a few hot ones can decide them. */
    TRAFFIC_L2_WRITTEN_BYTES,
    TRAFFIC_L2_ATOMIC_BYTES,
    TRAFFIC_OUTBOUND_CYCLES, /* that writes and atomics hold the SMs' ports */
    TRAFFIC_LOOKUP_NS,       /* of the busiest slice, as are the next two; reads through L1 are left out */
    TRAFFIC_WRITE_NS,
    TRAFFIC_ATOMIC_NS,
    TRAFFIC_PART_COUNT,
    FIRST_DRAM_TRAFFIC = TRAFFIC_DRAM_READ_BYTES,
    LAST_DRAM_TRAFFIC = TRAFFIC_SCATTERED_ROWS
};

struct memory_traffic {
    double parts[TRAFFIC_PART_COUNT];
};

enum line_use { USE_READ, USE_READ_PAST_L1, USE_WRITE, USE_ATOMIC };

struct line_access {
    uint64_t line;
    uint32_t sm, words;
    uint8_t sectors, use;
    bool fetches_line; /* from DRAM, after a miss in L2 */
};

struct sampled_caches;

/* The less work a program has, the more of its lines are followed. NULL when memory ran out. */
struct sampled_caches *sampled_caches_create(const struct arch *arch, double warp_instructions);
void sampled_caches_free(struct sampled_caches *caches);

/* Empties the L1s, and gives them a size. */
void sampled_caches_begin_launch(struct sampled_caches *caches, uint64_t l1_bytes);

void sampled_caches_access(struct sampled_caches *caches, struct line_access access);
void sampled_caches_pass(struct sampled_caches *caches, const struct extent *extent);

/* Since the launch began. */
struct memory_traffic sampled_caches_traffic(const struct sampled_caches *caches);

double sampled_caches_held_share(struct sampled_caches *caches, const struct extent *extent);

#endif
