#include "sim/timeline.h"

#include "sim/gpu/copies.h"

#include <math.h>

static bool add_edge(struct timeline *timeline, uint32_t before, uint32_t waiter)
{
    if (before >= waiter)
        return true;
    struct timeline_entry *entry = &timeline->entries[before];
    if (!array_push(&timeline->edges, (struct timeline_edge){waiter, entry->first_edge}))
        return false;
    entry->first_edge = (uint32_t)timeline->edges.count;
    timeline->entries[waiter].open_dependences++;
    return true;
}

/* `stream_ends` holds each stream's last operation plus one. Streams are numbered by first use, so they fit. */
static bool add_edges(struct timeline *timeline, uint32_t *stream_ends)
{
    uint32_t count = timeline->summary->operation_count, host_wait = NO_OPERATION;
    for (uint32_t i = 0; i < count; i++) {
        const struct operation *operation = &timeline->summary->operations[i];
        bool is_added = add_edge(timeline, host_wait, i);
        for (uint32_t d = 0; d < operation->dependence_count; d++)
            is_added = is_added && add_edge(timeline, operation->dependences[d], i);
        if (operation->kind == OPERATION_LAUNCH)
            is_added = is_added && add_edge(timeline, operation->launch.parent, i);
        if (operation->kind == OPERATION_HOST_WAIT) {
            host_wait = i;
        } else {
            is_added = is_added && add_edge(timeline, stream_ends[operation->stream % count] - 1, i);
            stream_ends[operation->stream % count] = i + 1;
        }
        if (!is_added)
            return false;
        if (!timeline->entries[i].open_dependences)
            timeline->ready[timeline->ready_count++] = i;
    }
    return true;
}

bool timeline_init(struct timeline *timeline, const struct trace_summary *summary, const struct arch *arch)
{
    size_t count = summary->operation_count + (size_t)1;
    *timeline = (struct timeline){.summary = summary,
                                  .arch = arch,
                                  .entries = calloc(count, sizeof *timeline->entries),
                                  .ready = calloc(count, sizeof *timeline->ready)};
    uint32_t *stream_ends = calloc(count, sizeof *stream_ends);
    bool is_done = timeline->entries && timeline->ready && stream_ends && add_edges(timeline, stream_ends);
    free(stream_ends);
    return is_done;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->entries);
    free(timeline->ready);
    array_free(&timeline->edges);
}

static double ns_of(const struct timeline *timeline, struct duration duration)
{
    return duration_ns(duration, timeline->arch->sm.clock_hz);
}

static bool is_child(const struct operation *operation)
{
    return operation->kind == OPERATION_LAUNCH && operation->launch.parent != NO_OPERATION;
}

uint32_t timeline_take(struct timeline *timeline, double *ready_ns)
{
    if (timeline->taken_count == timeline->ready_count)
        return NO_OPERATION;
    uint32_t operation = timeline->ready[timeline->taken_count++];
    *ready_ns = timeline->entries[operation].ready_ns;
    if (is_child(&timeline->summary->operations[operation])) {
        *ready_ns = fmax(*ready_ns, timeline->next_child_ns);
        timeline->next_child_ns = *ready_ns + ns_of(timeline, timeline->arch->launch.device_interval);
    }
    return operation;
}

static enum engine engine_of(const struct timeline *timeline, const struct operation *operation)
{
    return operation->kind == OPERATION_COPY ? copy_route(timeline->arch, operation).to.engine : ENGINE_SMS;
}

static struct duration gap_between(const struct timeline *timeline, uint32_t before, uint32_t waiter)
{
    const struct operation *operations = timeline->summary->operations, *operation = &operations[waiter];
    const struct arch_launch *launch = &timeline->arch->launch;
    /* A trace does not say when its parent launched a child, so that counts from the parent's end. */
    if (is_child(operation))
        return before == operation->launch.parent ? launch->device_latency : launch->device_gap;
    if (operation->kind == OPERATION_LAUNCH && operation->launch.flags & LAUNCH_PROGRAMMATIC)
        return (struct duration){0};
    if (operation->kind != OPERATION_HOST_WAIT &&
        engine_of(timeline, operation) != engine_of(timeline, &operations[before]))
        return timeline->arch->host.engine_gap;
    return operation->graph_launch ? launch->graph_gap : launch->gap;
}

static void pass_time_on(struct timeline *timeline, uint32_t operation, double end_ns, bool frees_waiters)
{
    const struct timeline_entry *entry = &timeline->entries[operation];
    uint32_t first_freed = timeline->ready_count;
    for (uint32_t edge = entry->first_edge; edge; edge = timeline->edges.items[edge - 1].next) {
        uint32_t index = timeline->edges.items[edge - 1].waiter;
        struct timeline_entry *waiter = &timeline->entries[index];
        double gap_ns = entry->takes_time ? ns_of(timeline, gap_between(timeline, operation, index)) : 0;
        waiter->ready_ns = fmax(waiter->ready_ns, end_ns + gap_ns);
        if (frees_waiters && !--waiter->open_dependences)
            timeline->ready[timeline->ready_count++] = index;
    }
    /* The edges are listed last first, and what the program asked for first should start first. */
    for (uint32_t low = first_freed, high = timeline->ready_count; low + 1 < high; low++, high--) {
        uint32_t swapped = timeline->ready[low];
        timeline->ready[low] = timeline->ready[high - 1];
        timeline->ready[high - 1] = swapped;
    }
}

