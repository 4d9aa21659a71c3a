#include "cli/sweep/reruns.h"

#include "archs/stock.h"
#include "cli/output/terminal.h"
#include "common/numbers.h"
#include "frontend/emulate/program.h"

#include <signal.h>

/* The device properties that PyTorch, Inductor and Triton read to choose a kernel, a tile or a grid. */
static const char *const seen_keys[] = {"target",
                                        "sm.count",
                                        "sm.max_warps",
                                        "sm.max_blocks",
                                        "sm.max_threads_per_block",
                                        "sm.registers",
                                        "sm.max_registers_per_thread",
                                        "shared.size",
                                        "shared.max_per_block",
                                        "cluster.max_blocks",
                                        "dram.size"};

static uint64_t seen_digest(const struct arch *arch)
{
    struct error unknown;
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(seen_keys); i++)
        digest = mix_bits(digest + value_digest(parameter_find(seen_keys[i], &unknown), arch));
    return digest;
}

/* A Slurm task takes the trace that the submitting run left. */
static bool load(struct rerun *rerun, const struct arguments *single, const struct arch *arch)
{
    const char *prefix = option_value(single, "traces");
    if (!prefix)
        return input_load(single, arch, &rerun->input, &rerun->failure);
    char *path = study_trace_path(prefix, rerun->number);
    bool is_loaded = input_load_from(path, &rerun->input, &rerun->failure);
    free(path);
    return is_loaded;
}

static const struct rerun *rerun_for(struct reruns *reruns, const struct arguments *arguments,
                                     const struct study *study, const struct prediction *point)
{
    uint64_t digest = seen_digest(&point->card->arch);
    for (size_t i = 0; i < reruns->runs.count; i++)
        if (reruns->runs.items[i]->first_run == point->input && reruns->runs.items[i]->seen_digest == digest)
            return reruns->runs.items[i];
    struct rerun *rerun = allocated(malloc(sizeof *rerun));
    *rerun = (struct rerun){point->input, digest, study->count + reruns->runs.count, .input.name = point->input->name};
    push_or_exit(&reruns->runs, rerun);
    size_t operand = (size_t)(point->input - study->inputs) / study->list.cards.count;
    struct arguments single = input_arguments(arguments, operand);
    if (load(rerun, &single, &point->card->arch))
        rerun->failure.message[0] = '\0';
    return rerun;
}

void reruns_make(struct reruns *reruns, const struct arguments *arguments, const struct study *study,
                 struct prediction *points, size_t count)
{
    for (struct prediction *point = points; point < points + count; point++) {
        if (point->failure || !is_python_script(point->input->name))
            continue;
        const struct card *own_card = study->predictions[point->input - study->inputs].card;
        if (seen_digest(&point->card->arch) == seen_digest(&own_card->arch))
            continue;
        const struct rerun *rerun = rerun_for(reruns, arguments, study, point);
        point->input = &rerun->input;
        point->trace = rerun->input.trace ? trace_summary(rerun->input.trace) : NULL;
        if (rerun->failure.message[0]) {
            prediction_fail(point, rerun->failure.message);
            point->result.was_interrupted = emulate_was_interrupted();
        }
    }
    if (emulate_was_interrupted())
        batch_interrupt(SIGINT);
}

void reruns_free(struct reruns *reruns)
{
    for (size_t i = 0; i < reruns->runs.count; i++) {
        input_close(&reruns->runs.items[i]->input);
        free(reruns->runs.items[i]);
    }
    array_free(&reruns->runs);
}
