#include "calibrate/calibrate.h"

#include "archs/catalog.h"
#include "archs/values.h"
#include "calibrate/rules.h"
#include "common/text.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

enum { SIGNIFICANT_DIGITS = 3 };

static double property(const struct readings *readings, const char *name)
{
    char row[64] = "";
    text_append(row, sizeof row, "card.properties/%s", name);
    return reading_at(readings_find(readings, row), 0);
}

/* The architecture counts far more than the size. */
static double unlikeness(const struct arch *arch, const struct readings *readings)
{
    double target = property(readings, "generation");
    double generations = fabs(floor(arch->target_sm / 10.0) - floor(target / 10));
    double sm_distance = fabs(log(arch->sm.count / property(readings, "sms")));
    double l2_distance = fabs(log((double)arch->l2.cache.size_bytes / property(readings, "l2")));
    return 1000 * generations + 10 * fabs(arch->target_sm - target) + sm_distance + fmax(l2_distance, 0);
}

static bool load_nearest_card(const struct readings *readings, struct card *card, struct error *error)
{
    struct card_list list = {0};
    bool is_loaded = card_list_load("all", &list, error);
    const struct card *nearest = list.cards.items;
    for (size_t i = 0; is_loaded && i < list.cards.count; i++)
        if (unlikeness(&list.cards.items[i].arch, readings) < unlikeness(&nearest->arch, readings))
            nearest = &list.cards.items[i];
    is_loaded = is_loaded && card_load(nearest->arch.name, card, error);
    card_list_free(&list);
    return is_loaded;
}

static bool load_base(const struct readings *readings, const char *base, struct calibration *calibration,
                      struct error *error)
{
    struct error unknown;
    const struct builtin_config *same = base ? NULL : catalog_card(calibration->device, &unknown);
    if (base || same)
        return card_load(base ? base : same->name, &calibration->card, error);
    return load_nearest_card(readings, &calibration->card, error);
}

/* A measurement has no more digits to give, but a whole number stays whole. */
static struct short_text rounded(double value)
{
    double scale = value > 0 ? fmax(1, pow(10, SIGNIFICANT_DIGITS - 1 - floor(log10(value)))) : 1;
    return format_plain(round(value * scale) / scale);
}

/* One clock cannot show which part of a latency follows it, so a duration keeps the split that the base has. */
static struct value_text spell(const struct rule *rule, const struct parameter *parameter, const struct arch *arch,
                               double value)
{
    struct value_text spelt = {""};
    if (parameter->type == PARAMETER_DURATION && !strcmp(rule->unit, "cycles")) {
        const struct duration *old = (const void *)((const char *)arch + parameter->offset);
        double cycles = old->ns > 0 ? value * old->cycles / duration_cycles(*old, arch->sm.clock_hz) : value;
        text_append(spelt.text, sizeof spelt.text, "%.0f cycles + %s ns", cycles,
                    rounded((value - cycles) * 1e9 / arch->sm.clock_hz).text);
    } else if (parameter->type == PARAMETER_COUNT || parameter->type == PARAMETER_CYCLES) {
        text_append(spelt.text, sizeof spelt.text, "%.0f", value);
    } else {
        text_append(spelt.text, sizeof spelt.text, "%s%s", rounded(value).text, rule->unit);
    }
    return spelt;
}

static enum derivation_outcome apply_rule(const struct readings *readings, const struct rule *rule,
                                          const struct parameter *parameter, struct card *card)
{
    const struct reading *row = readings_find(readings, rule->row);
    struct evidence evidence = {readings, &card->arch, row, reading_at(row, rule->column)};
    double value = rule->derive && !isnan(evidence.value) ? rule->derive(&evidence) : evidence.value;
    if (isnan(value))
        return NOT_MEASURED;
    struct arch before = card->arch;
    struct error ignored;
    if (parameter_parse(parameter, spell(rule, parameter, &before, value).text, &card->arch, &ignored) &&
        card_check(card, &ignored))
        return DERIVED;
    card->arch = before;
    return IMPLAUSIBLE;
}

static bool apply_rules(const struct readings *readings, const struct rule *rule, struct calibration *calibration,
                        struct error *error)
{
    while (rule->key) {
        struct derivation derivation = {parameter_find(rule->key, error), NOT_MEASURED, rule->row};
        if (!derivation.parameter)
            return false;
        for (; rule->key && !strcmp(rule->key, derivation.parameter->key); rule++)
            if (derivation.outcome == NOT_MEASURED) {
                derivation.outcome = apply_rule(readings, rule, derivation.parameter, &calibration->card);
                derivation.row = rule->row;
            }
        if (!array_push(&calibration->derivations, derivation))
            return fail_out_of_memory(error);
    }
    return true;
}

bool calibrate(const struct readings *readings, const char *base, struct calibration *calibration, struct error *error)
{
    static const struct rule *const lists[] = {card_rules, sm_rules, memory_rules, launch_rules, power_rules};
    calibration->device = readings_find(readings, "card.properties/name")->text;
    if (!*calibration->device ||
        !(property(readings, "generation") > 0 && property(readings, "sms") > 0 && property(readings, "sm_clock") > 0))
        return fail(
            error, "the results lack the card's name, target, SM count or clock; measure again, with the topic 'card'");
    if (!load_base(readings, base, calibration, error))
        return false;
    calibration->base = calibration->card.arch;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (!apply_rules(readings, lists[i], calibration, error))
            return false;
    return true;
}

void calibration_free(struct calibration *calibration)
{
    card_free(&calibration->card);
    array_free(&calibration->derivations);
}
