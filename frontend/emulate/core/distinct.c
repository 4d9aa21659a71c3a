#include "frontend/emulate/core/distinct.h"

#include "frontend/emulate/core/order.h"

#include <math.h>
#include <string.h>

enum { BUCKETS = 4096, LOOP_TURNS = 2, MAX_COMPARED_BUFFERS = 128 };

/* Values steer a few branches, and alignment moves a few accesses across the edge of a line. */
#define ALIKE_INSTRUCTIONS 0.02
#define ALIKE_TRAFFIC 0.1

typedef ARRAY(struct distinct_launch *) distinct_list;

static distinct_list buckets[BUCKETS]; /* by kernel and grid; the latest last */

static distinct_list *bucket_of(const struct launch_request *request)
{
    return &buckets[mix_bits((uintptr_t)request->function + mix_bits(dimensions_volume(request->grid))) % BUCKETS];
}

static bool has_same_shape(const struct launch_request *a, const struct launch_request *b)
{
    return a->function == b->function && !memcmp(&a->grid, &b->grid, sizeof a->grid) &&
           !memcmp(&a->block, &b->block, sizeof a->block) && !memcmp(&a->cluster, &b->cluster, sizeof a->cluster) &&
           a->flags == b->flags && a->priority == b->priority && a->carveout_percent == b->carveout_percent &&
           a->dynamic_shared_bytes == b->dynamic_shared_bytes;
}

static bool are_near(uint64_t a, uint64_t b, double share)
{
    return fabs((double)a - (double)b) <= share * (double)max_u64(a, b);
}

static size_t count_earlier(const touched_buffers *buffers, const struct touched_buffer *buffer)
{
    size_t count = 0;
    FOR_EACH (other, buffers)
        count += other->first_request < buffer->first_request;
    return count;
}

/* The buffers of two like runs pair up by the order in which they were first touched. */
static const struct touched_buffer *in_same_turn(const touched_buffers *known, const struct touched_buffer *buffer,
                                                 const touched_buffers *others)
{
    size_t turn = count_earlier(known, buffer);
    FOR_EACH (other, others)
        if (count_earlier(others, other) == turn)
            return other;
    return NULL;
}

static bool did_same_work(const struct block_run *known, const struct block_run *run)
{
    if (known->buffers.count != run->buffers.count || known->buffers.count > MAX_COMPARED_BUFFERS ||
        !are_near(known->instructions, run->instructions, ALIKE_INSTRUCTIONS) ||
        !are_near(known->request_count, run->request_count, ALIKE_TRAFFIC))
        return false;
    FOR_EACH (buffer, &known->buffers) {
        const struct touched_buffer *other = in_same_turn(&known->buffers, buffer, &run->buffers);
        if (buffer->is_read != other->is_read || !are_near(buffer->sector_bytes, other->sector_bytes, ALIKE_TRAFFIC) ||
            !are_near(buffer->written_bytes, other->written_bytes, ALIKE_TRAFFIC))
            return false;
    }
    return true;
}

struct distinct_launch *distinct_find(const struct launch_request *request, const struct block_run *run,
                                      bool runs_whole)
{
    const distinct_list *bucket = bucket_of(request);
    for (size_t i = bucket->count; i-- && !run->calls_system;) {
        struct distinct_launch *distinct = bucket->items[i];
        if (distinct->runs_whole == runs_whole && has_same_shape(&distinct->request, request) &&
            did_same_work(&distinct->known_by, run))
            return distinct;
    }
    return NULL;
}

/* A host that has not waited since the last turn cannot be steering its loop by the results. */
static bool continues_loop(const struct distinct_launch *distinct, const struct launch_request *request)
{
    return distinct->host_wait_count == host_wait_count() && has_same_shape(&distinct->request, request) &&
           !memcmp(distinct->request.parameters, request->parameters, launch_parameter_bytes(request));
}

struct distinct_launch *distinct_find_looping(const struct launch_request *request)
{
    struct distinct_launch *found = NULL;
    FOR_EACH (distinct, bucket_of(request)) {
        if (!continues_loop(*distinct, request))
            continue;
        if (found) /* these parameters have meant two kinds of work, so the data decides */
            return NULL;
        found = *distinct;
    }
    return found && found->loop_turns >= LOOP_TURNS ? found : NULL;
}

struct distinct_launch *distinct_add(const struct launch_request *request, const struct block_run *run, bool runs_whole)
{
    static uint32_t count;
    struct distinct_launch *distinct = must_have(malloc(sizeof *distinct));
    *distinct = (struct distinct_launch){++count, *request, runs_whole, .known_by = *run, .operation = NO_OPERATION};
    distinct->request.parameters = must_have(calloc(launch_parameter_bytes(request) + 1, 1));
    distinct->known_by.buffers = (touched_buffers){0};
    FOR_EACH (buffer, &run->buffers)
        must_push(&distinct->known_by.buffers, *buffer);
    must_push(bucket_of(request), distinct);
    return distinct;
}

void distinct_note_use(struct distinct_launch *distinct, const struct launch_request *request)
{
    distinct->loop_turns = continues_loop(distinct, request) ? distinct->loop_turns + 1 : 1;
    distinct->latest_operation = trace_writer_operation_count(core.writer) - 1;
    distinct->host_wait_count = host_wait_count();
    memcpy(distinct->request.parameters, request->parameters, launch_parameter_bytes(request));
}

static const struct touched_buffer *tried_buffer(const struct distinct_launch *distinct,
                                                 const struct touched_buffer *recorded)
{
    FOR_EACH (buffer, &distinct->known_by.buffers)
        if (buffer->pointer == recorded->pointer)
            return buffer;
    return NULL;
}

const struct touched_buffer *distinct_counterpart(const struct distinct_launch *distinct,
                                                  const struct touched_buffer *recorded, const struct block_run *trial)
{
    const struct touched_buffer *tried = tried_buffer(distinct, recorded);
    return tried ? in_same_turn(&distinct->known_by.buffers, tried, &trial->buffers) : NULL;
}

/* A buffer moves with what the trial touched of it. If that has another length, as in a gather, or if the trial did not
 * touch it, it moves with its pointer. */
uint64_t distinct_moved_address(const struct distinct_launch *distinct, const struct touched_buffer *recorded,
                                const struct launch_request *request, const struct block_run *trial)
{
    const struct touched_buffer *tried = tried_buffer(distinct, recorded);
    const struct touched_buffer *own = distinct_counterpart(distinct, recorded, trial);
    uint64_t pointer = own ? own->pointer : 0, address;
    if (!own && recorded->parameter_offset != NO_PARAMETER)
        memcpy(&pointer, request->parameters + recorded->parameter_offset, sizeof pointer);
    if (own && own->all.end - own->all.first == tried->all.end - tried->all.first)
        address = recorded->all.first + (own->all.first - tried->all.first);
    else
        address = recorded->all.first + (pointer - recorded->pointer);
    return machine_find_region(core.machine, address) ? address : recorded->all.first;
}
