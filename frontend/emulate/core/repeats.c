#include "frontend/emulate/core/repeats.h"

#include "common/digest.h"
#include "frontend/emulate/core/working_set.h"

#include <string.h>

enum { REMEMBERED_LAUNCHES = 1024, KEPT_OUTCOMES = 4, MOST_SAVED_BYTES = 256 << 20 };
enum { LONGEST_REST_LOG2 = 10 };

/* What a run does when the touched memory has this digest. */
struct outcome {
    uint64_t digest;
    uint32_t operation;
    uint8_t *saved; /* the written memory afterwards; NULL if the run changes nothing */
};

struct repeat {
    struct launch_request request;
    uint64_t key;           /* a digest of the request */
    struct working_set set; /* of its last run */
    bool has_set;
    struct outcome outcomes[KEPT_OUTCOMES]; /* with that set; a ring */
    uint32_t outcome_count;
    /* The touched memory's digest, if it is known, as of a count of changes. */
    bool has_digest;
    uint64_t digest, change_count;
    /* A launch that always finds new data is looked at ever more rarely. */
    uint32_t misses, turns_to_rest;
};

static struct repeat repeats[REMEMBERED_LAUNCHES];
static uint64_t saved_bytes;

/* The launch that is running. */
static struct {
    struct repeat *repeat; /* NULL if it was launched from the device */
    uint64_t system_call_count;
} running;

static void forget_outcome(const struct repeat *repeat, struct outcome *outcome)
{
    saved_bytes -= outcome->saved ? repeat->set.written_bytes : 0;
    free(outcome->saved);
    outcome->saved = NULL;
}

static void forget_runs(struct repeat *repeat)
{
    for (size_t i = 0; i < KEPT_OUTCOMES; i++)
        forget_outcome(repeat, &repeat->outcomes[i]);
    working_set_free(&repeat->set);
    repeat->outcome_count = 0;
    repeat->has_set = repeat->has_digest = false;
}

static bool is_same_launch(const struct launch_request *a, const struct launch_request *b)
{
    return a->function == b->function && !memcmp(&a->grid, &b->grid, sizeof a->grid) &&
           !memcmp(&a->block, &b->block, sizeof a->block) && !memcmp(&a->cluster, &b->cluster, sizeof a->cluster) &&
           a->flags == b->flags && a->priority == b->priority && a->carveout_percent == b->carveout_percent &&
           a->dynamic_shared_bytes == b->dynamic_shared_bytes &&
           !memcmp(a->parameters, b->parameters, launch_parameter_bytes(a));
}

/* A new launch takes the place of the one that was used longest ago. */
static struct repeat *find(const struct launch_request *request)
{
    static uint64_t use_count, last_uses[REMEMBERED_LAUNCHES];
    size_t bytes = launch_parameter_bytes(request), oldest = 0;
    uint64_t key = digest_bytes((uintptr_t)request->function, request->parameters, bytes);
    for (size_t i = 0; i < COUNT_OF(repeats); i++) {
        if (repeats[i].key == key && is_same_launch(request, &repeats[i].request)) {
            last_uses[i] = ++use_count;
            return &repeats[i];
        }
        oldest = last_uses[i] < last_uses[oldest] ? i : oldest;
    }
    struct repeat *repeat = &repeats[oldest];
    last_uses[oldest] = ++use_count;
    forget_runs(repeat);
    free(repeat->request.parameters);
    *repeat = (struct repeat){*request, .key = key};
    repeat->request.parameters = memcpy(must_have(malloc(bytes + 1)), request->parameters, bytes);
    return repeat;
}

static void update_digest(struct repeat *repeat)
{
    const struct working_set *set = &repeat->set;
    if (!repeat->has_digest || set->host_can_reach ||
        changes_may_touch(repeat->change_count, set->touched.items, set->touched.count))
        repeat->digest = working_set_digest(set);
    repeat->has_digest = true;
    repeat->change_count = changes_count();
}

