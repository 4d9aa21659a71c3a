#include "archs/defaults.h"

#include "common/array.h"
#include "common/numbers.h"
#include "common/text.h"

#include <string.h>

enum { FIRST_WITH_DP4A = 61, VOLTA = 70, AMPERE = 80, ORIN = 87, HOPPER = 90 };

/* What the built-in cards of the same target have. */
bool default_value(const struct parameter *parameter, const struct arch *arch, struct value_text *value)
{
    uint32_t target = arch->target_sm;
    uint32_t dp4a_lanes = target >= VOLTA ? arch->pipes.imad.lanes : arch->pipes.fp32.lanes;
    const struct {
        const char *key;
        double value;
    } defaults[] = {
        {"sm.barriers", target >= HOPPER ? 2 * arch->sm.max_blocks : 0},
        {"pipes.dp4a_lanes", target >= FIRST_WITH_DP4A ? dp4a_lanes : 0},
        {"pipes.guard_latency", 0},
        {"l2.persisting_share", target >= AMPERE ? 0.625 : 0},
        {"l2.policy_window", target >= AMPERE ? 128 * MIB : 0},
        {"dram.ecc", false},
        {"cluster.blocks_per_sm", 8},
        {"cluster.lone_sms", 0},
        {"host.integrated", target == ORIN},
        {"peer.bandwidth", 0},
        {"power.sm_share", 0.46},
        {"power.l1_share", 0.04},
        {"power.l2_share", 0.05},
        {"energy.size_exponent", 0.25},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!strcmp(defaults[i].key, parameter->key)) {
            text_append(value->text, sizeof value->text, "%.10g%s", defaults[i].value,
                        parameter->type == PARAMETER_BANDWIDTH ? " B/s" : "");
            return true;
        }
    return false;
}
