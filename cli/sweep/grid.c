#include "cli/sweep/grid.h"

#include "archs/engines.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "sim/config.h"
#include "traces/coding.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { USUAL_RANGE_POINTS = 5 };

struct range {
    struct value_text from, to;
    unsigned long count;
    bool is_logarithmic;
};

static char *trimmed(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text + strspn(text, " ");
}

static bool is_valid(const struct parameter *parameter, const char *text)
{
    struct arch scratch;
    struct error ignored;
    return parameter_parse(parameter, text, &scratch, &ignored);
}

/* What follows the number in `text`. */
static const char *unit_of(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return end;
}

static struct value_text with_unit(const char *text, const char *unit)
{
    struct value_text value = {""};
    text_append(value.text, sizeof value.text, "%s%s", text, *text && !*unit_of(text) ? unit : "");
    return value;
}

/* A card that passes its own rules and fails the simulator's has a name that is no policy. */
static bool check_policy(const struct card *base, const struct parameter *parameter, const char *text,
                         struct error *error)
{
    struct card card = *base;
    struct error cause;
    if (!parameter_parse(parameter, text, &card.arch, &cause) || !card_check(&card, &cause) ||
        sim_check_card(&card, &cause))
        return true;
    const char *after_place = strstr(cause.message, parameter->key);
    return fail(error, "%s", after_place ? after_place : cause.message);
}

