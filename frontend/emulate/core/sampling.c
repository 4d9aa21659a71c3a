#include "frontend/emulate/core/sampling.h"

#include "frontend/emulate/core/chosen_blocks.h"
#include "frontend/emulate/core/distinct.h"
#include "frontend/emulate/core/residency.h"

/* Launches of up to this many warp instructions are small: any launch; and one that writes indices, counts or masks. */
#define SMALL_INSTRUCTIONS 3e4
#define SMALL_INTEGER_INSTRUCTIONS 3e6
enum { SMALL_INTEGER_BYTES = 4 * SMALL_BUFFER_BYTES };
/* A loop's further turns are skipped without a trial, unless they run whole. Those are skipped if each costs more than
 * the first of these; or, where their results may steer the program, once all have cost the second. */
#define CHEAP_TURN_INSTRUCTIONS 1e5
#define CHEAP_LOOP_INSTRUCTIONS 3e7
#define LEAST_DENSITY 0.5 /* a buffer with more gaps than this may have other data in them */
#define WHOLE_RUN 0.75    /* the share of a run over which a buffer of the whole grid is touched, at least */
enum { TRIAL_CLUSTERS = 3, COUNTER_BYTES = 64, FINISHING_WORK_RATIO = 8 };

#define FAILED_ON_MADE_UP_VALUES "it failed on values that --sample made up"

/* One launch on its way. */
struct attempt {
    const struct launch_request *request;
    struct machine_launch *launch;
    bool reads_zeros;
    uint64_t earlier_system_calls;
    struct block_run trial, run;
    cluster_list clusters;
    bool runs_whole;
    struct distinct_launch *distinct;
    ARRAY(struct launch_buffer) buffers;   /* for the trace */
    ARRAY(struct made_up_result) finished; /* what only the last block to end would write */
    struct error *error;
};

static bool is_trial;

bool sampling_is_trial(void)
{
    return is_trial;
}

static void take_chosen(const struct attempt *attempt, struct machine_launch *launch)
{
    struct dimensions cluster = attempt->request->cluster;
    if (attempt->clusters.count == launch_cluster_count(attempt->request))
        return;
    launch->chosen_clusters = attempt->clusters.items;
    launch->whole_grid = attempt->request->grid;
    launch->operation.launch.grid =
        (struct dimensions){(uint32_t)attempt->clusters.count * cluster.x, cluster.y, cluster.z};
}

/* The caller takes it back, with touched_undo. */
static enum machine_fault run_unrecorded(struct attempt *attempt, struct machine_launch *launch,
                                         touched_buffers *buffers)
{
    launch->writer = NULL;
    touched_begin(launch, attempt->reads_zeros);
    is_trial = true;
    enum machine_fault fault = machine_run(core.machine, launch, attempt->error);
    is_trial = false;
    touched_list_buffers(attempt->request, buffers);
    return fault;
}

/* The longest stretch that a run has written to a buffer without a gap. */
struct written_values {
    const uint8_t *values; /* NULL if it lies in no allocation */
    uint64_t bytes, address;
};

static struct written_values written_values_of(const struct touched_buffer *buffer)
{
    struct address_range range = buffer->longest_written;
    uint64_t bytes = 0;
    const uint8_t *values = machine_resolve(core.machine, range.first, &bytes);
    return (struct written_values){values, min_u64(bytes, range.end - range.first), range.first};
}

static pattern_id keep_values(struct written_values written)
{
    return written.values ? made_up_keep_pattern(written.values, written.bytes, written.address) : 0;
}

/* One kernel serves several comparisons, such as == and !=, and fills with any value. So a repeat takes a mask or a
 * constant from its own trial, and not from the first launch. */
static pattern_id keep_own_values(const struct touched_buffer *buffer)
{
    struct written_values written = written_values_of(buffer);
    if (buffer->is_read || !written.values)
        return 0;
    written.bytes = min_u64(written.bytes, MAX_PATTERN_BYTES);
    bool is_mask = true, is_constant = written.bytes > sizeof(uint64_t);
    for (uint64_t at = 0; at < written.bytes && (is_mask || is_constant); at++) {
        is_mask &= written.values[at] <= 1;
        is_constant &= written.values[at] == written.values[at % sizeof(uint64_t)];
    }
    written.bytes = is_constant ? sizeof(uint64_t) : written.bytes;
    return is_mask || is_constant ? keep_values(written) : 0;
}

