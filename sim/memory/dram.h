/* DRAM channels: a data bus, banks with an open row, and a limit on how fast rows open. */
#ifndef SIM_MEMORY_DRAM_H
#define SIM_MEMORY_DRAM_H

#include "archs/arch.h"
#include "common/divisor.h"
#include "common/error.h"
#include "sim/tally.h"

struct dram_bank {
    double busy_until_ns;
    uint32_t open_row;
};

struct dram_channel {
    double bus_until_ns, activate_until_ns;
    bool has_reads; /* since the last batch of writes */
    uint32_t batched_writes;
};

struct dram {
    struct divisor channel_count, banks_per_channel, row_lines, stream_count, stream_lines;
    uint32_t write_batch;
    double sector_ns, row_cycle_ns, activate_ns, turnaround_ns;
    double refresh_interval_ns, refresh_ns, reorder_ns, scatter_ns;
    double load_window_ns, max_load, mixed_reorder_ratio;
    uint32_t stream_pages[MAX_DRAM_STREAMS]; /* the stretches of addresses that were read lately; see scatter_ns */
    /* Bus time asked for lately, fading with age; and the mean delay that follows from it. */
    double recent_read_ns, recent_write_ns, recent_at_ns, mean_delay_ns;
    struct dram_channel *channels;
    struct dram_bank *banks;
};

bool dram_init(struct dram *dram, const struct arch *arch, struct error *error);
void dram_free(struct dram *dram);

/* Asks the host for what an access to the line will need. */
void dram_prefetch(const struct dram *dram, uint32_t line);

/* The next access to the line's row must open it again. */
void dram_close_row(struct dram *dram, uint32_t line);

/* Works out the delay of reordering from the recent load. Call it between quanta. */
void dram_update_load(struct dram *dram, double now_ns);

/* What refresh and reordering add to the wait that dram_read gives. They cost no bandwidth here. */
double dram_read_delay_ns(const struct dram *dram, uint32_t line, double now_ns);

/* Both give the time spent waiting, beyond an idle channel's latency. */
double dram_read(struct dram *dram, uint32_t line, unsigned sector_count, double now_ns, struct tally *tally);
double dram_write(struct dram *dram, uint32_t line, unsigned sector_count, double now_ns, struct tally *tally);

#endif
