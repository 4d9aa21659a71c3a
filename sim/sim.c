/* Replays a program's operations in the order of its timeline. */
#include "sim/sim.h"

#include "archs/energy.h"
#include "archs/ideal.h"
#include "sim/config.h"
#include "sim/coverage.h"
#include "sim/devices.h"
#include "sim/fast/left_out.h"
#include "sim/fast/memo.h"
#include "sim/fast/unseen.h"
#include "sim/repeats.h"
#include "sim/timeline.h"
#include "sim/unknown_opcodes.h"

#include <math.h>
#include <string.h>

#define WARM_REST_NS 50e3 /* after the pass that warms the caches, for queues to drain and the clock to recover */

struct replay {
    struct trace *trace;
    const struct trace_summary *summary;
    const struct sim_options *options;
    struct result *result;
    struct devices devices;
    struct gpu *gpu; /* that of the operation in hand */
    struct timeline timeline;
    ARRAY(struct program) programs; /* by code id; sized once, since kernels point into it */
    uint32_t *result_indices;       /* of each operation, among the kernels or the copies */
    struct kin *kin;                /* by operation */
    struct memo *memo;              /* NULL without --fast */
    struct unseen_lines *unseen;    /* by GPU */
    struct left_out left_out;
};

static bool is_kept_launch(const struct replay *replay, const struct operation *operation)
{
    const struct sim_options *options = replay->options;
    return operation->kind == OPERATION_LAUNCH &&
           (!options->keeps_kernel || options->keeps_kernel(options->context, operation->launch.name));
}

static bool add_kernel_result(struct replay *replay, uint32_t index)
{
    const struct operation *operation = &replay->summary->operations[index];
    struct result *result = replay->result;
    struct kernel_result kernel = {.operation = index,
                                   .stream = operation->stream,
                                   .method = "untraced",
                                   .measured_us = operation->measured_ns / 1e3,
                                   .limiter = LIMITER_LATENCY};
    replay->result_indices[index] = (uint32_t)result->kernels.count;
    if (!array_push(&result->kernels, kernel))
        return false;
    struct kernel_result *added = &result->kernels.items[result->kernels.count - 1];
    added->name = strdup(operation->launch.name);
    added->range = operation->range ? strdup(operation->range) : NULL;
    replay->devices.gpus[operation->device].all_instructions +=
        operation->launch.warp_instructions * (replay->options->cache == CACHE_WARM ? 2 : 1);
    if (!operation->launch.untraced_reason)
        replay->programs.count = max_u64(replay->programs.count, operation->launch.code_id + UINT64_C(1));
    return added->name && (added->range || !operation->range);
}

static bool add_copy_result(struct replay *replay, uint32_t index)
{
    const struct operation *operation = &replay->summary->operations[index];
    struct copy_result copy = {.kind = copy_kind_name(operation),
                               .operation = index,
                               .stream = operation->stream,
                               .bytes = operation->copy.bytes,
                               .measured_us = operation->measured_ns / 1e3};
    replay->result_indices[index] = (uint32_t)replay->result->copies.count;
    return array_push(&replay->result->copies, copy);
}

static bool lay_out_result(struct replay *replay)
{
    const struct trace_summary *summary = replay->summary;
    replay->result_indices = calloc(summary->operation_count + (size_t)1, sizeof *replay->result_indices);
    if (!replay->result_indices)
        return false;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        replay->result_indices[i] = NO_OPERATION;
        if (is_kept_launch(replay, &summary->operations[i]) && !add_kernel_result(replay, i))
            return false;
        if (summary->operations[i].kind == OPERATION_COPY && !add_copy_result(replay, i))
            return false;
    }
    replay->programs.items = calloc(replay->programs.count + 1, sizeof *replay->programs.items);
    return replay->programs.items;
}

static bool plan_repeats(struct replay *replay)
{
    const struct trace_summary *summary = replay->summary;
    bool *is_kept = calloc(summary->operation_count + (size_t)1, sizeof *is_kept);
    for (size_t i = 0; is_kept && i < replay->result->kernels.count; i++)
        is_kept[replay->result->kernels.items[i].operation] = true;
    replay->kin = is_kept ? find_kin(summary, is_kept) : NULL;
    free(is_kept);
    replay->unseen = calloc(summary->device_count, sizeof *replay->unseen);
    if (replay->options->is_fast)
        replay->memo = memo_create(summary->operation_count, replay->kin);
    return replay->kin && replay->unseen && (replay->memo || !replay->options->is_fast);
}

