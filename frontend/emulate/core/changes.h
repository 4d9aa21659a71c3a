/* A log of the latest changes to device memory. It tells without reading memory that some of it is as it was. */
#ifndef FRONTEND_EMULATE_CORE_CHANGES_H
#define FRONTEND_EMULATE_CORE_CHANGES_H

#include <stdbool.h>
#include <stdint.h>

struct stretch {
    uint64_t first, end; /* addresses */
};

/* Whatever writes, frees or maps device memory must call one of these. */
void changes_note(uint64_t address, uint64_t bytes);
void changes_note_all(void);
/* From now on memory can change in ways that the log does not show. */
void changes_distrust(void);

/* The number of changes so far. */
uint64_t changes_count(void);
/* False only if no change after the first `count` has touched these stretches, which are in order and apart. */
bool changes_may_touch(uint64_t count, const struct stretch *stretches, uint64_t stretch_count);

#endif
