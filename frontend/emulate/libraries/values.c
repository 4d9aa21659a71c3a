/* Benchmarks make one call on the same data hundreds of times. A call whose inputs are what they were when it last ran,
 * and whose results still stand, would change nothing, and so is not computed again. */
#include "frontend/emulate/libraries/values.h"

#include "frontend/emulate/core/made_up.h"

#include <string.h>

/* Below this, computing costs about as much as looking. */
#define LEAST_REMEMBERED_MULTIPLY_ADDS 1e6
enum { REMEMBERED_CALLS = 64, HASH_LANES = 4 };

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

static uint64_t hash_bytes(uint64_t hash, const uint8_t *data, uint64_t bytes)
{
    uint64_t lanes[HASH_LANES] = {0}, words[HASH_LANES];
    for (uint64_t at = 0; at < bytes; at += sizeof words) {
        if (bytes - at >= sizeof words)
            memcpy(words, data + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), data + at, bytes - at);
        for (int i = 0; i < HASH_LANES; i++)
            lanes[i] = mix_bits(lanes[i] + words[i] + 1);
    }
    for (int i = 0; i < HASH_LANES; i++)
        hash = mix_bits(hash + lanes[i] + 1);
    return hash;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): the visitors share a signature */
static void add_to_hash(struct extent extent, const struct operand *operand, uint64_t *hash)
{
    *hash = hash_bytes(*hash + extent.address, extent_data(extent), extent.bytes);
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

static void compute_unless_repeated(const struct call *call)
{
    static struct {
        uint64_t arguments, inputs, results; /* hashes */
    } remembered[REMEMBERED_CALLS];
    uint64_t arguments = hash_bytes(0, (const uint8_t *)call, call->bytes), inputs = hash_of(call, ACCESS_READS);
    __typeof__(&remembered[0]) last = &remembered[arguments % REMEMBERED_CALLS];
    if (last->arguments == arguments && last->inputs == inputs && last->results == hash_of(call, ACCESS_WRITES))
        return;
    call->compute(call);
    *last = (__typeof__(*last)){arguments, inputs, hash_of(call, ACCESS_WRITES)};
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
        call->compute(call);
}