static const struct program *program_for(struct replay *replay, const struct launch *launch, struct error *error)
{
    struct program *program = &replay->programs.items[launch->code_id];
    if (program->ops)
        return program;
    const struct code *code = trace_code(replay->trace, launch->code_id, error);
    if (!code)
        return NULL;
    return program_decode(program, code, launch->code_id, replay->gpu->arch, replay->result, error) ||
                   fail_in_kernel(launch, error)
               ? program
               : NULL;
}

/* Launches that are not replayed leave their lines only once something else is about to use L2. */
static void catch_up_with_repeats(struct replay *replay)
{
    for (uint32_t i = 0; i < replay->devices.count && !replay->options->replays_nothing; i++)
        unseen_leave_lines(&replay->unseen[i], &replay->devices.gpus[i]);
}

static void catch_up_with_all(struct replay *replay)
{
    catch_up_with_repeats(replay);
    left_out_leave_lines(&replay->left_out, replay->trace, &replay->devices);
}

/* The next three give false when memory ran out. */
static bool leave_out(struct replay *replay, uint32_t index)
{
    const struct operation *operation = &replay->summary->operations[index];
    timeline_skip(&replay->timeline, index);
    return operation->kind != OPERATION_LAUNCH || operation->launch.untraced_reason ||
           replay->options->replays_nothing || array_push(&replay->left_out.operations, index);
}

static bool leave_copied_lines(struct replay *replay, uint32_t index)
{
    if (replay->options->cache != CACHE_PROGRAM || replay->options->replays_nothing)
        return true;
    if (replay->left_out.operations.count)
        return array_push(&replay->left_out.operations, index);
    catch_up_with_repeats(replay);
    devices_leave_lines(&replay->devices, &replay->summary->operations[index]);
    return true;
}

static bool run_copy(struct replay *replay, uint32_t index, double ready_ns)
{
    const struct operation *copy = &replay->summary->operations[index];
    struct copy_span span = copy_take_turn(replay->gpu->arch, copy, ready_ns, replay->devices.engines);
    struct copy_result *result = &replay->result->copies.items[replay->result_indices[index]];
    result->start_us = span.start_ns / 1e3;
    result->time_us = (span.end_ns - span.start_ns) / 1e3;
    timeline_end(&replay->timeline, index, span.start_ns, span.end_ns);
    return leave_copied_lines(replay, index);
}

static struct kernel_result *result_of(const struct replay *replay, uint32_t operation)
{
    return &replay->result->kernels.items[replay->result_indices[operation]];
}

/* Gives a launch the result of an earlier one, and ends it. */
static void repeat_launch(struct replay *replay, uint32_t index, uint32_t original, double ready_ns)
{
    struct kernel_result *result = result_of(replay, index), own = *result;
    *result = *result_of(replay, original);
    result->name = own.name;
    result->range = own.range;
    result->operation = own.operation;
    result->stream = own.stream;
    result->start_us = own.start_us;
    result->measured_us = own.measured_us;
    result->method = "sampled";
    replay->gpu->done_instructions += replay->summary->operations[index].launch.warp_instructions;
    timeline_end(&replay->timeline, index, ready_ns, ready_ns + result->time_us * 1e3);
}

/* It cannot be replayed, so it repeats its original in any company and on any L2. */
static void run_untraced(struct replay *replay, uint32_t index, double ready_ns)
{
    uint32_t original = replay->kin[index].original;
    if (original == NO_OPERATION || !replay->timeline.entries[original].takes_time) {
        timeline_skip(&replay->timeline, index);
        return;
    }
    repeat_launch(replay, index, original, ready_ns);
    unseen_add(&replay->unseen[replay->summary->operations[index].device], result_of(replay, index));
    if (!replay->gpu->kernel_count)
        replay->gpu->origin_ns -= result_of(replay, index)->time_us * 1e3;
}

/* Whether no kernel can come to run beside the one just launched. If nothing else runs or is ready, then all that is
 * left waits for it. */
