/* Each entry is followed by its operands. An instruction's addresses are mostly ones that it had before, moved as a
 * whole, so the writer and the reader both remember the last that were given in full. */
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

_Static_assert(MAX_VALUES % 2 == 0, "every part of a journal keeps the next one aligned");

struct journal {
    ARRAY(uint8_t) bytes;
    size_t read_bytes, most_bytes;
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

void journal_clear(struct journal *journal, uint64_t most_bytes)
{
    journal->most_bytes = most_bytes;
    journal->bytes.count = journal->read_bytes = 0;
    memset(journal->last_addresses, 0, sizeof journal->last_addresses);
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

struct journal_entry *journal_add(struct journal *journal)
{
    if (journal->bytes.count > journal->most_bytes ||
        !array_reserve(&journal->bytes, journal->bytes.count + LONGEST_ENTRY_BYTES))
        return NULL;
    struct journal_entry *entry = (void *)(journal->bytes.items + journal->bytes.count);
    journal->bytes.count += sizeof *entry;
    return memset(entry, 0, sizeof *entry);
}

VECTORIZED void journal_add_operands(struct journal *journal, const struct journal_entry *entry,
                                     const struct lane_operands *operands)
{
    uint8_t *at = journal->bytes.items + journal->bytes.count;
    for (unsigned set = 0; set < entry->address_set_count; set++) {
        const uint64_t *restrict addresses = operands->addresses[set];
        uint64_t *restrict last = last_addresses(journal, entry->run, set);
        uint64_t distance = addresses[0] - last[0], differing = 0;
        FOR_ALL_LANES
            differing |= addresses[lane] - last[lane] - distance;
        struct address_entry *moved = (void *)at;
        *moved = (struct address_entry){distance, operands->address_masks[set], !differing};
        at += sizeof *moved;
        if (differing)
            at = put(at, memcpy(last, addresses, sizeof(union wide_lanes)), sizeof(union wide_lanes));
    }
    if (entry->value_count)
        at = put(at, operands->values, sizeof operands->values);
    journal->bytes.count = (size_t)(at - journal->bytes.items);
}

VECTORIZED const struct journal_entry *journal_next(struct journal *journal, struct lane_operands *operands)
{
    if (journal->read_bytes == journal->bytes.count)
        return NULL;
    if (journal->read_bytes == 0)
        memset(journal->last_addresses, 0, sizeof journal->last_addresses);
    const struct journal_entry *entry = (const void *)(journal->bytes.items + journal->read_bytes);
    const uint8_t *at = (const uint8_t *)(entry + 1);
    for (unsigned set = 0; set < entry->address_set_count; set++) {
        uint64_t *restrict last = last_addresses(journal, entry->run, set), *restrict addresses =
                                                                                operands->addresses[set];
        const struct address_entry *moved = (const void *)at;
        uint64_t distance = moved->has_moved ? moved->distance : 0;
        at += sizeof *moved;
        if (!moved->has_moved)
            at = take(at, last, sizeof(union wide_lanes));
        FOR_EACH_LANE_ALONE
            addresses[lane] = last[lane] + distance;
        operands->address_masks[set] = moved->mask;
    }
    if (entry->value_count)
        at = take(at, operands->values, sizeof operands->values);
    journal->read_bytes = (size_t)(at - journal->bytes.items);
    return entry;
}
