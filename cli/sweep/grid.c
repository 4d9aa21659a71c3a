/* Reads KEY=A,B,C and KEY=FROM..TO:COUNT. */
#include "cli/sweep/points.h"

#include "cli/output/terminal.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

enum { USUAL_RANGE_POINTS = 5 };

struct range {
    struct arch from, to;
    unsigned long count;
    bool is_logarithmic;
};

static char *trimmed(char *text)
{
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text + strspn(text, " ");
}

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
    range->is_logarithmic = !strcasecmp(rest, "log");
    if ((*rest && !range->is_logarithmic) || range->count < 2 || range->count > MAX_POINTS)
        return fail(error, "a range of %s ends in ':%s'; give 2 to %d points, as in :7 or :7log", parameter->key,
                    colon ? colon + 1 : "", MAX_POINTS);
    return parameter_parse(parameter, trimmed(text), &range->from, error) &&
           parameter_parse(parameter, trimmed(dots + 2), &range->to, error);
}

static bool add_range(struct axis *axis, char *text, const struct arch *arch, struct error *error)
{
    const struct parameter *parameter = axis->parameter;
    struct range range = {.from = *arch, .to = *arch};
    if (!read_range(parameter, text, &range, error))
        return false;
    double from = parameter_number(parameter, &range.from), to = parameter_number(parameter, &range.to);
    if (range.is_logarithmic && (from <= 0 || to <= 0))
        return fail(error, "a logarithmic range of %s reaches 0; start it higher", parameter->key);
    for (unsigned long i = 0; i < range.count; i++) {
        double share = (double)i / (double)(range.count - 1);
        if (range.is_logarithmic && from != to)
            share = (from * pow(to / from, share) - from) / (to - from);
        struct value_text value = parameter_blend(parameter, &range.from, 1 - share, &range.to, share);
        if (!i || strcmp(value.text, axis->values.items[axis->values.count - 1]) != 0)
            push_or_exit(&axis->values, allocated(strdup(value.text)));
    }
    return true;
}

static bool add_values(struct axis *axis, char *list, const struct arch *arch, struct error *error)
{
    enum parameter_type type = axis->parameter->type;
    if (type == PARAMETER_COUNT_LIST || type == PARAMETER_BYTES_LIST)
        return fail(error, "%s is a list; put each in a .cfg file, and give those to --arch", axis->parameter->key);
    for (char *item; (item = strsep(&list, ",")) && axis->values.count <= MAX_POINTS;) {
        struct arch scratch;
        bool is_range = strstr(item, "..") != NULL;
        if (is_range ? !add_range(axis, item, arch, error)
                     : !parameter_parse(axis->parameter, trimmed(item), &scratch, error))
            return false;
        if (!is_range)
            push_or_exit(&axis->values, allocated(strdup(trimmed(item))));
    }
    return true;
}

static bool add_axis(struct grid *grid, char *text, const struct arch *arch, struct error *error)
{
    char *values = text, *key = trimmed(strsep(&values, "="));
    if (!values)
        return fail(error, "--vary %s has no values; write KEY=A,B,C or KEY=FROM..TO:COUNT", key);
    const struct parameter *parameter = parameter_find(key, error);
    if (!parameter)
        return false;
    for (size_t i = 0; i < grid->axis_count; i++)
        if (grid->varied[i] == parameter)
            return fail(error, "%s is varied twice; give all its values in one --vary", key);
    if (grid->axis_count == MAX_AXES)
        return fail(error, "over %d keys are varied; split the sweep", MAX_AXES);
    struct axis *axis = &grid->axes[grid->axis_count];
    axis->parameter = grid->varied[grid->axis_count++] = parameter;
    return add_values(axis, values, arch, error);
}

bool grid_read(const struct arguments *arguments, const struct study *study, struct grid *grid, struct error *error)
{
    double point_count = (double)study->count;
    const char *given;
    for (size_t at = 0; (given = option_next(arguments, "vary", &at));) {
        char *text = allocated(strdup(given));
        bool is_added = add_axis(grid, text, &study->list.cards.items[0].arch, error);
        free(text);
        if (!is_added)
            return false;
        point_count *= (double)grid->axes[grid->axis_count - 1].values.count;
    }
    return point_count <= MAX_POINTS ||
           fail(error, "the sweep has %.0f points, over the limit of %d; split it", point_count, MAX_POINTS);
}

void grid_free(struct grid *grid)
{
    for (struct axis *axis = grid->axes; axis < grid->axes + grid->axis_count; axis++) {
        for (size_t i = 0; i < axis->values.count; i++)
            free(axis->values.items[i]);
        array_free(&axis->values);
    }
}
