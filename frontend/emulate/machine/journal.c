/* Each entry is followed by its operands. An instruction's addresses are mostly its last ones, moved as a whole, so the
 * writer and the reader both remember those. */
#include "frontend/emulate/machine/journal.h"

#include "frontend/emulate/machine/lanes.h"

/* All the addresses follow unless they have only moved. */
struct address_entry {
    uint64_t distance;
    uint32_t mask, has_moved;
};

enum {
    REMEMBERED_SETS = 128,
    LONGEST_ENTRY_BYTES =
        sizeof(struct journal_entry) + MAX_ADDRESS_SETS * sizeof(struct address_entry) + sizeof(struct lane_operands),
};

struct journal {
    ARRAY(uint8_t) bytes;
    size_t read_bytes;
    union wide_lanes last_addresses[REMEMBERED_SETS];
};

struct journal *journal_create(void)
{
    return calloc(1, sizeof(struct journal));
}

void journal_free(struct journal *journal)
{
    if (journal)
        array_free(&journal->bytes);
    free(journal);
}

void journal_clear(struct journal *journal)
{
    journal->bytes.count = journal->read_bytes = 0;
    memset(journal->last_addresses, 0, sizeof journal->last_addresses);
}

uint64_t journal_bytes(const struct journal *journal)
{
    return journal->bytes.count;
}

INLINE uint8_t *put(uint8_t *at, const void *from, size_t bytes)
{
    memcpy(at, from, bytes);
    return at + bytes;
}

INLINE const uint8_t *take(const uint8_t *at, void *to, size_t bytes)
{
    memcpy(to, at, bytes);
    return at + bytes;
}

INLINE uint64_t *last_addresses(struct journal *journal, struct run run, unsigned set)
{
    return journal->last_addresses[(run.first + run.count + set * (REMEMBERED_SETS / 2)) % REMEMBERED_SETS].u;
}

VECTORIZED bool journal_add(struct journal *journal, const struct journal_entry *entry,
                            const struct lane_operands *operands)
{
    if (!array_reserve(&journal->bytes, journal->bytes.count + LONGEST_ENTRY_BYTES))
        return false;
    uint8_t *at = put(journal->bytes.items + journal->bytes.count, entry, sizeof *entry);
    for (unsigned set = 0; set < entry->address_set_count; set++) {
        const uint64_t *restrict addresses = operands->addresses[set];
        uint64_t *restrict last = last_addresses(journal, entry->run, set);
        uint64_t distance = addresses[0] - last[0], differing = 0;
        FOR_ALL_LANES
            differing |= addresses[lane] - last[lane] - distance;
        memcpy(last, addresses, sizeof(union wide_lanes));
        struct address_entry moved = {distance, operands->address_masks[set], !differing};
        at = put(at, &moved, sizeof moved);
        if (differing)
            at = put(at, addresses, sizeof(union wide_lanes));
    }
    if (entry->value_count)
        at = put(at, operands->values, sizeof operands->values);
    journal->bytes.count = (size_t)(at - journal->bytes.items);
    return true;
}

VECTORIZED bool journal_next(struct journal *journal, struct journal_entry *entry, struct lane_operands *operands)
{
    if (journal->read_bytes == journal->bytes.count)
        return false;
    if (journal->read_bytes == 0)
        memset(journal->last_addresses, 0, sizeof journal->last_addresses);
    const uint8_t *at = take(journal->bytes.items + journal->read_bytes, entry, sizeof *entry);
    for (unsigned set = 0; set < entry->address_set_count; set++) {
        uint64_t *restrict last = last_addresses(journal, entry->run, set);
        struct address_entry moved;
        at = take(at, &moved, sizeof moved);
        if (moved.has_moved)
            FOR_ALL_LANES
                last[lane] += moved.distance;
        else
            at = take(at, last, sizeof(union wide_lanes));
        memcpy(operands->addresses[set], last, sizeof(union wide_lanes));
        operands->address_masks[set] = moved.mask;
    }
    if (entry->value_count)
        at = take(at, operands->values, sizeof operands->values);
    journal->read_bytes = (size_t)(at - journal->bytes.items);
    return true;
}
