/* A GPU, as numbers. archs/parameters.c gives each field's key, unit, range and meaning. */
#ifndef ARCHS_ARCH_H
#define ARCHS_ARCH_H

#include <stdbool.h>
#include <stdint.h>

enum { ARCH_TEXT_BYTES = 64, ARCH_LIST_ITEMS = 32, MAX_WARPS_PER_SM = 64, MAX_SUB_CORES = 4, MAX_DRAM_STREAMS = 128 };

/* SM cycles plus nanoseconds: the second part stays as it is when the SM clock moves. */
struct duration {
    double cycles, ns;
};

static inline double duration_cycles(struct duration duration, double clock_hz)
{
    return duration.cycles + duration.ns * clock_hz * 1e-9;
}

static inline double duration_ns(struct duration duration, double clock_hz)
{
    return duration.ns + duration.cycles * 1e9 / clock_hz;
}

struct number_list {
    uint32_t count;
    uint64_t items[ARCH_LIST_ITEMS];
};

struct arch_sm {
    uint32_t count;
    double clock_hz;
    struct number_list gpc_sizes;
    uint32_t sub_cores, issue_width;
    char scheduler[ARCH_TEXT_BYTES];
    uint32_t max_warps, max_blocks, max_threads_per_block;
    uint32_t barriers; /* named barriers that resident blocks share; 0 if they never limit */
    uint32_t registers, max_registers_per_thread, register_unit, register_parts;
    uint32_t register_banks, register_ports, register_window_cycles;
    uint32_t branch_cycles, divergence_cycles, call_cycles;
    uint32_t barrier_cycles, barrier_cycles_per_warp;
};

struct arch_pipe {
    uint32_t lanes; /* results per SM and cycle */
    uint32_t latency_cycles;
};

enum { DP4A_PRODUCTS = 4 };

struct arch_pipes {
    struct arch_pipe fp32, imad, alu, fp16, fp64, sfu, convert, convert64, uniform;
    uint32_t dp4a_lanes;
    uint32_t special_register_cycles, shuffle_cycles, warp_reduce_cycles, guard_cycles, source_read_cycles;
    uint32_t special_register_interval_cycles, branch_interval_cycles;
    uint32_t queue_depth;
    bool alu_shares_fp32, fp16_in_halves;
};

/* Rates are dense multiply-adds per SM and cycle; 0 where the card lacks the type. */
struct arch_tensor {
    uint32_t fp16, fp16_fp32_sum, bf16, tf32, fp8, int8, fp64;
    double mma_efficiency;
    uint32_t latency_cycles, fp64_least_cycles;
    bool has_wgmma;
    uint32_t wgmma_latency_cycles, wgmma_queue_depth;
};

struct arch_shared {
    uint64_t size_bytes, max_per_block_bytes, unit_bytes, reserved_bytes, spare_carveout_bytes;
    struct number_list carveouts_bytes;
    uint32_t banks;
    bool has_wide_banks;
    uint32_t least_cycles;
    uint32_t latency_cycles;
    uint32_t atomic_cycles;
    bool atomics_by_lock;
    uint32_t mbarrier_cycles;
};

struct arch_cache {
    uint64_t size_bytes, line_bytes, sector_bytes;
    uint32_t ways, prefetch_lines;
    char replacement[ARCH_TEXT_BYTES], index[ARCH_TEXT_BYTES], write_policy[ARCH_TEXT_BYTES];
    bool allocates_on_write, is_bypassed, is_ideal;
    struct duration latency;
};

enum { REQUEST_BYTES = 128 }; /* the aligned piece of memory into which a warp's lanes coalesce */

/* A cache's size is a multiple of this: one set, or with short lines, one for each line of a request. */
static inline uint64_t cache_size_step_bytes(const struct arch_cache *cache)
{
    return cache->ways * (cache->line_bytes > REQUEST_BYTES ? cache->line_bytes : (uint64_t)REQUEST_BYTES);
}

struct arch_l1 {
    struct arch_cache cache;
    bool includes_shared;
    uint64_t reserved_bytes, fetch_bytes;
    bool caches_global;
    uint32_t bytes_per_cycle;
    uint32_t tags_per_cycle, lookup_cycles, least_cycles;
    uint32_t queue_depth;
    uint32_t address_cycles, source_read_cycles, pass_cycles, narrow_passes, store_address_passes;
    double narrow_pass_cycles, share_beside_wgmma, texture_latency_ratio;
    uint32_t misses_in_flight, writes_in_flight;
    uint32_t merged_writes, drain_cycles;
};

struct arch_fetch {
    uint64_t l0_bytes, l1_bytes, launch_bytes;
    uint32_t l1_ways, l1_cycles, jump_ratio, prefetch_lines, misses_in_flight;
    uint64_t constant_bytes;
    uint32_t constant_ways, constant_interval_cycles;
    uint32_t constant_cycles, constant_miss_cycles, constant_miss_interval_cycles;
};

struct arch_interconnect {
    double sm_read_bytes_per_cycle, sm_write_bytes_per_cycle, sm_requests_per_cycle;
    double gpc_read_bytes_per_s, gpc_write_bytes_per_s;
    uint32_t merged_reads;
    bool is_ideal;
};

