/* A round cuts the next clusters into tasks. Threads run the tasks on speculation, each on an overlay of memory, and
 * then the tasks are committed in order. The first that cannot be, because it has read what an earlier one wrote or has
 * done what only the launch's own thread may do, is dropped with all after it. That thread then goes on alone for a
 * while. So no result depends on how tasks are cut or on how fast a thread is. */
#include "frontend/emulate/machine/rounds.h"

#include "common/jobs.h"
#include "frontend/emulate/machine/cluster.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/overlay.h"
#include "frontend/emulate/machine/recording.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 32, /* more gain nothing, since committing and recording take one */
    TASKS_PER_THREAD = 8,
    TASK_INSTRUCTIONS = 32768,     /* or one cluster's, if that is more */
    THREAD_INSTRUCTIONS = 1 << 21, /* in a round; or one task's, if that is more */
    THREAD_BYTES = 64 * MIB,       /* for its overlays in a round, and as much for its journals */
    MOST_OVERRUN = 64,             /* times a task's expected length: a stale value may have made it endless */
    LONGEST_REST = 20,             /* as a power of two */
};

struct task {
    uint64_t first_cluster, cluster_count;
    struct overlay *overlay;
    struct journal *journals[2]; /* one is written while the last round's is replayed */
    bool has_ended, has_overrun;
    struct machine_launch launch; /* with what it has found out about the launch */
    uint64_t executed, longest_warp_cycles;
};

struct worker {
    struct rounds *rounds;
    struct cluster cluster;
};

struct rounds {
    const struct machine_grid *grid;
    unsigned threads;
    struct worker workers[MOST_THREADS];
    struct task tasks[MOST_THREADS * TASKS_PER_THREAD];
    struct overlay *committed; /* what this round has changed so far */

    unsigned task_count, side; /* `side` chooses the journals that are written */
    uint64_t most_task_instructions, most_task_bytes;
    atomic_uint next_task, first_failed_task;

    unsigned unrecorded_count;                                 /* tasks whose journals, on the other side, wait */
    uint64_t executed_before[MOST_THREADS * TASKS_PER_THREAD]; /* each of those */
    bool replay_lacked_memory;

    unsigned failures;     /* lately */
    uint64_t next_attempt; /* the cluster at which threads are tried again */
};

static bool should_stop(struct rounds *rounds, unsigned number, const struct machine_grid *grid)
{
    struct task *task = &rounds->tasks[number];
    task->has_overrun = grid->executed > rounds->most_task_instructions;
    return task->has_overrun || number > atomic_load_explicit(&rounds->first_failed_task, memory_order_relaxed);
}

static bool run_task(struct rounds *rounds, unsigned number, struct cluster *cluster)
{
    struct task *task = &rounds->tasks[number];
    if ((!task->overlay && !(task->overlay = overlay_create())) ||
        (!task->journals[rounds->side] && !(task->journals[rounds->side] = journal_create())))
        return false;
    struct error ignored;
    struct machine_grid grid = *rounds->grid;
    task->launch = *grid.launch;
    grid.launch = &task->launch;
    grid.error = &ignored;
    grid.executed = 0;
    overlay_clear(grid.overlay = task->overlay, rounds->most_task_bytes);
    journal_clear(grid.journal = task->journals[rounds->side], rounds->most_task_bytes);
    for (uint64_t i = 0; i < task->cluster_count; i++) {
        if (should_stop(rounds, number, &grid) || !cluster_start(cluster, &grid, task->first_cluster + i))
            return false;
        while (cluster_take_turn_alone(cluster, &grid))
            if (should_stop(rounds, number, &grid))
                return false;
        if (cluster->live_warps || grid.fault)
            return false;
    }
    task->executed = grid.executed;
    task->longest_warp_cycles = grid.longest_warp_cycles;
    return true;
}

static void run_tasks(void *subject)
{
    struct worker *worker = subject;
    struct rounds *rounds = worker->rounds;
    fesetenv(FE_DFL_ENV);
    for (unsigned number; (number = rounds->next_task++) < rounds->task_count;) {
        rounds->tasks[number].has_ended = run_task(rounds, number, &worker->cluster);
        unsigned first = rounds->first_failed_task;
        while (!rounds->tasks[number].has_ended && number < first &&
               !atomic_compare_exchange_weak(&rounds->first_failed_task, &first, number))
            continue;
    }
}

static void replay_journals(void *subject)
{
    struct rounds *rounds = subject;
    for (unsigned i = 0; i < rounds->unrecorded_count; i++)
        rounds->replay_lacked_memory |=
            !recording_replay(rounds->tasks[i].journals[!rounds->side], rounds->grid, rounds->executed_before[i]);
    rounds->unrecorded_count = 0;
}

