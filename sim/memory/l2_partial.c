/* Partial writes. A write of less than a sector does not read the rest from DRAM: L2 keeps a mask of the written bytes,
 * in the hope that other writes fill the sector. It has masks for only l2.partial_size of lines. */
#include "sim/memory/l2_access.h"
#include "sim/memory/untimed.h"

/* Once the masks run out, the oldest such line is completed from DRAM and written back. */
void l2_track_partial_line(struct l2 *l2, struct l2_access *access)
{
    struct partial_writes *partial = &l2->partial;
    struct partial_line oldest = partial->lines[partial->next];
    partial->lines[partial->next] = (struct partial_line){access->request->line, access->set};
    partial->next = (partial->next + 1) % partial->capacity;
    struct l2_partition *home = &l2->partitions[home_of(l2, oldest.number)];
    struct cache_line *line = cache_peek(&home->cache, oldest.set, oldest.number);
    if (!line || !is_partial(line))
        return;
    l2_save_set(l2, oldest.set);
    l2_write_back(l2, home, access, oldest.number, line);
}
