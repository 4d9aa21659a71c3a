/* What `sim`, `model`, `sweep` and `diff` start from: every input on every GPU. */
#ifndef CLI_STUDY_H
#define CLI_STUDY_H

#include "cli/batch.h"
#include "cli/cards.h"
#include "cli/emulate.h"

// clang-format off
#define STUDY_OPTIONS \
    {"arch", "ARCH", "GPUs or .cfg files, separated by commas, or all; 'warpclock archs' lists them", \
     .is_required = true, .can_repeat = true}, \
    SET_OPTION, CLOCK_OPTION, BATCH_OPTIONS, OPS_OPTION, STRICT_OPTION, EMULATE_OPTIONS
#define BY_OPTION {.name = "by", .value = "WHAT", .help = "list all of a PyTorch program's time by operator, or by module"}
// clang-format on

/* Always needs study_free. */
struct study {
    /* The command sets these first, and zeroes the rest. */
    bool is_modelled;
    bool takes_baselines;  /* for operators, "all" takes in the CPUs and TPUs too */
    bool compares_changes; /* one input on one GPU becomes two predictions: without --set and --clock, and with them */

    bool is_of_operators; /* then all the operands are one input */
    bool is_strict;
    bool asks_for_lines;
    int breakdown; /* from --by: an enum breakdown_kind, or -1 */
    enum output_format format;
    struct batch_options batch;
    struct card_list list;
    size_t count;
    struct prediction *predictions; /* the GPU changes fastest */
    struct input *inputs;           /* as many; one that several GPUs share is loaded only for the first */
};

enum status study_read_options(const struct arguments *arguments, struct study *study, struct error *error);

/* Fails only for what would fail on every GPU. Any other failure is kept in its prediction. */
enum status study_load_inputs(const struct arguments *arguments, struct study *study, struct error *error);
void study_free(struct study *study);

/* Where a sweep leaves a converted input for its Slurm tasks, which find it through --traces. A new string. */
char *study_trace_path(const char *prefix, size_t index);

#endif
