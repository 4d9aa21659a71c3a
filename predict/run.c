#include "predict/run.h"

#include "model/calls/call_model.h"
#include "predict/calls.h"
#include "predict/coverage.h"
#include "predict/marks.h"
#include "predict/power.h"
#include "predict/recall.h"

#include <math.h>
#include <string.h>

#define WARM_REST_NS 50e3 /* after the pass that warms the caches, for queues to drain and the clock to recover */

static bool is_chosen(const struct program_run *run, const struct operation *operation)
{
    const struct prediction_options *options = run->options;
    return operation->kind == OPERATION_LAUNCH &&
           (!options->keeps_kernel || options->keeps_kernel(options->replay.context, operation->launch.name));
}

static bool add_kernel_entry(struct program_run *run, uint32_t index)
{
    const struct operation *operation = &run->program->operations[index];
    struct kernel_result *kernel = run->kernels[index] = &run->result->kernels.items[run->result->kernels.count++];
    *kernel = (struct kernel_result){.name = strdup(operation->launch.name),
                                     .range = operation->range ? strdup(operation->range) : NULL,
                                     .is_call = operation_is_call(operation),
                                     .operation = index,
                                     .stream = operation->stream,
                                     .device = operation->device,
                                     .method = "untraced",
                                     .measured_us = operation->measured_ns / 1e3,
                                     .limiter = LIMITER_LATENCY};
    return kernel->name && (kernel->range || !operation->range) && mark_entry(operation, kernel);
}

static void add_copy_entry(struct program_run *run, uint32_t index)
{
    const struct operation *operation = &run->program->operations[index];
    run->copies[index] = &run->result->copies.items[run->result->copies.count++];
    *run->copies[index] = (struct copy_result){.kind = copy_kind_name(operation),
                                               .operation = index,
                                               .stream = operation->stream,
                                               .device = operation->device,
                                               .bytes = operation->copy.bytes,
                                               .measured_us = operation->measured_ns / 1e3};
}

