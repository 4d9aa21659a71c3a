#include "sim/sim.h"

#include "sim/devices.h"
#include "sim/fast/buffer_memo.h"
#include "sim/fast/left_out.h"
#include "sim/fast/memo.h"
#include "sim/fast/unseen.h"
#include "sim/footprints.h"

#include <math.h>

#define SLIGHT_L2_SHARE 0.1

struct simulator {
    struct sim_setup setup;
    const struct operation *operations;
    struct sim_options warming_options;
    struct devices devices;
    ARRAY(struct program) programs; /* by code id; sized once, since kernels point into it */
    struct memo *memo;              /* NULL without --fast */
    struct unseen_lines *unseen;    /* by GPU */
    struct footprints *footprints;  /* by GPU; older than the unseen lines, as those are than what is left out */
    struct left_out left_out;
    /* Only for a trace whose launches say what buffers they use; otherwise NULL. */
    struct buffer_memo *buffer_memo;
    struct footprints *histories; /* by GPU: all that was used lately, whether it was replayed or not */
};

static struct gpu *gpu_of(const struct simulator *sim, uint32_t operation)
{
    return &sim->devices.gpus[sim->operations[operation].device];
}

static bool allocate_histories(struct simulator *sim)
{
    const struct trace_summary *summary = trace_summary(sim->setup.trace);
    uint32_t first = 0;
    while (first < summary->operation_count && !sim->operations[first].launch.distinct)
        first++;
    if (first == summary->operation_count)
        return true;
    sim->buffer_memo = buffer_memo_create(&sim->setup);
    sim->histories = calloc(summary->device_count, sizeof *sim->histories);
    for (uint32_t i = 0; sim->histories && i < summary->device_count; i++)
        sim->histories[i].is_history = true;
    return sim->buffer_memo && sim->histories;
}

static bool allocate_parts(struct simulator *sim)
{
    const struct trace_summary *summary = trace_summary(sim->setup.trace);
    unsigned passes = sim->setup.options->cache == CACHE_WARM ? 2 : 1;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct launch *launch = &sim->operations[i].launch;
        if (!sim->setup.entries[i])
            continue;
        gpu_of(sim, i)->all_instructions += launch->warp_instructions * passes;
        if (!launch->untraced_reason)
            sim->programs.count = max_u64(sim->programs.count, launch->code_id + UINT64_C(1));
    }
    sim->programs.items = calloc(sim->programs.count + 1, sizeof *sim->programs.items);
    sim->unseen = calloc(summary->device_count, sizeof *sim->unseen);
    sim->footprints = calloc(summary->device_count, sizeof *sim->footprints);
    if (sim->setup.options->is_fast)
        sim->memo = memo_create(summary->operation_count, sim->setup.kin);
    return sim->programs.items && sim->unseen && sim->footprints && (sim->memo || !sim->setup.options->is_fast);
}

struct simulator *sim_create(struct sim_setup setup, struct error *error)
{
    const struct trace_summary *summary = trace_summary(setup.trace);
    struct simulator *sim = malloc(sizeof *sim);
    if (!sim) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    *sim = (struct simulator){setup, .operations = summary->operations};
    if (devices_init(&sim->devices, summary, setup.arch, setup.options, setup.result, error) &&
        ((allocate_parts(sim) && allocate_histories(sim)) || fail_out_of_memory(error)))
        return sim;
    sim_free(sim);
    return NULL;
}

void sim_free(struct simulator *sim)
{
    if (!sim)
        return;
    devices_free(&sim->devices);
    for (size_t i = 0; sim->programs.items && i < sim->programs.count; i++)
        program_free(&sim->programs.items[i]);
    array_free(&sim->programs);
    memo_free(sim->memo);
    buffer_memo_free(sim->buffer_memo);
    free(sim->histories);
    free(sim->unseen);
    free(sim->footprints);
    array_free(&sim->left_out.waiting);
    free(sim);
}

bool sim_is_idle(const struct simulator *sim)
{
    return devices_are_idle(&sim->devices);
}

bool sim_has_room(const struct simulator *sim)
{
    return devices_have_room(&sim->devices);
}

/* Launches that are not replayed leave their lines only once something else is about to use L2. */
static void catch_up_with_repeats(struct simulator *sim)
{
    for (uint32_t i = 0; i < sim->devices.count; i++) {
        footprints_leave_lines(&sim->footprints[i], &sim->devices.gpus[i]);
        unseen_leave_lines(&sim->unseen[i], &sim->devices.gpus[i]);
    }
}

static void catch_up_with_all(struct simulator *sim)
{
    catch_up_with_repeats(sim);
    left_out_leave_lines(&sim->left_out, sim->setup.trace, &sim->devices);
}

