#include "traces/directory.h"

bool directory_write(const struct directory *directory, struct record_output *output, uint64_t *offset,
                     struct error *error)
{
    struct sink content = {0};
    put_varint(&content, 0); /* required features */
    put_varint(&content, directory->patterns_offset);
    uint64_t previous = 0;
    put_varint(&content, directory->page_offsets.count);
    for (size_t i = 0; i < directory->page_offsets.count; i++) {
        put_varint(&content, zigzag(directory->page_offsets.items[i] - previous));
        previous = directory->page_offsets.items[i];
    }
    put_varint(&content, directory->chunks.count);
    for (size_t i = 0; i < directory->chunks.count; i++) {
        put_varint(&content, directory->chunks.items[i].block_count);
        put_varint(&content, zigzag(directory->chunks.items[i].offset - previous));
        previous = directory->chunks.items[i].offset;
    }
    bool ok = record_output_share(output, RECORD_DIRECTORY, &content, offset, error);
    array_free(&content);
    return ok;
}

static bool decode(struct directory *directory, const struct record_input *input, struct source source,
                   const struct launch *launch, struct error *error)
{
    if (get_varint(&source) != 0)
        return fail_too_new(error, input);
    directory->patterns_offset = get_varint(&source);
    uint64_t offset = 0;
    for (uint32_t left = get_at_most(&source, LIMIT_PAGES); left && !source.failed; left--) {
        offset += unzigzag(get_varint(&source));
        if (!array_push(&directory->page_offsets, offset))
            return fail_out_of_memory(error);
    }
    uint64_t blocks = 0;
    for (uint32_t left = get_at_most(&source, LIMIT_PAGES); left && !source.failed; left--) {
        uint32_t count = get_at_most(&source, LIMIT_CHUNK_WARPS / warps_of_block(launch->block));
        offset += unzigzag(get_varint(&source));
        source.failed |= count == 0;
        if (!array_push(&directory->chunks, (struct chunk_entry){blocks, offset, count}))
            return fail_out_of_memory(error);
        blocks += count;
    }
    if (source.failed || blocks != dimensions_volume(launch->grid))
        return fail_damaged(error, input, "a launch's index does not match its grid");
    return true;
}

bool directory_read(struct directory *directory, const struct record_input *input, uint64_t offset,
                    const struct launch *launch, struct error *error)
{
    struct sink content = {0};
    bool ok = record_input_read(input, offset, RECORD_DIRECTORY, &content, error) &&
              decode(directory, input, source_of(&content), launch, error);
    array_free(&content);
    return ok;
}

void directory_free(struct directory *directory)
{
    array_free(&directory->page_offsets);
    array_free(&directory->chunks);
}
