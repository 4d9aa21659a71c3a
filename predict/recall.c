#include "predict/recall.h"

#include "common/digest.h"
#include "common/hash_map.h"
#include "predict/calls.h"
#include "predict/copies.h"
#include "traces/operation_record.h"
#include "traces/work_digest.h"

#include <math.h>
#include <string.h>

/* A loop is long if one launch comes this often, and with this many warp instructions in all. */
enum { LOOP_TURNS = 32, LOOP_INSTRUCTIONS = 100000000 };
/* A short replay has its own luck, such as a refresh of DRAM, so several are kept and given out in turn. */
enum { KEPT_RESULTS = 8, TRUSTED_INSTRUCTIONS = 1000000 };
enum { RECENT_WORKS = 64, L2_QUARTERS = 4, COUNTED_SECTOR_BYTES = 32 };
#define NEARLY_ALL 0.99
#define FLUSH_L2_SIZES 2 /* writing this much leaves nothing older in L2 */

struct timings {
    ARRAY(struct kernel_result) results; /* each owns only its operator's strings */
    uint64_t use_count;
    uint32_t call_kernels; /* as in struct call_shape */
};

/* How much data a work brings into L2, at most. A fill is a large one that only writes, as a benchmark's flush does. */
struct traffic {
    double bytes;
    bool is_fill;
};

struct known_launches {
    ARRAY(struct timings) timings;
    HASH_MAP(uint64_t, size_t) places;          /* by a key of a work and its past: one more than the index */
    HASH_MAP(uint64_t, struct traffic) traffic; /* by a work's digest */
};

/* Operations of different works, the latest last. */
struct recency {
    uint32_t operations[RECENT_WORKS];
    uint32_t count;
};

struct recall {
    struct known_launches *known, *own_known;
    uint64_t *works; /* by operation: its digest */
    struct launch_keys {
        uint64_t exact, as_fill; /* both 0 if its result is not to be kept */
    } * keys;
    bool *is_in_loop;       /* by operation; NULL if every launch may be recalled */
    struct recency recent;  /* all that has started */
    struct recency pending; /* what has yet to pass through L2 */
};

struct known_launches *known_launches_create(void)
{
    return calloc(1, sizeof(struct known_launches));
}

void known_launches_free(struct known_launches *known)
{
    if (!known)
        return;
    FOR_EACH (timings, &known->timings) {
        FOR_EACH (result, &timings->results)
            kernel_result_free(result);
        array_free(&timings->results);
    }
    array_free(&known->timings);
    hash_map_free(&known->places);
    hash_map_free(&known->traffic);
    free(known);
}

void recall_free(struct recall *recall)
{
    if (!recall)
        return;
    known_launches_free(recall->own_known);
    free(recall->works);
    free(recall->keys);
    free(recall->is_in_loop);
    free(recall);
}

/* Only the program's own loops are cut short, so that the rest is replayed as the user asked. */
static bool find_loops(struct program_run *run, bool *has_loop)
{
    struct recall *recall = run->recall;
    uint32_t count = run->program->operation_count;
    HASH_MAP(uint64_t, uint64_t) turns = {0};
    bool ok = (recall->is_in_loop = calloc(count + (size_t)1, sizeof *recall->is_in_loop));
    for (uint32_t i = 0; ok && i < count; i++) {
        uint64_t *turn_count = hash_map_insert(&turns, &recall->works[i]);
        if ((ok = turn_count))
            ++*turn_count;
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        uint64_t turn_count = *hash_map_find(&turns, &recall->works[i]);
        recall->is_in_loop[i] = turn_count >= LOOP_TURNS;
        *has_loop |= recall->is_in_loop[i] && operation_is_traced(&run->program->operations[i]) &&
                     turn_count * run->program->operations[i].launch.warp_instructions >= LOOP_INSTRUCTIONS;
    }
    hash_map_free(&turns);
    return ok;
}

bool recall_prepare(struct program_run *run, struct error *error)
{
    struct known_launches *known = run->options->known;
    size_t count = run->program->operation_count + (size_t)1;
    if (!run->sim || run->options->replay.cache != CACHE_PROGRAM)
        return true;
    if (!known && (count <= LOOP_TURNS || strcmp(run->program->producer, "emulate") != 0))
        return true;
    struct recall *recall = run->recall = calloc(1, sizeof *recall);
    if (!recall || !(recall->works = calloc(count, sizeof *recall->works)) ||
        !(recall->keys = calloc(count, sizeof *recall->keys)) ||
        !(recall->known = known ? known : (recall->own_known = known_launches_create())))
        return fail_out_of_memory(error);
    bool is_needed = known;
    if (!trace_digest_work(run->trace, recall->works, error))
        return false;
    if (!known && !find_loops(run, &is_needed))
        return fail_out_of_memory(error);
    if (!is_needed) {
        recall_free(recall);
        run->recall = NULL;
    }
    return true;
}

