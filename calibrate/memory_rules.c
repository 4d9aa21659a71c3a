/* The parameters of the caches, the interconnect, DRAM and the bulk copies. */
#include "calibrate/rules.h"

#include "common/numbers.h"
#include "common/text.h"

#include <math.h>

enum { SECTOR_BYTES = 32 };
enum port_column { PORT_READS, PORT_WRITES };
enum atomic_column { ATOMIC_INT, ATOMIC_FLOAT };

static double per_cycle_to_gb_per_s(const struct evidence *e)
{
    return e->value * clock_ghz(e);
}

static double sectors_per_cycle(const struct evidence *e)
{
    return e->value / SECTOR_BYTES;
}

static double slice_requests_mhz(const struct evidence *e)
{
    return sectors_per_cycle(e) * clock_ghz(e) * 1e3 / e->arch->l2.slices;
}

/* After one SM has read some lines, an SM of another partition finds half of them near and half far. */
static double far_latency_ns(const struct evidence *e)
{
    double widest_cycles = NAN;
    for (int sm = 2; sm <= 8 && e->arch->l2.partitions > 1; sm += 2) {
        char name[96] = "";
        text_append(name, sizeof name, "latency.by_address/stride=4096/after_sm0_read/sm=%d", sm);
        const struct reading *row = readings_find(e->readings, name);
        widest_cycles = fmax(widest_cycles, reading_quantile(row, 0.75) - reading_quantile(row, 0.25));
    }
    return widest_cycles / clock_ghz(e);
}

/* Misses and atomics go to a line's home, which is another partition for some of them. */
static double less_far_share(const struct evidence *e)
{
    const struct arch *arch = e->arch;
    return e->value - duration_cycles(arch->l2.far_latency, arch->sm.clock_hz) * (1 - 1.0 / arch->l2.partitions);
}

static double beyond_l2_hit(const struct evidence *e, double cycles)
{
    return cycles - duration_cycles(e->arch->l2.cache.latency, e->arch->sm.clock_hz);
}

static double atomic_latency(const struct evidence *e)
{
    return beyond_l2_hit(e, less_far_share(e));
}

static double bulk_latency(const struct evidence *e)
{
    return beyond_l2_hit(e, e->value);
}

/* The simulator adds the waits for refresh itself. */
static double dram_latency(const struct evidence *e)
{
    double hz = e->arch->sm.clock_hz, refresh = duration_cycles(e->arch->dram.refresh_time, hz);
    return less_far_share(e) - refresh / duration_cycles(e->arch->dram.refresh_interval, hz) * refresh / 2;
}

static double inverse(const struct evidence *e)
{
    return 1 / e->value;
}

/* Over pure reads and pure writes. The step from the last size but one to the last leaves out the launch and what L2
 * absorbs. */
static double stream_efficiency(const struct evidence *e)
{
    const char *writes = "dram.stream/write4/repeated";
    double mib = other_reading(e, "dram.stream/mib", -1) - other_reading(e, "dram.stream/mib", -2);
    double us = e->value - reading_at(e->row, -2) + other_reading(e, writes, -1) - other_reading(e, writes, -2);
    return 2 * mib * (double)MIB / (us / 1e6) / e->arch->dram.bandwidth_bytes_per_s;
}

static double activate_interval_ns(const struct evidence *e)
{
    return e->arch->dram.channels / e->value;
}

const struct rule memory_rules[] = {
    {"l1.latency", "cycles", "l1.capacity/hit", 0, NULL},
    {"interconnect.sm_read", "", "l2.ports/sms=1/sectors=4", PORT_READS, NULL},
    {"interconnect.sm_write", "", "l2.ports/sms=1/sectors=4", PORT_WRITES, NULL},
    {"interconnect.sm_requests", "", "l2.ports/sms=1/sectors=1", PORT_READS, sectors_per_cycle},
    {"interconnect.gpc_read", "GB/s", "l2.gpc_ports/sms=10/sectors=4", PORT_READS, per_cycle_to_gb_per_s},
    {"interconnect.gpc_write", "GB/s", "l2.gpc_ports/gpcs=1/sectors=4", PORT_WRITES, per_cycle_to_gb_per_s},

    {"l2.latency", "cycles", "latency.chase/l2", 0, NULL},
    {"l2.far_latency", "ns", "latency.by_address/stride=4096/after_sm0_read/sm=2", 0, far_latency_ns},
    {"l2.bandwidth", "GB/s", "l2.ports/sms=all/sectors=4", PORT_READS, per_cycle_to_gb_per_s},
    {"l2.write_bandwidth", "GB/s", "l2.ports/sms=all/sectors=4", PORT_WRITES, per_cycle_to_gb_per_s},
    {"l2.request_rate", "MHz", "l2.ports/sms=all/sectors=1", PORT_READS, slice_requests_mhz},
    {"l2.atomic_latency", "cycles", "atomics.latency/add", 0, atomic_latency},
    {"l2.atomic_interval", "ns", "atomics.rate/sms=all/one_address_one_lane", ATOMIC_INT, inverse},
    {"l2.float_atomic_interval", "ns", "atomics.rate/sms=all/one_address_one_lane", ATOMIC_FLOAT, inverse},
    {"l2.fence_latency", "cycles", "atomics.latency/fence_gpu", 0, NULL},

    {"dram.latency", "cycles", "latency.chase/dram", 0, dram_latency},
    {"dram.efficiency", "", "dram.stream/read4/repeated", -1, stream_efficiency},
    {"dram.activate_interval", "ns", "dram.random/read/bytes=32", -1, activate_interval_ns},

    {"tma.latency", "cycles", "tma.latency/row_bytes=128/rows=2", 0, bulk_latency},
    {"tma.bandwidth", "", "tma.rate/sms=1/row_bytes=128/rows=256", 1, NULL},
    {"cluster.latency", "cycles", "cluster.steps/size=2/load_latency", 0, NULL},
    {"cluster.bandwidth", "", "cluster.steps/size=2/loads_alone_and_all", 0, NULL},
    {0},
};
