#include "cli/cards.h"

#include "archs/stock.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/units.h"
#include "sim/config.h"

#include <math.h>
#include <string.h>

static const char SET_PLACE[] = "--set", CLOCK_PLACE[] = "--clock";

static bool origin_is_sweep(const struct origin *origin)
{
    return !strcmp(origin->place, VARY_PLACE);
}

static bool origin_is_setting(const struct origin *origin)
{
    return !strcmp(origin->place, SET_PLACE) || !strcmp(origin->place, CLOCK_PLACE);
}

static bool origin_is_option(const struct origin *origin)
{
    return origin->is_option;
}

bool read_factor(const char *text, double *factor)
{
    char *end;
    *factor = strtod(text, &end);
    return end != text && isfinite(*factor) && *factor >= 0 && !strcasecmp(end + strspn(end, " "), "x");
}

struct value_text value_on(const struct arch *arch, const struct parameter *parameter, const char *text)
{
    double factor;
    if (parameter_is_quantity(parameter) && read_factor(text, &factor))
        return factor == 1 ? parameter_format(parameter, arch) : parameter_blend(parameter, arch, factor, arch, 0);
    struct value_text value = {""};
    text_append(value.text, sizeof value.text, "%s", text);
    return value;
}

static bool apply_assignment(struct card *card, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return fail(error, "--set %s has no value; write KEY=VALUE, as in l2.size=25MiB", assignment);
    char *key = allocated(strndup(assignment, strcspn(assignment, " =")));
    const char *value = equals + 1 + strspn(equals + 1, " ");
    const struct parameter *parameter = parameter_find(key, error);
    double factor;
    bool is_set = parameter && parameter_is_quantity(parameter) && read_factor(value, &factor)
                      ? card_set_multiple(card, key, value_on(&card->arch, parameter, value).text, SET_PLACE, error)
                      : card_set(card, key, value, SET_PLACE, error);
    free(key);
    return is_set;
}

static bool pin_clock(struct card *card, const char *clock, struct error *error)
{
    double mhz;
    char *value = allocated(text_format("%s%s", clock, parse_quantity(clock, DIMENSION_NONE, &mhz) ? " MHz" : ""));
    bool is_set = card_set(card, "sm.clock", value, CLOCK_PLACE, error) &&
                  card_set(card, "clock.pinned", "true", CLOCK_PLACE, error);
    free(value);
    return is_set;
}

static bool apply_options(struct card *card, const struct arguments *arguments, struct error *error)
{
    const char *assignment, *clock = option_value(arguments, "clock");
    for (size_t at = 0; (assignment = option_next(arguments, "set", &at));)
        if (!apply_assignment(card, assignment, error))
            return false;
    return (!clock || pin_clock(card, clock, error)) && sim_check_card(card, error);
}

enum status load_cards(const char *names, const struct arguments *arguments, struct card_list *list,
                       struct error *error)
{
    size_t first = list->cards.count;
    if (!card_list_load(names, list, error))
        return STATUS_FAILED;
    for (size_t i = first; i < list->cards.count; i++)
        if (!apply_options(&list->cards.items[i], arguments, error))
            return STATUS_WRONG_USAGE;
    return STATUS_DONE;
}

enum status load_arch_option(const struct arguments *arguments, struct card_list *list, struct error *error)
{
    enum status status = STATUS_DONE;
    const char *names;
    for (size_t at = 0; status == STATUS_DONE && (names = option_next(arguments, "arch", &at));)
        status = load_cards(names, arguments, list, error);
    return status;
}

static struct value_text describe(const struct card *card, bool (*is_shown)(const struct origin *))
{
    struct value_text changes = {""};
    for (size_t i = 0; i < parameter_count; i++)
        if (is_shown(&card->origins[i]))
            text_append(changes.text, sizeof changes.text, "%s%s=%s", *changes.text ? "; " : "", parameters[i].key,
                        parameter_format(&parameters[i], &card->arch).text);
    return changes;
}

struct value_text describe_changes(const struct card *card)
{
    return describe(card, origin_is_option);
}

struct value_text describe_settings(const struct card *card)
{
    return describe(card, origin_is_setting);
}

struct value_text describe_varied(const struct card *card)
{
    return describe(card, origin_is_sweep);
}

const char *trust_in(const struct card *card)
{
    return card_trust(card);
}