static struct traffic traffic_of(const struct program_run *run, uint32_t index)
{
    const struct operation *operation = &run->program->operations[index];
    if (operation->kind == OPERATION_COPY)
        return (struct traffic){operation->copy.destination ? (double)operation->copy.bytes : 0,
                                operation->copy.kind == COPY_MEMSET};
    const struct traffic *known = hash_map_find(&run->recall->known->traffic, &run->recall->works[index]);
    return known ? *known : (struct traffic){0};
}

static double l2_bytes(const struct program_run *run)
{
    return (double)run->arch->l2.cache.size_bytes;
}

/* A launch's past reaches back until it has filled L2. A fill reads none of that, so only its amount counts, and
 * whether the fill's own lines are still there. */
static struct launch_keys keys_of(const struct program_run *run, uint32_t index)
{
    const struct recall *recall = run->recall;
    uint64_t work = recall->works[index], exact = work;
    double bytes = 0, other_bytes = 0;
    bool meets_itself = false;
    for (uint32_t i = recall->recent.count; i-- > 0 && bytes < NEARLY_ALL * l2_bytes(run);) {
        uint32_t earlier = recall->recent.operations[i];
        exact = digest_number(exact, recall->works[earlier]);
        meets_itself |= recall->works[earlier] == work;
        bytes += traffic_of(run, earlier).bytes;
        other_bytes = meets_itself ? other_bytes : bytes;
    }
    uint64_t quarters = (uint64_t)fmin(L2_QUARTERS * other_bytes / l2_bytes(run), L2_QUARTERS);
    return (struct launch_keys){digest_number(exact, 0), digest_number(work, 1 + 2 * quarters + meets_itself)};
}

/* An earlier operation of the same work leaves the list, or else the oldest if the list is full. */
static void put_last(const struct recall *recall, struct recency *list, uint32_t index)
{
    uint32_t gap = 0;
    while (gap < list->count && recall->works[list->operations[gap]] != recall->works[index])
        gap++;
    gap = gap == RECENT_WORKS ? 0 : gap;
    if (gap < list->count)
        memmove(&list->operations[gap], &list->operations[gap + 1], (--list->count - gap) * sizeof(uint32_t));
    list->operations[list->count++] = index;
}

static bool fills_l2(const struct program_run *run, uint32_t index, double times)
{
    struct traffic traffic = traffic_of(run, index);
    return traffic.is_fill && traffic.bytes >= times * l2_bytes(run);
}

/* Of a fill that is as large as L2, only the size counts: whatever reads it next pushes its end out first. */
static bool pass_through_l2(struct program_run *run, uint32_t index)
{
    const struct operation *operation = &run->program->operations[index];
    if (operation->kind == OPERATION_COPY)
        return sim_pass_copy(run->sim, copy_residue_of(run->arch, operation));
    if (operation_is_call(operation))
        run_pass_call(run, index);
    else if (fills_l2(run, index, NEARLY_ALL))
        sim_pass_extents(run->sim, operation->device,
                         &(struct extent){.end = (uint64_t)traffic_of(run, index).bytes, .is_written = true}, 1);
    else
        return sim_pass_launch(run->sim, index);
    return true;
}

static bool catch_up(struct program_run *run)
{
    struct recency *pending = &run->recall->pending;
    bool ok = true;
    for (uint32_t i = 0; ok && i < pending->count; i++)
        ok = pass_through_l2(run, pending->operations[i]);
    pending->count = 0;
    return ok;
}

/* Work that is not timed need not reach L2 until something is. By then a loop's later turns have replaced it. */
static bool put_off(struct program_run *run, uint32_t index)
{
    struct recency *pending = &run->recall->pending;
    if (fills_l2(run, index, FLUSH_L2_SIZES) && run->program->device_count == 1)
        pending->count = 0;
    if (pending->count == RECENT_WORKS && !catch_up(run))
        return false;
    put_last(run->recall, pending, index);
    return true;
}

static bool is_trusted(const struct timings *timings)
{
    const struct kernel_result *first = timings->results.items;
    return timings->results.count >= KEPT_RESULTS ||
           (first && (first->is_call || timings->results.count * first->warp_instructions >= TRUSTED_INSTRUCTIONS));
}

static uint64_t key_of(const struct program_run *run, uint32_t index)
{
    const struct launch_keys *keys = &run->recall->keys[index];
    return traffic_of(run, index).is_fill ? keys->as_fill : keys->exact;
}

