/* What the files that turn a profile's events into steps share. */
#ifndef FRONTEND_PROFILE_WALK_H
#define FRONTEND_PROFILE_WALK_H

#include "frontend/profile/events.h"
#include "frontend/profile/footprint.h"
#include "model/aten/optimizer.h"
#include "model/aten/rules.h"

enum { NAME_SLOTS = 1024, MAX_STEPS = 500000, MAX_MERGED = 32, SHORT_NAME_BYTES = 64 };

extern const char FORWARD[], BACKWARD[], OPTIMIZER[];
#define BACKWARD_PREFIX "autograd::engine::evaluate_function"

/* What an event's name means; found once, since names are shared. */
struct meaning {
    const char *name;
    char short_name[SHORT_NAME_BYTES]; /* of an ATen operator; else "" */
    const struct rule *rule;
    bool may_work; /* it is an operator, and not one that only makes views */
    bool takes_lists;
    bool hides_kernels; /* compiled code, whose fused kernels a CPU's profile does not show */
};

enum omission_kind { OMISSION_SCALED, OMISSION_BOUNDED, OMISSION_MISSING, OMISSION_KINDS };

/* The calls or kernels of one name that were not modelled. */
struct omission {
    const char *name;
    const char *reason; /* why its rule declined, or NULL */
    enum omission_kind kind;
    size_t count;
    double size; /* recorded microseconds; for a bounded one, bytes */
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
    const struct event_list *list;
    const struct event *events;
    const enum data_type *dtype;
    struct workload *workload;
    bool failed, is_too_long, is_too_deep, lacks_shapes;
    bool is_of_gpu;                     /* the profile has a GPU's kernels */
    bool is_autocast;                   /* on a CPU, whose rules differ from a GPU's */
    size_t calls_taken;                 /* that are accounted for, whether or not they gave a step */
    size_t profiler_step, counted_step; /* from 1: the one that the walk is in, and the last that had work */
    struct meaning meanings[NAME_SLOTS];
    ARRAY(struct omission) omissions;
    ARRAY(struct fused_gradient) gradients;
    struct tensor_group parameters; /* that have had a gradient since the optimizer's last step */
    bool has_stepped;
    size_t merged_count;
    struct merged merged[MAX_MERGED];
    struct footprint footprint;
    struct translation translations[]; /* of the events being visited, by depth */
};

/* walk.c. A meaning is valid until the next is asked for. */
const struct meaning *meaning_of(struct walk *walk, const char *name);
struct translation translation_of(struct walk *walk, const struct event *event, const struct rule *rule);
void add_step(struct walk *walk, struct step step);

/* `like` gives the steps' name, range and measured time. */
void add_steps(struct walk *walk, const struct translation *translation, struct step like);

/* fusions.c: where a CPU runs loose operators and a GPU one kernel */
void merge_into_loop(struct walk *walk, const struct translation *translation);
void add_merged_steps(struct walk *walk);
void remember_gradient(struct walk *walk, size_t index);

/* False unless the backward node is part of a fused gradient. */
bool apply_fused_gradient(struct walk *walk, size_t index);

/* activities.c: the kernels, copies and memsets of a GPU's profile */
bool is_kernel_work(const struct gpu_activity *activity);

/* For a call that a rule explains: gives the time of its kernels. Graph replays, collectives and copies are no part of
 * that. */
double take_explained_activities(struct walk *walk, size_t index, const char *range);

/* Adds a step for one that no rule explains. `owner` has the call that caused it, and may be NULL. */
void add_activity(struct walk *walk, const struct gpu_activity *activity, const struct translation *owner,
                  const char *range);

/* Lets FP32 products run in TF32 if the call's recorded kernels did. */
void take_recorded_types(const struct walk *walk, size_t index, struct translation *translation);

/* recording_gpu.c: sets the workload's device and the card to scale from, and gives that GPU's memory, or 0. */
double identify_device(struct walk *walk);

/* omissions.c: what the steps leave out */
void omit(struct walk *walk, struct omission omission);
bool note_omissions(struct walk *walk);

#endif