/* A GPU's footprints, with all that has happened since the last one was added. */
static struct footprints *current_footprints(struct simulator *sim, uint32_t device)
{
    if (sim->left_out.waiting.count)
        catch_up_with_all(sim);
    struct footprints *footprints = &sim->footprints[device];
    struct unseen_lines *unseen = &sim->unseen[device];
    struct gpu *gpu = &sim->devices.gpus[device];
    footprints_add(footprints, gpu, (struct extent){.end = (uint64_t)fmin(unseen->read_bytes, 0x1p60)});
    footprints_add(footprints, gpu,
                   (struct extent){.end = (uint64_t)fmin(unseen->written_bytes, 0x1p60), .is_written = true});
    unseen->read_bytes = unseen->written_bytes = 0;
    return footprints;
}

double sim_cached_share(struct simulator *sim, uint32_t device, const struct extent *extent)
{
    return footprints_cached_share(current_footprints(sim, device), &sim->devices.gpus[device], extent);
}

static void remember_use(struct simulator *sim, uint32_t device, struct extent extent)
{
    if (sim->histories)
        footprints_add(&sim->histories[device], &sim->devices.gpus[device], extent);
}

void sim_pass_extents(struct simulator *sim, uint32_t device, const struct extent *extents, size_t count)
{
    struct footprints *footprints = current_footprints(sim, device);
    for (size_t i = 0; i < count; i++) {
        footprints_add(footprints, &sim->devices.gpus[device], extents[i]);
        remember_use(sim, device, extents[i]);
    }
    sim->devices.gpus[device].last_program = NULL; /* other code has run */
}

static void pass_copied_side(struct simulator *sim, struct residue_side side, uint64_t bytes, bool is_written)
{
    struct extent extent = {side.address, side.address + bytes, .is_written = is_written};
    if (!side.address || extent.end <= extent.first)
        return;
    footprints_add(current_footprints(sim, side.device), &sim->devices.gpus[side.device], extent);
    remember_use(sim, side.device, extent);
}

bool sim_pass_copy(struct simulator *sim, struct copy_residue residue)
{
    if (sim->left_out.waiting.count)
        return array_push(&sim->left_out.waiting, (struct left_out_work){NO_OPERATION, residue});
    if (sim->histories || sim->footprints[residue.destination.device].count) { /* it can wait with them */
        pass_copied_side(sim, residue.source, residue.bytes, false);
        pass_copied_side(sim, residue.destination, residue.bytes, true);
        return true;
    }
    catch_up_with_repeats(sim);
    devices_leave_lines(&sim->devices, residue);
    return true;
}

static void pass_buffers(struct simulator *sim, uint32_t operation)
{
    const struct launch *launch = &sim->operations[operation].launch;
    uint32_t device = sim->operations[operation].device;
    footprints_add_launch(current_footprints(sim, device), gpu_of(sim, operation), launch);
    footprints_add_launch(&sim->histories[device], gpu_of(sim, operation), launch);
}

bool sim_pass_launch(struct simulator *sim, uint32_t operation)
{
    if (sim->operations[operation].launch.distinct) {
        pass_buffers(sim, operation);
        return true;
    }
    return array_push(&sim->left_out.waiting, (struct left_out_work){.launch = operation});
}

void sim_skip_launch(struct simulator *sim, uint32_t operation)
{
    struct gpu *gpu = gpu_of(sim, operation);
    gpu->done_instructions += sim->operations[operation].launch.warp_instructions;
    if (!gpu->kernel_count)
        gpu->origin_ns -= sim->setup.entries[operation]->time_us * 1e3;
}

void sim_pass_repeat(struct simulator *sim, uint32_t operation)
{
    sim_skip_launch(sim, operation);
    unseen_add(&sim->unseen[sim->operations[operation].device], sim->setup.entries[operation]);
}

bool sim_lacks_lines(const struct simulator *sim)
{
    return sim->left_out.lacks_some;
}

static const struct program *program_for(struct simulator *sim, const struct launch *launch, struct error *error)
{
    struct program *program = &sim->programs.items[launch->code_id];
    if (program->ops)
        return program;
    const struct code *code = trace_code(sim->setup.trace, launch->code_id, error);
    if (!code)
        return NULL;
    return program_decode(program, code, launch->code_id, sim->setup.arch, sim->setup.result, error) ||
                   fail_in_kernel(launch, error)
               ? program
               : NULL;
}

/* Whether no kernel can come to run beside the one that is requested, which counts as `launched` among the running
 * ones. If nothing else runs or is ready, then all that is left waits for it. */
static bool runs_alone(const struct simulator *sim, struct launch_request request, uint32_t launched)
{
    uint32_t running = 0;
    for (uint32_t i = 0; i < sim->devices.count; i++)
        running += sim->devices.gpus[i].kernel_count;
    return sim->setup.kin[request.operation].has_only_stream || (running == launched && !request.has_rivals);
}

