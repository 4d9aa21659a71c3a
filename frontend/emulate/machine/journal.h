/* What some blocks have done, kept in order until it is their turn to be recorded. */
#ifndef FRONTEND_EMULATE_MACHINE_JOURNAL_H
#define FRONTEND_EMULATE_MACHINE_JOURNAL_H

#include "traces/writer.h"

enum journal_kind { JOURNAL_BEGIN_WARP, JOURNAL_RUN, JOURNAL_END_WARP, JOURNAL_READ, JOURNAL_WRITE };

struct journal_entry {
    uint8_t kind;                           /* enum journal_kind */
    uint8_t address_set_count, value_count; /* of the operands that go with it */
    uint16_t warp;                          /* its place in its cluster */
    union {
        uint64_t block; /* of a warp that begins */
        struct {
            struct run run;
            uint32_t mask; /* the lanes that executed the run's last instruction */
        };
        struct {
            uint64_t address, bytes; /* of a read or a write */
        };
    };
};

struct journal;

/* NULL when memory ran out. */
struct journal *journal_create(void);
void journal_free(struct journal *journal);
/* From now on it may take about this much memory. */
void journal_clear(struct journal *journal, uint64_t most_bytes);

/* Gives a zeroed entry to fill in, or NULL when memory ran out. Its operands, if it has any, must follow at once. */
struct journal_entry *journal_add(struct journal *journal);
void journal_add_operands(struct journal *journal, const struct journal_entry *entry,
                          const struct lane_operands *operands);

/* Reads it back, once. NULL at the end. */
const struct journal_entry *journal_next(struct journal *journal, struct lane_operands *operands);

#endif