static bool runs_alone(const struct replay *replay, uint32_t index)
{
    uint32_t running = 0;
    for (uint32_t i = 0; i < replay->devices.count; i++)
        running += replay->devices.gpus[i].kernel_count;
    return replay->kin[index].has_only_stream ||
           (running == 1 && replay->timeline.taken_count == replay->timeline.ready_count);
}

/* Takes the kernel just launched off the GPU again, if it can have an earlier one's result. */
static bool try_to_recall(struct replay *replay, uint32_t index, double ready_ns, struct error *error)
{
    struct gpu *gpu = replay->gpu;
    struct kernel *kernel = gpu->kernels[0];
    struct recalled recalled;
    if (!stand_in_prepare(gpu, kernel, error)) /* so that the pass places blocks as a replay would */
        return false;
    if (!memo_recall(replay->memo, gpu, kernel, &recalled))
        return true;
    repeat_launch(replay, index, recalled.original, ready_ns);
    memo_correct_counters(&recalled, kernel->grid.launch, result_of(replay, index));
    /* The GPU's clock stands still meanwhile, so this launch ends when the last replayed one did. */
    gpu->origin_ns = ns_at(&gpu->quantum, gpu->quantum.end_cycle) +
                     duration_ns(gpu->arch->launch.end_latency, gpu->arch->sm.clock_hz) -
                     replay->timeline.entries[index].end_ns;
    gpu->kernel_count = 0;
    stand_in_leave(gpu, kernel);
    kernel_free(gpu, kernel);
    return true;
}

static bool start_launch(struct replay *replay, uint32_t index, double ready_ns, struct error *error)
{
    const struct sim_options *options = replay->options;
    const struct launch *launch = &replay->summary->operations[index].launch;
    struct kernel_result *result = result_of(replay, index);
    result->start_us = ready_ns / 1e3;
    if (options->predicts_instead && options->predicts_instead(options->predictor, index, result)) {
        timeline_end(&replay->timeline, index, ready_ns, ready_ns + result->time_us * 1e3);
        return true;
    }
    if (launch->untraced_reason) {
        run_untraced(replay, index, ready_ns);
        return true;
    }
    catch_up_with_all(replay);
    struct kernel_start start = {replay->trace, index, program_for(replay, launch, error),
                                 replay->gpu->origin_ns + ready_ns};
    if (!start.program || !gpu_launch(replay->gpu, start, error))
        return false;
    return !replay->memo || !runs_alone(replay, index) || try_to_recall(replay, index, ready_ns, error);
}

static bool start_operation(struct replay *replay, uint32_t index, double ready_ns, struct error *error)
{
    if (replay->result_indices[index] == NO_OPERATION)
        return leave_out(replay, index) || fail_out_of_memory(error);
    if (replay->summary->operations[index].kind == OPERATION_COPY)
        return run_copy(replay, index, ready_ns) || fail_out_of_memory(error);
    return start_launch(replay, index, ready_ns, error);
}

static bool start_ready_operations(struct replay *replay, struct error *error)
{
    double ready_ns;
    for (uint32_t index; devices_have_room(&replay->devices) &&
                         (index = timeline_take(&replay->timeline, &ready_ns)) != NO_OPERATION;) {
        replay->gpu = &replay->devices.gpus[replay->summary->operations[index].device];
        if (!start_operation(replay, index, ready_ns, error))
            return false;
    }
    return true;
}

static bool end_next_kernel(struct replay *replay, struct error *error)
{
    struct kernel *kernel = devices_run_to_next_end(&replay->devices, error);
    if (!kernel)
        return false;
    replay->gpu = &replay->devices.gpus[replay->summary->operations[kernel->operation].device];
    bool is_finished = sampling_finish(replay->gpu, kernel);
    if (replay->memo)
        memo_learn(replay->memo, replay->gpu, kernel);
    if (!is_finished || !kernel_correct_time(replay->gpu, kernel)) {
        kernel_free(replay->gpu, kernel);
        return fail_out_of_memory(error);
    }
    kernel->start_ns -= replay->gpu->origin_ns;
    kernel->end_ns -= replay->gpu->origin_ns;
    summarize_kernel(replay->gpu, kernel, result_of(replay, kernel->operation));
    timeline_end(&replay->timeline, kernel->operation, kernel->start_ns, kernel->end_ns);
    bool is_intact = launch_stayed_intact(kernel->reader, error);
    kernel_free(replay->gpu, kernel);
    return is_intact;
}