/* Runs the chosen clusters, and takes back what they did. */
static enum machine_fault try_clusters(struct attempt *attempt, struct block_run *trial)
{
    struct machine_launch launch = *attempt->launch;
    uint64_t calls_before = core.system_call_count;
    take_chosen(attempt, &launch);
    enum machine_fault fault = run_unrecorded(attempt, &launch, &trial->buffers);
    FOR_EACH (buffer, &trial->buffers)
        buffer->own_values = trial == &attempt->trial ? keep_own_values(buffer) : 0;
    touched_undo();
    *trial = (struct block_run){attempt->clusters.count, launch.executed_instructions, touched_request_count(),
                                trial->buffers, core.system_call_count != calls_before};
    return fault;
}

static double cluster_instructions(const struct block_run *run)
{
    return (double)run->instructions / (double)run->cluster_count;
}

/* A program steers by integers, and by masks unless they are a by-product, as in dropout. A trial that wrote nothing
 * may have missed the one block that does. */
static bool may_steer(const struct block_run *run)
{
    bool has_kind[WROTE_INTEGERS + 1] = {0};
    FOR_EACH (buffer, &run->buffers) {
        if (buffer->written.end - buffer->written.first > SMALL_INTEGER_BYTES)
            return false;
        has_kind[buffer->written_kind] = true;
    }
    return has_kind[WROTE_INTEGERS] || !has_kind[WROTE_REALS];
}

static bool is_small(const struct attempt *attempt)
{
    double instructions = cluster_instructions(&attempt->trial) * (double)launch_cluster_count(attempt->request);
    return instructions <= (may_steer(&attempt->trial) ? SMALL_INTEGER_INSTRUCTIONS : SMALL_INSTRUCTIONS);
}

/* Blocks that claim their work from a counter do all of it, however few they are. */
static bool shares_out_work(struct attempt *attempt)
{
    bool has_counter = false;
    FOR_EACH (buffer, &attempt->trial.buffers)
        has_counter |= buffer->is_read && buffer->written_bytes && buffer->written_bytes <= COUNTER_BYTES;
    if (!has_counter || attempt->trial.cluster_count < 2)
        return false;
    struct block_run alone = {0};
    attempt->clusters.count = 0;
    must_push(&attempt->clusters, launch_cluster_count(attempt->request) / 2);
    bool does_all = !try_clusters(attempt, &alone) && 4 * alone.instructions > 3 * attempt->trial.instructions;
    array_free(&alone.buffers);
    return does_all;
}

static const struct touched_buffer *written_in_trial(const struct attempt *attempt, uint64_t pointer)
{
    FOR_EACH (buffer, &attempt->trial.buffers)
        if (buffer->pointer == pointer && buffer->written_bytes)
            return buffer;
    return NULL;
}

/* The blocks that did not run get the partial results of those that did, which stay when the run is taken back. */
static void copy_partial_results(const struct touched_buffer *own, struct address_range all)
{
    uint64_t period = own->longest_written.end - own->longest_written.first, bytes;
    if (own->longest_written.first != all.first || all.end - all.first > SMALL_BUFFER_BYTES)
        return;
    made_up_fill_in(all.first, all.end - all.first);
    uint8_t *values = machine_resolve(core.machine, all.first, &bytes);
    for (uint64_t at = period; values && at < min_u64(bytes, all.end - all.first); at++)
        values[at] = values[at - period];
    touched_keep(all);
}

/* In a reduction, blocks leave partial results and count themselves as they end, and the last writes the result. No
 * sample has that block. So the kernel also runs as a grid of one row, or of one block: once for partial results, and
 * once more for a result that stands for the real one. */
static void finish_reduction(struct attempt *attempt)
{
    struct machine_launch launch = *attempt->launch;
    struct dimensions *grid = &launch.operation.launch.grid, cluster = attempt->request->cluster;
    *grid = (struct dimensions){grid->y > cluster.y ? grid->x : cluster.x, cluster.y, cluster.z};
    bool goes_on = false;
    FOR_EACH (buffer, &attempt->trial.buffers)
        goes_on |=
            buffer->is_read && buffer->written_bytes && buffer->written_bytes <= TRIAL_CLUSTERS * sizeof(uint32_t);
    double instructions = cluster_instructions(&attempt->trial) * grid->x / cluster.x;
    goes_on &= instructions <= SMALL_INTEGER_INSTRUCTIONS;
    /* A block that strides over the data would do the work of all. */
    launch.instruction_limit = (uint64_t)(FINISHING_WORK_RATIO * instructions + SMALL_INSTRUCTIONS);
    touched_buffers buffers = {0};
    for (int turn = 0; goes_on && turn < 2; turn++) {
        struct machine_launch own = launch;
        bool has_ended = !run_unrecorded(attempt, &own, &buffers);
        goes_on = false;
        FOR_EACH (buffer, &buffers)
            goes_on |= has_ended && buffer->written_bytes && !written_in_trial(attempt, buffer->pointer);
        FOR_EACH (buffer, &buffers) {
            const struct touched_buffer *tried = written_in_trial(attempt, buffer->pointer);
            if (goes_on && buffer->written_bytes && !turn && tried && !tried->is_read)
                copy_partial_results(buffer, tried->written);
            else if (goes_on && buffer->written_bytes && turn && !tried)
                must_push(&attempt->finished,
                          (struct made_up_result){buffer->longest_written, keep_values(written_values_of(buffer))});
        }
        touched_undo();
    }
    array_free(&buffers);
}

