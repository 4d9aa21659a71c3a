/* The global memory that one run of a launch reads and writes, rounded outwards to blocks of 512 bytes. No two
 * allocations share such a block, and neither do two of PyTorch's tensors. */
#ifndef FRONTEND_EMULATE_CORE_WORKING_SET_H
#define FRONTEND_EMULATE_CORE_WORKING_SET_H

#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/functions.h"

/* They are in order, and each lay within one of the machine's regions when the run ended. */
typedef ARRAY(struct stretch) stretch_list;

struct working_set {
    stretch_list touched, written; /* the first includes the second */
    uint64_t written_bytes;
    bool reads_what_it_writes;
    bool host_can_reach; /* some of it, so it may change at any time */
};

/* Call the first before the run. The second notes the run's writes as changes. */
void working_set_watch(struct machine_launch *launch, const struct module *module);
struct working_set working_set_finish(void);

void working_set_free(struct working_set *set);
bool working_sets_are_equal(const struct working_set *a, const struct working_set *b);

/* Of what the touched memory holds now, and of where it lies. */
uint64_t working_set_digest(const struct working_set *set);

/* A copy of the written memory, to be freed; and writing that back. */
uint8_t *working_set_save(const struct working_set *set);
void working_set_restore(const struct working_set *set, const uint8_t *saved);

#endif
