/* Walks each thread's operators from the outside in. The first whose rule understands it stands for all below it, so
 * nested operators count once. What no rule explains still counts: in a GPU's profile by its kernels' recorded times,
 * and in a CPU's by its tensors. */
#include "frontend/profile/profile.h"

#include "common/order.h"
#include "common/text.h"
#include "frontend/profile/walk.h"

#include <math.h>
#include <string.h>

enum { MAX_NESTING = 200 };

/* An operator whose children do work is only their wrapper, unless it took this much of the time itself. */
static const double LEAST_OWN_SHARE = 0.25, LEAST_OWN_US = 200;

/* Where the walk is. */
struct context {
    const char *range;
    bool is_in_linear;
    int depth;
};

static double duration_us(const struct event *event)
{
    return event->end_us - event->start_us;
}

static double own_time_us(const struct walk *walk, size_t index)
{
    double own_us = duration_us(&walk->events[index]);
    for (size_t child = index + 1; child < walk->events[index].end; child = walk->events[child].end)
        own_us -= duration_us(&walk->events[child]);
    return fmax(0, own_us);
}

static bool has_kernel_work(struct activity_span span)
{
    for (const struct gpu_activity *activity = span.first; activity != span.end; activity++)
        if (is_kernel_work(activity))
            return true;
    return false;
}

static bool has_rule_below(struct walk *walk, size_t index)
{
    for (size_t below = index + 1; below < walk->events[index].end; below++)
        if (meaning_of(walk, walk->events[below].name)->rule)
            return true;
    return false;
}

/* Whether `wide` is `narrow` with one more dimension, of over one element. */
static bool adds_dimension(const struct argument *wide, const struct argument *narrow)
{
    if (!is_tensor(wide) || !is_tensor(narrow) || !narrow->rank || wide->rank != narrow->rank + 1)
        return false;
    unsigned added = 0;
    while (added < narrow->rank && wide->sizes[added] == narrow->sizes[added])
        added++;
    return wide->sizes[added] > 1 &&
           !memcmp(&wide->sizes[added + 1], &narrow->sizes[added], (narrow->rank - added) * sizeof *wide->sizes);
}

static bool is_batch_of_argument(const struct argument *tensor, const struct call *call)
{
    bool is_batch = false;
    for (size_t i = 0; i < call->count; i++) {
        const struct argument *own = &call->arguments[i];
        if (own->rank == tensor->rank && !memcmp(own->sizes, tensor->sizes, own->rank * sizeof *own->sizes))
            return false;
        is_batch |= adds_dimension(tensor, own);
    }
    return is_batch;
}

/* Under vmap an operator records the shapes of one sample, and the first thing that it does is to the whole batch. */
static bool is_vmapped(const struct walk *walk, size_t index)
{
    const struct event *event = &walk->events[index];
    for (size_t first = index + 1; event->call && first < walk->events[first - 1].end; first++)
        for (size_t i = 0; walk->events[first].call && i < walk->events[first].call->count; i++)
            if (is_batch_of_argument(&walk->events[first].call->arguments[i], event->call))
                return true;
    return false;
}

/* Under autocast an operator holds the casts, and then itself again. On a CPU, one on lists holds a loop. A tensor
 * subclass, such as a sharded or quantized one, runs other operators than it was asked for. */
static bool only_wraps(struct walk *walk, size_t index)
{
    const struct event *event = &walk->events[index];
    bool takes_lists = meaning_of(walk, event->name)->takes_lists;
    for (size_t child = index + 1; child < event->end; child = walk->events[child].end) {
        const char *name = walk->events[child].name;
        if (takes_lists ? meaning_of(walk, name)->rule != NULL : name == event->name)
            return true;
        if (!strcmp(name, "PythonSubclass") && (walk->is_of_gpu || has_rule_below(walk, child)))
            return true;
    }
    return is_vmapped(walk, index);
}

/* Whether all the kernels below an operator belong to operators with rules. */
static bool is_explained_below(struct walk *walk, size_t index)
{
    for (size_t at = index; at < walk->events[index].end;) {
        bool has_rule = at > index && meaning_of(walk, walk->events[at].name)->rule;
        if (!has_rule && has_kernel_work(activities_of(walk->list, at, at + 1)))
            return false;
        at = has_rule ? walk->events[at].end : at + 1;
    }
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
    walk->footprint.gradient_bytes += tensor_bytes(&translation, gradient);
}

static void note_memory(struct walk *walk, const struct translation *translation, struct context context)
{
    if (context.range != OPTIMIZER && !meaning_of(walk, translation->event->name)->takes_lists)
        footprint_add_call(&walk->footprint, translation, meaning_of(walk, translation->event->name)->short_name,
                           context.is_in_linear, context.range == FORWARD);
}

