/* The host's addresses are cut into lines, and a line has a bit for each of its bytes. A private copy holds only the
 * bytes that were written to it, or read after that. */
#include "frontend/emulate/machine/overlay.h"

#include "common/array.h"
#include "common/hash_map.h"

enum { LINE_BYTES = OVERLAY_LINE_BYTES, WORD_BITS = 64, LINE_WORDS = LINE_BYTES / WORD_BITS, SLAB_BYTES = 256 * KIB };
enum { MOST_REDUCED_BYTES = 16 };

struct line {
    uint8_t *place, *copy; /* the copy is NULL until something is written */
    bool has_read, has_reduced;
    uint64_t read[LINE_WORDS]; /* from memory, and so not what the overlay had written before */
    uint64_t written[LINE_WORDS], reduced[LINE_WORDS];
};

struct deferred_reduction {
    uint8_t *place;
    struct reduction reduction;
    uint32_t bytes;
    uint8_t values[MOST_REDUCED_BYTES];
};

struct slab {
    uint8_t *data;
    size_t bytes;
};

struct overlay {
    HASH_MAP(uint64_t, uint32_t) numbers; /* of the lines, from 1, by their places */
    ARRAY(struct line) lines;
    struct line *recent;
    ARRAY(struct deferred_reduction) reductions;
    ARRAY(struct slab) slabs; /* for the copies; they are kept from use to use */
    size_t slab_number, slab_used_bytes, copy_bytes, most_bytes;
};

struct overlay *overlay_create(void)
{
    return calloc(1, sizeof(struct overlay));
}

void overlay_free(struct overlay *overlay)
{
    if (!overlay)
        return;
    for (size_t i = 0; i < overlay->slabs.count; i++)
        free(overlay->slabs.items[i].data);
    array_free(&overlay->slabs);
    array_free(&overlay->reductions);
    array_free(&overlay->lines);
    hash_map_free(&overlay->numbers);
    free(overlay);
}

void overlay_clear(struct overlay *overlay, uint64_t most_bytes)
{
    overlay->most_bytes = most_bytes;
    hash_map_clear(&overlay->numbers);
    overlay->lines.count = overlay->reductions.count = 0;
    overlay->slab_number = overlay->slab_used_bytes = overlay->copy_bytes = 0;
    overlay->recent = NULL;
}

static bool is_full(const struct overlay *overlay)
{
    return overlay->lines.count * sizeof(struct line) + overlay->copy_bytes +
               overlay->reductions.count * sizeof(struct deferred_reduction) >
           overlay->most_bytes;
}

static const struct line *find_line(const struct overlay *overlay, const uint8_t *place)
{
    const uint32_t *number = hash_map_find(&overlay->numbers, &(uint64_t){(uintptr_t)place});
    return number ? &overlay->lines.items[*number - 1] : NULL;
}

/* Adds the line if it is new, which may move the others. NULL when memory ran out. */
static struct line *take_line(struct overlay *overlay, uint8_t *place)
{
    if (overlay->recent && overlay->recent->place == place)
        return overlay->recent;
    overlay->recent = NULL;
    uint32_t *number = !is_full(overlay) && array_reserve(&overlay->lines, overlay->lines.count + 1)
                           ? hash_map_insert(&overlay->numbers, &(uint64_t){(uintptr_t)place})
                           : NULL;
    if (!number)
        return NULL;
    if (!*number) {
        overlay->lines.items[overlay->lines.count++] = (struct line){.place = place};
        *number = (uint32_t)overlay->lines.count;
    }
    return overlay->recent = &overlay->lines.items[*number - 1];
}

static uint8_t *take_room(struct overlay *overlay, size_t bytes)
{
    while (overlay->slab_number < overlay->slabs.count &&
           overlay->slab_used_bytes + bytes > overlay->slabs.items[overlay->slab_number].bytes) {
        overlay->slab_number++;
        overlay->slab_used_bytes = 0;
    }
    if (overlay->slab_number == overlay->slabs.count) {
        struct slab slab = {malloc(max_u64(bytes, SLAB_BYTES)), max_u64(bytes, SLAB_BYTES)};
        if (!slab.data || !array_push(&overlay->slabs, slab)) {
            free(slab.data);
            return NULL;
        }
    }
    overlay->slab_used_bytes += bytes;
    overlay->copy_bytes += bytes;
    return overlay->slabs.items[overlay->slab_number].data + overlay->slab_used_bytes - bytes;
}

/* The bits of word number `word` that stand for the bytes from `begin` up to `end`, of which it has at least one. */
static inline uint64_t bits_between(size_t word, size_t begin, size_t end)
{
    size_t first = word * WORD_BITS;
    return (begin > first ? UINT64_MAX << (begin - first) : UINT64_MAX) &
           (end < first + WORD_BITS ? ~(UINT64_MAX << (end - first)) : UINT64_MAX);
}

static inline void copy_marked(uint8_t *to, const uint8_t *from, uint64_t bits)
{
    if (bits == UINT64_MAX) {
        memcpy(to, from, WORD_BITS);
        return;
    }
    while (bits) {
        uint64_t after_run = bits + (bits & (0 - bits));
        unsigned begin = lowest_bit(bits), end = after_run ? lowest_bit(after_run) : WORD_BITS;
        memcpy(to + begin, from + begin, end - begin);
        bits &= after_run;
    }
}

