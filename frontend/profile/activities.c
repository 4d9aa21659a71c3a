/* Accounts for each kernel, copy and memset of a GPU's profile: under the rule that explains it, or by itself. */
#include "frontend/profile/walk.h"

#include <math.h>
#include <string.h>

bool is_kernel_work(const struct gpu_activity *activity)
{
    return !activity->is_in_graph && activity->kind != ACTIVITY_COLLECTIVE && activity->kind != ACTIVITY_COPY_IN &&
           activity->kind != ACTIVITY_COPY_OUT;
}

double take_explained_activities(struct walk *walk, size_t index, const char *range)
{
    struct activity_span span = activities_of(walk->list, index, walk->events[index].end);
    double time_us = 0;
    for (const struct gpu_activity *activity = span.first; activity != span.end; activity++) {
        if (is_kernel_work(activity))
            time_us += activity->time_us;
        else
            add_activity(walk, activity, NULL, range);
    }
    return time_us;
}

/* The libraries name their kernels by the type that they multiply in. TYPE_COUNT if the name does not say. */
static enum data_type type_in_name(const char *name)
{
    static const struct {
        const char *word;
        enum data_type dtype;
    } rows[] = {{"tf32", TYPE_TF32},   {"e4m3", TYPE_FP8},   {"e5m2", TYPE_FP8},    {"_i8i8", TYPE_INT8},
                {"bf16", TYPE_BF16},   {"f16", TYPE_FP16},   {"fp16", TYPE_FP16},   {"h1688", TYPE_FP16},
                {"_s1688", TYPE_TF32}, {"_sss_", TYPE_TF32}, {"dgemm", TYPE_FP64},  {"_d884", TYPE_FP64},
                {"f64f64", TYPE_FP64}, {"sgemm", TYPE_FP32}, {"scudnn", TYPE_FP32}, {"f32f32_f32f32", TYPE_FP32}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strstr(name, rows[i].word))
            return rows[i].dtype;
    return TYPE_COUNT;
}

/* A card without TF32 says nothing of whether the program allows it. */
void take_recorded_types(const struct walk *walk, size_t index, struct translation *translation)
{
    struct activity_span span = activities_of(walk->list, index, walk->events[index].end);
    const struct arch *card = walk->workload->recorded_on;
    bool has_tf32 = false, has_fp32 = false;
    for (const struct gpu_activity *activity = span.first; activity != span.end; activity++) {
        enum data_type dtype = type_in_name(activity->name);
        has_tf32 |= dtype == TYPE_TF32;
        has_fp32 |= dtype == TYPE_FP32 && card && card->tensor.tf32;
    }
    for (struct op *op = translation->ops; op < translation->ops + translation->count; op++)
        if (!walk->dtype && (has_tf32 || has_fp32) && (op->kind == OP_GEMM || op_is_convolution(op->kind)))
            op->allows_tf32 = has_tf32;
}

static void add_copy(struct walk *walk, const struct gpu_activity *activity, struct step step)
{
    step.kind = STEP_COPY;
    step.copy = (struct copy){.kind = activity->kind == ACTIVITY_COPY_IN ? COPY_HOST_TO_DEVICE : COPY_DEVICE_TO_HOST,
                              .bytes = (uint64_t)activity->bytes,
                              .host_is_pinned = strstr(activity->name, "Pinned") != NULL};
    add_step(walk, step);
}

/* A memset or a copy within the GPU is one pass over its bytes. False if those were not recorded. */
static bool add_pass(struct walk *walk, const struct gpu_activity *activity, struct step step)
{
    struct error ignored;
    bool is_copy = activity->kind == ACTIVITY_DEVICE_COPY;
    step.op = (struct op){.kind = OP_ELEMENTWISE,
                          .function = function_named("copy"),
                          .cols = ceil(activity->bytes / type_bytes(TYPE_FP32)),
                          .read_bytes = is_copy ? activity->bytes : 0,
                          .written_bytes = activity->bytes};
    if ((!is_copy && activity->kind != ACTIVITY_MEMSET) || activity->bytes < 1 || !op_complete(&step.op, &ignored))
        return false;
    add_step(walk, step);
    return true;
}

/* Most kernels that multiply matrices do so in 16 bits. Bytes say nothing of one among several kernels of a call. */
static struct recorded_kernel record_of(const struct walk *walk, const struct gpu_activity *activity,
                                        const struct translation *owner)
{
    enum data_type dtype = type_in_name(activity->name);
    struct activity_span span =
        owner ? activities_of(walk->list, activity->owner, activity->owner + 1) : (struct activity_span){0};
    bool has_bytes = owner && owner->call && span.first + 1 == span.end;
    return (struct recorded_kernel){.time_us = activity->time_us,
                                    .blocks = activity->blocks,
                                    .shared_bytes = activity->shared_bytes,
                                    .tensor_bytes =
                                        has_bytes ? call_tensor_bytes(&(struct translation){.call = owner->call}) : 0,
                                    .dtype = dtype == TYPE_COUNT ? TYPE_FP16 : dtype,
                                    .is_collective = activity->kind == ACTIVITY_COLLECTIVE};
}

void add_activity(struct walk *walk, const struct gpu_activity *activity, const struct translation *owner,
                  const char *range)
{
    struct step step = {
        .name = activity->name, .range = range, .measured_us = activity->time_us, .is_in_graph = activity->is_in_graph};
    const char *cause = activity->is_in_graph                   ? "graph replays"
                        : activity->kind == ACTIVITY_COLLECTIVE ? "collectives, which keep their time"
                        : owner                                 ? owner->event->name
                                                                : activity->name;
    struct omission omission = {cause, owner ? owner->declined : NULL, OMISSION_SCALED, 1, activity->time_us};
    if (activity->kind == ACTIVITY_COPY_IN || activity->kind == ACTIVITY_COPY_OUT) {
        add_copy(walk, activity, step);
    } else if (activity->kind == ACTIVITY_LOST) {
        omit(walk, (struct omission){activity->name, .kind = OMISSION_MISSING, 1});
    } else if (!add_pass(walk, activity, step)) {
        step.kind = STEP_RECORDED;
        step.recorded = record_of(walk, activity, owner);
        add_step(walk, step);
        omit(walk, omission);
    }
}
