/* Walks each thread's operators from the outside in. The first that has a rule stands for all below it, so nested
 * operators count once; one without a rule is only a wrapper, unless it spent the time itself. */
#include "model/profile/profile.h"

#include "common/numbers.h"
#include "common/text.h"
#include "model/profile/optimizer.h"

#include <math.h>
#include <string.h>

enum {
    NAME_SLOTS = 1024,
    MAX_STEPS = 500000,
    MAX_NESTING = 200,
    MAX_MERGED = 32,
    MAX_USES = 8,
    SEQUENCE_SEARCH = 64,
    LISTED_OMISSIONS = 12,
    SHORT_NAME_BYTES = 64
};

static const char FORWARD[] = "forward", BACKWARD[] = "backward", OPTIMIZER[] = "optimizer";
static const char BACKWARD_PREFIX[] = "autograd::engine::evaluate_function";

/* Operators that launch nothing themselves, whatever time they take on the host. */
static const char HOST_ONLY[] =
    " alias arange as_strided broadcast_tensors chunk detach empty empty_like empty_strided expand expand_as flatten "
    "is_nonzero item lift_fresh _local_scalar_dense mT narrow "
    "new_empty new_empty_strided _nnpack_available numpy_T permute record_stream reshape _reshape_alias resize "
    "resolve_conj resolve_neg result_type "
    "scalar_tensor select set slice split split_with_sizes squeeze t to _to_copy transpose type_as unbind unflatten "
    "unfold _unsafe_view unsqueeze view view_as "
    "contiguous feature_dropout is_same_size _has_compatible_shallow_copy_type view_as_real view_as_complex "
    "_fused_sdp_choice movedim ";

/* What a name means; found once, since names are shared. */
struct meaning {
    const char *name;
    char short_name[SHORT_NAME_BYTES];
    const struct rule *rule;
    bool is_host_only, takes_lists;
};

struct omission {
    const char *name;
    size_t calls;
    double time_us;
};

/* The backward operators with these sequence numbers are one kernel on a GPU. */
struct fused_gradient {
    int64_t first, end;
    const struct event *forward;
    size_t step; /* SIZE_MAX until it is emitted */
};

/* The same operator of an optimizer's loop, over all parameters. */
struct merged {
    const struct rule *rule;
    struct tensor_group group;
    double read_bytes, written_bytes;
    const struct function *function;
};

struct walk {
    const struct event *events;
    const enum data_type *dtype;
    struct workload *workload;
    size_t event_count;
    bool failed, has_kernels, lacks_shapes;
    bool is_autocast; /* on a CPU, whose rules differ from a GPU's */
    double recorded_us;
    enum data_type recent_dtype;
    struct meaning meanings[NAME_SLOTS];
    ARRAY(struct omission) omissions;
    ARRAY(struct fused_gradient) gradients;
    struct tensor_group parameters; /* that have had a gradient since the optimizer's last step */
    bool has_stepped;
    size_t merged_count;
    struct merged merged[MAX_MERGED];
};

static const struct rule *find_rule(const struct rule *rules, const char *name)
{
    while (rules->name && strcmp(rules->name, name) != 0)
        rules++;
    return rules->name ? rules : NULL;
}

static const struct meaning *meaning_of(struct walk *walk, const char *name)
{
    struct meaning *meaning = &walk->meanings[mix_bits((uintptr_t)name) % NAME_SLOTS];
    if (meaning->name == name)
        return meaning;
    /* Autograd's nodes have no namespace, or their own. */
    *meaning = (struct meaning){.name = name, .is_host_only = !strstr(name, "::") || strstr(name, "autograd::")};
    if (!text_starts_with(name, "aten::"))
        return meaning;
    char *own = meaning->short_name, word[SHORT_NAME_BYTES + 2] = "";
    text_append(own, SHORT_NAME_BYTES, "%.*s", (int)(strlen(name) - strlen("aten::") - text_ends_with(name, "_")),
                name + strlen("aten::"));
    text_append(word, sizeof word, " %s ", own);
    meaning->rule = find_rule(library_rules, own) ? find_rule(library_rules, own) : find_rule(native_rules, own);
    meaning->is_host_only = strstr(HOST_ONLY, word);
    meaning->takes_lists = text_starts_with(own, "_foreach_") || text_starts_with(own, "_fused_adam") ||
                           text_starts_with(own, "_fused_sgd");
    return meaning;
}

