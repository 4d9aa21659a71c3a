/* Operators that run one after another, from any input, and their prediction as a result. */
#ifndef MODEL_WORKLOAD_H
#define MODEL_WORKLOAD_H

#include "model/op.h"
#include "sim/sim.h"

struct estimate;

struct step {
    struct op op;
    const char *name;  /* NULL to describe the operator; it and `range` must outlive the program's use */
    const char *range; /* "forward", "backward" or "optimizer"; or NULL */
    size_t row;        /* of a table, for messages; or 0 */
    double measured_us;
};

struct workload {
    ARRAY(struct step) steps;
    char *omissions;              /* a sentence on what the steps leave out, or NULL */
    char device[ARCH_TEXT_BYTES]; /* that the steps were measured on, or "" */
    bool is_eager;                /* a framework launches each step from Python, and could fuse them */
};

void workload_free(struct workload *workload);

/* One kernel entry for each step. `result` starts zeroed, and needs result_free even after a failure. */
bool workload_predict(const struct workload *workload, const struct arch *arch, enum cache_start cache,
                      struct result *result, struct error *error);

/* Fills in all but the entry's name and place. False when memory ran out. */
bool kernel_from_estimate(const struct arch *arch, const struct op *op, const struct estimate *estimate,
                          struct kernel_result *kernel);

#endif