/* False if the rule declines, or finds no work where the GPU ran some. */
static bool apply_rule(struct walk *walk, size_t index, struct translation *translation, struct context context)
{
    const struct argument *first = argument_at(translation, 0);
    bool is_cpu_optimizer = context.range == OPTIMIZER && !walk->is_of_gpu;
    if (is_cpu_optimizer && is_tensor(first) && first->rank == 0) /* arithmetic on step counts stays on the host */
        return true;
    if (!translate(translation) || (walk->is_of_gpu && !translation->count && !walk->dtype))
        return false;
    /* cuDNN runs a recurrence's small kernels side by side, which their rule misses by half. */
    if (walk->is_of_gpu && translation->repeats && !walk->dtype) {
        translation->declined = "cuDNN's recurrent layers are not timed well by formula";
        return false;
    }
    if (is_cpu_optimizer && translation->count == 1 && translation->ops[0].kind == OP_ELEMENTWISE) {
        merge_into_loop(walk, translation);
        return true;
    }
    take_recorded_types(walk, index, translation);
    double measured_us = take_explained_activities(walk, index, context.range);
    add_steps(walk, translation,
              (struct step){.name = translation->rule->name, .range = context.range, .measured_us = measured_us});
    if (translation->count)
        note_memory(walk, translation, context);
    if (translation->rule->translate_gradient && translation->count)
        remember_gradient(walk, index);
    return true;
}

/* False if what lies below it has to be looked at. Where a GPU chose between a fused kernel and loose ones, its
 * profile shows which. */
static bool take_whole(struct walk *walk, size_t index, struct translation *translation, struct context context)
{
    const struct event *event = &walk->events[index];
    struct meaning meaning = *meaning_of(walk, event->name);
    if (text_starts_with(event->name, BACKWARD_PREFIX))
        return apply_fused_gradient(walk, index);
    if (!event->call || !meaning.rule || meaning.rule->defers_to_children || only_wraps(walk, index))
        return false;
    return !(walk->is_of_gpu && meaning.rule->translate_gradient && is_explained_below(walk, index)) &&
           apply_rule(walk, index, translation, context);
}

/* A sparse tensor records its dense shape, and not how many values it holds. */
static bool has_sparse_tensor(const struct translation *translation)
{
    for (size_t i = 0; translation->call && i < translation->call->count; i++)
        if (has_other_layout(translation, argument_at(translation, i)))
            return true;
    return false;
}

static bool has_list_without_sizes(const struct translation *translation)
{
    for (size_t i = 0; i < translation->call->count; i++)
        if (argument_at(translation, i)->element == ELEMENT_LIST && tensor_elements(argument_at(translation, i)) == 0)
            return true;
    return false;
}

/* The least that it can do is to pass once over its tensors, and to multiply at the peak rate. */
static void bound_call(struct walk *walk, size_t index, struct translation *translation, struct context context)
{
    const struct event *event = &walk->events[index];
    bool is_sparse = has_sparse_tensor(translation);
    double bytes = event->call && !is_sparse ? call_tensor_bytes(translation) : 0;
    const struct argument *first = event->call ? argument_at(translation, 0) : NULL;
    struct step step = {.op = {.kind = OP_ELEMENTWISE,
                               .function = function_named("copy"),
                               .cols = ceil(bytes / type_bytes(TYPE_FP32)),
                               .read_bytes = ceil(bytes)},
                        .name = event->name,
                        .range = context.range,
                        .kind = STEP_BOUND};
    struct error too_large;
    if (bytes >= 1 && op_complete(&step.op, &too_large)) {
        step.least_flops = call_least_flops(meaning_of(walk, event->name)->short_name, translation);
        step.op.dtype = step.least_flops > 0 && first && first->element <= ELEMENT_BF16
                            ? storage_type(translation, first)
                            : TYPE_FP32;
        add_step(walk, step);
        omit(walk, (struct omission){event->name, translation->declined, OMISSION_BOUNDED, 1, bytes});
        translation->count = 0;
        note_memory(walk, translation, context);
    } else if (bytes >= 1 || is_sparse || !event->call || translation->declined ||
               has_list_without_sizes(translation)) {
        const char *reason = translation->declined ? translation->declined : "its sizes were not recorded";
        omit(walk, (struct omission){event->name, reason, OMISSION_MISSING, 1, own_time_us(walk, index)});
    } else {
        return;
    }
    walk->calls_taken++;
}

static bool is_busy(const struct walk *walk, size_t index)
{
    return own_time_us(walk, index) > fmax(LEAST_OWN_SHARE * duration_us(&walk->events[index]), LEAST_OWN_US);
}

/* Whether an operator works beside its children, whose steps begin at `first_step`. One that its rule declined does if
 * they moved less than its tensors. Only of a custom operator does nothing tell but the time that it took. */
