#include "predict/timeline.h"

#include "common/numbers.h"
#include "common/order.h"
#include "predict/copies.h"
#include "traces/format.h"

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

/* Each holds an operation's index plus 1, or 0. */
struct latest {
    uint32_t *of_stream; /* streams are numbered by first use, so there are no more of them than operations */
    uint32_t *wait_of_thread, *wait_of_device;
};

/* A host wait holds back the later operations of its thread. How threads order each other is not recorded, so it also
 * holds back all later operations of its GPU. */
static bool add_edges(struct timeline *timeline, struct latest latest)
{
    uint32_t count = timeline->summary->operation_count;
    for (uint32_t i = 0; i < count; i++) {
        const struct operation *operation = &timeline->summary->operations[i];
        uint32_t *thread_wait = &latest.wait_of_thread[operation->thread];
        uint32_t *device_wait = &latest.wait_of_device[operation->device];
        bool is_added = add_edge(timeline, *device_wait - 1, i) &&
                        (*thread_wait == *device_wait || add_edge(timeline, *thread_wait - 1, i));
        for (uint32_t d = 0; d < operation->dependence_count; d++)
            is_added = is_added && add_edge(timeline, operation->dependences[d], i);
        if (operation->kind == OPERATION_LAUNCH)
            is_added = is_added && add_edge(timeline, operation->launch.parent, i);
        if (operation->kind == OPERATION_HOST_WAIT) {
            *thread_wait = *device_wait = i + 1;
        } else {
            is_added = is_added && add_edge(timeline, latest.of_stream[operation->stream % count] - 1, i);
            latest.of_stream[operation->stream % count] = i + 1;
        }
        if (!is_added)
            return false;
        if (!timeline->entries[i].open_dependences)
            timeline->ready[timeline->ready_count++] = i;
    }
    return true;
}

bool timeline_init(struct timeline *timeline, const struct trace_summary *summary, const struct call_shape *calls,
                   const struct arch *arch)
{
    size_t count = summary->operation_count + (size_t)1;
    *timeline = (struct timeline){.summary = summary,
                                  .calls = calls,
                                  .arch = arch,
                                  .entries = calloc(count, sizeof *timeline->entries),
                                  .ready = calloc(count, sizeof *timeline->ready),
                                  .next_child_ns = calloc(summary->device_count, sizeof *timeline->next_child_ns),
                                  .thread_count = 1};
    for (uint32_t i = 0; i < summary->operation_count; i++)
        timeline->thread_count = (uint32_t)max_u64(timeline->thread_count, summary->operations[i].thread + 1);
    struct latest latest = {calloc(count, sizeof(uint32_t)), calloc(timeline->thread_count, sizeof(uint32_t)),
                            calloc(summary->device_count, sizeof(uint32_t))};
    bool is_done = timeline->entries && timeline->ready && timeline->next_child_ns && latest.of_stream &&
                   latest.wait_of_thread && latest.wait_of_device && add_edges(timeline, latest);
    free(latest.of_stream);
    free(latest.wait_of_thread);
    free(latest.wait_of_device);
    return is_done;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->entries);
    free(timeline->ready);
    free(timeline->next_child_ns);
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
        double *next_child_ns = &timeline->next_child_ns[timeline->summary->operations[operation].device];
        *ready_ns = fmax(*ready_ns, *next_child_ns);
        *next_child_ns = *ready_ns + ns_of(timeline, timeline->arch->launch.device_interval);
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
        (engine_of(timeline, operation) != engine_of(timeline, &operations[before]) ||
         operation->device != operations[before].device))
        return timeline->arch->host.engine_gap;
    return operation->graph_launch ? launch->graph_gap : launch->gap;
}

static struct call_shape shape_of(const struct timeline *timeline, uint32_t operation)
{
    return timeline->calls && timeline->calls[operation].kernels ? timeline->calls[operation]
                                                                 : (struct call_shape){.kernels = 1};
}

double timeline_inner_gaps_ns(const struct timeline *timeline, uint32_t operation)
{
    return (shape_of(timeline, operation).kernels - 1) * ns_of(timeline, timeline->arch->launch.gap);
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
    struct call_shape call = shape_of(timeline, index);
    return call.dispatch_ns +
           call.kernels *
               ns_of(timeline, engine_of(timeline, operation) == ENGINE_SMS ? host->launch_cost : host->copy_cost);
}

struct wall_device {
    double called_ns; /* when the latest call for this GPU returned */
    struct engine_turn {
        double early_start_ns, end_ns; /* its start with a host that is never late, and its end on this clock */
    } last_copies[COPY_ENGINES];
};

/* Calls follow each other if one thread makes them, or if they are for one GPU. */
struct wall_clock {
    double *called_ns; /* for each thread */
    struct wall_device *devices;
};

/* Copies that took turns in the order of their calls still do. Returns the copy's end. */
static double copy_on_wall(const struct timeline *timeline, struct wall_clock *wall, uint32_t index, double start_ns)
{
    const struct timeline_entry *entry = &timeline->entries[index];
    struct copy_route route = copy_route(timeline->arch, &timeline->summary->operations[index]);
    struct engine_turn *turns[] = {&wall->devices[route.from.device].last_copies[route.from.engine],
                                   &wall->devices[route.to.device].last_copies[route.to.engine]};
    for (size_t i = 0; i < COUNT_OF(turns); i++)
        if (turns[i]->early_start_ns <= entry->start_ns)
            start_ns = fmax(start_ns, turns[i]->end_ns);
    *turns[0] = *turns[1] = (struct engine_turn){entry->start_ns, start_ns + (entry->end_ns - entry->start_ns)};
    return turns[0]->end_ns;
}