/* Takes the kernel just launched off the GPU again, if it can have an earlier one's result. */
static bool try_to_recall(struct simulator *sim, struct launch_request request, bool *is_done, struct error *error)
{
    struct gpu *gpu = gpu_of(sim, request.operation);
    struct kernel *kernel = gpu->kernels[0];
    struct kernel_result *entry = sim->setup.entries[request.operation];
    struct recalled recalled;
    if (!stand_in_prepare(gpu, kernel, error)) /* so that the pass places blocks as a replay would */
        return false;
    *is_done = memo_recall(sim->memo, gpu, kernel, &recalled);
    if (!*is_done)
        return true;
    kernel_result_repeat(entry, sim->setup.entries[recalled.original]);
    memo_correct_counters(&recalled, kernel->grid.launch, entry);
    gpu->done_instructions += kernel->grid.launch->warp_instructions;
    /* The GPU's clock stands still meanwhile, so this launch ends when the last replayed one did. */
    gpu->origin_ns = ns_at(&gpu->quantum, gpu->quantum.end_cycle) +
                     duration_ns(gpu->arch->launch.end_latency, gpu->arch->sm.clock_hz) -
                     (request.ready_ns + entry->time_us * 1e3);
    gpu->kernel_count = 0;
    stand_in_leave(gpu, kernel);
    kernel_free(gpu, kernel);
    return true;
}

/* The GPU's clock stands still while a launch takes an earlier one's time. */
static bool recall_by_buffers(struct simulator *sim, struct launch_request request)
{
    const struct operation *operation = &sim->operations[request.operation];
    struct gpu *gpu = gpu_of(sim, request.operation);
    if (!operation->launch.distinct || gpu->kernel_count || !runs_alone(sim, request, 0))
        return false;
    uint32_t original =
        buffer_memo_recall(sim->buffer_memo, request.operation, &sim->histories[operation->device], gpu);
    if (original == NO_OPERATION)
        return false;
    kernel_result_repeat(sim->setup.entries[request.operation], sim->setup.entries[original]);
    pass_buffers(sim, request.operation);
    gpu->done_instructions += operation->launch.warp_instructions;
    gpu->origin_ns -= sim->setup.entries[original]->time_us * 1e3;
    gpu->last_program = &sim->programs.items[operation->launch.code_id];
    return true;
}

/* A sample leaves other lines in L2 than its grid would. If those are many, L2 is filled anew from the history. */
static void leave_replayed_buffers(struct simulator *sim, struct gpu *gpu, const struct kernel *kernel)
{
    uint32_t device = sim->operations[kernel->operation].device;
    struct footprints *history = &sim->histories[device], *waiting = &sim->footprints[device];
    footprints_add_launch(history, gpu, kernel->grid.launch);
    if (kernel->sampling.slice.other_lines * LINE_BYTES > SLIGHT_L2_SHARE * (double)gpu->arch->l2.cache.size_bytes) {
        *waiting = *history;
        waiting->is_history = false;
    } else if (kernel->sizing.gpu_share > 0) {
        footprints_add_launch(waiting, gpu, kernel->grid.launch);
    }
}

bool sim_start_launch(struct simulator *sim, struct launch_request request, bool *is_done, struct error *error)
{
    struct gpu *gpu = gpu_of(sim, request.operation);
    *is_done = recall_by_buffers(sim, request);
    if (*is_done)
        return true;
    catch_up_with_all(sim);
    struct kernel_start start = {sim->setup.trace, request.operation,
                                 program_for(sim, &sim->operations[request.operation].launch, error),
                                 gpu->origin_ns + request.ready_ns};
    if (!start.program || !gpu_launch(gpu, start, error))
        return false;
    return !sim->memo || sim->operations[request.operation].launch.distinct || !runs_alone(sim, request, 1) ||
           try_to_recall(sim, request, is_done, error);
}

bool sim_run_to_next_end(struct simulator *sim, struct launch_end *ended, struct error *error)
{
    struct kernel *kernel = devices_run_to_next_end(&sim->devices, error);
    if (!kernel)
        return false;
    struct gpu *gpu = gpu_of(sim, kernel->operation);
    bool is_finished = sampling_finish(gpu, kernel);
    if (sim->memo)
        memo_learn(sim->memo, gpu, kernel);
    if (kernel->grid.launch->distinct)
        leave_replayed_buffers(sim, gpu, kernel);
    if (!is_finished || !kernel_correct_time(gpu, kernel)) {
        kernel_free(gpu, kernel);
        return fail_out_of_memory(error);
    }
    kernel->start_ns -= gpu->origin_ns;
    kernel->end_ns -= gpu->origin_ns;
    summarize_kernel(gpu, kernel, sim->setup.entries[kernel->operation]);
    *ended = (struct launch_end){kernel->operation, kernel->start_ns, kernel->end_ns};
    bool is_intact = launch_stayed_intact(kernel->reader, error);
    kernel_free(gpu, kernel);
    return is_intact;
}

void sim_begin_warming(struct simulator *sim)
{
    sim->warming_options = *sim->setup.options;
    sim->warming_options.block_ended = NULL;
    sim->warming_options.kernel_profiled = NULL;
    sim->warming_options.warp_issued = NULL;
    devices_begin_warming(&sim->devices, &sim->warming_options);
}

void sim_end_warming(struct simulator *sim, double end_ns)
{
    catch_up_with_all(sim);
    if (sim->memo)
        memo_forget(sim->memo);
    if (sim->buffer_memo)
        buffer_memo_forget(sim->buffer_memo);
    devices_end_warming(&sim->devices, sim->setup.options, end_ns);
}
