#include "cli/sweep/points.h"

#include "archs/stock.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "sim/config.h"

#include <math.h>
#include <string.h>

enum { MAX_NUDGED_KEYS = 7 };
static const double NUDGE = 1.25;

/* Keys that a designer would change together share a row. */
static const struct nudge {
    const char *part;
    bool is_better_lower;
    const char *keys[MAX_NUDGED_KEYS];
} nudges[] = {
    {"SM clock", false, {"sm.clock"}},
    {"Number of SMs", false, {"sm.count"}},
    {"Registers", false, {"sm.registers"}},
    {"Warp slots", false, {"sm.max_warps"}},
    {"Block slots", false, {"sm.max_blocks"}},
    {"FP32 throughput", false, {"pipes.fp32.lanes"}},
    {"FP32 latency", true, {"pipes.fp32.latency"}},
    {"Integer throughput", false, {"pipes.alu.lanes", "pipes.imad.lanes"}},
    {"FP16 throughput", false, {"pipes.fp16.lanes"}},
    {"FP64 throughput", false, {"pipes.fp64.lanes"}},
    {"Special functions", false, {"pipes.sfu.lanes"}},
    {"Tensor cores",
     false,
     {"tensor.fp16", "tensor.fp16_fp32_sum", "tensor.bf16", "tensor.tf32", "tensor.fp8", "tensor.int8", "tensor.fp64"}},
    {"Shared-memory banks", false, {"shared.banks"}},
    {"Shared-memory latency", true, {"shared.latency"}},
    {"L1 size", false, {"l1.size"}},
    {"L1 bandwidth", false, {"l1.bandwidth", "l1.tags_per_cycle"}},
    {"L1 latency", true, {"l1.latency"}},
    {"Misses in flight", false, {"l1.misses_in_flight", "l2.misses_in_flight"}},
    {"Interconnect",
     false,
     {"interconnect.sm_read", "interconnect.sm_write", "interconnect.gpc_read", "interconnect.gpc_write"}},
    {"L2 size", false, {"l2.size"}},
    {"L2 bandwidth", false, {"l2.bandwidth", "l2.write_bandwidth", "l2.link_bandwidth", "l2.request_rate"}},
    {"L2 latency", true, {"l2.latency"}},
    {"Atomics", true, {"l2.atomic_interval", "l2.float_atomic_interval"}},
    {"DRAM bandwidth", false, {"dram.bandwidth"}},
    {"DRAM latency", true, {"dram.latency"}},
    {"Launch latency", true, {"launch.latency", "launch.end_latency"}},
    {"Starting blocks", true, {"launch.block_interval", "launch.sm_block_interval", "launch.block_latency"}},
};

static struct card *borrow_card(const struct card *base)
{
    size_t origin_bytes = parameter_count * sizeof *base->origins;
    struct card *card = allocated(malloc(sizeof *card + origin_bytes));
    *card = (struct card){base->arch, memcpy(card + 1, base->origins, origin_bytes), base->run_engines};
    return card;
}

static bool change(struct points *points, struct card *card, const struct parameter *parameter, const char *value,
                   bool is_factor)
{
    struct error refused;
    struct origin origin = card_option_origin(card, parameter);
    if (!parameter_parse(parameter, value, &card->arch, &refused))
        return false;
    origin.place = VARY_PLACE;
    origin.comment = allocated(strdup(value));
    origin.turn = UINT_MAX;
    origin.is_factor = is_factor;
    push_or_exit(&points->texts, origin.comment);
    card->origins[parameter - parameters] = origin;
    stock_follow_option(card, VARY_PLACE);
    return true;
}

static void add_point(struct points *points, const struct prediction *base, const struct card *card,
                      const char *nudged_part)
{
    struct prediction point = {card, base->input, base->trace, .nudged_part = nudged_part};
    struct error error;
    if (base->failure || !sim_check_card(card, &error))
        prediction_fail(&point, base->failure ? base->failure : error.message);
    push_or_exit(&points->predictions, point);
}

void points_add_grid(struct points *points, const struct prediction *base, const struct grid *grid)
{
    size_t count = 1;
    for (size_t i = 0; i < grid->axis_count; i++)
        count *= grid->axes[i].values.count;
    for (size_t point = 0; point < count; point++) {
        struct card *card = borrow_card(base->card);
        size_t stride = count;
        for (const struct axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
            stride /= axis->values.count;
            const char *text = axis->values.items[point / stride % axis->values.count].text;
            double factor;
            change(points, card, axis->parameter, value_on(&card->arch, axis->parameter, text).text,
                   read_factor(text, &factor));
        }
        add_point(points, base, card, NULL);
    }
}

/* NULL if no engine that times the card's points reads the key. */
static const struct parameter *find_if_read(const struct card *card, const char *key)
{
    struct error unknown;
    const struct parameter *parameter = parameter_find(key, &unknown);
    return parameter && parameter->engines & sweep_engines(card) ? parameter : NULL;
}

/* False where the key is not read, or its value is too small to move, or at its limit. */
static bool nudge_key(struct points *points, struct card *card, const char *key, double factor)
{
    const struct parameter *parameter = find_if_read(card, key);
    if (!parameter)
        return false;
    struct value_text value = parameter_blend(parameter, &card->arch, factor, &card->arch, 0);
    if (!strcmp(value.text, parameter_blend(parameter, &card->arch, 1, &card->arch, 0).text))
        return false;
    return change(points, card, parameter, value.text, true);
}

void points_add_nudges(struct points *points, const struct prediction *base)
{
    add_point(points, base, borrow_card(base->card), NULL);
    for (const struct nudge *nudge = nudges; !base->failure && nudge < nudges + COUNT_OF(nudges); nudge++) {
        struct card *card = borrow_card(base->card);
        bool has_changed = false;
        for (size_t i = 0; i < MAX_NUDGED_KEYS && nudge->keys[i]; i++)
            has_changed |= nudge_key(points, card, nudge->keys[i], nudge->is_better_lower ? 1 / NUDGE : NUDGE);
        if (has_changed)
            add_point(points, base, card, nudge->part);
        else
            free(card);
    }
}

struct value_text describe_unread_parts(const struct card *card)
{
    struct value_text parts = {""};
    for (const struct nudge *nudge = nudges; nudge < nudges + COUNT_OF(nudges); nudge++) {
        bool is_read = false;
        for (size_t i = 0; i < MAX_NUDGED_KEYS && nudge->keys[i]; i++)
            is_read |= find_if_read(card, nudge->keys[i]) != NULL;
        if (!is_read)
            text_append(parts.text, sizeof parts.text, "%s%s", *parts.text ? ", " : "", nudge->part);
    }
    return parts;
}

void points_add_l2_sizes(struct points *points, const struct prediction *base)
{
    for (int doublings = -6; doublings <= 2; doublings += doublings < -2 ? 2 : 1) {
        struct card *card = borrow_card(base->card);
        if (nudge_key(points, card, "l2.size", ldexp(1, doublings)) || doublings == 0)
            add_point(points, base, card, NULL);
        else
            free(card);
    }
}

void points_free(struct points *points)
{
    for (size_t i = 0; i < points->predictions.count; i++) {
        free((struct card *)points->predictions.items[i].card);
        prediction_free(&points->predictions.items[i]);
    }
    for (size_t i = 0; i < points->texts.count; i++)
        free(points->texts.items[i]);
    array_free(&points->predictions);
    array_free(&points->texts);
}
