#include "frontend/emulate/core/repeats.h"

#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/order.h"

#include <string.h>

/* Reading this many bytes takes a fraction of the time of emulating one instruction. */
enum { BYTES_PER_INSTRUCTION = 100, REMEMBERED_LAUNCHES = 256, HASH_LANES = 4, SAMPLED_RUNS = 2 };

struct repeat {
    struct launch_request request;
    uint64_t instructions;               /* of its last run; 0 if there is none that could be repeated */
    uint32_t misses, turns_to_sit;       /* a launch that keeps changing memory is looked at ever more rarely */
    uint64_t memory_hash;                /* before its last run, if that was watched */
    uint64_t run_count, host_wait_count; /* the second as of its last run */
    uint32_t operation;                  /* of that run */
    bool is_watched, is_settled;
};

static struct repeat repeats[REMEMBERED_LAUNCHES];

/* Each step is a bijection, so a change of any one word always shows. */
static void hash_bytes(void *context, const uint8_t *data, uint64_t bytes)
{
    uint64_t *hash = context, lanes[HASH_LANES] = {*hash, bytes}, words[HASH_LANES];
    for (uint64_t at = 0; at < bytes; at += sizeof words) {
        if (bytes - at >= sizeof words)
            memcpy(words, data + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), data + at, bytes - at);
        for (int i = 0; i < HASH_LANES; i++)
            lanes[i] = mix_bits(lanes[i] + words[i] + 1);
    }
    *hash = 0;
    for (int i = 0; i < HASH_LANES; i++)
        *hash = mix_bits(*hash + lanes[i]);
}

static void count_bytes(void *context, const uint8_t *data, uint64_t bytes)
{
    (void)data;
    *(uint64_t *)context += bytes;
}

static uint64_t over_all_memory(memory_visitor *visit, uint64_t value)
{
    memory_visit(visit, &value);
    variables_visit(visit, &value);
    return value;
}

static bool is_same_launch(const struct launch_request *a, const struct launch_request *b)
{
    return a->function == b->function && !memcmp(&a->grid, &b->grid, sizeof a->grid) &&
           !memcmp(&a->block, &b->block, sizeof a->block) && !memcmp(&a->cluster, &b->cluster, sizeof a->cluster) &&
           a->flags == b->flags && a->priority == b->priority && a->carveout_percent == b->carveout_percent &&
           a->dynamic_shared_bytes == b->dynamic_shared_bytes &&
           !memcmp(a->parameters, b->parameters, launch_parameter_bytes(a));
}

struct repeat *repeat_find(const struct launch_request *request)
{
    static size_t oldest;
    for (size_t i = 0; i < COUNT_OF(repeats); i++)
        if (is_same_launch(request, &repeats[i].request))
            return &repeats[i];
    struct repeat *repeat = &repeats[oldest++ % COUNT_OF(repeats)];
    size_t bytes = launch_parameter_bytes(request);
    free(repeat->request.parameters);
    *repeat = (struct repeat){.request = *request};
    repeat->request.parameters = memcpy(must_have(malloc(bytes + 1)), request->parameters, bytes);
    return repeat;
}

/* A host that has not waited since the last run cannot be steering its loop by the results. */
static bool skips_for_sample(const struct repeat *repeat, struct operation operation)
{
    if (!core.settings.samples || repeat->run_count < SAMPLED_RUNS || repeat->host_wait_count != host_wait_count() ||
        !repeat->instructions)
        return false;
    struct error error;
    operation.launch = trace_writer_operation(core.writer, repeat->operation)->launch;
    operation.launch.untraced_reason = REPEATED_LAUNCH;
    operation.launch.warp_instructions = 0;
    core_send(MESSAGE_SKIPPED, "", 0);
    if (!trace_writer_add_operation(core.writer, &operation, &error))
        core_stop("%s", error.message);
    return true;
}

bool repeat_replay(struct repeat *repeat, const struct operation *operation)
{
    if (skips_for_sample(repeat, *operation))
        return true;
    repeat->is_watched = !repeat->turns_to_sit && repeat->instructions &&
                         over_all_memory(count_bytes, 0) / BYTES_PER_INSTRUCTION <= repeat->instructions;
    repeat->turns_to_sit -= repeat->turns_to_sit > 0;
    if (!repeat->is_watched)
        return false;
    uint64_t hash = over_all_memory(hash_bytes, memory_layout_version());
    if (!repeat->is_settled || hash != repeat->memory_hash) {
        repeat->memory_hash = hash;
        return false;
    }
    struct error error;
    if (!trace_writer_repeat_launch(core.writer, repeat->operation, operation, &error))
        core_stop("%s", error.message);
    repeat->misses = 0;
    return true;
}

void repeat_learn(struct repeat *repeat, uint64_t executed_instructions, bool depends_only_on_memory)
{
    repeat->instructions = depends_only_on_memory ? executed_instructions : 0;
    repeat->run_count++;
    repeat->host_wait_count = host_wait_count();
    repeat->operation = trace_writer_operation_count(core.writer) - 1;
    repeat->is_settled = repeat->is_watched && depends_only_on_memory &&
                         over_all_memory(hash_bytes, memory_layout_version()) == repeat->memory_hash;
    if (repeat->is_watched && !repeat->is_settled)
        repeat->turns_to_sit = (UINT32_C(1) << min_u64(repeat->misses++, 10)) - 1;
}