/* Where one cluster's writes to the buffer end; 0 if it has none. */
static uint64_t end_of_writes(struct attempt *attempt, uint64_t cluster, const struct touched_buffer *buffer)
{
    struct block_run alone = {0};
    uint64_t end = 0;
    attempt->clusters.count = 0;
    must_push(&attempt->clusters, cluster);
    if (!try_clusters(attempt, &alone))
        FOR_EACH (other, &alone.buffers)
            end = other->pointer == buffer->pointer ? other->written.end : end;
    array_free(&alone.buffers);
    return end;
}

/* In a grid-stride loop, or where the last blocks are idle, some middle block writes the end of a result. Stale bytes
 * there would be wild indices. That block is the last that gets at least as far as the first. */
static void find_end_of_integers(struct attempt *attempt, struct touched_buffer *buffer)
{
    uint64_t low = 0, high = launch_cluster_count(attempt->request) - 1;
    if (end_of_writes(attempt, high, buffer) >= buffer->written.end)
        return;
    for (uint64_t first_end = end_of_writes(attempt, low, buffer); first_end && high - low > 1;) {
        uint64_t middle = low + (high - low) / 2, end = end_of_writes(attempt, middle, buffer);
        *(end >= first_end ? &low : &high) = middle;
        buffer->written.end = max_u64(buffer->written.end, end);
    }
    buffer->all.end = max_u64(buffer->all.end, buffer->written.end);
}

/* A sample is replayed with the GPU to itself. That would be wrong for a kernel that leaves room for another stream's.
 */
static bool may_have_company(const struct attempt *attempt)
{
    return attempt->launch->operation.stream &&
           2 * launch_cluster_count(attempt->request) <= launch_resident_clusters(attempt->request) &&
           dimensions_volume(attempt->request->grid) < core.settings.arch.sm.count;
}

/* The trial has the grid's first and last blocks, which a sample may lack. */
static void widen_by_trial(struct touched_buffer *buffer, const struct block_run *trial)
{
    FOR_EACH (tried, &trial->buffers) {
        if (tried->pointer != buffer->pointer)
            continue;
        buffer->all = (struct address_range){min_u64(buffer->all.first, tried->all.first),
                                             max_u64(buffer->all.end, tried->all.end)};
        if (tried->written_bytes && buffer->written_bytes)
            buffer->written = (struct address_range){min_u64(buffer->written.first, tried->written.first),
                                                     max_u64(buffer->written.end, tried->written.end)};
    }
}

/* A buffer that only a stretch of the run touches belongs to a part of the grid, as one tensor of a list does. */
static struct launch_buffer traced_buffer(const struct touched_buffer *buffer, uint64_t own_address,
                                          uint64_t request_count)
{
    return (struct launch_buffer){.address = own_address,
                                  .bytes = buffer->all.end - buffer->all.first,
                                  .traced_address = buffer->all.first,
                                  .sampled_bytes = buffer->sector_bytes,
                                  .is_read = buffer->is_read,
                                  .is_written = buffer->written_bytes > 0,
                                  .is_partial = (double)(buffer->last_request - buffer->first_request) <
                                                WHOLE_RUN * (double)request_count};
}

/* The machine calls this once the blocks have run. */
static void describe_buffers(void *context, struct launch *launch)
{
    struct attempt *attempt = context;
    struct block_run *run = &attempt->run;
    touched_list_buffers(attempt->request, &run->buffers);
    run->buffers.count = min_u64(run->buffers.count, LIMIT_BUFFERS);
    run->instructions = attempt->launch->executed_instructions;
    run->request_count = touched_request_count();
    run->calls_system = core.system_call_count != attempt->earlier_system_calls;
    FOR_EACH (buffer, &run->buffers) {
        if (launch->weight > 1)
            widen_by_trial(buffer, &attempt->trial);
        must_push(&attempt->buffers, traced_buffer(buffer, buffer->all.first, run->request_count));
    }
    const struct block_run *known_by = attempt->runs_whole ? run : &attempt->trial;
    attempt->distinct = attempt->runs_whole ? distinct_find(attempt->request, run, true) : NULL;
    if (!attempt->distinct)
        attempt->distinct = distinct_add(attempt->request, known_by, attempt->runs_whole);
    launch->distinct = attempt->distinct->number;
    launch->whole_grid = attempt->request->grid;
    launch->buffers = attempt->buffers.items;
    launch->buffer_count = (uint32_t)attempt->buffers.count;
}

