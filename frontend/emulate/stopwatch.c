/* Replaying the whole program for each reading would take quadratic time. So only a slice is replayed: from a little
 * before the first event, to warm the caches, to the last operation, to answer later readings too. */
#include "frontend/emulate/stopwatch.h"

#include "common/numbers.h"
#include "traces/copy.h"

#include <math.h>
#include <string.h>

enum { MAX_WARMING_OPERATIONS = 24 };
/* Work of this size gives the host time to get ahead of the GPU. */
enum { LONG_LAUNCH_INSTRUCTIONS = 1000000, LONG_COPY_BYTES = 32 << 20 };

static uint64_t instructions_of(const struct operation *operation)
{
    return operation->kind == OPERATION_LAUNCH
               ? (uint64_t)((double)operation->launch.warp_instructions * fmax(1, operation->launch.weight))
               : 0;
}

static bool is_long(const struct operation *operation)
{
    return instructions_of(operation) >= LONG_LAUNCH_INSTRUCTIONS ||
           (operation->kind == OPERATION_COPY && operation->copy.bytes >= LONG_COPY_BYTES);
}

/* Goes back over launches until they have done as much as the timed ones. */
static uint32_t first_of_slice(const struct trace_summary *summary, uint32_t start, uint32_t end)
{
    uint64_t timed = 0, warming = 0;
    for (uint32_t i = start; i < end; i++)
        timed += instructions_of(&summary->operations[i]);
    uint32_t first = start;
    for (; first > 0 && start - first < MAX_WARMING_OPERATIONS; first--) {
        uint64_t instructions = instructions_of(&summary->operations[first - 1]);
        if (instructions && warming >= timed)
            break;
        warming += instructions;
    }
    return first;
}

/* How long earlier work took does not matter to the events once the host has waited for it, or once long work of
 * the same stream has followed it. */
static uint32_t first_to_time(const struct trace_summary *summary, uint32_t first, uint32_t start)
{
    bool has_one_stream = true;
    for (uint32_t i = first; i <= start; i++)
        has_one_stream &= summary->operations[i].stream == summary->operations[first].stream ||
                          summary->operations[i].kind == OPERATION_HOST_WAIT;
    for (uint32_t i = start; has_one_stream && i-- > first;)
        if (summary->operations[i].kind == OPERATION_HOST_WAIT || is_long(&summary->operations[i]))
            return i;
    return first;
}

static bool write_slice(const struct stopwatch *stopwatch, struct trace *part, struct error *error)
{
    uint32_t count = trace_summary(part)->operation_count;
    bool *keeps = calloc(count + 1, sizeof *keeps);
    if (!keeps)
        return fail_out_of_memory(error);
    memset(keeps + stopwatch->first, true, count - stopwatch->first);
    bool ok =
        trace_write_copy(part, stopwatch->slice.text, (struct copy_options){.keeps = keeps}, "emulate", NULL, error);
    free(keeps);
    return ok;
}

static bool predict_slice(struct stopwatch *stopwatch, uint32_t first_timed, struct error *error)
{
    result_free(&stopwatch->result);
    stopwatch->result = (struct result){0};
    struct trace *slice = trace_open(stopwatch->slice.text, error);
    bool ok = slice && stopwatch->predictor.predict(stopwatch->predictor.context, slice, stopwatch->arch,
                                                    first_timed - stopwatch->first, &stopwatch->result, error);
    trace_close(slice);
    return ok;
}

static bool cover(struct stopwatch *stopwatch, uint32_t start, uint32_t end, struct error *error)
{
    if (start >= stopwatch->first_valid && end <= stopwatch->first + stopwatch->result.wall_steps.count)
        return true;
    struct trace *part = trace_open_part(stopwatch->part.text, error);
    if (!part)
        return false;
    bool ok = end <= trace_summary(part)->operation_count ||
              fail(error, "%s was cut short; set TMPDIR to a folder with room", stopwatch->part.text);
    if (ok) {
        stopwatch->first = first_of_slice(trace_summary(part), start, end);
        uint32_t first_timed = first_to_time(trace_summary(part), stopwatch->first, start);
        stopwatch->first_valid = first_timed ? start : 0;
        ok = write_slice(stopwatch, part, error) && predict_slice(stopwatch, first_timed, error);
    }
    trace_close(part);
    return ok;
}

/* When the host has recorded the event, and what it waits for has ended. What came before the slice ended long ago. */
static double moment_us(const struct stopwatch *stopwatch, struct event_mark event, const uint32_t *awaited)
{
    const struct wall_step *steps = stopwatch->result.wall_steps.items;
    double latest_us = event.position > stopwatch->first ? steps[event.position - stopwatch->first - 1].returned_us : 0;
    for (uint32_t i = 0; i < event.awaited_count; i++)
        if (awaited[i] - stopwatch->first < stopwatch->result.wall_steps.count)
            latest_us = fmax(latest_us, steps[awaited[i] - stopwatch->first].end_us);
    return latest_us;
}

bool stopwatch_read(struct stopwatch *stopwatch, const struct event_pair *events, double *elapsed_us,
                    struct error *error)
{
    uint32_t start = (uint32_t)min_u64(events->start.position, events->end.position);
    uint32_t end = (uint32_t)max_u64(events->start.position, events->end.position);
    if (!cover(stopwatch, start, end, error))
        return false;
    /* The trace holds no events. Each takes its place like a kernel of no length, and delays all that follows it. */
    double gap_us = duration_ns(stopwatch->arch->launch.gap, stopwatch->arch->sm.clock_hz) / 1e3;
    *elapsed_us = moment_us(stopwatch, events->end, events->awaited + events->start.awaited_count) -
                  moment_us(stopwatch, events->start, events->awaited) +
                  gap_us * ((double)events->end.number - events->start.number);
    return true;
}

void stopwatch_free(struct stopwatch *stopwatch)
{
    result_free(&stopwatch->result);
}
