/* Every record has a checksum in its header, so the headers of a launch's records stand for their contents. */
#include "traces/work_digest.h"

#include "common/digest.h"
#include "common/hash_map.h"
#include "traces/directory.h"
#include "traces/operation_record.h"
#include "traces/reader_state.h"

static bool digest_record(const struct trace *trace, uint64_t offset, uint64_t *digest, struct error *error)
{
    struct record_header header;
    if (!record_input_peek(&trace->input, offset, &header))
        return fail_damaged(error, &trace->input, "a record is missing");
    *digest = digest_bytes(*digest, &header, sizeof header);
    return true;
}

static bool digest_blocks(const struct trace *trace, uint32_t index, uint64_t *digest, struct error *error)
{
    struct directory directory = {0};
    bool ok = directory_read(&directory, &trace->input, trace->directory_offsets.items[index],
                             &trace->operations.items[index].launch, error) &&
              digest_record(trace, directory.patterns_offset, digest, error);
    for (size_t i = 0; ok && i < directory.page_offsets.count; i++)
        ok = digest_record(trace, directory.page_offsets.items[i], digest, error);
    for (size_t i = 0; ok && i < directory.chunks.count; i++)
        ok = digest_record(trace, directory.chunks.items[i].offset, digest, error);
    directory_free(&directory);
    return ok;
}

static uint64_t digest_description(const struct operation *operation, struct sink *scratch)
{
    struct operation bare = {operation->kind,
                             .launch = operation->launch,
                             .copy = operation->copy,
                             .device = operation->device,
                             .destination_device = operation->destination_device,
                             .source_device = operation->source_device};
    bare.launch.code_id = 0;
    bare.launch.parent = operation->launch.parent == NO_OPERATION ? NO_OPERATION : 0;
    scratch->count = 0;
    operation_encode(&bare, 0, scratch);
    return digest_bytes(0, scratch->items, scratch->count);
}

bool trace_digest_work(const struct trace *trace, uint64_t *digests, struct error *error)
{
    HASH_MAP(uint64_t, uint64_t) of_blocks = {0}; /* by the offset of their directory */
    struct sink scratch = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->operations.count; i++) {
        const struct operation *operation = &trace->operations.items[i];
        digests[i] = digest_description(operation, &scratch);
        if (!operation_is_traced(operation))
            continue;
        uint64_t *blocks = hash_map_insert(&of_blocks, &trace->directory_offsets.items[i]);
        ok = (blocks || fail_out_of_memory(error)) && (*blocks || digest_blocks(trace, i, blocks, error)) &&
             digest_record(trace, trace->codes.items[operation->launch.code_id].offset, &digests[i], error);
        digests[i] = ok ? digest_number(digests[i], *blocks) : 0;
    }
    ok = ok && (!scratch.failed || fail_out_of_memory(error));
    hash_map_free(&of_blocks);
    array_free(&scratch);
    return ok;
}