static double kernel_time_us(const struct walk *walk, size_t index)
{
    double time_us = 0;
    for (size_t i = index; walk->has_kernels && i < walk->events[index].end; i++)
        time_us += walk->events[i].kernel_us;
    return time_us;
}

static double duration_us(const struct event *event)
{
    return event->end_us - event->start_us;
}

static void add_step(struct walk *walk, struct op op, const char *name, const char *range, double measured_us)
{
    walk->failed |=
        walk->workload->steps.count > MAX_STEPS ||
        !array_push(&walk->workload->steps, (struct step){op, name, range, 0, walk->dtype ? 0 : measured_us});
}

/* The time measured for the whole call goes with its first step. */
static void add_steps(struct walk *walk, const struct translation *translation, const char *name, const char *range,
                      double measured_us)
{
    for (size_t i = 0; i < translation->count; i++)
        add_step(walk, translation->ops[i], name, range, i ? 0 : measured_us);
    for (size_t turn = 0; turn < translation->repeats; turn++)
        for (size_t i = translation->first_repeated; i < translation->count; i++)
            add_step(walk, translation->ops[i], name, range, 0);
}

static void omit(struct walk *walk, const char *name, double time_us)
{
    size_t at = 0;
    while (at < walk->omissions.count && walk->omissions.items[at].name != name && at + 1 < NAME_SLOTS)
        at++;
    if (at == walk->omissions.count && !array_push(&walk->omissions, (struct omission){.name = name})) {
        walk->failed = true;
        return;
    }
    walk->omissions.items[at].calls++;
    walk->omissions.items[at].time_us += time_us;
}

static void merge(struct walk *walk, const struct translation *translation)
{
    const struct op *op = &translation->ops[0];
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
static void add_merged_steps(struct walk *walk)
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
            add_step(walk, op, "foreach", OPTIMIZER, 0);
    }
    walk->merged_count = 0;
}

