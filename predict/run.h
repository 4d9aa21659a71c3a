/* One program on one card, from its operations to its totals. Traces, profiles and tables all come down to this. */
#ifndef PREDICT_RUN_H
#define PREDICT_RUN_H

#include "predict/copies.h"
#include "predict/predict.h"
#include "predict/timeline.h"

/* A formula times a kernel that has the GPU to itself, so it takes turns with those of other streams. */
struct sm_turns {
    double free_ns;         /* until when the modelled kernels so far fill the GPU */
    double replayed_blocks; /* of the launches that the simulator is running */
};

/* A library call that is ready, and waits for replayed kernels that fill its GPU. */
struct held_call {
    uint32_t operation;
    double ready_ns;
};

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

    struct simulator *sim;             /* NULL if formulas time every launch */
    struct launch_model *launch_model; /* while it follows L2 in place of the simulator */
    struct call_model *call_model;     /* NULL if the program has no library calls */
    struct trace *trace;               /* NULL unless the program is one */
    struct recall *recall;             /* NULL unless launches may take earlier results */
    struct timeline timeline;
    struct copy_engines *engines; /* by GPU */
    struct sm_turns *turns;       /* by GPU */
    ARRAY(struct held_call) held_calls;
};

/* Gives the result an entry for each chosen launch and each copy. False when memory ran out. */
bool run_lay_out(struct program_run *run);

/* Moves a formula's prediction into a launch's entry, or frees it if the launch has none. */
void run_take_prediction(struct program_run *run, uint32_t operation, struct kernel_result *prediction);

/* Starts each operation when its turn comes, and then sets the result's times. */
bool run_operations(struct program_run *run, struct error *error);

void run_free(struct program_run *run);

#endif