/* A buffer that is updated in place keeps its values. */
static bool is_dense_result(const struct attempt *attempt, const struct touched_buffer *buffer, uint64_t run_clusters)
{
    double share = (double)run_clusters / (double)launch_cluster_count(attempt->request);
    return buffer->written_bytes && !buffer->is_read &&
           (double)buffer->written_bytes >=
               LEAST_DENSITY * share * (double)(buffer->written.end - buffer->written.first);
}

static void keep_recorded(struct attempt *attempt)
{
    struct distinct_launch *distinct = attempt->distinct;
    distinct->operation = trace_writer_operation_count(core.writer) - 1;
    distinct->recorded_requests = attempt->run.request_count;
    FOR_EACH (buffer, &attempt->run.buffers) {
        struct written_values written = buffer->is_read ? (struct written_values){0} : written_values_of(buffer);
        must_push(&distinct->recorded, *buffer);
        pattern_id indices = written.values && buffer->written_kind == WROTE_INTEGERS
                                 ? made_up_keep_index_range(written.values, written.bytes, written.address)
                                 : 0;
        must_push(&distinct->patterns, indices ? indices : keep_values(written));
    }
}

/* `buffer` plays the part of the recorded one with that index. */
static void note_result(struct distinct_launch *distinct, const struct touched_buffer *buffer, size_t index)
{
    pattern_id pattern = buffer->own_values ? buffer->own_values : distinct->patterns.items[index];
    must_push(&distinct->latest_results, (struct made_up_result){buffer->written, pattern});
}

static void note_sampled_results(const struct attempt *attempt)
{
    struct distinct_launch *distinct = attempt->distinct;
    for (size_t i = 0; i < distinct->recorded.count; i++) {
        const struct touched_buffer *buffer = &distinct->recorded.items[i];
        if (is_dense_result(attempt, buffer, attempt->run.cluster_count))
            note_result(distinct, buffer, i);
    }
}

static enum machine_fault record(struct attempt *attempt, uint64_t cluster_count)
{
    bool is_sample = cluster_count < launch_cluster_count(attempt->request);
    struct machine_launch *launch = attempt->launch;
    if (is_sample) {
        made_up_begin();
        choose_clusters(attempt->request, cluster_count, &attempt->clusters);
        take_chosen(attempt, launch);
    }
    attempt->run.cluster_count = cluster_count;
    touched_begin(launch, attempt->reads_zeros);
    launch->before_recording_ends = describe_buffers;
    launch->access_context = attempt;
    enum machine_fault fault = machine_run(core.machine, launch, attempt->error);
    if (!fault && !attempt->runs_whole)
        keep_recorded(attempt);
    if (fault || attempt->reads_zeros)
        touched_undo();
    if (!fault && (is_sample || attempt->reads_zeros) && !attempt->runs_whole)
        note_sampled_results(attempt);
    return fault;
}

static enum machine_fault add_repeat(const struct attempt *attempt, uint32_t earlier)
{
    made_up_begin();
    struct operation operation = attempt->launch->operation;
    operation.launch.buffers = attempt->buffers.items;
    return trace_writer_repeat_launch(core.writer, earlier, &operation, attempt->error) ? FAULT_NONE : FAULT_HOST;
}

/* Only what this launch's own trial wrote says where its results lie. */
static enum machine_fault repeat(struct attempt *attempt)
{
    struct distinct_launch *distinct = attempt->distinct;
    distinct->latest_results.count = 0;
    for (size_t i = 0; i < distinct->recorded.count; i++) {
        const struct touched_buffer *recorded = &distinct->recorded.items[i];
        const struct touched_buffer *own = distinct_counterpart(distinct, recorded, &attempt->trial);
        uint64_t address = distinct_moved_address(distinct, recorded, attempt->request, &attempt->trial);
        must_push(&attempt->buffers, traced_buffer(recorded, address, distinct->recorded_requests));
        if (own && is_dense_result(attempt, own, attempt->trial.cluster_count))
            note_result(distinct, own, i);
    }
    return add_repeat(attempt, distinct->operation);
}

