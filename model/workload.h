/* Operators that run one after another, from any input. */
#ifndef MODEL_WORKLOAD_H
#define MODEL_WORKLOAD_H

#include "model/op.h"
#include "model/scaling.h"
#include "traces/operation.h"

enum step_kind {
    STEP_OPERATOR,
    STEP_BOUND,    /* a call that no rule explains: `op` only moves its tensors, and it does `least_flops` */
    STEP_RECORDED, /* a kernel that no rule explains, with the time that it took on another card */
    STEP_COPY,     /* between the host and the GPU */
};

struct step {
    struct op op;
    const char *name;  /* NULL to describe the operator; it and `range` must outlive the program's use */
    const char *range; /* "forward", "backward" or "optimizer"; or NULL */
    size_t row;        /* of a table, for messages; or 0 */
    double measured_us;
    enum step_kind kind;
    bool continues_call; /* the step before is of the same call, and the call's first has the measured time of all */
    bool is_in_graph;    /* the host does not launch it */
    union {
        double least_flops;
        struct recorded_kernel recorded;
        struct copy copy;
    };
};

/* All 0 where each step stands alone. */
struct workload_memory {
    double held_bytes;   /* the most that tensors hold at once */
    double device_bytes; /* of a GPU that is known to have held them, or 0 */
    bool is_estimate;
    bool is_bound; /* some tensors are not counted */
};

struct workload {
    ARRAY(struct step) steps;
    ARRAY(char *) notes;
    char device[ARCH_TEXT_BYTES]; /* that the steps were measured on, or "" */
    struct arch *recorded_on;     /* the card that recorded steps are scaled from; NULL if it is not known */
    bool is_eager;                /* a framework launches each step from Python, and could fuse them */
    bool lacks_work;              /* of unknown size, which has no step */
    double missing_share;         /* an estimate of that size, 0 to 1 */
    struct workload_memory memory;
    uint32_t profiler_steps;
    void *names; /* a tree that owns the steps' names, or NULL */
};

/* Takes a new string, which may be NULL. False when memory ran out. */
bool workload_add_note(struct workload *workload, char *note);
void workload_free(struct workload *workload);

#endif