/* An operator carries the number of the next backward node to be made. */
static void remember_gradient(struct walk *walk, size_t index)
{
    const struct event *forward = &walk->events[index];
    struct fused_gradient gradient = {forward->sequence, forward->sequence + 1, forward, SIZE_MAX};
    size_t end = min_u64(forward->end + SEQUENCE_SEARCH, walk->event_count);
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

/* A list of tensors carries no type, so it takes the one last seen. */
static struct translation translation_of(struct walk *walk, const struct event *event, const struct rule *rule)
{
    struct translation translation = {
        .call = event->call, .rule = rule, .dtype = walk->dtype, .is_autocast = walk->is_autocast && !walk->dtype};
    const struct argument *first = argument_at(&translation, 0);
    if (first->element == ELEMENT_LIST && !walk->dtype)
        translation.dtype = &walk->recent_dtype;
    else if (is_tensor(first) && first->rank > 1 && first->element <= ELEMENT_BF16)
        walk->recent_dtype = storage_type(&translation, first);
    return translation;
}

static void apply_rule(struct walk *walk, size_t index, const struct rule *rule, const char *range)
{
    struct translation translation = translation_of(walk, &walk->events[index], rule);
    /* Arithmetic on an optimizer's step counts stays on the host. */
    if (range == OPTIMIZER && is_tensor(argument_at(&translation, 0)) && argument_at(&translation, 0)->rank == 0)
        return;
    rule->translate(&translation);
    if (range == OPTIMIZER && !walk->has_kernels && translation.count == 1 &&
        translation.ops[0].kind == OP_ELEMENTWISE) {
        merge(walk, &translation);
        return;
    }
    add_steps(walk, &translation, rule->name, range, kernel_time_us(walk, index));
    if (rule->translate_gradient && translation.count)
        remember_gradient(walk, index);
}

static int compare_sequence(const void *sequence, const void *item)
{
    const struct fused_gradient *gradient = item;
    return (*(const int64_t *)sequence >= gradient->end) - (*(const int64_t *)sequence < gradient->first);
}

/* False unless the backward node is part of a fused gradient. */
static bool apply_fused_gradient(struct walk *walk, size_t index)
{
    struct fused_gradient *gradient = walk->gradients.count
                                          ? bsearch(&walk->events[index].sequence, walk->gradients.items,
                                                    walk->gradients.count, sizeof *gradient, compare_sequence)
                                          : NULL;
    if (!gradient)
        return false;
    if (gradient->step == SIZE_MAX) {
        const struct rule *rule = meaning_of(walk, gradient->forward->name)->rule;
        struct translation translation = translation_of(walk, gradient->forward, rule);
        rule->translate_gradient(&translation);
        gradient->step = walk->workload->steps.count;
        add_steps(walk, &translation, rule->gradient_name, BACKWARD, 0);
    }
    if (gradient->step < walk->workload->steps.count)
        walk->workload->steps.items[gradient->step].measured_us += kernel_time_us(walk, index);
    return true;
}

static void note_parameter(struct walk *walk, const struct event *event)
{
    struct translation translation = {.call = event->call, .dtype = walk->dtype};
    const struct argument *gradient = argument_at(&translation, 0);
    if (walk->has_stepped)
        walk->parameters = (struct tensor_group){0};
    walk->has_stepped = false;
    tensor_group_add(&walk->parameters, tensor_elements(gradient), 1, storage_type(&translation, gradient));
}

/* Under autocast an operator holds the casts, and then itself again. On a CPU, one on lists holds a loop. */
static bool only_wraps(struct walk *walk, size_t index)
{
    const struct event *event = &walk->events[index];
    bool takes_lists = meaning_of(walk, event->name)->takes_lists;
    for (size_t child = index + 1; child < event->end; child = walk->events[child].end)
        if (takes_lists ? meaning_of(walk, walk->events[child].name)->rule != NULL
                        : walk->events[child].name == event->name)
            return true;
    return false;
}

/* On a GPU the kernels tell; on a CPU, whether it took most of its time itself. */
static void omit_own_time(struct walk *walk, size_t index)
{
    const struct event *event = &walk->events[index];
    double own_us = duration_us(event);
    for (size_t child = index + 1; child < event->end; child = walk->events[child].end)
        own_us -= duration_us(&walk->events[child]);
    if (walk->has_kernels ? event->kernel_us > 0
                          : own_us > duration_us(event) / 2 && !meaning_of(walk, event->name)->is_host_only)
        omit(walk, event->name, walk->has_kernels ? event->kernel_us : own_us);
}

/* False if what lies below it has to be looked at. */
static bool take_whole(struct walk *walk, size_t index, const char *range)
{
    const struct event *event = &walk->events[index];
    struct meaning meaning = *meaning_of(walk, event->name);
    struct op op;
    if (text_starts_with(event->name, BACKWARD_PREFIX))
        return apply_fused_gradient(walk, index);
    walk->lacks_shapes |= meaning.rule && !event->call;
    if (!event->call)
        return false;
    walk->is_autocast |= !walk->has_kernels && !strcmp(event->name, "aten::linear") && only_wraps(walk, index);
    if (!strcmp(event->name, "torch::autograd::AccumulateGrad"))
        note_parameter(walk, event);
    if ((!meaning.rule && !meaning.takes_lists) || only_wraps(walk, index))
        return false;
    if (meaning.rule)
        apply_rule(walk, index, meaning.rule, range);
    else if (list_operator_op(meaning.short_name, event->call, &walk->parameters, &op))
        add_step(walk, op, "foreach", range, kernel_time_us(walk, index));
    else
        return false;
    return true;
}

static void visit(struct walk *walk, size_t index, const char *range, int depth)
{
    const struct event *event = &walk->events[index];
    bool begins_optimizer = range != OPTIMIZER && text_starts_with(event->name, "Optimizer.step");
    range = begins_optimizer ? OPTIMIZER : text_starts_with(event->name, BACKWARD_PREFIX) ? BACKWARD : range;
    if (walk->failed || depth > MAX_NESTING || take_whole(walk, index, range))
        return;
    omit_own_time(walk, index);
    for (size_t child = index + 1; child < event->end; child = walk->events[child].end)
        visit(walk, child, range, depth + 1);
    if (begins_optimizer) {
        add_merged_steps(walk);
        walk->has_stepped = true;
    }
}

static int compare_starts(const void *a, const void *b)
{
    double of_a = (*(const struct event *const *)a)->start_us, of_b = (*(const struct event *const *)b)->start_us;
    return (of_a > of_b) - (of_a < of_b);
}

/* The backward pass has a thread of its own, so the outermost operators of all threads go in order of time. */
static void visit_all(struct walk *walk)
{
    ARRAY(const struct event *) roots = {0};
    for (size_t i = 0; i < walk->event_count; i = walk->events[i].end) {
        walk->failed |= !array_push(&roots, &walk->events[i]);
        walk->recorded_us += walk->has_kernels ? 0 : duration_us(&walk->events[i]);
    }
    if (roots.count)
        qsort(roots.items, roots.count, sizeof(const struct event *), compare_starts);
    for (size_t i = 0; i < roots.count; i++)
        visit(walk, (size_t)(roots.items[i] - walk->events), FORWARD, 0);
    array_free(&roots);
}

static int compare_omissions(const void *a, const void *b)
{
    double of_a = ((const struct omission *)a)->time_us, of_b = ((const struct omission *)b)->time_us;
    return (of_a < of_b) - (of_a > of_b);
}

static bool note_omissions(struct walk *walk)
{
    if (!walk->omissions.count)
        return true;
    qsort(walk->omissions.items, walk->omissions.count, sizeof(struct omission), compare_omissions);
    char list[ERROR_MESSAGE_BYTES] = "";
    double percent = 0;
    for (size_t i = 0; i < walk->omissions.count; i++) {
        const struct omission *omission = &walk->omissions.items[i];
        double own_percent = walk->recorded_us > 0 ? 100 * omission->time_us / walk->recorded_us : 0;
        percent += own_percent;
        if (i < LISTED_OMISSIONS)
            text_append(list, sizeof list, "%s%s (%zu call%s, %.1f%%)", i ? ", " : "", omission->name, omission->calls,
                        omission->calls == 1 ? "" : "s", own_percent);
    }
    walk->workload->omissions = text_format(
        "Operators that could not be modelled are left out, and took %.1f%% of the profile's %s time: %s%s.", percent,
        walk->has_kernels ? "GPU" : "CPU", list, walk->omissions.count > LISTED_OMISSIONS ? ", and more" : "");
    return walk->workload->omissions;
}

static bool conclude(struct walk *walk, const char *path, struct error *error)
{
    if (walk->workload->steps.count > MAX_STEPS)
        return fail(error, "%s holds over %d kernels; profile fewer steps", path, MAX_STEPS);
    if (walk->failed)
        return fail_out_of_memory(error);
    if (!walk->workload->steps.count && walk->lacks_shapes)
        return fail(error, "%s has no shapes; record it again with torch.profiler.profile(record_shapes=True)", path);
    if (!walk->workload->steps.count)
        return fail(error,
                    "%s has no PyTorch operator that can be modelled%s%s; profile with CPU activity and "
                    "record_shapes=True, then export_chrome_trace",
                    path, walk->omissions.count ? ", only such as " : "",
                    walk->omissions.count ? walk->omissions.items[0].name : "");
    return note_omissions(walk) || fail_out_of_memory(error);
}

bool profile_read(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error)
{
    struct event_list list = {0};
    struct walk *walk = calloc(1, sizeof *walk);
    bool ok = (walk || fail_out_of_memory(error)) && event_list_read(path, &list, error);
    if (ok) {
        walk->events = list.events.items;
        walk->event_count = list.events.count;
        walk->dtype = dtype;
        walk->workload = workload;
        walk->recorded_us = list.kernel_us;
        walk->has_kernels = list.kernel_us > 0;
        workload->is_eager = true;
        text_append(workload->device, sizeof workload->device, "%s", walk->has_kernels ? list.device : "");
        visit_all(walk);
        ok = conclude(walk, path, error);
    }
    if (walk) {
        array_free(&walk->omissions);
        array_free(&walk->gradients);
    }
    free(walk);
    event_list_free(&list);
    return ok;
}