/* The blocks of a cooperative launch wait for all the others, so it has no trial. Nor can a trial go on without the
 * memory or the launches that it asks for. */
static enum machine_fault run_by_trial(struct attempt *attempt)
{
    const struct launch_request *request = attempt->request;
    uint64_t all = launch_cluster_count(request);
    enum machine_fault fault = FAULT_SYSTEM_CALL;
    if (!(request->flags & LAUNCH_COOPERATIVE)) {
        choose_clusters(request, min_u64(all, TRIAL_CLUSTERS), &attempt->clusters);
        fault = try_clusters(attempt, &attempt->trial);
    }
    if (fault && fault != FAULT_SYSTEM_CALL)
        return fault;
    attempt->runs_whole = fault || is_small(attempt);
    if (attempt->runs_whole)
        return record(attempt, all);
    FOR_EACH (buffer, &attempt->trial.buffers)
        if (buffer->written_kind == WROTE_INTEGERS && !buffer->is_read &&
            !machine_kernel_polls_memory(request->function->kernel))
            find_end_of_integers(attempt, buffer);
    finish_reduction(attempt);
    attempt->distinct = distinct_find(request, &attempt->trial, false);
    if (attempt->distinct)
        return repeat(attempt);
    bool needs_all = may_have_company(attempt) || shares_out_work(attempt);
    uint64_t count = needs_all ? all : sample_size(request, cluster_instructions(&attempt->trial));
    attempt->finished.count = count == all ? 0 : attempt->finished.count;
    return record(attempt, count);
}

static bool is_costly_loop(const struct distinct_launch *distinct)
{
    const struct block_run *turn = &distinct->known_by;
    return !turn->calls_system &&
           (!distinct->runs_whole || (double)turn->instructions * distinct->loop_turns > CHEAP_LOOP_INSTRUCTIONS ||
            (!may_steer(turn) && (double)turn->instructions > CHEAP_TURN_INSTRUCTIONS));
}

static enum machine_fault run_attempt(const struct launch_request *request, struct machine_launch *launch,
                                      bool reads_zeros, struct error *error)
{
    struct machine_launch own = *launch;
    struct attempt attempt = {request, &own, reads_zeros, core.system_call_count, .error = error};
    attempt.distinct = distinct_find_looping(request);
    bool skips_turn = attempt.distinct && is_costly_loop(attempt.distinct);
    enum machine_fault fault =
        skips_turn ? add_repeat(&attempt, attempt.distinct->latest_operation) : run_by_trial(&attempt);
    if (!fault) {
        distinct_note_use(attempt.distinct, request);
        FOR_EACH (result, &attempt.finished)
            must_push(&attempt.distinct->latest_results, *result);
        FOR_EACH (result, &attempt.distinct->latest_results)
            made_up_repeat(result->range.first, result->range.end - result->range.first, result->pattern);
    }
    launch->has_read_cycles = own.has_read_cycles;
    launch->stack_bytes = own.stack_bytes;
    array_free(&attempt.trial.buffers);
    array_free(&attempt.run.buffers);
    array_free(&attempt.clusters);
    array_free(&attempt.buffers);
    array_free(&attempt.finished);
    return fault;
}

static enum machine_fault leave_untraced(const struct launch_request *request, struct machine_launch *launch,
                                         struct error *error)
{
    launch->operation.launch.name = machine_kernel_info(request->function->kernel)->name;
    launch->operation.launch.untraced_reason = FAILED_ON_MADE_UP_VALUES;
    return trace_writer_add_operation(core.writer, &launch->operation, error) ? FAULT_NONE : FAULT_HOST;
}

/* Made-up values are no fault of the program. A launch that fails on them is run again on zeros, which are in range as
 * any index or length. If it then still leaves its memory, the mistake is its own. */
enum machine_fault sampling_run(const struct launch_request *request, struct machine_launch *launch,
                                struct error *error)
{
    enum machine_fault fault = run_attempt(request, launch, false, error);
    if (!fault || !made_up_has_begun() || fault == FAULT_UNSUPPORTED || fault == FAULT_HOST)
        return fault;
    struct error cause = *error;
    enum machine_fault second_fault = run_attempt(request, launch, true, error);
    if (second_fault && second_fault != FAULT_ASSERTION && second_fault != FAULT_TRAP) {
        *error = cause;
        return fault;
    }
    core_note_once("warning: a kernel failed, probably on values that --sample made up. Such a launch is timed on "
                   "zeros, or is left out if it fails on those too. The first was %s",
                   cause.message);
    return second_fault ? leave_untraced(request, launch, error) : FAULT_NONE;
}
