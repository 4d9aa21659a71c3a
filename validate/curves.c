#include "validate/curves.h"

#include "common/order.h"
#include "common/text.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

static const double KNEE_SHARES[KNEE_COUNT] = {[KNEE_FOOT] = 0.25, [KNEE_SHOULDER] = 0.75};
/* A curve whose ends are closer than this has no knee. */
static const double LEAST_RISE = 1.2;

static double log_time(const struct curve_point *point, bool is_predicted)
{
    return log(is_predicted ? point->predicted_us : point->measured_us);
}

static double knee_of(const struct curve *curve, bool is_predicted, double share)
{
    const struct curve_point *first = curve->points.items, *last = first + curve->points.count - 1;
    double start = log_time(first, is_predicted), rise = log_time(last, is_predicted) - start;
    for (const struct curve_point *point = first; point < last && fabs(rise) >= log(LEAST_RISE); point++) {
        double here = (log_time(point, is_predicted) - start) / rise;
        double next = (log_time(point + 1, is_predicted) - start) / rise;
        if (next >= share)
            return point->x * pow(point[1].x / point->x, (share - here) / (next - here));
    }
    return NAN;
}

static int by_x(const void *left, const void *right)
{
    double a = ((const struct curve_point *)left)->x, b = ((const struct curve_point *)right)->x;
    return ORDER(a, b);
}

static void assess(struct curve *curve)
{
    array_sort(&curve->points, by_x);
    FOR_EACH (point, &curve->points) {
        curve->mape_percent += 100 * fabs(point->predicted_us / point->measured_us - 1) / (double)curve->points.count;
    }
    for (enum knee knee = 0; knee < KNEE_COUNT; knee++) {
        double measured = knee_of(curve, false, KNEE_SHARES[knee]), predicted = knee_of(curve, true, KNEE_SHARES[knee]);
        curve->knees[knee] = (struct comparison){measured, predicted, 100 * (predicted / measured - 1), NAN};
    }
}

/* A case whose name does not end in a number is on no curve. */
static bool add_point(struct curve_list *list, const struct validation_case *one)
{
    const char *separator = strrchr(one->name, '_');
    struct comparison time = compare_time(whole_case(one));
    struct curve_point point = {0, time.measured, time.predicted};
    if (!separator || !parse_quantity(separator + 1, DIMENSION_NONE, &point.x) || point.x <= 0)
        return true;
    struct curve wanted = {.arch = one->arch};
    text_append(wanted.name, sizeof wanted.name, "%.*s", (int)(separator - one->name), one->name);
    size_t at = 0;
    while (at < list->curves.count &&
           (list->curves.items[at].arch != one->arch || strcmp(list->curves.items[at].name, wanted.name) != 0))
        at++;
    return (at < list->curves.count || array_push(&list->curves, wanted)) &&
           array_push(&list->curves.items[at].points, point);
}

bool curves_find(const struct case_list *list, struct curve_list *found, struct error *error)
{
    FOR_EACH (one, &list->cases) {
        if (one->outcome == CASE_PREDICTED && !strcmp(one->suite, "curves") && !add_point(found, one))
            return fail_out_of_memory(error);
    }
    for (size_t i = 0; i < found->curves.count; i++)
        assess(&found->curves.items[i]);
    return true;
}

void curves_free(struct curve_list *list)
{
    for (size_t i = 0; i < list->curves.count; i++)
        array_free(&list->curves.items[i].points);
    array_free(&list->curves);
}
