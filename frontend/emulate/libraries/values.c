/* Benchmarks make one call on the same data hundreds of times. A call whose inputs are what they were when it last ran,
 * and whose results still stand, would change nothing, and so is not computed again. */
#include "frontend/emulate/libraries/values.h"

#include "common/digest.h"
#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/memory.h"

/* Below this, computing costs about as much as looking. */
#define LEAST_REMEMBERED_MULTIPLY_ADDS 1e6
#define NOT_UNCHANGED UINT64_MAX
enum { REMEMBERED_CALLS = 64 };

typedef void extent_visitor(struct extent extent, const struct operand *operand, uint64_t *state);

/* Visits the device's memory under each operand that has some of `access`. */
static void visit(const struct call *call, uint64_t access, extent_visitor *visitor, uint64_t *state)
{
    for (const struct operand *operand = call->operands; operand < call->operands + call->operand_count; operand++) {
        const struct tensor *tensor = &operand->tensor;
        if (operand->access & access && tensor->place == PLACE_DEVICE)
            visitor(tensor_extent(tensor), operand, state);
        for (int64_t i = 0; operand->access & access && tensor->place == PLACE_POINTERS && i < tensor->sizes[0]; i++) {
            struct tensor part = tensor_at(*tensor, i);
            visitor(tensor_extent(&part), operand, state);
        }
    }
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): the visitors share a signature */
static void add_to_hash(struct extent extent, const struct operand *operand, uint64_t *hash)
{
    *hash = digest_bytes(*hash + extent.address, extent_data(extent), extent.bytes);
}

static void add_place(struct extent extent, const struct operand *operand, uint64_t *hash)
{
    *hash = digest_number(*hash, extent.address);
}

/* `*change_count` becomes NOT_UNCHANGED if the extent may have changed since that many changes. */
static void check_unchanged(struct extent extent, const struct operand *operand, uint64_t *change_count)
{
    if (*change_count != NOT_UNCHANGED &&
        (memory_is_known_at((uintptr_t)extent_data(extent), extent.bytes) ||
         changes_may_touch(*change_count, &(struct stretch){extent.address, extent.address + extent.bytes}, 1)))
        *change_count = NOT_UNCHANGED;
}

static void note_change(struct extent extent, const struct operand *operand, uint64_t *state)
{
    changes_note(extent.address, extent.bytes);
}

static void find_largest(struct extent extent, const struct operand *operand, uint64_t *bytes)
{
    *bytes = max_u64(*bytes, extent.bytes);
}

static void fill_in(struct extent extent, const struct operand *operand, uint64_t *state)
{
    made_up_fill_in(extent.address, extent.bytes);
}

static void make_up(struct extent extent, const struct operand *operand, uint64_t *state)
{
    if (operand->tensor.type < ELEMENT_INT8 || operand->tensor.type > ELEMENT_INT64)
        made_up_noise(extent.address, extent.bytes);
}
/* NOLINTEND(misc-unused-parameters) */

static uint64_t hash_of(const struct call *call, uint64_t access)
{
    uint64_t hash = 0;
    visit(call, access, add_to_hash, &hash);
    return hash;
}

static void compute(const struct call *call)
{
    call->compute(call);
    visit(call, ACCESS_WRITES, note_change, NULL);
}

static void compute_unless_repeated(const struct call *call)
{
    static struct {
        uint64_t arguments, inputs, results; /* hashes */
        uint64_t change_count;               /* when those last held */
    } remembered[REMEMBERED_CALLS];
    uint64_t arguments = digest_bytes(0, call, call->bytes);
    visit(call, ACCESS_READS | ACCESS_WRITES, add_place, &arguments);
    __typeof__(&remembered[0]) last = &remembered[arguments % REMEMBERED_CALLS];
    uint64_t unchanged_since = last->arguments == arguments ? last->change_count : NOT_UNCHANGED;
    visit(call, ACCESS_READS | ACCESS_WRITES, check_unchanged, &unchanged_since);
    if (unchanged_since == NOT_UNCHANGED) {
        uint64_t inputs = hash_of(call, ACCESS_READS);
        if (last->arguments != arguments || last->inputs != inputs || last->results != hash_of(call, ACCESS_WRITES)) {
            unchanged_since = changes_count();
            compute(call);
            /* A call that has written its own inputs must be looked at again next time. */
            visit(call, ACCESS_READS, check_unchanged, &unchanged_since);
            *last = (__typeof__(*last)){arguments, inputs, hash_of(call, ACCESS_WRITES),
                                        unchanged_since == NOT_UNCHANGED ? NOT_UNCHANGED : changes_count()};
            return;
        }
    }
    last->change_count = changes_count();
}

void values_produce(const struct call *call)
{
    uint64_t largest_bytes = 0;
    visit(call, ACCESS_READS | ACCESS_WRITES, find_largest, &largest_bytes);
    if (!made_up_allows_computing(call->multiply_adds, largest_bytes)) {
        visit(call, ACCESS_WRITES, make_up, NULL);
        return;
    }
    visit(call, ACCESS_READS | ACCESS_WRITES, fill_in, NULL);
    if (call->multiply_adds >= LEAST_REMEMBERED_MULTIPLY_ADDS)
        compute_unless_repeated(call);
    else
        compute(call);
}