static bool run_pass(struct replay *replay, struct error *error)
{
    timeline_free(&replay->timeline);
    devices_reset_engines(&replay->devices);
    if (!timeline_init(&replay->timeline, replay->summary, replay->devices.gpus->arch))
        return fail_out_of_memory(error);
    for (;;) {
        if (!start_ready_operations(replay, error))
            return false;
        if (devices_are_idle(&replay->devices))
            return true;
        if (!end_next_kernel(replay, error))
            return false;
    }
}

/* Observers see only the pass that counts. */
static bool warm_caches(struct replay *replay, struct error *error)
{
    struct sim_options quiet = {.is_fast = replay->options->is_fast,
                                .report_progress = replay->options->report_progress,
                                .is_interrupted = replay->options->is_interrupted,
                                .context = replay->options->context};
    devices_begin_warming(&replay->devices, &quiet);
    bool is_done = run_pass(replay, error);
    if (is_done)
        catch_up_with_all(replay);
    if (replay->memo)
        memo_forget(replay->memo);
    double end_ns = 0;
    for (uint32_t i = 0; is_done && i < replay->summary->operation_count; i++)
        end_ns = fmax(end_ns, replay->timeline.entries[i].end_ns + WARM_REST_NS);
    devices_end_warming(&replay->devices, replay->options, end_ns);
    return is_done;
}

static bool note_filtering(const struct replay *replay)
{
    return !replay->left_out.lacks_some || replay->result->was_interrupted ||
           result_add_note(replay->result, "Some launches that were not chosen cannot run on this GPU. They leave "
                                           "nothing in L2, so times may differ from those in the whole program.");
}

static bool note_sampling(struct result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->kernels.count; i++)
        count += !strcmp(result->kernels.items[i].method, "sampled");
    return !count || result_add_note(result,
                                     "%zu of %zu launches are sampled: they repeat an earlier one's result, or are "
                                     "extrapolated from a part.",
                                     count, result->kernels.count);
}

/* An interruption is no failure: what has ended by then is the result. */
static bool run_passes(struct replay *replay, struct error *error)
{
    struct result *result = replay->result;
    if (replay->options->cache == CACHE_WARM && !replay->options->replays_nothing && !warm_caches(replay, error))
        return result->was_interrupted ? fail(error, "interrupted while the caches were being warmed") : false;
    return run_pass(replay, error) || result->was_interrupted;
}

bool sim_run(struct trace *trace, const struct arch *arch, const struct sim_options *options, struct result *result,
             struct error *error)
{
    if (arch->baseline.is_analytic_only)
        return fail(error, "%s cannot run CUDA kernels; ask 'warpclock model' about an operator or a profile",
                    arch->name);
    struct arch in_effect = arch_with_ideals(arch);
    struct replay replay = {.trace = trace, .summary = trace_summary(trace), .options = options, .result = result};
    bool is_done = devices_init(&replay.devices, replay.summary, &in_effect, options, result, error) &&
                   sim_note_config(arch, result, error) &&
                   ((lay_out_result(&replay) && plan_repeats(&replay)) || fail_out_of_memory(error)) &&
                   run_passes(&replay, error) &&
                   ((note_filtering(&replay) && account_for_launches(&replay.timeline, result) &&
                     timeline_sum_up(&replay.timeline, result) && note_sampling(result)) ||
                    fail_out_of_memory(error));
    is_done = is_done && note_unknown_opcodes(trace, result, error);
    if (is_done)
        estimate_energy(arch, result);
    devices_free(&replay.devices);
    timeline_free(&replay.timeline);
    for (size_t i = 0; replay.programs.items && i < replay.programs.count; i++)
        program_free(&replay.programs.items[i]);
    array_free(&replay.programs);
    free(replay.result_indices);
    free(replay.kin);
    memo_free(replay.memo);
    free(replay.unseen);
    array_free(&replay.left_out.operations);
    return is_done;
}