static inline void use_line(struct line *line, size_t begin, size_t end, unsigned use)
{
    for (size_t word = begin / WORD_BITS; word * WORD_BITS < end; word++) {
        uint64_t bits = bits_between(word, begin, end), from_memory = bits & ~line->written[word];
        if (use & OVERLAY_READ) {
            line->read[word] |= from_memory;
            if (line->copy)
                copy_marked(line->copy + word * WORD_BITS, line->place + word * WORD_BITS, from_memory);
        }
        if (use & OVERLAY_WRITE)
            line->written[word] |= bits;
    }
    line->has_read |= use & OVERLAY_READ;
}

/* The copies of several lines must lie end to end, so those that exist are moved. */
static uint8_t *reach_lines(struct overlay *overlay, uint8_t *first, size_t begin, size_t end, unsigned use)
{
    bool needs_copy = use & OVERLAY_WRITE;
    for (size_t at = 0; at < end && !needs_copy; at += LINE_BYTES) {
        const struct line *line = take_line(overlay, first + at);
        needs_copy = line && line->copy;
    }
    uint8_t *copies = needs_copy ? take_room(overlay, round_up(end, LINE_BYTES)) : first;
    for (size_t at = 0; copies && at < end; at += LINE_BYTES) {
        struct line *line = take_line(overlay, first + at);
        if (!line)
            return NULL;
        if (needs_copy)
            line->copy = line->copy ? memcpy(copies + at, line->copy, LINE_BYTES) : copies + at;
        use_line(line, at ? 0 : begin, min_u64(end - at, LINE_BYTES), use);
    }
    return copies ? copies + begin : NULL;
}

uint8_t *overlay_reach(struct overlay *overlay, uint8_t *place, size_t bytes, unsigned use)
{
    size_t begin = (uintptr_t)place % LINE_BYTES;
    if (begin + bytes > LINE_BYTES)
        return reach_lines(overlay, place - begin, begin, begin + bytes, use);
    struct line *line = take_line(overlay, place - begin);
    if (!line || (!line->copy && (use & OVERLAY_WRITE) && !(line->copy = take_room(overlay, LINE_BYTES))))
        return NULL;
    use_line(line, begin, begin + bytes, use);
    return line->copy ? line->copy + begin : place;
}

bool overlay_reduce(struct overlay *overlay, struct reduction reduction, uint8_t *place, const uint8_t *values,
                    size_t bytes)
{
    for (size_t done = 0, step = 0; done < bytes; done += step) {
        size_t begin = (uintptr_t)(place + done) % LINE_BYTES;
        step = min_u64(bytes - done, MOST_REDUCED_BYTES - begin % MOST_REDUCED_BYTES);
        struct line *line = take_line(overlay, place + done - begin);
        struct deferred_reduction deferred = {place + done, reduction, (uint32_t)step, {0}};
        memcpy(deferred.values, values + done, step);
        if (!line || is_full(overlay) || !array_push(&overlay->reductions, deferred))
            return false;
        line->reduced[begin / WORD_BITS] |= bits_between(begin / WORD_BITS, begin, begin + step);
        line->has_reduced = true;
    }
    return true;
}

/* Bytes that the overlay reduces and also uses otherwise would be used out of order. */
static bool is_stale(const struct line *line, const struct overlay *earlier)
{
    const struct line *changed = line->has_read ? find_line(earlier, line->place) : NULL;
    uint64_t stale = 0;
    for (size_t word = 0; changed && word < LINE_WORDS; word++)
        stale |= line->read[word] & changed->written[word];
    for (size_t word = 0; line->has_reduced && word < LINE_WORDS; word++)
        stale |= line->reduced[word] & (line->read[word] | line->written[word]);
    return stale;
}

bool overlay_commit(const struct overlay *overlay, struct overlay *earlier)
{
    const struct line *lines = overlay->lines.items;
    for (size_t i = 0; i < overlay->lines.count; i++)
        if (is_stale(&lines[i], earlier))
            return false;
    for (size_t i = 0; i < overlay->lines.count; i++) {
        if (!lines[i].copy && !lines[i].has_reduced)
            continue;
        struct line *changed = take_line(earlier, lines[i].place);
        if (!changed)
            return false;
        for (size_t word = 0; word < LINE_WORDS; word++)
            changed->written[word] |= lines[i].written[word] | lines[i].reduced[word];
    }
    for (size_t i = 0; i < overlay->lines.count; i++)
        for (size_t word = 0; lines[i].copy && word < LINE_WORDS; word++)
            copy_marked(lines[i].place + word * WORD_BITS, lines[i].copy + word * WORD_BITS, lines[i].written[word]);
    for (size_t i = 0; i < overlay->reductions.count; i++) {
        const struct deferred_reduction *deferred = &overlay->reductions.items[i];
        atomic_reduce(deferred->reduction, deferred->place, deferred->values, deferred->bytes);
    }
    return true;
}