/* Gives the result strings of its own. */
static bool copy_strings(struct op_result *op)
{
    const char *text = op->text, *plan = op->plan;
    op->text = text ? strdup(text) : NULL;
    op->plan = plan ? strdup(plan) : NULL;
    return (op->text || !text) && (op->plan || !plan);
}

static bool give_result(struct program_run *run, uint32_t index, struct timings *timings)
{
    const struct kernel_result *result = &timings->results.items[timings->use_count++ % timings->results.count];
    if (!result->is_call) {
        kernel_result_repeat(run->kernels[index], result);
        sim_skip_launch(run->sim, index);
        return true;
    }
    struct kernel_result copy = *result;
    bool ok = copy_strings(&copy.op);
    run_take_prediction(run, index, &copy);
    run->calls[index].kernels = timings->call_kernels;
    return ok;
}

static bool may_be_recalled(const struct program_run *run, uint32_t index, bool runs_alone)
{
    const struct operation *operation = &run->program->operations[index];
    return runs_alone && run->kernels[index] && !run->is_modelled[index] &&
           (operation_is_traced(operation) || operation_is_call(operation)) &&
           !(operation->launch.flags & LAUNCH_PROGRAMMATIC) &&
           (!run->recall->is_in_loop || run->recall->is_in_loop[index]);
}

static bool judge(struct program_run *run, uint32_t index, bool runs_alone, enum recall_verdict *verdict)
{
    struct recall *recall = run->recall;
    const struct operation *operation = &run->program->operations[index];
    *verdict = operation->kind == OPERATION_COPY ? RECALL_RESULT : RECALL_NOTHING;
    if (operation->kind == OPERATION_COPY)
        return true;
    if (may_be_recalled(run, index, runs_alone)) {
        recall->keys[index] = keys_of(run, index);
        uint64_t key = key_of(run, index);
        const size_t *place = hash_map_find(&recall->known->places, &key);
        if (place && is_trusted(&recall->known->timings.items[*place - 1])) {
            *verdict = RECALL_RESULT;
            return give_result(run, index, &recall->known->timings.items[*place - 1]);
        }
    }
    if ((index < run->options->first_timed || !run->kernels[index]) &&
        (operation_is_traced(operation) || operation_is_call(operation)))
        *verdict = RECALL_UNTIMED;
    return true;
}

bool recall_start(struct program_run *run, uint32_t operation, bool runs_alone, enum recall_verdict *verdict,
                  struct error *error)
{
    bool ok = judge(run, operation, runs_alone, verdict) &&
              (*verdict == RECALL_NOTHING ? catch_up(run) : put_off(run, operation));
    put_last(run->recall, &run->recall->recent, operation);
    return ok || fail_out_of_memory(error);
}

static bool learn_traffic(struct program_run *run, uint32_t index)
{
    const double *counters = run->kernels[index]->counters;
    struct traffic *traffic = hash_map_insert(&run->recall->known->traffic, &run->recall->works[index]);
    if (!traffic)
        return false;
    double written_bytes = fmax(COUNTED_SECTOR_BYTES * counters[COUNTER_L2_WRITE_SECTORS],
                                run->kernels[index]->is_call ? counters[COUNTER_DRAM_WRITE_BYTES] : 0);
    traffic->bytes = fmax(traffic->bytes, counters[COUNTER_DRAM_READ_BYTES] + written_bytes);
    traffic->is_fill = !run->kernels[index]->is_call && written_bytes >= l2_bytes(run) / 2 &&
                       counters[COUNTER_L2_WRITE_SECTORS] >= NEARLY_ALL * counters[COUNTER_L2_SM_SECTORS];
    return true;
}

bool recall_learn(struct program_run *run, uint32_t operation)
{
    struct recall *recall = run->recall;
    if (!recall || !run->kernels[operation])
        return true;
    if (!learn_traffic(run, operation))
        return false;
    if (!recall->keys[operation].exact)
        return true;
    struct known_launches *known = recall->known;
    uint64_t key = key_of(run, operation);
    size_t *place =
        array_reserve(&known->timings, known->timings.count + 1) ? hash_map_insert(&known->places, &key) : NULL;
    if (place && !*place) {
        known->timings.items[known->timings.count++] = (struct timings){0};
        *place = known->timings.count;
    }
    struct timings *timings = place ? &known->timings.items[*place - 1] : NULL;
    if (!timings || !array_push(&timings->results, *run->kernels[operation]))
        return false;
    struct kernel_result *kept = &timings->results.items[timings->results.count - 1];
    kept->name = kept->range = kept->operator_name = kept->module = NULL;
    timings->call_kernels = run->calls ? run->calls[operation].kernels : 0;
    return copy_strings(&kept->op);
}
