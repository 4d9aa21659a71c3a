/* Runs a program against the stand-in CUDA runtime, and writes its trace. */
#ifndef FRONTEND_EMULATE_EMULATION_H
#define FRONTEND_EMULATE_EMULATION_H

#include "common/names.h"
#include "frontend/emulate/program.h"
#include "frontend/emulate/progress.h"
#include "frontend/emulate/stopwatch.h"

struct emulation {
    const struct program *program;
    const char *name;       /* for messages */
    char *const *arguments; /* its name first, and NULL last */
    int output;             /* becomes its standard output */
    const struct arch *arch;
    uint64_t instruction_limit; /* as in machine_options */
    bool samples;               /* it may skip most blocks of a large grid, and repeated launches */
    uint64_t threads;           /* that may run blocks */
    const char *trace_path;
    const struct name_filter *filter; /* the launches that the trace keeps */
    bool waits_for_start;             /* it keeps nothing before cudaProfilerStart */
    /* These are called on another thread while the program runs. */
    struct time_predictor predictor;
    void (*show_note)(const char *note);
    void (*show_progress)(const struct emulation_progress *progress, bool samples);
    /* Set by emulation_run. */
    uint32_t launch_count; /* in the trace; 0 if none was written */
    bool was_interrupted;
    bool ran_out_of_memory; /* that is no failure: the trace ends there, and says what the program wanted */
};

/* If the program fails after some launches have ended, so does this, but they are written as an incomplete trace. */
bool emulation_run(struct emulation *emulation, struct error *error);

#endif
