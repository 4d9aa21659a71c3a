/* The parameters of launches, blocks and the host. */
#include "calibrate/rules.h"

/* What the simulator itself spends on a block that only exits. */
static const double EMPTY_BLOCK_CYCLES = 30;

/* Nothing tells the start of an empty kernel from its end, so the base's end stays. */
static double start_latency_ns(const struct evidence *e)
{
    return e->value * 1e3 - EMPTY_BLOCK_CYCLES / clock_ghz(e) -
           duration_ns(e->arch->launch.end_latency, e->arch->sm.clock_hz);
}

static double block_interval_ns(const struct evidence *e, const struct reading *row)
{
    double blocks = other_reading(e, "launch.empty/blocks", -1) - other_reading(e, "launch.empty/blocks", -2);
    return (reading_at(row, -1) - reading_at(row, -2)) * 1e3 / blocks;
}

static double gpu_block_interval_ns(const struct evidence *e)
{
    return block_interval_ns(e, e->row);
}

/* With one block to an SM, each takes a whole turnover. */
static double turnover_cycles(const struct evidence *e, const char *row)
{
    return block_interval_ns(e, readings_find(e->readings, row)) * e->arch->sm.count * clock_ghz(e);
}

static double turnover_per_warp(const struct evidence *e)
{
    return (turnover_cycles(e, "launch.empty/threads=1024/one_to_an_sm") -
            turnover_cycles(e, "launch.empty/threads=128/one_to_an_sm")) /
           (32 - 4);
}

static double warp_release_cycles(const struct evidence *e)
{
    return turnover_per_warp(e) - e->arch->launch.warp_interval_cycles;
}

static double block_latency_cycles(const struct evidence *e)
{
    return turnover_cycles(e, e->row->name) - 4 * turnover_per_warp(e) - EMPTY_BLOCK_CYCLES;
}

/* The simulator gives a kernel the same duration in a graph, so what it saves there comes off the gap. */
static double graph_gap_us(const struct evidence *e)
{
    return e->value + other_reading(e, "launch.gaps/graph/copy_blocks=1/duration", 0) -
           other_reading(e, "launch.gaps/stream/copy_blocks=1/duration", 0);
}

/* Over both directions, for the largest copy. */
static double link_gb_per_s(const struct evidence *e, const char *way_back)
{
    return 2 * other_reading(e, "copy.duration/bytes", -1) / (e->value + other_reading(e, way_back, -1)) / 1e3;
}

static double pinned_gb_per_s(const struct evidence *e)
{
    return link_gb_per_s(e, "copy.duration/device_to_pinned");
}

static double pageable_gb_per_s(const struct evidence *e)
{
    return link_gb_per_s(e, "copy.duration/device_to_pageable");
}

const struct rule launch_rules[] = {
    {"launch.latency", "ns", "launch.empty/threads=256", 2, start_latency_ns},
    {"launch.gap", "us", "launch.gaps/stream/copy_blocks=1/gap", 0, NULL},
    {"launch.graph_gap", "us", "launch.gaps/graph/copy_blocks=1/gap", 0, graph_gap_us},
    {"launch.block_interval", "ns", "launch.empty/threads=32", -1, gpu_block_interval_ns},
    {"launch.block_latency", "cycles", "launch.empty/threads=128/one_to_an_sm", -1, block_latency_cycles},
    {"launch.warp_release", "", "launch.empty/threads=1024/one_to_an_sm", -1, warp_release_cycles},
    {"host.launch_cost", "us", "launch.host/enqueue", 0, NULL},
    {"host.copy_latency", "us", "copy.duration/device_to_device", 0, NULL},
    {"host.pinned_bandwidth", "GB/s", "copy.duration/pinned_to_device", -1, pinned_gb_per_s},
    {"host.pageable_bandwidth", "GB/s", "copy.duration/pageable_to_device", -1, pageable_gb_per_s},
    {0},
};
