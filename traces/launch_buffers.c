#include "traces/launch_buffers.h"

#include "traces/coding.h"
#include "traces/format.h"

enum { BUFFER_IS_READ = 1, BUFFER_IS_WRITTEN = 2, BUFFER_IS_PARTIAL = 4 };
#define ADDRESS_LIMIT (UINT64_C(1) << 62)

bool launch_has_moved_buffers(const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].address != launch->buffers[i].traced_address)
            return true;
    return false;
}

static int compare_address(const void *key, const void *item)
{
    const struct launch_buffer *buffer = item;
    uint64_t address = *(const uint64_t *)key;
    return (address >= buffer->traced_address + buffer->bytes) - (address < buffer->traced_address);
}

uint64_t launch_own_address(const struct launch *launch, uint64_t traced_address)
{
    const struct launch_buffer *buffer =
        launch->buffer_count
            ? bsearch(&traced_address, launch->buffers, launch->buffer_count, sizeof *buffer, compare_address)
            : NULL;
    return buffer ? buffer->address + (traced_address - buffer->traced_address) : traced_address;
}

void launch_buffers_encode(const struct launch *launch, struct sink *sink)
{
    if (!launch->distinct)
        return;
    const uint32_t numbers[] = {launch->distinct, launch->whole_grid.x, launch->whole_grid.y, launch->whole_grid.z,
                                launch->buffer_count};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_varint(sink, numbers[i]);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const struct launch_buffer *buffer = &launch->buffers[i];
        put_varint(sink, buffer->address);
        put_varint(sink, buffer->bytes);
        put_varint(sink, buffer->traced_address);
        put_varint(sink, buffer->sampled_bytes);
        put_varint(sink, buffer->is_read * BUFFER_IS_READ | buffer->is_written * BUFFER_IS_WRITTEN |
                             buffer->is_partial * BUFFER_IS_PARTIAL);
    }
}

bool launch_buffers_decode(struct source *source, struct launch *launch)
{
    if (!source_left(source))
        return true;
    uint32_t *const numbers[] = {&launch->distinct, &launch->whole_grid.x, &launch->whole_grid.y,
                                 &launch->whole_grid.z};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = get_at_most(source, UINT32_MAX);
    uint32_t count = get_at_most(source, min_u64(source_left(source), LIMIT_BUFFERS));
    struct launch_buffer *buffers = calloc(count + 1, sizeof *buffers);
    if (!buffers)
        return false;
    for (struct launch_buffer *buffer = buffers; buffer < buffers + count; buffer++) {
        buffer->address = get_varint(source);
        buffer->bytes = get_varint(source);
        buffer->traced_address = get_varint(source);
        buffer->sampled_bytes = get_varint(source);
        uint64_t flags = get_varint(source);
        buffer->is_read = flags & BUFFER_IS_READ;
        buffer->is_written = flags & BUFFER_IS_WRITTEN;
        buffer->is_partial = flags & BUFFER_IS_PARTIAL;
    }
    launch->buffers = buffers;
    launch->buffer_count = count;
    return true;
}

const char *launch_buffers_fault(const struct launch *launch)
{
    if (launch->buffer_count > LIMIT_BUFFERS)
        return "over 1,024 buffers";
    uint64_t end = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const struct launch_buffer *buffer = &launch->buffers[i];
        if (!buffer->bytes || buffer->bytes > LIMIT_COPY_BYTES || !buffer->address ||
            max_u64(buffer->address, buffer->traced_address) > ADDRESS_LIMIT)
            return "a buffer that is empty, is over 1 TiB or lies outside any memory";
        if (buffer->traced_address < end)
            return "buffers that overlap or are out of order";
        end = buffer->traced_address + buffer->bytes;
    }
    return NULL;
}
