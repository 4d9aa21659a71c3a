/* A CPU runs as loose operators what a GPU runs as one kernel: an optimizer's loop over its parameters, and the
 * gradients of attention and the like. */
#include "frontend/profile/walk.h"

#include "common/numbers.h"
#include "common/text.h"

#include <math.h>

enum { MAX_USES = 8, SEQUENCE_SEARCH = 64 };

void merge_into_loop(struct walk *walk, const struct translation *translation)
{
    const struct op *op = &translation->ops[0];
    if (op->block_elements) { /* it goes over a list already */
        add_step(walk, (struct step){.op = *op, translation->rule->name, OPTIMIZER});
        return;
    }
    size_t at = 0;
    while (at < walk->merged_count && at + 1 < MAX_MERGED && walk->merged[at].rule != translation->rule)
        at++;
    if (at == walk->merged_count)
        walk->merged[walk->merged_count++] = (struct merged){.rule = translation->rule, .function = op->function};
    struct merged *merged = &walk->merged[at];
    tensor_group_add(&merged->group, op->cols, 1, op->dtype);
    merged->read_bytes += op->read_bytes;
    merged->written_bytes += op->written_bytes;
}

/* The rarest operator ran once for each parameter, and others may have run several times. */
void add_merged_steps(struct walk *walk)
{
    double parameters = INFINITY;
    for (size_t i = 0; i < walk->merged_count; i++)
        parameters = fmin(parameters, walk->merged[i].group.tensors);
    for (struct merged *merged = walk->merged; merged < walk->merged + walk->merged_count; merged++) {
        double bytes = merged->group.elements * type_bytes(merged->group.dtype);
        int uses = (int)fmin(round(merged->group.tensors / parameters), MAX_USES);
        merged->group.elements = ceil(merged->group.elements / uses);
        struct op op;
        bool has_op = tensor_group_op(&merged->group, merged->function, merged->read_bytes / bytes,
                                      merged->written_bytes / bytes, &op);
        for (int use = 0; has_op && use < uses; use++)
            add_step(walk, (struct step){op, "foreach", .range = OPTIMIZER});
    }
    walk->merged_count = 0;
}

/* An operator carries the number of the next backward node to be made. */
void remember_gradient(struct walk *walk, size_t index)
{
    const struct event *forward = &walk->events[index];
    struct fused_gradient gradient = {forward->sequence, forward->sequence + 1, forward, SIZE_MAX};
    size_t end = min_u64(forward->end + SEQUENCE_SEARCH, walk->list->events.count);
    for (size_t i = index + 1; i < end && walk->events[i].thread == forward->thread; i++) {
        if (walk->events[i].sequence < forward->sequence)
            continue;
        gradient.end =
            walk->events[i].sequence + (i < forward->end || text_starts_with(walk->events[i].name, BACKWARD_PREFIX));
        if (i >= forward->end)
            break;
    }
    if (forward->sequence >= 0 && gradient.end > gradient.first)
        walk->failed |= !array_push(&walk->gradients, gradient);
}

static int compare_sequence(const void *sequence, const void *item)
{
    const struct fused_gradient *gradient = item;
    return (*(const int64_t *)sequence >= gradient->end) - (*(const int64_t *)sequence < gradient->first);
}

bool apply_fused_gradient(struct walk *walk, size_t index)
{
    struct workload *workload = walk->workload;
    struct fused_gradient *gradient = array_search(&walk->gradients, &walk->events[index].sequence, compare_sequence);
    if (!gradient)
        return false;
    if (gradient->step == SIZE_MAX) {
        const struct rule *rule = meaning_of(walk, gradient->forward->name)->rule;
        struct translation translation = translation_of(walk, gradient->forward, rule);
        if (!translate_gradient(&translation) || !translation.count)
            return false;
        gradient->step = workload->steps.count;
        add_steps(walk, &translation, (struct step){.name = rule->gradient_name, .range = BACKWARD});
    }
    double measured_us = take_explained_activities(walk, index, BACKWARD);
    if (!walk->failed && !walk->dtype)
        workload->steps.items[gradient->step].measured_us += measured_us;
    return true;
}
