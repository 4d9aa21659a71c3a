#include "traces/coding.h"

#include "common/numbers.h"

void put_bytes(struct sink *sink, const void *bytes, size_t count)
{
    uint8_t *at = count ? sink_room(sink, count) : NULL;
    if (at) {
        memcpy(at, bytes, count);
        sink->count += count;
    }
}

void put_byte(struct sink *sink, unsigned byte)
{
    if (!array_push(sink, (uint8_t)byte))
        sink->failed = true;
}

void put_varint(struct sink *sink, uint64_t value)
{
    uint8_t *at = sink_room(sink, VARINT_BYTES);
    if (at)
        sink_commit(sink, store_varint(at, value));
}

void put_double(struct sink *sink, double value)
{
    put_bytes(sink, &value, sizeof value);
}

void put_string(struct sink *sink, const char *text)
{
    size_t bytes = text ? strlen(text) + 1 : 0;
    put_varint(sink, bytes);
    put_bytes(sink, text, bytes);
}

void put_section(struct sink *sink, const struct sink *section)
{
    put_varint(sink, section->count);
    put_bytes(sink, section->items, section->count);
    sink->failed |= section->failed;
}

const uint8_t *get_bytes(struct source *source, uint64_t count)
{
    if (count > source_left(source)) {
        source->failed = true;
        return NULL;
    }
    const uint8_t *bytes = source->at;
    if (count)
        source->at += count;
    return bytes;
}

uint8_t get_byte(struct source *source)
{
    const uint8_t *byte = get_bytes(source, 1);
    return byte ? *byte : 0;
}

uint64_t get_varint(struct source *source)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && source->at != source->end; shift += 7) {
        uint64_t byte = *source->at++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    source->failed = true;
    return 0;
}

uint32_t get_at_most(struct source *source, uint64_t limit)
{
    uint64_t value = get_varint(source);
    if (value <= min_u64(limit, UINT32_MAX))
        return (uint32_t)value;
    source->failed = true;
    return 0;
}

double get_double(struct source *source)
{
    double value = 0;
    const uint8_t *bytes = get_bytes(source, sizeof value);
    if (bytes)
        memcpy(&value, bytes, sizeof value);
    return value;
}

const char *get_string(struct source *source)
{
    struct source text = get_section(source);
    if (text.at == text.end)
        return NULL;
    if (text.end[-1] == '\0')
        return (const char *)text.at;
    source->failed = true;
    return NULL;
}

struct source get_section(struct source *source)
{
    uint64_t count = get_varint(source);
    const uint8_t *bytes = get_bytes(source, count);
    return (struct source){bytes, bytes ? bytes + count : NULL, source->failed};
}

uint64_t hash_bytes(const void *bytes, size_t count)
{
    const uint8_t *at = bytes;
    uint64_t hash = count;
    uint64_t word = 0;
    for (; count >= sizeof word; count -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash << 27 | hash >> 37) * 5 + mix_bits(word + count);
    }
    for (word = 0; count; count--)
        word = word << 8 | at[count - 1];
    return mix_bits(mix_bits(hash) + word);
}