/* The program's signals must go to its own threads, and new ones inherit this one's mask. */
static bool run_on_threads(struct rounds *rounds)
{
    struct job_list list = {0};
    for (unsigned i = 0; i <= rounds->threads; i++) {
        /* The replay comes first, as the longest job. */
        if (!array_push(&list.jobs, i == rounds->threads ? (struct job){replay_journals, rounds, .size = 1}
                                                         : (struct job){run_tasks, &rounds->workers[i], .size = 0})) {
            array_free(&list.jobs);
            return false;
        }
    }
    rounds->next_task = 0;
    rounds->first_failed_task = rounds->task_count;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    jobs_run(&list, (unsigned)min_u64(rounds->threads, rounds->task_count), NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return true;
}

static uint64_t mean_cluster_instructions(const struct machine_grid *grid)
{
    return grid->executed / grid->started_clusters + 1;
}

static void cut_tasks(struct rounds *rounds, const struct machine_grid *grid)
{
    uint64_t each = mean_cluster_instructions(grid), task_clusters = divide_up(TASK_INSTRUCTIONS, each);
    uint64_t per_thread = min_u64(TASKS_PER_THREAD, divide_up(THREAD_INSTRUCTIONS, task_clusters * each));
    rounds->most_task_instructions = MOST_OVERRUN * task_clusters * each;
    rounds->most_task_bytes = THREAD_BYTES / per_thread;
    rounds->task_count = 0;
    for (uint64_t first = grid->started_clusters;
         first < grid->cluster_count && rounds->task_count < per_thread * rounds->threads; first += task_clusters) {
        struct task *task = &rounds->tasks[rounds->task_count++];
        task->first_cluster = first;
        task->cluster_count = min_u64(task_clusters, grid->cluster_count - first);
    }
}

static bool commit(struct rounds *rounds, const struct task *task, struct machine_grid *grid)
{
    if (!task->has_ended || !overlay_commit(task->overlay, rounds->committed))
        return false;
    rounds->executed_before[rounds->unrecorded_count++] = grid->executed;
    grid->executed += task->executed;
    grid->started_clusters += task->cluster_count;
    grid->ended_clusters += task->cluster_count;
    grid->longest_warp_cycles = max_u64(grid->longest_warp_cycles, task->longest_warp_cycles);
    grid->launch->stack_bytes = (uint32_t)max_u64(grid->launch->stack_bytes, task->launch.stack_bytes);
    grid->launch->is_repeatable &= task->launch.is_repeatable;
    grid->launch->has_read_cycles |= task->launch.has_read_cycles;
    return true;
}

/* Each failure lengthens the stretch that runs alone, so that a launch which keeps failing wastes little. */
static void run_round(struct rounds *rounds, struct machine_grid *grid)
{
    cut_tasks(rounds, grid);
    if (!run_on_threads(rounds)) {
        grid_lacks_memory(grid);
        return;
    }
    overlay_clear(rounds->committed, UINT64_MAX);
    unsigned count = 0;
    while (count < rounds->task_count && commit(rounds, &rounds->tasks[count], grid))
        count++;
    rounds->side = !rounds->side;
    if (count == rounds->task_count) {
        rounds->failures -= rounds->failures > 0;
        return;
    }
    /* Running a task that was only longer than expected corrects the expectation. */
    uint64_t rest = rounds->tasks[0].cluster_count * (rounds->tasks[count].has_overrun ? 1 : rounds->task_count);
    rounds->next_attempt = grid->started_clusters + (rest << rounds->failures);
    rounds->failures = (unsigned)min_u64(rounds->failures + 2, LONGEST_REST);
}

/* The first cluster runs alone, and shows how long the others are. */
static bool is_worth_a_round(const struct rounds *rounds, const struct machine_grid *grid)
{
    uint64_t left = grid->cluster_count - grid->started_clusters;
    return grid->machine->options.threads > 1 && !grid->launch->observes_first && grid->started_clusters > 0 &&
           (!rounds || grid->started_clusters >= rounds->next_attempt) && left > 1 &&
           left >= 2 * (uint64_t)TASK_INSTRUCTIONS / mean_cluster_instructions(grid);
}

static struct rounds *create(const struct machine_grid *grid)
{
    struct rounds *rounds = calloc(1, sizeof *rounds);
    if (!rounds || !(rounds->committed = overlay_create())) {
        free(rounds);
        return NULL;
    }
    rounds->grid = grid;
    rounds->threads = (unsigned)min_u64(grid->machine->options.threads, MOST_THREADS);
    for (unsigned i = 0; i < rounds->threads; i++)
        rounds->workers[i].rounds = rounds;
    return rounds;
}

static void record_the_rest(struct rounds *rounds, struct machine_grid *grid)
{
    replay_journals(rounds);
    if (rounds->replay_lacked_memory && !grid->fault)
        grid_lacks_memory(grid);
}

bool rounds_run_next(struct rounds **rounds, struct machine_grid *grid)
{
    if (is_worth_a_round(*rounds, grid) && (*rounds || (*rounds = create(grid)))) {
        run_round(*rounds, grid);
        return true;
    }
    if (*rounds)
        record_the_rest(*rounds, grid);
    return false;
}

void rounds_end(struct rounds *rounds, struct machine_grid *grid)
{
    if (!rounds)
        return;
    record_the_rest(rounds, grid);
    for (unsigned i = 0; i < rounds->threads; i++)
        cluster_free(&rounds->workers[i].cluster, grid);
    for (struct task *task = rounds->tasks; task < rounds->tasks + COUNT_OF(rounds->tasks); task++) {
        overlay_free(task->overlay);
        journal_free(task->journals[0]);
        journal_free(task->journals[1]);
    }
    overlay_free(rounds->committed);
    free(rounds);
}