static bool works_beside_children(struct walk *walk, size_t index, const struct translation *translation,
                                  size_t first_step)
{
    struct meaning meaning = *meaning_of(walk, walk->events[index].name);
    if (translation->only_wraps || only_wraps(walk, index))
        return false;
    if (!translation->declined)
        return *meaning.short_name ? !meaning.rule && has_own_kernel(meaning.short_name) : is_busy(walk, index);
    if (has_sparse_tensor(translation))
        return true;
    double bytes = call_tensor_bytes(translation);
    for (size_t i = first_step; i < walk->workload->steps.count && bytes > 0; i++)
        bytes -= amounts_bytes(op_amounts(&walk->workload->steps.items[i].op));
    return bytes > 0;
}

/* In a CPU's profile, for an event that no rule took whole, once its children have been visited. */
static void take_own_work(struct walk *walk, size_t index, struct translation *translation, struct context context,
                          bool is_left_to_children)
{
    const struct event *event = &walk->events[index];
    struct meaning meaning = *meaning_of(walk, event->name);
    if (meaning.hides_kernels && (is_busy(walk, index) || walk->list->has_fused_graphs)) {
        omit(walk, (struct omission){"torch.compile's fused kernels", "a CPU's profile does not show them",
                                     OMISSION_MISSING, 1, own_time_us(walk, index)});
        return;
    }
    bool defers = meaning.rule && meaning.rule->defers_to_children;
    if (!meaning.may_work || is_left_to_children)
        return;
    if (defers && event->call && apply_rule(walk, index, translation, context))
        walk->calls_taken++;
    else
        bound_call(walk, index, translation, context);
}

static void enter_profiler_step(struct walk *walk, double time_us)
{
    const struct event_list *list = walk->list;
    for (;
         walk->profiler_step < list->step_starts_us.count && list->step_starts_us.items[walk->profiler_step] <= time_us;
         walk->profiler_step++)
        footprint_end_pass(&walk->footprint);
}

/* Until 2021 a node had no label around it, and only its name told: "CudnnConvolutionBackward". */
static bool is_backward_node(const char *name)
{
    return text_starts_with(name, BACKWARD_PREFIX) || (strstr(name, "Backward") && !strstr(name, "::"));
}

static void visit(struct walk *walk, size_t index, struct context context);

/* A GPU's activities go between the children in the order that the host asked for them. */
static void visit_below(struct walk *walk, size_t index, const struct translation *translation, struct context context)
{
    struct activity_span own = activities_of(walk->list, index, index + 1);
    size_t child = index + 1, end = walk->events[index].end;
    context.depth++;
    while (child < end || own.first != own.end) {
        if (own.first != own.end && (child == end || own.first->asked_us < walk->events[child].start_us)) {
            add_activity(walk, own.first++, translation, context.range);
        } else {
            visit(walk, child, context);
            child = walk->events[child].end;
        }
    }
}

static void visit(struct walk *walk, size_t index, struct context context)
{
    const struct event *event = &walk->events[index];
    walk->is_too_deep |= context.depth > MAX_NESTING;
    /* A compiler traces operators on fake tensors, and runs none. */
    if (walk->failed || walk->is_too_deep || (!walk->is_of_gpu && text_ends_with(event->name, COMPILER_LABEL_END)))
        return;
    bool begins_optimizer = context.range != OPTIMIZER && text_starts_with(event->name, "Optimizer.step");
    bool is_linear = !strcmp(event->name, "aten::linear");
    context.range = begins_optimizer ? OPTIMIZER : is_backward_node(event->name) ? BACKWARD : context.range;
    context.is_in_linear |= is_linear;
    walk->is_autocast |= !walk->is_of_gpu && is_linear && only_wraps(walk, index);
    if (event->call && !strcmp(event->name, "torch::autograd::AccumulateGrad"))
        note_parameter(walk, event);

    struct translation *translation = &walk->translations[context.depth];
    *translation = translation_of(walk, event, meaning_of(walk, event->name)->rule);
    walk->lacks_shapes |= translation->rule && !event->call;
    bool is_on_host = walk->is_of_gpu && !has_kernel_work(activities_of(walk->list, index, event->end));
    if (!is_on_host && take_whole(walk, index, translation, context)) {
        walk->calls_taken++;
        return;
    }
    size_t calls_taken = walk->calls_taken, first_step = walk->workload->steps.count;
    visit_below(walk, index, translation, context);
    if (!walk->is_of_gpu)
        take_own_work(walk, index, translation, context,
                      walk->calls_taken > calls_taken && !works_beside_children(walk, index, translation, first_step));
    else if (event->call && has_kernel_work(activities_of(walk->list, index, index + 1)))
        note_memory(walk, &(struct translation){.call = event->call, .event = event, .dtype = walk->dtype}, context);
    if (begins_optimizer) {
        add_merged_steps(walk);
        footprint_add_optimizer(&walk->footprint, event->name);
        walk->has_stepped = true;
    }
}

