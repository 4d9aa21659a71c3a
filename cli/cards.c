#include "cli/cards.h"

#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/units.h"
#include "sim/config.h"

#include <string.h>

static const char SET_PLACE[] = "--set", CLOCK_PLACE[] = "--clock";

bool origin_is_sweep(const struct origin *origin)
{
    return !strcmp(origin->place, VARY_PLACE);
}

bool origin_is_option(const struct origin *origin)
{
    return !strcmp(origin->place, SET_PLACE) || !strcmp(origin->place, CLOCK_PLACE) || origin_is_sweep(origin);
}

static bool apply_assignment(struct card *card, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return fail(error, "--set %s has no value; write KEY=VALUE, as in l2.size=25MiB", assignment);
    char *key = allocated(strndup(assignment, strcspn(assignment, " =")));
    bool is_set = card_set(card, key, equals + 1 + strspn(equals + 1, " "), SET_PLACE, error);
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
