#include "validate/model/samples.h"

#include "common/order.h"
#include "model/estimate.h"
#include "validate/table_row.h"

#include <math.h>
#include <string.h>

static bool find_card(struct sample_set *set, const char *name, size_t *index, struct error *error)
{
    for (*index = 0; *index < set->cards.cards.count; ++*index)
        if (!strcmp(set->cards.cards.items[*index].arch.name, name))
            return true;
    return card_list_load(name, &set->cards, error) &&
           (!strcmp(set->cards.cards.items[*index].arch.name, name) ||
            fail(error, "'%s' is not a card's own name; write %s", name, set->cards.cards.items[*index].arch.name));
}

static bool load_file(const char *path, struct sample_set *set, struct error *error)
{
    struct shape_list list = {0};
    bool ok = shapes_read(path, &list, error);
    for (size_t i = 0; ok && i < list.shapes.count; i++) {
        struct sample sample = {list.shapes.items[i], .left_out_us = NAN};
        if (!*sample.shape.gpu || sample.shape.measured_us <= 0)
            ok = fail(error, "%s, row %zu: no gpu or no time_us; a measurement needs both", path, sample.shape.row);
        ok = ok && find_card(set, sample.shape.gpu, &sample.card, error) &&
             (array_push(&set->samples, sample) || fail_out_of_memory(error));
    }
    array_free(&list.shapes);
    return ok;
}

static int compare_groups(const struct shape *a, const struct shape *b)
{
    int order = (int)a->op.kind - (int)b->op.kind;
    order = order ? order : strcmp(a->gpu, b->gpu);
    order = order ? order : strcmp(a->source, b->source);
    return order ? order : (int)a->op.dtype - (int)b->op.dtype;
}

static int compare_samples(const void *left, const void *right)
{
    const struct shape *a = &((const struct sample *)left)->shape, *b = &((const struct sample *)right)->shape;
    int order = compare_groups(a, b);
    return order ? order : ORDER(a->row, b->row);
}

bool samples_load(const char *folder, struct sample_set *set, struct error *error)
{
    glob_t found;
    bool ok = find_files(folder, "*.csv", &found) ||
              fail(error, "%s holds no .csv file; name a folder of measured operators", folder);
    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = load_file(found.gl_pathv[i], set, error);
    globfree(&found);
    array_sort(&set->samples, compare_samples);
    return ok;
}

void samples_free(struct sample_set *set)
{
    card_list_free(&set->cards);
    array_free(&set->samples);
}

bool samples_predict(struct sample_set *set, const struct constants *constants, struct error *error)
{
    FOR_EACH (sample, &set->samples) {
        struct estimate estimate;
        if (!estimate_op(&set->cards.cards.items[sample->card].arch, constants, &sample->shape.op, CACHE_PROGRAM,
                         &estimate, error))
            return false;
        sample->predicted_us = estimate.kernel.time_us;
        sample->overhead_us = estimate.kernel.op.overhead_us;
        sample->roofline_us = estimate.kernel.op.roofline_us;
    }
    return true;
}

double sample_time_us(const struct sample_set *set, const struct sample *sample, const struct constants *constants)
{
    struct estimate estimate;
    struct error error;
    return estimate_op(&set->cards.cards.items[sample->card].arch, constants, &sample->shape.op, CACHE_PROGRAM,
                       &estimate, &error)
               ? estimate.kernel.time_us
               : NAN;
}

size_t samples_group_end(const struct sample_set *set, size_t first)
{
    size_t end = first;
    while (end < set->samples.count &&
           !compare_groups(&set->samples.items[first].shape, &set->samples.items[end].shape))
        end++;
    return end;
}

void sample_errors_add(struct sample_errors *sums, const struct sample *sample)
{
    double measured_us = sample->shape.measured_us;
    if (sample->shape.op.kind == OP_GEMM && measured_us < LEAST_JUDGED_GEMM_US)
        return;
    sums->count++;
    sums->fitted += fabs(sample->predicted_us / measured_us - 1);
    sums->left_out += fabs(sample->left_out_us / measured_us - 1);
    sums->roofline += fabs(sample->roofline_us / measured_us - 1);
    sums->bias += sample->predicted_us / measured_us - 1;
    sums->overhead_us += sample->overhead_us;
}

struct sample_errors sample_errors_mean(struct sample_errors sums)
{
    double scale = 100.0 / (double)sums.count;
    return (struct sample_errors){sums.count,
                                  sums.fitted * scale,
                                  sums.left_out * scale,
                                  sums.roofline * scale,
                                  sums.bias * scale,
                                  sums.overhead_us / (double)sums.count};
}