struct arch_l2 {
    struct arch_cache cache;
    uint32_t slices, partitions, misses_in_flight;
    uint64_t interleave_bytes, home_interleave_bytes, partial_bytes;
    double byte_mask_sectors, wide_atomic_ratio, fence_interval_ratio, poll_latency_ratio;
    double persisting_share;
    uint64_t policy_window_bytes;
    double read_bytes_per_s, write_bytes_per_s, link_bytes_per_s, requests_per_s;
    struct duration latency_spread, far_latency, atomic_latency, atomic_interval, float_atomic_interval, fence_latency;
};

struct arch_dram {
    uint64_t size_bytes;
    double reserved_share;
    uint64_t context_bytes_per_thread;
    double bandwidth_bytes_per_s;
    struct duration latency;
    uint32_t bus_bits, channels, banks;
    uint64_t access_bytes, row_bytes;
    double efficiency;
    struct duration row_cycle, activate_interval, turnaround, queue_time;
    struct duration refresh_interval, refresh_time, reorder_time, scatter_time, load_window;
    double mixed_reorder_ratio, reorder_max_load;
    uint64_t stream_bytes;
    uint32_t streams, write_batch;
    bool has_ecc, is_ideal;
};

/* The memory that CUDA reports as the card's total, in its pages of 64 KiB. */
static inline uint64_t dram_visible_bytes(const struct arch_dram *dram)
{
    uint64_t reserved_bytes = (uint64_t)((double)dram->size_bytes * dram->reserved_share);
    return (dram->size_bytes - reserved_bytes) & ~UINT64_C(0xffff);
}

struct arch_tma {
    bool is_present;
    struct duration latency;
    double requests_per_cycle, bytes_per_cycle, spare_share;
    uint32_t requests_in_flight;
};

struct arch_cluster {
    uint32_t max_blocks, blocks_per_sm, lone_sms;
    struct duration latency;
    double bytes_per_cycle;
};

struct arch_launch {
    struct duration latency, end_latency, new_code_latency, gap, graph_gap;
    struct duration device_latency, device_gap, device_interval;
    struct duration block_interval, sm_block_interval, block_latency;
    double warp_interval_cycles, warp_release_cycles;
    uint32_t tpcs_per_turn, cluster_extra_intervals;
};

struct arch_host {
    struct duration launch_cost, copy_cost, wait_cost, copy_latency, engine_gap;
    double pinned_bytes_per_s, pageable_bytes_per_s, duplex_gain;
    uint64_t copy_residue_bytes;
    uint32_t copy_engines;
    bool is_integrated;
};

struct arch_peer {
    double bytes_per_s;
};

struct arch_clock {
    bool is_pinned;
    double onset_droop, tensor_step, tensor_sag, tensor_droop, droop_threshold;
    struct duration onset_time, regulator_time, step_hold_time, sag_time, droop_time;
};

struct arch_power {
    double limit_w, active_w;
    struct duration window;
    double clock_headroom, voltage_exponent;
    double sm_share, l1_share, l2_share; /* of active_w; the rest is the board and its DRAM */
};

/* With random data. A byte from DRAM costs all three levels. */
struct arch_energy {
    double fp32_pj_per_flop, fp64_pj_per_flop, tensor_pj_per_flop;
    double l1_pj_per_byte, l2_pj_per_byte, dram_pj_per_byte;
    double issue_share, integer_ratio, fp16_ratio, sfu_ratio; /* of an FP32 multiply-add */
    double size_exponent;
};

/* The values of `power` and `energy` that follow a card's size and voltage. */
enum price { PRICE_STATIC, PRICE_FP32, PRICE_FP64, PRICE_TENSOR, PRICE_L1, PRICE_L2, PRICE_COUNT };

/* What those prices depend on. */
struct design_point {
    double sm_count, clock_hz;
    double l1_bytes, shared_bytes, l2_bytes; /* shared_bytes is 0 where it is part of L1 */
};

/* The card before anything was changed: see archs/stock.h. No key sets it. */
struct arch_stock {
    char name[ARCH_TEXT_BYTES]; /* of a built-in card, or "" */
    uint64_t digest;            /* of the values for which `evidence` holds */
    struct design_point point;
    struct design_point priced_at[PRICE_COUNT]; /* where each price holds as it is written */
};

/* The vendor's libraries for this card, as the analytic model needs them. */
struct arch_library {
    uint32_t stages, least_tile, thin_passes;
    bool splits_k, stages_winograd, skips_strides, keeps_rows;
};

/* A processor that only the analytic model knows. With threads, it is a CPU or TPU, and an SM stands for a core. */
struct arch_baseline {
    bool is_analytic_only;
    uint32_t threads, vector_bits, vector_units, matrix_size;
};

struct arch {
    char name[ARCH_TEXT_BYTES];       /* "h100-sxm" */
    char title[ARCH_TEXT_BYTES];      /* "NVIDIA H100 SXM" */
    char generation[ARCH_TEXT_BYTES]; /* only for showing */
    char evidence[ARCH_TEXT_BYTES];   /* likewise */
    uint32_t target_sm;               /* 90 */
    struct arch_sm sm;
    struct arch_pipes pipes;
    struct arch_tensor tensor;
    struct arch_shared shared;
    struct arch_l1 l1;
    struct arch_fetch fetch;
    struct arch_interconnect interconnect;
    struct arch_l2 l2;
    struct arch_dram dram;
    struct arch_tma tma;
    struct arch_cluster cluster;
    struct arch_launch launch;
    struct arch_host host;
    struct arch_peer peer;
    struct arch_clock clock;
    struct arch_power power;
    struct arch_energy energy;
    struct arch_stock stock;
    struct arch_library library;
    struct arch_baseline baseline;
};

#endif