void timeline_end(struct timeline *timeline, uint32_t operation, double start_ns, double end_ns)
{
    struct timeline_entry *entry = &timeline->entries[operation];
    entry->start_ns = start_ns;
    entry->end_ns = end_ns;
    entry->queued_ns = fmax(0, start_ns - entry->ready_ns);
    entry->takes_time = true;
    pass_time_on(timeline, operation, entry->end_ns, true);
}

void timeline_skip(struct timeline *timeline, uint32_t operation)
{
    struct timeline_entry *entry = &timeline->entries[operation];
    entry->start_ns = entry->end_ns = entry->ready_ns;
    pass_time_on(timeline, operation, entry->end_ns, true);
}

static double call_ns(const struct timeline *timeline, uint32_t index)
{
    const struct operation *operation = &timeline->summary->operations[index];
    const struct arch_host *host = &timeline->arch->host;
    bool follows_in_graph = index && operation->graph_launch && operation[-1].graph_launch == operation->graph_launch;
    if (!timeline->entries[index].takes_time || follows_in_graph || is_child(operation))
        return 0;
    return ns_of(timeline, engine_of(timeline, operation) == ENGINE_SMS ? host->launch_cost : host->copy_cost);
}

struct wall_clock {
    double host_ns;
    struct {
        double early_start_ns, end_ns; /* its start with a host that is never late, and its end on this clock */
    } last_copies[COPY_ENGINES];
};

/* An operation starts once the host has asked for it, and waits for its turn as long as it did before. Copies that
 * took turns in the order of their calls still do. Returns its end. */
static double replay_on_wall(const struct timeline *timeline, struct wall_clock *wall, uint32_t index)
{
    const struct operation *operation = &timeline->summary->operations[index];
    const struct timeline_entry *entry = &timeline->entries[index];
    wall->host_ns += call_ns(timeline, index);
    double start_ns = fmax(wall->host_ns, entry->ready_ns + entry->queued_ns);
    double length_ns = entry->end_ns - entry->start_ns;
    if (operation->kind == OPERATION_HOST_WAIT)
        return wall->host_ns = start_ns + ns_of(timeline, timeline->arch->host.wait_cost);
    if (operation->kind != OPERATION_COPY)
        return start_ns + length_ns;
    enum engine engine = engine_of(timeline, operation);
    if (wall->last_copies[engine].early_start_ns <= entry->start_ns)
        start_ns = fmax(start_ns, wall->last_copies[engine].end_ns);
    wall->last_copies[engine].early_start_ns = entry->start_ns;
    return wall->last_copies[engine].end_ns = start_ns + length_ns;
}

/* The same operations again, with their lengths known and a host that takes time. */
static bool add_wall_times(struct timeline *timeline, struct result *result)
{
    struct wall_clock wall = {0};
    for (uint32_t i = 0; i < timeline->summary->operation_count; i++) {
        double end_ns = replay_on_wall(timeline, &wall, i);
        pass_time_on(timeline, i, end_ns, false);
        if (timeline->entries[i].takes_time)
            result->wall_us = fmax(result->wall_us, end_ns / 1e3);
        if (!array_push(&result->wall_steps, (struct wall_step){wall.host_ns / 1e3, end_ns / 1e3}))
            return false;
    }
    return true;
}

struct interval {
    double start_us, end_us;
};

static int compare_starts(const void *a, const void *b)
{
    double difference = ((const struct interval *)a)->start_us - ((const struct interval *)b)->start_us;
    return (difference > 0) - (difference < 0);
}

static bool add_up_kernels(struct result *result)
{
    struct interval *intervals = calloc(result->kernels.count + 1, sizeof *intervals);
    if (!intervals)
        return false;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        intervals[i] = (struct interval){kernel->start_us, kernel->start_us + kernel->time_us};
    }
    qsort(intervals, result->kernels.count, sizeof *intervals, compare_starts);
    double covered_us = 0;
    for (size_t i = 0; i < result->kernels.count; i++) {
        result->time_us += fmax(0, intervals[i].end_us - fmax(covered_us, intervals[i].start_us));
        covered_us = fmax(covered_us, intervals[i].end_us);
    }
    free(intervals);
    return true;
}

bool timeline_sum_up(struct timeline *timeline, struct result *result)
{
    for (uint32_t i = 0; i < timeline->summary->operation_count; i++)
        if (timeline->entries[i].takes_time)
            result->span_us = fmax(result->span_us, timeline->entries[i].end_ns / 1e3);
    if (!add_wall_times(timeline, result))
        return false;
    result->is_launch_bound = result->kernels.count > 1 && result->wall_us > LAUNCH_BOUND_RATIO * result->span_us;
    return add_up_kernels(result);
}
