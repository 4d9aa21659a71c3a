/* One quantum of the whole GPU. Start reading at the end, with run_quantum. A quantum has five steps:
 *
 *   1. blocks are placed on the SMs that have room             dispatch_blocks
 *   2. each SM issues, and its port sends requests             run_group
 *   3. those go through L2 and DRAM in time order              serve
 *   4. each SM takes its answers                               answer_group
 *   5. the messages between SMs are delivered                  deliver_messages
 *
 * Steps 2 and 4 run on several of the host's threads. */
#include "sim/gpu/gpu.h"

enum { ANSWERS_AHEAD = 8 };
/* The host's work is counted as busy cycles of SMs plus requests. Threads are used only for a quantum with the first
 * amount, and only once the whole run has had the second. */
enum { WORK_FOR_ROUND = 700, WORK_FOR_THREADS = 100000 };

/* The soonest that an SM can hear back: from the nearest slice of L2, or from the dispatcher after a block's end. */
static uint64_t least_answer_cycles(const struct gpu *gpu)
{
    const struct l2 *l2 = &gpu->interconnect.l2;
    return min_u64(gpu->timing.block_cycles,
                   (uint64_t)((l2->hit_latency_ns - l2->spread_ns / 2) / gpu->quantum.cycle_ns));
}

static bool has_clusters(const struct gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->kernel_count; i++)
        if (gpu->kernels[i]->cluster_blocks > 1)
            return true;
    return false;
}

/* The least time in which one SM can affect another. Clusters halve it or more, and then no answer is due before the
 * next quantum has ended: so L2 can serve one quantum while the SMs run the next. */
static uint64_t quantum_cycles(const struct gpu *gpu)
{
    uint64_t cycles = least_answer_cycles(gpu);
    if (has_clusters(gpu))
        cycles = min_u64(cycles / 2, gpu->timing.cluster_way_cycles);
    return max_u64(min_u64(cycles, MAX_QUANTUM_CYCLES), 1);
}

static void add_activity(struct activity *sum, struct activity part)
{
    sum->instructions += part.instructions;
    sum->tensor_ticks += part.tensor_ticks;
    sum->busy_cycles += part.busy_cycles;
}

static struct activity last_activity(const struct gpu *gpu)
{
    struct activity activity = {0};
    for (uint32_t i = 0; i < gpu->group_count; i++)
        add_activity(&activity, gpu->groups[i].activity);
    return activity;
}

static void begin_quantum(struct gpu *gpu, uint64_t cycle)
{
    struct quantum *quantum = &gpu->quantum;
    struct activity activity = last_activity(gpu);
    uint64_t work = activity.busy_cycles;
    for (uint32_t i = 0; i < gpu->group_count; i++)
        work += gpu->groups[i].sent_count;
    gpu->work += work;
    gpu->is_worth_threads = gpu->worker_count > 1 && work >= WORK_FOR_ROUND && gpu->work >= WORK_FOR_THREADS;
    double start_ns = ns_at(quantum, cycle), cycle_ns = next_cycle_ns(gpu, start_ns, activity);
    if (cycle_ns != quantum->cycle_ns)
        l2_set_clock(&gpu->interconnect.l2, gpu->arch, 1e9 / cycle_ns);
    *quantum = (struct quantum){.start_cycle = cycle, .start_ns = start_ns, .cycle_ns = cycle_ns};
    quantum->end_cycle = cycle + quantum_cycles(gpu);
}

static void run_group(void *context, uint32_t index, uint32_t worker)
{
    struct gpu *gpu = context;
    struct sm_group *group = &gpu->groups[index];
    group->activity = (struct activity){0};
    for (struct sm *sm = group->first; sm < group->end; sm++) {
        sm_run(sm, &gpu->workspaces[worker], &gpu->quantum);
        sm->is_out_of_memory |= !interconnect_gather(&gpu->interconnect, &sm->port, &gpu->quantum, &group->transfers);
        add_activity(&group->activity, sm->activity);
        sm->activity = (struct activity){0};
    }
    group->sent_count = group->transfers.count;
}

static void serve(void *context)
{
    struct gpu *gpu = context;
    const transfer_list *lists[MAX_GROUPS];
    for (uint32_t i = 0; i < MAX_GROUPS; i++)
        lists[i] = &gpu->groups[i].served;
    sampling_before_serving(gpu, lists, gpu->group_count);
    gpu->ran_out_of_memory |=
        !interconnect_serve(&gpu->interconnect, lists, gpu->group_count, &gpu->served_quantum, gpu->quantum.end_cycle);
}

static void answer_group(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    struct gpu *gpu = context;
    struct sm_group *group = &gpu->groups[index];
    const struct transfer *transfers = group->served.items;
    size_t next = 0, count = group->served.count;
    for (struct sm *sm = group->first; sm < group->end; sm++) {
        for (; next < count && transfers[next].sm == sm->index; next++) {
            host_prefetch(&transfers[min_u64(next + ANSWERS_AHEAD, count - 1)]);
            port_answer(&sm->port, &transfers[next].request);
        }
        sm_take_answers(sm, gpu->is_lagging);
    }
    group->served.count = 0;
}

/* `prelude` may be NULL. It runs beside the tasks. */
static void run_tasks(struct gpu *gpu, team_task *task, void (*prelude)(void *context))
{
    if (gpu->is_worth_threads) {
        thread_team_run(gpu->team, task, prelude);
        return;
    }
    if (prelude)
        prelude(gpu);
    for (uint32_t i = 0; i < gpu->group_count; i++)
        task(gpu, i, 0);
}

static void for_each_group(struct gpu *gpu, team_task *task)
{
    run_tasks(gpu, task, NULL);
}

static void hand_over_transfers(struct gpu *gpu)
{
    for (struct sm_group *group = gpu->groups; group < gpu->groups + gpu->group_count; group++) {
        transfer_list empty = group->served;
        group->served = group->transfers;
        group->transfers = empty;
    }
    gpu->served_quantum = gpu->quantum;
}

static bool take_answers(struct gpu *gpu, struct error *error)
{
    if (gpu->ran_out_of_memory)
        return fail_out_of_memory(error);
    for_each_group(gpu, answer_group);
    return deliver_messages(gpu, error);
}

bool catch_up(struct gpu *gpu, struct error *error)
{
    gpu->is_lagging = false;
    serve(gpu);
    return take_answers(gpu, error);
}

/* L2 serves the quantum before while the SMs run this one. */
static bool run_beside_l2(struct gpu *gpu, struct error *error)
{
    gpu->is_lagging = true;
    run_tasks(gpu, run_group, serve);
    bool is_done = take_answers(gpu, error);
    hand_over_transfers(gpu);
    return is_done;
}

static bool run_before_l2(struct gpu *gpu, struct error *error)
{
    for_each_group(gpu, run_group);
    hand_over_transfers(gpu);
    bool is_done = catch_up(gpu, error);
    hand_over_transfers(gpu); /* both lists are empty, and the one just used is in the host's cache */
    return is_done;
}

bool run_quantum(struct gpu *gpu, uint64_t cycle, struct error *error)
{
    bool lags = has_clusters(gpu);
    if (gpu->is_lagging && !lags)
        return catch_up(gpu, error);
    begin_quantum(gpu, cycle);
    return dispatch_blocks(gpu, error) && (lags ? run_beside_l2(gpu, error) : run_before_l2(gpu, error));
}
