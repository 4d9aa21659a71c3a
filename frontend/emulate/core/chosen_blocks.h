/* Which blocks of a launch --sample runs. They are counted in clusters; a block outside any is a cluster of one. */
#ifndef FRONTEND_EMULATE_CORE_CHOSEN_BLOCKS_H
#define FRONTEND_EMULATE_CORE_CHOSEN_BLOCKS_H

#include "frontend/emulate/core/work.h"

typedef ARRAY(uint64_t) cluster_list;

uint64_t launch_cluster_count(const struct launch_request *request);

/* How many to run of clusters that take this many warp instructions each. It is the share of a few SMs, so that the
 * simulator can replay them on a slice of the GPU; or all of them, if that would not save half. */
uint64_t sample_size(const struct launch_request *request, double cluster_instructions);

/* That many clusters, spread over the grid. Blocks that may wait for earlier ones are taken from its start instead. */
void choose_clusters(const struct launch_request *request, uint64_t count, cluster_list *chosen);

#endif
