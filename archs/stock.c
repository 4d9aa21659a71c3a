#include "archs/stock.h"

#include "archs/power.h"
#include "archs/values.h"
#include "common/numbers.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

uint32_t value_digest(const struct parameter *parameter, const struct arch *arch)
{
    struct value_text value = parameter_format(parameter, arch);
    text_append(value.text, sizeof value.text, " %s", parameter->key);
    uint64_t digest = 0;
    for (const char *at = value.text; *at; at++)
        digest = mix_bits(digest + (uint64_t)tolower((unsigned char)*at));
    return (uint32_t)digest;
}

/* Labels are no hardware, and a card that is held at its own clock is still the same card. */
static bool describes_hardware(const struct parameter *parameter)
{
    return parameter->offset >= offsetof(struct arch, target_sm) &&
           parameter->offset != offsetof(struct arch, clock.is_pinned);
}

static uint64_t hardware_digest(const struct arch *arch)
{
    uint64_t sum = 0;
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++)
        sum += describes_hardware(parameter) ? value_digest(parameter, arch) : 0;
    return sum;
}

static void price_all_here(struct arch *arch)
{
    arch->stock.point = design_point_of(arch);
    for (enum price price = 0; price < PRICE_COUNT; price++)
        arch->stock.priced_at[price] = arch->stock.point;
}

void arch_make_stock(struct arch *arch)
{
    memcpy(arch->stock.name, arch->name, sizeof arch->name);
    arch->stock.digest = hardware_digest(arch);
    price_all_here(arch);
}

/* Whether calibrate wrote the file, and nobody has changed a value in it. Older files have no checksum. */
static bool is_as_calibrated(const struct arch *arch, const struct config_file *file)
{
    const struct setting *evidence = config_file_find(file, "evidence");
    if (!evidence || strcmp(evidence->value, CALIBRATED_EVIDENCE) != 0)
        return false;
    uint32_t sum = 0;
    for (size_t i = 0; i < file->settings.count; i++) {
        struct error unknown;
        const struct parameter *parameter = parameter_find(file->settings.items[i].key, &unknown);
        if (!parameter || !describes_hardware(parameter))
            continue;
        if (!text_starts_with(file->settings.items[i].comment, "measured: "))
            return false;
        sum += value_digest(parameter, arch);
    }
    char checksum[32] = "";
    text_append(checksum, sizeof checksum, CHECKSUM_COMMENT, sum);
    return !*evidence->comment || text_starts_with(evidence->comment, checksum);
}

/* A real card reaches its clock at an ordinary voltage, however that clock compares with its base's. */
static void take_clock_as_stock(struct arch *arch)
{
    arch->stock.point.clock_hz = arch->sm.clock_hz;
    for (enum price price = 0; price < PRICE_COUNT; price++)
        arch->stock.priced_at[price].clock_hz = arch->sm.clock_hz;
}

static bool is_whole(struct design_point point)
{
    return point.sm_count > 0 && point.clock_hz > 0 && point.l1_bytes > 0 && point.l2_bytes > 0;
}

/* A price that only repeats the base's, as in a copy from `archs --cfg`, is still the base's. */
void stock_follow_file(struct card *card, const struct arch *base, const struct config_file *file)
{
    struct arch *arch = &card->arch, before = *base;
    bool is_calibrated = is_as_calibrated(arch, file);
    if (!is_whole(arch->stock.point))
        price_all_here(arch);
    if (is_calibrated || arch->power.active_w != before.power.active_w)
        take_clock_as_stock(arch);
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (*price_field(arch, price) != *price_field(&before, price))
            arch->stock.priced_at[price] = design_point_of(arch);
    if (!is_calibrated)
        return;
    arch->stock.digest = hardware_digest(arch);
    for (size_t i = 0; i < parameter_count; i++) {
        card->origins[i].base_digest = 0; /* a measured value is no change that someone hopes to see */
        if (!config_file_find(file, parameters[i].key))
            card->origins[i].remoteness += REMOTENESS_OF_ANOTHER_CARD;
    }
}

void stock_follow_option(struct card *card, const char *place)
{
    for (enum price price = 0; price < PRICE_COUNT; price++) {
        const struct origin *origin = card_origin_of(card, price_field(&card->arch, price));
        if (!origin->is_factor && !strcmp(origin->place, place))
            card->arch.stock.priced_at[price] = design_point_of(&card->arch);
    }
}

const char *card_trust(const struct card *card)
{
    return hardware_digest(&card->arch) == card->arch.stock.digest ? card->arch.evidence : "what-if";
}

/* NVIDIA's generations are written as differences from each other, so a data sheet's value that one inherits is also
 * its own. Other processors only borrow theirs. */
enum footing card_footing(const struct card *card, const struct parameter *parameter)
{
    const struct origin *origin = &card->origins[parameter - parameters];
    bool is_documented = text_starts_with(origin->comment, "data sheet") && !card->arch.baseline.is_analytic_only;
    if (text_starts_with(origin->comment, "estimate"))
        return FOOTING_ESTIMATE;
    if (origin->remoteness >= REMOTENESS_OF_ANOTHER_CARD && !is_documented)
        return FOOTING_INHERITED;
    return text_starts_with(origin->comment, "fitted") ? FOOTING_FITTED : FOOTING_OWN;
}
