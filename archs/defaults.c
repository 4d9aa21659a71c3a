#include "archs/defaults.h"

#include "common/array.h"
#include "common/numbers.h"
#include "common/target.h"
#include "common/text.h"

#include <string.h>

enum { FIRST_WITH_DP4A = 61, VOLTA = 70, AMPERE = 80, ORIN = 87 };

static const char *unit_of(const struct parameter *parameter)
{
    return parameter->type == PARAMETER_BANDWIDTH ? " B/s" : parameter->type == PARAMETER_DURATION ? " ns" : "";
}

/* What the built-in cards of the same target have. */
bool default_value(const struct parameter *parameter, const struct arch *arch, struct value_text *value)
{
    uint32_t target = arch->target_sm;
    uint32_t dp4a_lanes = target >= VOLTA ? arch->pipes.imad.lanes : arch->pipes.fp32.lanes;
    const struct {
        const char *key;
        double value;
    } defaults[] = {
        {"sm.barriers", target_has(target, TARGET_CLUSTERS) ? 2 * arch->sm.max_blocks : 0},
        {"pipes.dp4a_lanes", target >= FIRST_WITH_DP4A ? dp4a_lanes : 0},
        {"pipes.guard_latency", 0},
        {"l2.persisting_share", target >= AMPERE ? 0.625 : 0},
        {"l2.policy_window", target >= AMPERE ? 128 * MIB : 0},
        {"dram.ecc", false},
        {"dram.reserved_share", 0.0085},
        {"dram.context_per_thread", 2 * KIB},
        {"cluster.blocks_per_sm", 8},
        {"cluster.lone_sms", 0},
        {"host.integrated", target == ORIN},
        {"peer.bandwidth", 0},
        {"power.sm_share", 0.46},
        {"power.l1_share", 0.04},
        {"power.l2_share", 0.05},
        {"energy.size_exponent", 0.25},
        /* Release 0.1.0 had these built in, for every card. */
        {"sm.register_window", 3},
        {"pipes.source_read_latency", 6},
        {"pipes.special_register_interval", 8},
        {"pipes.branch_interval", 2},
        {"tensor.fp64_least_interval", 16},
        {"l1.address_interval", 4},
        {"l1.source_read_latency", 10},
        {"l1.pass_latency", 2},
        {"l1.narrow_passes", 2},
        {"l1.store_address_passes", 1},
        {"l1.narrow_pass_interval", 1.25},
        {"l1.share_beside_wgmma", 0.1},
        {"l1.texture_latency_ratio", 2.0},
        {"fetch.l1_ways", 16},
        {"fetch.jump_latency_ratio", 2},
        {"fetch.misses_in_flight", 64},
        {"fetch.constant_ways", 4},
        {"fetch.constant_interval", 2},
        {"l2.home_interleave", 4 * KIB},
        {"l2.byte_mask_sectors", 0.5},
        {"l2.wide_atomic_ratio", 1.6},
        {"l2.fence_interval_ratio", 0.6666667},
        {"l2.poll_latency_ratio", 1.5},
        {"dram.mixed_reorder_ratio", 2.0},
        {"dram.reorder_max_load", 0.9},
        {"dram.load_window", 400},
        {"dram.streams", 32},
        {"dram.stream_size", MIB},
        {"tma.spare_share", 0.35},
        {"launch.tpcs_per_turn", 4},
        {"launch.cluster_extra_intervals", 1},
        {"clock.onset_time", 375},
        {"clock.regulator_time", 15000},
        {"clock.step_hold_time", 3500},
        {"clock.sag_time", 1500},
        {"clock.droop_time", 60000},
        {"power.window", 1e8},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!strcmp(defaults[i].key, parameter->key)) {
            text_append(value->text, sizeof value->text, "%.10g%s", defaults[i].value, unit_of(parameter));
            return true;
        }
    return false;
}