static int compare_starts(const void *a, const void *b)
{
    double of_a = (*(const struct event *const *)a)->start_us, of_b = (*(const struct event *const *)b)->start_us;
    return ORDER(of_a, of_b);
}

/* The backward pass has a thread of its own, so the outermost operators of all threads go in order of time, and
 * among them the activities that no operator caused. */
static void visit_all(struct walk *walk)
{
    ARRAY(const struct event *) roots = {0};
    for (size_t i = 0; i < walk->list->events.count; i = walk->events[i].end)
        walk->failed |= !array_push(&roots, &walk->events[i]);
    array_sort(&roots, compare_starts);
    struct activity_span unowned = unowned_activities(walk->list);
    for (size_t i = 0; i < roots.count || unowned.first != unowned.end;) {
        const struct event *root = i < roots.count ? roots.items[i] : NULL;
        bool is_activity = !root || (unowned.first != unowned.end && unowned.first->asked_us < root->start_us);
        size_t steps = walk->workload->steps.count;
        enter_profiler_step(walk, is_activity ? unowned.first->asked_us : root->start_us);
        if (is_activity)
            add_activity(walk, unowned.first++, NULL, NULL);
        else
            visit(walk, (size_t)(root - walk->events), (struct context){.range = FORWARD});
        i += !is_activity;
        /* The last step that a profiler marks is often empty. */
        if (walk->profiler_step > walk->counted_step && walk->workload->steps.count > steps) {
            walk->counted_step = walk->profiler_step;
            walk->workload->profiler_steps++;
        }
    }
    array_free(&roots);
}

/* The profiler's own count is exact. An estimate that the recording GPU could not have held took a loop for layers. */
static bool sum_memory(struct walk *walk, double device_bytes)
{
    struct footprint_sum sum = footprint_sum(&walk->footprint);
    struct workload_memory memory = {sum.bytes, walk->dtype ? 0 : device_bytes, .is_estimate = true};
    if (walk->list->peak_allocated_bytes > 0 && !walk->dtype)
        memory = (struct workload_memory){walk->list->peak_allocated_bytes, .device_bytes = device_bytes};
    else if (memory.device_bytes > 0 && sum.bytes > device_bytes)
        memory = (struct workload_memory){fmin(sum.least_bytes, device_bytes), device_bytes, true, true};
    walk->workload->memory = memory;
    return !walk->footprint.is_out_of_memory;
}

static bool has_kernel_step(const struct workload *workload)
{
    for (size_t i = 0; i < workload->steps.count; i++)
        if (workload->steps.items[i].kind != STEP_COPY)
            return true;
    return false;
}

static bool conclude(struct walk *walk, const char *path, double device_bytes, struct error *error)
{
    if (walk->is_too_long)
        return fail(error, "%s holds over %d kernels; profile fewer steps", path, MAX_STEPS);
    if (walk->is_too_deep)
        return fail(error, "%s nests operators over %d deep, unlike a PyTorch profile", path, MAX_NESTING);
    if (walk->failed)
        return fail_out_of_memory(error);
    if (has_kernel_step(walk->workload))
        return (note_omissions(walk) && sum_memory(walk, device_bytes)) || fail_out_of_memory(error);
    if (walk->lacks_shapes)
        return fail(error, "%s has no shapes; record it again with torch.profiler.profile(record_shapes=True)", path);
    if (!walk->omissions.count)
        return fail(error,
                    "%s has no PyTorch operator and no kernel; profile with CPU activity and record_shapes=True, "
                    "then export_chrome_trace",
                    path);
    const struct omission *first = walk->omissions.items;
    return fail(error,
                "%s has no PyTorch operator that can be modelled, only such as %s%s%s; profile on a GPU, or "
                "without torch.compile",
                path, first->name, first->reason ? ": " : "", first->reason ? first->reason : "");
}

bool profile_read(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error)
{
    struct event_list list = {0};
    struct walk *walk = calloc(1, sizeof *walk + (MAX_NESTING + 1) * sizeof(struct translation));
    bool ok = (walk || fail_out_of_memory(error)) && event_list_read(path, &list, error);
    if (ok) {
        walk->list = &list;
        walk->events = list.events.items;
        walk->dtype = dtype;
        walk->workload = workload;
        walk->is_of_gpu = list.activities.count > 0;
        workload->is_eager = true;
        double device_bytes = identify_device(walk);
        visit_all(walk);
        ok = conclude(walk, path, device_bytes, error);
    }
    if (walk) {
        array_free(&walk->omissions);
        array_free(&walk->gradients);
        footprint_free(&walk->footprint);
    }
    free(walk);
    workload->names = list.names;
    list.names = NULL;
    event_list_free(&list);
    return ok;
}