/* One that the axis has already is left out. */
static bool add_value(struct axis *axis, const char *text, const struct card_list *list, struct error *error)
{
    const struct parameter *parameter = axis->parameter;
    double factor;
    bool is_factor = parameter_is_quantity(parameter) && read_factor(text, &factor);
    uint64_t identity = 0;
    for (size_t i = 0; i < (is_factor ? list->cards.count : 1); i++) {
        struct arch arch = list->cards.items[i].arch;
        if (!parameter_parse(parameter, value_on(&arch, parameter, text).text, &arch, error))
            return false;
        struct value_text value = parameter_format(parameter, &arch);
        for (char *letter = value.text; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        identity = mix_bits(identity) ^ hash_bytes(value.text, strlen(value.text));
    }
    if (parameter->type == PARAMETER_TEXT && !check_policy(list->cards.items, parameter, text, error))
        return false;
    for (size_t i = 0; i < axis->values.count; i++)
        if (axis->values.items[i].identity == identity)
            return true;
    push_or_exit(&axis->values, (struct axis_value){allocated(strdup(text)), identity});
    return true;
}

/* In 1..4MiB the unit is for both ends, but 32..1KiB starts at 32 bytes. */
static bool read_range(const struct parameter *parameter, char *text, struct range *range, struct error *error)
{
    char *dots = strstr(text, ".."), *colon = strchr(dots, ':'), *rest = "";
    if (!parameter_is_quantity(parameter))
        return fail(error, "%s is no quantity, so it has no range; list its values with commas", parameter->key);
    *dots = '\0';
    range->count = USUAL_RANGE_POINTS;
    if (colon) {
        *colon = '\0';
        range->count = strtoul(colon + 1, &rest, 10);
    }
    range->is_logarithmic = !strcasecmp(rest + strspn(rest, " "), "log");
    if ((*rest && !range->is_logarithmic) || range->count < 2 || range->count > MAX_POINTS)
        return fail(error, "a range of %s ends in ':%s'; give 2 to %d points, as in :7 or :7log", parameter->key,
                    colon ? colon + 1 : "", MAX_POINTS);
    const char *from = trimmed(text), *to = trimmed(dots + 2);
    bool is_in_bytes = parameter->type == PARAMETER_BYTES && is_valid(parameter, from) && is_valid(parameter, to) &&
                       strtod(from, NULL) > strtod(to, NULL);
    range->from = with_unit(from, is_in_bytes ? "" : unit_of(to));
    range->to = with_unit(to, "");
    return true;
}

static bool add_range(struct axis *axis, char *text, const struct card_list *list, struct error *error)
{
    const struct parameter *parameter = axis->parameter;
    struct range range;
    if (!read_range(parameter, text, &range, error))
        return false;
    struct arch first = list->cards.items->arch, last = first;
    double from, to;
    bool has_factors = read_factor(range.from.text, &from);
    if (has_factors != read_factor(range.to.text, &to))
        return fail(error, "a range of %s has a factor at one end only; write 0.5x..2x, or two values", parameter->key);
    if (!has_factors) {
        if (!parameter_parse(parameter, range.from.text, &first, error) ||
            !parameter_parse(parameter, range.to.text, &last, error))
            return false;
        from = parameter_number(parameter, &first);
        to = parameter_number(parameter, &last);
    }
    if (range.is_logarithmic && (from <= 0 || to <= 0))
        return fail(error, "a logarithmic range of %s reaches 0; start it higher", parameter->key);
    for (unsigned long i = 0; i < range.count && axis->values.count <= axis->room; i++) {
        double share = (double)i / (double)(range.count - 1);
        if (range.is_logarithmic && from != to)
            share = (from * pow(to / from, share) - from) / (to - from);
        struct value_text value = parameter_blend(parameter, &first, 1 - share, &last, share);
        if (has_factors)
            snprintf(value.text, sizeof value.text, "%.6gx", from + share * (to - from));
        if (!add_value(axis, value.text, list, error))
            return false;
    }
    return true;
}

/* In 10,25,50MiB, a number that is no value by itself takes the last one's unit. */
static bool add_values(struct axis *axis, char *items, const struct card_list *list, struct error *error)
{
    const struct parameter *parameter = axis->parameter;
    if (parameter->type == PARAMETER_COUNT_LIST || parameter->type == PARAMETER_BYTES_LIST)
        return fail(error, "%s is a list; put each in a .cfg file, and give those to --arch", parameter->key);
    const char *last = strrchr(items, ',');
    const char *unit = last && !strstr(last, "..") ? unit_of(last + 1) : "";
    for (char *item; (item = strsep(&items, ",")) && axis->values.count <= axis->room;) {
        item = trimmed(item);
        if (strstr(item, "..")
                ? !add_range(axis, item, list, error)
                : !add_value(axis, with_unit(item, is_valid(parameter, item) ? "" : unit).text, list, error))
            return false;
    }
    return true;
}

/* Only a factor builds on what --set or --clock gave. */
static bool check_not_set(const struct axis *axis, const struct card *card, struct error *error)
{
    const struct origin *origin = &card->origins[axis->parameter - parameters];
    double factor;
    for (size_t i = 0; i < axis->values.count; i++)
        if (read_factor(axis->values.items[i].text, &factor))
            return true;
    return !origin->is_option || fail(error, "%s is both varied and given by %s; leave one out, or vary it by factors",
                                      axis->parameter->key, origin->place);
}

static bool add_axis(struct grid *grid, char *text, size_t room, const struct card_list *list, struct error *error)
{
    char *values = text, *key = trimmed(strsep(&values, "="));
    if (!values)
        return fail(error, "--vary %s has no values; write KEY=A,B,C or KEY=FROM..TO:COUNT", key);
    const struct parameter *parameter = parameter_find(key, error);
    if (!parameter || !check_key_is_read(parameter, sweep_engines(list->cards.items), VARY_PLACE, error))
        return false;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->axes[i].parameter == parameter)
            return fail(error, "%s is varied twice; give all its values in one --vary", key);
    if (grid->axis_count == MAX_AXES)
        return fail(error, "over %d keys are varied; split the sweep", MAX_AXES);
    struct axis *axis = &grid->axes[grid->axis_count];
    *axis = (struct axis){parameter, .room = room};
    bool is_read = add_values(axis, values, list, error);
    grid->varied[grid->axis_count++] = (struct varied_key){parameter, axis->values.count};
    return is_read && check_not_set(axis, list->cards.items, error);
}

bool grid_read(const struct arguments *arguments, const struct study *study, struct grid *grid, struct error *error)
{
    size_t point_count = study->count;
    const char *given;
    for (size_t at = 0; point_count <= MAX_POINTS && (given = option_next(arguments, "vary", &at));) {
        char *text = allocated(strdup(given));
        bool is_added = add_axis(grid, text, MAX_POINTS / point_count, &study->list, error);
        free(text);
        if (!is_added)
            return false;
        point_count *= grid->axes[grid->axis_count - 1].values.count;
    }
    return point_count <= MAX_POINTS || fail(error, "the sweep is over the limit of %d points; split it", MAX_POINTS);
}

void grid_free(struct grid *grid)
{
    for (struct axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
        for (size_t i = 0; i < axis->values.count; i++)
            free(axis->values.items[i].text);
        array_free(&axis->values);
    }
}
