/* The shared library through which the fitter asks the model for predictions. bridge.py repeats these declarations. */
#include "validate/model/samples.h"

#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

struct bridge {
    struct sample_set set;
    struct error error;
};

struct bridge_constant {
    const char *name;
    double shipped, guess, most;
    unsigned kinds; /* a bit for each kind of operator that it can affect */
};

struct bridge_sample {
    const char *gpu;
    double measured_us;
    size_t group_end; /* the index after the last sample of its operator, card, source and type */
    unsigned kind;
    bool is_judged_gemm, is_from_step;
};

EXPORTED struct bridge *bridge_create(void)
{
    return calloc(1, sizeof(struct bridge));
}

EXPORTED void bridge_free(struct bridge *bridge)
{
    samples_free(&bridge->set);
    free(bridge);
}

/* Adds a folder of measured operators. Gives NULL, or why it failed; a sample that its card cannot run is a failure. */
EXPORTED const char *bridge_load(struct bridge *bridge, const char *folder)
{
    bool ok = samples_load(folder, &bridge->set, &bridge->error) &&
              samples_predict(&bridge->set, &fitted_constants, &bridge->error);
    return ok ? NULL : bridge->error.message;
}

/* This and the next are false past the last index. */
EXPORTED bool bridge_constant(size_t index, struct bridge_constant *constant)
{
    if (index >= CONSTANT_COUNT)
        return false;
    const struct constant_row *row = &constant_rows[index];
    struct constants shipped = fitted_constants;
    *constant = (struct bridge_constant){row->name, *constant_in(&shipped, index), row->guess, row->most, row->kinds};
    return true;
}

EXPORTED bool bridge_sample(const struct bridge *bridge, size_t index, struct bridge_sample *sample)
{
    if (index >= bridge->set.samples.count)
        return false;
    const struct shape *shape = &bridge->set.samples.items[index].shape;
    *sample = (struct bridge_sample){shape->gpu,
                                     shape->measured_us,
                                     samples_group_end(&bridge->set, index),
                                     shape->op.kind,
                                     .is_judged_gemm =
                                         shape->op.kind == OP_GEMM && shape->measured_us >= LEAST_JUDGED_GEMM_US,
                                     .is_from_step = shape->op.timing == TIMING_NONE};
    return true;
}

/* The times of the samples at `indices`, with a trial value for each constant. */
EXPORTED void bridge_predict(const struct bridge *bridge, const double values[CONSTANT_COUNT], const size_t *indices,
                             size_t count, double *times_us)
{
    struct constants constants;
    memcpy(&constants, values, sizeof constants);
    for (size_t i = 0; i < count; i++)
        times_us[i] = sample_time_us(&bridge->set, &bridge->set.samples.items[indices[i]], &constants);
}
