/* One program on one card, from its operations to its totals. Traces, profiles and tables all come down to this. */
#ifndef PREDICT_RUN_H
#define PREDICT_RUN_H

#include "predict/copies.h"
#include "predict/predict.h"
#include "predict/timeline.h"

/* The caller sets the first four, and zeroes the rest. Always needs run_free. */
struct program_run {
    const struct trace_summary *program; /* its operations, in the order that the host asked for them */
    const struct arch *arch;
    const struct prediction_options *options;
    struct result *result;

    /* By operation. A launch that is not chosen has no entry, and one that a formula has timed has its `method`. */
    struct kernel_result **kernels;
    struct copy_result **copies;
    struct call_shape *calls; /* NULL where each launch is one kernel from compiled code */
    struct kin *kin;          /* NULL where no launch repeats another */
    bool *is_modelled;

    struct simulator *sim; /* NULL if formulas time every launch */
    struct timeline timeline;
    struct copy_engines *engines; /* by GPU */
    double *sms_free_ns;          /* by GPU: until when the modelled kernels so far fill it */
};

/* Gives the result an entry for each chosen launch and each copy. False when memory ran out. */
bool run_lay_out(struct program_run *run);

/* Moves a formula's prediction into a launch's entry, or frees it if the launch has none. */
void run_take_prediction(struct program_run *run, uint32_t operation, struct kernel_result *prediction);

/* Starts each operation when its turn comes, and then sets the result's times. */
bool run_operations(struct program_run *run, struct error *error);

void run_free(struct program_run *run);

#endif
