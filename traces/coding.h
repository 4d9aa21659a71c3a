/* Numbers and strings as bytes. A sink grows and a source is bounded; both keep their first failure for one check. */
#ifndef TRACES_CODING_H
#define TRACES_CODING_H

#include "common/array.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied to and from files as they are");

enum { VARINT_BYTES = 10, SCALED_BYTES = 9 };

/* The store_ and load_ functions check no bounds, and may touch the whole of the longest encoding. */

static inline uint64_t zigzag(uint64_t value)
{
    return (value << 1) ^ (0 - (value >> 63));
}

static inline uint64_t unzigzag(uint64_t value)
{
    return (value >> 1) ^ (0 - (value & 1));
}

static inline uint8_t *store_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint64_t load_varint(const uint8_t **at)
{
    uint64_t byte = *(*at)++;
    uint64_t value = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80 && shift < 64; shift += 7) {
        byte = *(*at)++;
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static inline uint8_t *store_word(uint8_t *at, uint32_t word)
{
    memcpy(at, &word, sizeof word);
    return at + sizeof word;
}

static inline uint32_t load_word(const uint8_t **at)
{
    uint32_t word;
    memcpy(&word, *at, sizeof word);
    *at += sizeof word;
    return word;
}

/* A scaled number is a head byte, holding a shift and a length, and that many bytes of a signed number. */
static inline unsigned scaled_head(uint64_t value)
{
    if (!value)
        return 0;
    unsigned shift = (unsigned)__builtin_ctzll(value | 1U << 15);
    unsigned bits = 64 - (unsigned)__builtin_clrsbll((int64_t)value >> shift);
    return shift << 4 | (bits + 7) / 8;
}

static inline unsigned scaled_length(unsigned head)
{
    return head & 15;
}

static inline uint8_t *store_scaled(uint8_t *at, uint64_t value)
{
    unsigned head = scaled_head(value);
    int64_t body = (int64_t)value >> (head >> 4);
    *at++ = (uint8_t)head;
    memcpy(at, &body, sizeof body);
    return at + scaled_length(head);
}

static inline uint64_t load_scaled_body(const uint8_t **at, unsigned head)
{
    unsigned length = scaled_length(head);
    if (length == 0 || length > sizeof(uint64_t))
        return 0;
    uint64_t body;
    memcpy(&body, *at, sizeof body);
    *at += length;
    unsigned unused_bits = 64 - 8 * length;
    return (uint64_t)((int64_t)(body << unused_bits) >> unused_bits) << (head >> 4);
}

struct sink {
    uint8_t *items;
    size_t count, capacity;
    bool failed;
};

/* Room for `bytes` more, or NULL. sink_commit keeps what was stored there. */
static inline uint8_t *sink_room(struct sink *sink, size_t bytes)
{
    if (array_reserve(sink, sink->count + bytes))
        return sink->items + sink->count;
    sink->failed = true;
    return NULL;
}

static inline void sink_commit(struct sink *sink, const uint8_t *end)
{
    sink->count = (size_t)(end - sink->items);
}

void put_bytes(struct sink *sink, const void *bytes, size_t count);
void put_byte(struct sink *sink, unsigned byte);
void put_varint(struct sink *sink, uint64_t value);
void put_double(struct sink *sink, double value);
void put_string(struct sink *sink, const char *text); /* may be NULL */
void put_section(struct sink *sink, const struct sink *section);

struct source {
    const uint8_t *at, *end;
    bool failed;
};

static inline struct source source_of(const struct sink *sink)
{
    return (struct source){sink->items, sink->count ? sink->items + sink->count : sink->items, false};
}

static inline size_t source_left(const struct source *source)
{
    return (size_t)(source->end - source->at);
}

/* On failure these give 0, NULL or an empty section. */
const uint8_t *get_bytes(struct source *source, uint64_t count);
uint8_t get_byte(struct source *source);
uint64_t get_varint(struct source *source);
uint32_t get_at_most(struct source *source, uint64_t limit);
double get_double(struct source *source);
const char *get_string(struct source *source); /* points into the source */
struct source get_section(struct source *source);

/* For the last fields of a record, which older traces lack. They are then 0. */
static inline uint32_t get_optional_u32(struct source *source)
{
    return source_left(source) ? get_at_most(source, UINT32_MAX) : 0;
}

uint64_t hash_bytes(const void *bytes, size_t count);

#endif