/* An operation starts once the host has asked for it, and waits for its turn as long as it did before. Returns its
 * end. */
static double replay_on_wall(const struct timeline *timeline, struct wall_clock *wall, uint32_t index)
{
    const struct operation *operation = &timeline->summary->operations[index];
    const struct timeline_entry *entry = &timeline->entries[index];
    double *thread_ns = &wall->called_ns[operation->thread], *device_ns = &wall->devices[operation->device].called_ns;
    *thread_ns = *device_ns = fmax(*thread_ns, *device_ns) + call_ns(timeline, index);
    double start_ns = fmax(*thread_ns, entry->ready_ns + entry->queued_ns);
    if (operation->kind == OPERATION_HOST_WAIT)
        return *thread_ns = *device_ns = start_ns + ns_of(timeline, timeline->arch->host.wait_cost);
    if (operation->kind == OPERATION_COPY)
        return copy_on_wall(timeline, wall, index, start_ns);
    return start_ns + (entry->end_ns - entry->start_ns);
}

/* The same operations again, with their lengths known and a host that takes time. */
static bool add_wall_times(struct timeline *timeline, struct result *result)
{
    const struct trace_summary *summary = timeline->summary;
    struct wall_clock wall = {calloc(timeline->thread_count, sizeof *wall.called_ns),
                              calloc(summary->device_count, sizeof *wall.devices)};
    bool is_done = wall.called_ns && wall.devices;
    for (uint32_t i = 0; is_done && i < summary->operation_count; i++) {
        double end_ns = replay_on_wall(timeline, &wall, i);
        pass_time_on(timeline, i, end_ns, false);
        if (timeline->entries[i].takes_time)
            result->wall_us = fmax(result->wall_us, end_ns / 1e3);
        struct wall_step step = {wall.called_ns[summary->operations[i].thread] / 1e3, end_ns / 1e3};
        is_done = array_push(&result->wall_steps, step);
    }
    free(wall.called_ns);
    free(wall.devices);
    return is_done;
}

struct interval {
    double start_us, end_us;
    uint32_t device;
};

static int compare_starts(const void *a, const void *b)
{
    double difference = ((const struct interval *)a)->start_us - ((const struct interval *)b)->start_us;
    return ORDER(difference, 0);
}

/* Returns the part of the interval that lies past those before it. */
static double cover(double *covered_us, struct interval interval)
{
    double added_us = fmax(0, interval.end_us - fmax(*covered_us, interval.start_us));
    *covered_us = fmax(*covered_us, interval.end_us);
    return added_us;
}

static bool add_up_kernels(struct result *result)
{
    struct interval *intervals = calloc(result->kernels.count + 1, sizeof *intervals);
    if (!intervals)
        return false;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        intervals[i] = (struct interval){kernel->start_us, kernel->start_us + kernel->time_us, kernel->device};
    }
    qsort(intervals, result->kernels.count, sizeof *intervals, compare_starts);
    double covered_us = 0, device_covered_us[LIMIT_DEVICES] = {0};
    for (size_t i = 0; i < result->kernels.count; i++) {
        result->time_us += cover(&covered_us, intervals[i]);
        result->busy_us += cover(&device_covered_us[intervals[i].device], intervals[i]);
    }
    free(intervals);
    return true;
}

static bool note_devices(const struct trace_summary *summary, struct result *result)
{
    result->device_count = summary->device_count;
    return summary->device_count == 1 ||
           result_add_note(result,
                           "The trace uses %u GPUs, and each is predicted as this card. Copies between them cross a "
                           "link, but what a kernel reads or writes on another GPU counts as its own memory. None of "
                           "this was checked on hardware.",
                           summary->device_count);
}

bool timeline_sum_up(struct timeline *timeline, struct result *result)
{
    for (uint32_t i = 0; i < timeline->summary->operation_count; i++)
        if (timeline->entries[i].takes_time)
            result->span_us = fmax(result->span_us, timeline->entries[i].end_ns / 1e3);
    if (!note_devices(timeline->summary, result) || !add_wall_times(timeline, result))
        return false;
    result->is_launch_bound =
        (result->kernels.count > 1 || timeline->calls) && result->wall_us > LAUNCH_BOUND_RATIO * result->span_us;
    return add_up_kernels(result);
}

/* An operation's wait for its turn grows as it does itself, since what it waits behind was slowed alike. */
bool timeline_lengthen(struct timeline *timeline, const double *added_ns, struct result *result)
{
    struct timeline_entry *entries = timeline->entries;
    for (uint32_t i = 0; i < timeline->summary->operation_count; i++)
        entries[i].ready_ns = 0;
    for (uint32_t i = 0; i < timeline->summary->operation_count; i++) {
        struct timeline_entry *entry = &entries[i];
        double length_ns = entry->end_ns - entry->start_ns;
        entry->queued_ns *= added_ns[i] > 0 ? 1 + added_ns[i] / length_ns : 1;
        entry->start_ns = entry->ready_ns + entry->queued_ns;
        entry->end_ns = entry->start_ns + length_ns + added_ns[i];
        pass_time_on(timeline, i, entry->end_ns, false);
    }
    for (size_t i = 0; i < result->kernels.count; i++)
        result->kernels.items[i].start_us = entries[result->kernels.items[i].operation].start_ns / 1e3;
    for (size_t i = 0; i < result->copies.count; i++)
        result->copies.items[i].start_us = entries[result->copies.items[i].operation].start_ns / 1e3;
    result->time_us = result->busy_us = result->span_us = result->wall_us = 0;
    result->wall_steps.count = 0;
    return timeline_sum_up(timeline, result);
}
