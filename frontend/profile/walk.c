/* Looks up what names mean, and adds steps to the workload. */
#include "frontend/profile/walk.h"

#include "common/numbers.h"
#include "common/text.h"

#include <string.h>

const char FORWARD[] = "forward", BACKWARD[] = "backward", OPTIMIZER[] = "optimizer";

/* Autograd's nodes have no namespace, or one of their own. */
static bool is_operator(const char *name)
{
    static const char *const others[] = {"autograd::", "profiler::", "prim::", "detail::"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strstr(name, others[i]))
            return false;
    return strstr(name, "::") != NULL;
}

const struct meaning *meaning_of(struct walk *walk, const char *name)
{
    struct meaning *meaning = &walk->meanings[mix_bits((uintptr_t)name) % NAME_SLOTS];
    if (meaning->name == name)
        return meaning;
    *meaning =
        (struct meaning){.name = name,
                         .may_work = is_operator(name),
                         .hides_kernels = text_starts_with(name, "Torch-Compiled Region") ||
                                          text_starts_with(name, "CompiledFunction") || strstr(name, "cpp_fused")};
    if (!text_starts_with(name, "aten::"))
        return meaning;
    char *own = meaning->short_name;
    text_append(own, SHORT_NAME_BYTES, "%.*s", (int)(strlen(name) - strlen("aten::") - text_ends_with(name, "_")),
                name + strlen("aten::"));
    meaning->rule = rule_named(own);
    meaning->may_work = !launches_nothing(own);
    meaning->takes_lists = text_starts_with(own, "_foreach_");
    return meaning;
}

struct translation translation_of(struct walk *walk, const struct event *event, const struct rule *rule)
{
    return (struct translation){.call = event->call,
                                .rule = rule,
                                .event = event,
                                .events_begin = walk->events,
                                .events_end = walk->events + walk->list->events.count,
                                .dtype = walk->dtype,
                                .parameters = &walk->parameters,
                                .is_of_gpu = walk->is_of_gpu,
                                .is_autocast = walk->is_autocast && !walk->dtype};
}

/* With another type asked for, a measured time is not of the predicted work. */
void add_step(struct walk *walk, struct step step)
{
    step.measured_us = walk->dtype ? 0 : step.measured_us;
    walk->is_too_long |= walk->workload->steps.count >= MAX_STEPS;
    walk->failed |= walk->is_too_long || !array_push(&walk->workload->steps, step);
}

void add_steps(struct walk *walk, const struct translation *translation, struct step like)
{
    /* A long recurrence is refused before its steps take memory. */
    walk->is_too_long |=
        translation->repeats * (translation->count - translation->first_repeated) + walk->workload->steps.count >
        MAX_STEPS;
    walk->failed |= walk->is_too_long;
    for (size_t turn = 0; turn <= translation->repeats && !walk->failed; turn++)
        for (size_t i = turn ? translation->first_repeated : 0; i < translation->count; i++) {
            like.op = translation->ops[i];
            add_step(walk, like);
            if (like.range == BACKWARD && !turn)
                footprint_add_gradient_op(&walk->footprint, &like.op);
            like.measured_us = 0;
            like.continues_call = true;
        }
}