/* The entries are counted first, since they must not move once they are pointed at. */
bool run_lay_out(struct program_run *run)
{
    const struct operation *operations = run->program->operations;
    size_t count = run->program->operation_count, kernel_count = 0, copy_count = 0;
    run->kernels = calloc(count + 1, sizeof(struct kernel_result *));
    run->copies = calloc(count + 1, sizeof(struct copy_result *));
    run->is_modelled = calloc(count + 1, sizeof *run->is_modelled);
    run->engines = calloc(run->program->device_count, sizeof *run->engines);
    run->turns = calloc(run->program->device_count, sizeof *run->turns);
    for (size_t i = 0; i < count; i++) {
        kernel_count += is_chosen(run, &operations[i]);
        copy_count += operations[i].kind == OPERATION_COPY;
    }
    if (!run->kernels || !run->copies || !run->is_modelled || !run->engines || !run->turns ||
        !array_reserve(&run->result->kernels, kernel_count) || !array_reserve(&run->result->copies, copy_count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (operations[i].kind == OPERATION_COPY)
            add_copy_entry(run, i);
        else if (run->result->kernels.count < kernel_count && is_chosen(run, &operations[i]) &&
                 !add_kernel_entry(run, i))
            return false;
    }
    return true;
}

void run_take_prediction(struct program_run *run, uint32_t operation, struct kernel_result *prediction)
{
    struct kernel_result *entry = run->kernels[operation];
    if (!entry) {
        kernel_result_free(prediction);
        return;
    }
    free(entry->op.text); /* of the pass that warmed the caches */
    free(entry->op.plan);
    kernel_result_move(entry, prediction);
    run->is_modelled[operation] = true;
}

static bool run_copy(struct program_run *run, uint32_t index, double ready_ns)
{
    const struct operation *copy = &run->program->operations[index];
    struct copy_span span = copy_take_turn(run->arch, copy, ready_ns, run->engines);
    run->copies[index]->start_us = span.start_ns / 1e3;
    run->copies[index]->time_us = (span.end_ns - span.start_ns) / 1e3;
    timeline_end(&run->timeline, index, span.start_ns, span.end_ns);
    return !run->sim || run->recall || run->options->replay.cache != CACHE_PROGRAM ||
           sim_pass_copy(run->sim, copy_residue_of(run->arch, copy));
}

/* For how long a kernel leaves no room for another: as long as its blocks fill the SMs, or as its busiest resource is
 * needed. */
static double filled_us(const struct kernel_result *kernel)
{
    double time_us = fmin(1, kernel->counters[COUNTER_WAVES]) * kernel->time_us;
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        if (limiter != LIMITER_LAUNCH && limiter != LIMITER_LATENCY)
            time_us = fmax(time_us, kernel->bounds_us[limiter]);
    return fmin(time_us, kernel->time_us);
}

/* An operator's own kernels have gaps between them. */
static void run_modelled(struct program_run *run, uint32_t index, double ready_ns)
{
    struct kernel_result *kernel = run->kernels[index];
    double *free_ns = &run->turns[kernel->device].free_ns, start_ns = fmax(ready_ns, *free_ns);
    *free_ns = start_ns + filled_us(kernel) * 1e3;
    kernel->start_us = start_ns / 1e3;
    timeline_end(&run->timeline, index, start_ns,
                 start_ns + kernel->time_us * 1e3 + timeline_inner_gaps_ns(&run->timeline, index));
}

/* It cannot be replayed, so it repeats its original in any company and on any L2. */
static void run_untraced(struct program_run *run, uint32_t index, double ready_ns)
{
    uint32_t original = run->kin[index].original;
    if (original == NO_OPERATION || !run->timeline.entries[original].takes_time) {
        timeline_skip(&run->timeline, index);
        return;
    }
    kernel_result_repeat(run->kernels[index], run->kernels[original]);
    if (!run->sim) {
        run_modelled(run, index, ready_ns);
        return;
    }
    timeline_end(&run->timeline, index, ready_ns, ready_ns + run->kernels[index]->time_us * 1e3);
    sim_pass_repeat(run->sim, index);
}

static struct sm_turns *turns_of(const struct program_run *run, uint32_t index)
{
    return &run->turns[run->program->operations[index].device];
}

static double blocks_of(const struct program_run *run, uint32_t index)
{
    const struct launch *launch = &run->program->operations[index].launch;
    return round((double)dimensions_volume(launch->grid) * fmax(1, launch->weight));
}

static bool replays_fill_gpu(const struct program_run *run, uint32_t index)
{
    return !sim_is_idle(run->sim) && turns_of(run, index)->replayed_blocks >= run->arch->sm.count;
}

/* With the simulator, a call is timed only now, since its time depends on what L2 holds. */
static bool start_call(struct program_run *run, uint32_t index, double ready_ns, struct error *error)
{
    if (run->kernels[index] && replays_fill_gpu(run, index))
        return array_push(&run->held_calls, (struct held_call){index, ready_ns}) || fail_out_of_memory(error);
    if (!run_time_call(run, index, error))
        return false;
    if (run->kernels[index])
        run_modelled(run, index, ready_ns);
    else
        timeline_skip(&run->timeline, index);
    return recall_learn(run, index) || fail_out_of_memory(error);
}

static bool end_replay(struct program_run *run, struct launch_end ended, struct error *error)
{
    if (!recall_learn(run, ended.operation))
        return fail_out_of_memory(error);
    timeline_end(&run->timeline, ended.operation, ended.start_ns, ended.end_ns);
    turns_of(run, ended.operation)->replayed_blocks -= blocks_of(run, ended.operation);
    size_t count = run->held_calls.count;
    run->held_calls.count = 0; /* those that must still wait are put back, never past the one being read */
    for (size_t i = 0; i < count; i++) {
        struct held_call held = run->held_calls.items[i];
        if (!start_call(run, held.operation, fmax(held.ready_ns, ended.end_ns), error))
            return false;
    }
    return true;
}

static bool has_rivals(const struct program_run *run)
{
    return run->timeline.taken_count < run->timeline.ready_count || run->held_calls.count;
}

static bool start_replay(struct program_run *run, uint32_t index, double ready_ns, struct error *error)
{
    ready_ns = fmax(ready_ns, turns_of(run, index)->free_ns);
    run->kernels[index]->start_us = ready_ns / 1e3;
    struct launch_request request = {index, ready_ns, has_rivals(run)};
    bool is_done;
    if (!sim_start_launch(run->sim, request, &is_done, error))
        return false;
    if (is_done)
        timeline_end(&run->timeline, index, ready_ns, ready_ns + run->kernels[index]->time_us * 1e3);
    else
        turns_of(run, index)->replayed_blocks += blocks_of(run, index);
    return !is_done || recall_learn(run, index) || fail_out_of_memory(error);
}

/* Sets `*is_done` for a launch that needs no engine. */
static bool try_recall(struct program_run *run, uint32_t index, double ready_ns, bool *is_done, struct error *error)
{
    enum operation_kind kind = run->program->operations[index].kind;
    enum recall_verdict verdict = RECALL_NOTHING;
    if (run->recall && kind != OPERATION_HOST_WAIT &&
        !recall_start(run, index, sim_is_idle(run->sim) && (run->kin[index].has_only_stream || !has_rivals(run)),
                      &verdict, error))
        return false;
    *is_done = kind == OPERATION_LAUNCH && verdict != RECALL_NOTHING;
    if (*is_done && verdict == RECALL_RESULT)
        run_modelled(run, index, ready_ns);
    else if (*is_done)
        timeline_skip(&run->timeline, index);
    return true;
}

static bool start_operation(struct program_run *run, uint32_t index, double ready_ns, struct error *error)
{
    const struct operation *operation = &run->program->operations[index];
    bool is_done;
    if (!try_recall(run, index, ready_ns, &is_done, error))
        return false;
    if (is_done)
        return true;
    bool is_traced = operation->kind == OPERATION_LAUNCH && !operation->launch.untraced_reason;
    if (operation->kind == OPERATION_COPY)
        return run_copy(run, index, ready_ns) || fail_out_of_memory(error);
    if (operation_is_call(operation) && run->sim)
        return start_call(run, index, ready_ns, error);
    if (!run->kernels[index]) { /* a wait of the host, or a launch that is not chosen */
        timeline_skip(&run->timeline, index);
        return !is_traced || !run->sim || sim_pass_launch(run->sim, index) || fail_out_of_memory(error);
    }
    run->kernels[index]->start_us = ready_ns / 1e3;
    if (is_traced && !run->is_modelled[index])
        return start_replay(run, index, ready_ns, error);
    (run->is_modelled[index] ? run_modelled : run_untraced)(run, index, ready_ns);
    return true;
}

static bool run_pass(struct program_run *run, struct error *error)
{
    timeline_free(&run->timeline);
    memset(run->engines, 0, run->program->device_count * sizeof *run->engines);
    memset(run->turns, 0, run->program->device_count * sizeof *run->turns);
    if (!timeline_init(&run->timeline, run->program, run->calls, run->arch))
        return fail_out_of_memory(error);
    for (;;) {
        double ready_ns;
        for (uint32_t index; (!run->sim || sim_has_room(run->sim)) &&
                             (index = timeline_take(&run->timeline, &ready_ns)) != NO_OPERATION;)
            if (!start_operation(run, index, ready_ns, error))
                return false;
        if (!run->sim || sim_is_idle(run->sim))
            return true;
        struct launch_end ended;
        if (!sim_run_to_next_end(run->sim, &ended, error) || !end_replay(run, ended, error))
            return false;
    }
}

static bool warm_caches(struct program_run *run, struct error *error)
{
    sim_begin_warming(run->sim);
    if (!run_pass(run, error))
        return run->result->was_interrupted ? fail(error, "interrupted while the caches were being warmed") : false;
    double end_ns = 0;
    for (uint32_t i = 0; i < run->program->operation_count; i++)
        end_ns = fmax(end_ns, run->timeline.entries[i].end_ns + WARM_REST_NS);
    sim_end_warming(run->sim, end_ns);
    return true;
}

static bool note_filtering(const struct program_run *run)
{
    return !run->sim || !sim_lacks_lines(run->sim) || run->result->was_interrupted ||
           result_add_note(run->result, "Some launches that were not chosen cannot run on this GPU. They leave "
                                        "nothing in L2, so times may differ from those in the whole program.");
}

/* An interruption is no failure: what has ended by then is the result. */
bool run_operations(struct program_run *run, struct error *error)
{
    if (!recall_prepare(run, error))
        return false;
    if (run->sim && run->options->replay.cache == CACHE_WARM && !warm_caches(run, error))
        return false;
    if (!run_pass(run, error) && !run->result->was_interrupted)
        return false;
    return (note_filtering(run) && account_for_launches(&run->timeline, run->result) &&
            timeline_sum_up(&run->timeline, run->result) && apply_power_limit(&run->timeline, run->result) &&
            note_calls(run)) ||
           fail_out_of_memory(error);
}

void run_free(struct program_run *run)
{
    sim_free(run->sim);
    recall_free(run->recall);
    timeline_free(&run->timeline);
    free(run->kernels);
    free(run->copies);
    free(run->calls);
    free(run->kin);
    free(run->is_modelled);
    free(run->engines);
    free(run->turns);
    array_free(&run->held_calls);
    call_model_free(run->call_model);
}