static const struct outcome *known_outcome(const struct repeat *repeat)
{
    for (size_t i = 0; i < min_u64(repeat->outcome_count, KEPT_OUTCOMES); i++)
        if (repeat->outcomes[i].digest == repeat->digest)
            return &repeat->outcomes[i];
    return NULL;
}

static bool replay(struct repeat *repeat, const struct operation *operation)
{
    if (!repeat->has_set || repeat->turns_to_rest) {
        repeat->turns_to_rest -= repeat->turns_to_rest > 0;
        return repeat->has_digest = false;
    }
    update_digest(repeat);
    const struct outcome *outcome = known_outcome(repeat);
    if (!outcome) {
        repeat->misses++;
        uint64_t excess = repeat->misses - min_u64(repeat->misses, 2 * KEPT_OUTCOMES);
        repeat->turns_to_rest = (UINT32_C(1) << min_u64(excess, LONGEST_REST_LOG2)) - 1;
        return false;
    }
    struct error error;
    if (!trace_writer_repeat_launch(core.writer, outcome->operation, operation, &error))
        core_stop("%s", error.message);
    if (outcome->saved)
        working_set_restore(&repeat->set, outcome->saved);
    repeat->misses = 0;
    return true;
}

bool repeat_replay(const struct launch_request *request, struct machine_launch *launch)
{
    running.repeat = launch->operation.launch.parent == NO_OPERATION ? find(request) : NULL;
    running.system_call_count = core.system_call_count;
    if (running.repeat && replay(running.repeat, &launch->operation))
        return true;
    working_set_watch(launch, request->function->module);
    return false;
}

static void add_outcome(struct repeat *repeat, uint64_t digest, bool changes_memory)
{
    struct outcome *outcome = &repeat->outcomes[repeat->outcome_count++ % KEPT_OUTCOMES];
    forget_outcome(repeat, outcome);
    *outcome = (struct outcome){digest, trace_writer_operation_count(core.writer) - 1,
                                changes_memory ? working_set_save(&repeat->set) : NULL};
    saved_bytes += changes_memory ? repeat->set.written_bytes : 0;
}

/* Makes room at the cost of other launches. Memory that the host can reach is never written back, since another of
 * its threads may be using the bytes next to the written ones. */
static bool may_save(const struct repeat *repeat)
{
    static size_t next_to_forget;
    if (repeat->set.host_can_reach || repeat->set.written_bytes > MOST_SAVED_BYTES / KEPT_OUTCOMES / 2)
        return false;
    while (saved_bytes + repeat->set.written_bytes > MOST_SAVED_BYTES) {
        struct repeat *other = &repeats[next_to_forget++ % REMEMBERED_LAUNCHES];
        if (other != repeat)
            forget_runs(other);
    }
    return true;
}

static void learn_outcomes(struct repeat *repeat)
{
    bool knows_before = repeat->has_digest;
    uint64_t before = repeat->digest;
    repeat->has_digest = false;
    update_digest(repeat);
    if (knows_before && before != repeat->digest && may_save(repeat))
        add_outcome(repeat, before, true);
    /* A launch that does not read what it writes would only write the same again. */
    bool has_settled = !repeat->set.reads_what_it_writes || (knows_before && before == repeat->digest);
    if (has_settled && !known_outcome(repeat))
        add_outcome(repeat, repeat->digest, false);
}

void repeat_learn(const struct machine_launch *launch)
{
    struct repeat *repeat = running.repeat;
    struct working_set set = working_set_finish();
    bool has_called_driver = core.system_call_count != running.system_call_count;
    if (has_called_driver)
        changes_note_all();
    bool is_repeatable = repeat && launch->is_repeatable && !has_called_driver;
    if (repeat && (!is_repeatable || !repeat->has_set || !working_sets_are_equal(&set, &repeat->set)))
        forget_runs(repeat);
    if (is_repeatable && !repeat->has_set) {
        repeat->set = set;
        repeat->has_set = true;
    } else {
        working_set_free(&set);
    }
    if (is_repeatable && repeat->turns_to_rest <= 1)
        learn_outcomes(repeat);
    else if (repeat)
        repeat->has_digest = false;
}
