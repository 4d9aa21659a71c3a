#include "sim/memory/dram.h"

#include "sim/memory/cache.h"
#include "sim/memory/resource.h"

#include <math.h>
#include <stdlib.h>

bool dram_init(struct dram *dram, const struct arch *arch, struct error *error)
{
    const struct arch_dram *config = &arch->dram;
    double channel_bytes_per_ns = config->bandwidth_bytes_per_s * 1e-9 * config->efficiency / config->channels;
    *dram = (struct dram){
        .channel_count = divisor_of(config->channels),
        .banks_per_channel = divisor_of(config->banks),
        .row_lines = divisor_of((uint32_t)(config->row_bytes / LINE_BYTES)),
        .write_batch = config->write_batch,
        .sector_ns = SECTOR_BYTES / channel_bytes_per_ns,
        .row_cycle_ns = duration_ns(config->row_cycle, arch->sm.clock_hz),
        .activate_ns = duration_ns(config->activate_interval, arch->sm.clock_hz),
        .turnaround_ns = duration_ns(config->turnaround, arch->sm.clock_hz),
        .refresh_interval_ns = duration_ns(config->refresh_interval, arch->sm.clock_hz),
        .refresh_ns = duration_ns(config->refresh_time, arch->sm.clock_hz),
        .scatter_ns = duration_ns(config->scatter_time, arch->sm.clock_hz),
        .reorder_ns = duration_ns(config->reorder_time, arch->sm.clock_hz),
        .load_window_ns = duration_ns(config->load_window, arch->sm.clock_hz),
        .max_load = config->reorder_max_load,
        .mixed_reorder_ratio = config->mixed_reorder_ratio,
        .stream_count = divisor_of(config->streams),
        .stream_lines = divisor_of((uint32_t)(config->stream_bytes / LINE_BYTES)),
        .channels = calloc(config->channels, sizeof *dram->channels),
        .banks = calloc((size_t)config->channels * config->banks, sizeof *dram->banks),
    };
    return (dram->channels && dram->banks) || fail_out_of_memory(error);
}

void dram_free(struct dram *dram)
{
    free(dram->channels);
    free(dram->banks);
}

/* The controller serves open rows and batches of writes first. That is not replayed: a read's wait for its turn grows
 * with the load as in any queue, by load / (1 - load). */
void dram_update_load(struct dram *dram, double now_ns)
{
    double all_ns = dram->recent_read_ns + dram->recent_write_ns;
    double kept = exp((dram->recent_at_ns - now_ns) / dram->load_window_ns);
    double load = fmin(all_ns * kept / (dram->load_window_ns * dram->channel_count.value), dram->max_load);
    double reads_only_delay_ns = dram->reorder_ns * load / (1 - load);
    double mix = all_ns > 0 ? fmin(1, 2 * dram->recent_write_ns / all_ns) : 0; /* 1 with as many writes as reads */
    double mix_factor = 1 + (dram->mixed_reorder_ratio - 1) * mix;
    dram->mean_delay_ns = reads_only_delay_ns * mix_factor;
    dram->recent_read_ns *= kept;
    dram->recent_write_ns *= kept;
    dram->recent_at_ns = now_ns;
}

/* A row's place in the refresh cycle, and its luck in the queue, are drawn from a hash of its number. So lines that
 * travel together stay together, and every run gives the same result. */
double dram_read_delay_ns(const struct dram *dram, uint32_t line, double now_ns)
{
    uint64_t bits = mix_bits(quotient_of(line, dram->row_lines));
    double refreshes = now_ns / dram->refresh_interval_ns + (double)(uint16_t)bits / UINT16_MAX;
    double since_refresh_ns = (refreshes - (double)(int64_t)refreshes) * dram->refresh_interval_ns;
    double reorder_ns =
        2 * dram->mean_delay_ns * (double)(uint16_t)(bits >> 16) / UINT16_MAX; /* up to twice the mean */
    return later(dram->refresh_ns - since_refresh_ns, 0) + reorder_ns;
}

/* Where a line lies. */
struct location {
    struct dram_channel *channel;
    struct dram_bank *bank;
    uint32_t row;
};

static inline struct location location_of(const struct dram *dram, uint32_t line)
{
    uint32_t row = quotient_of(line, dram->row_lines), channel = spread_evenly(row, dram->channel_count);
    uint32_t bank = spread_evenly(quotient_of(row, dram->channel_count), dram->banks_per_channel);
    return (struct location){&dram->channels[channel],
                             &dram->banks[(size_t)channel * dram->banks_per_channel.value + bank], row};
}

void dram_prefetch(const struct dram *dram, uint32_t line)
{
    host_prefetch(location_of(dram, line).bank);
}

void dram_close_row(struct dram *dram, uint32_t line)
{
    location_of(dram, line).bank->open_row = NO_LINE;
}

/* A row that is not open must be activated, for which both its bank and its channel have a least interval. Gives the
 * wait. */
static inline double open_row(const struct dram *dram, struct location location, double now_ns, struct tally *tally)
{
    if (location.bank->open_row == location.row)
        return 0;
    location.bank->open_row = location.row;
    tally->activate_ns += dram->activate_ns;
    return later(resource_take(&location.bank->busy_until_ns, now_ns, dram->row_cycle_ns),
                 resource_take(&location.channel->activate_until_ns, now_ns, dram->activate_ns));
}

/* Addresses are mapped so that a sequential stream takes the banks in a good order. A read that belongs to no recent
 * stream and must open its row has no such luck, and holds the bus for this much longer. */
static double scatter_ns(struct dram *dram, uint32_t line, struct location location)
{
    uint32_t page = quotient_of(line, dram->stream_lines),
             *recent = &dram->stream_pages[spread_evenly(page, dram->stream_count)];
    bool is_scattered = *recent != page && location.bank->open_row != location.row;
    *recent = page;
    return is_scattered ? dram->scatter_ns : 0;
}

double dram_read(struct dram *dram, uint32_t line, unsigned sector_count, double now_ns, struct tally *tally)
{
    struct location location = location_of(dram, line);
    struct dram_channel *channel = location.channel;
    double hold_ns = sector_count * dram->sector_ns + scatter_ns(dram, line, location);
    channel->has_reads = true;
    dram->recent_read_ns += hold_ns;
    tally->counts[COUNTER_DRAM_READ_BYTES] += (uint64_t)sector_count * SECTOR_BYTES;
    tally->dram_ns += hold_ns;
    return later(open_row(dram, location, now_ns, tally), resource_take(&channel->bus_until_ns, now_ns, hold_ns));
}

/* The bus takes time to turn between reading and writing, so the controller gathers writes into batches. Each batch
 * pays that time once. */
double dram_write(struct dram *dram, uint32_t line, unsigned sector_count, double now_ns, struct tally *tally)
{
    struct location location = location_of(dram, line);
    struct dram_channel *channel = location.channel;
    double hold_ns = sector_count * dram->sector_ns;
    if (++channel->batched_writes >= dram->write_batch) {
        hold_ns += channel->has_reads ? dram->turnaround_ns : 0;
        channel->activate_until_ns += dram->turnaround_ns;
        channel->batched_writes = 0;
        channel->has_reads = false;
    }
    dram->recent_write_ns += hold_ns;
    tally->counts[COUNTER_DRAM_WRITE_BYTES] += (uint64_t)sector_count * SECTOR_BYTES;
    tally->dram_ns += hold_ns;
    return later(open_row(dram, location, now_ns, tally), resource_take(&channel->bus_until_ns, now_ns, hold_ns));
}
