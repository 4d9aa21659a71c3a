/* A kernel, and what it needs of an SM. */
#ifndef FRONTEND_EMULATE_CORE_FUNCTIONS_H
#define FRONTEND_EMULATE_CORE_FUNCTIONS_H

#include "frontend/emulate/core/device.h"

struct module {
    const void *fatbin;            /* NULL for one that the program has loaded itself */
    struct machine_module *loaded; /* or NULL */
    uint32_t virtual_sm;
    ARRAY(struct CUkern_st *) functions;
    bool is_unloaded;
};

/* A kernel with what the program has set for it. */
struct CUkern_st {
    const void *host_stub; /* or NULL */
    const char *name;
    struct module *module;
    struct machine_kernel *kernel; /* NULL until function_find has given it out */
    int max_dynamic_shared_bytes;  /* negative for the default */
    int carveout_percent;
    enum cache_preference cache_preference;
    struct dimensions cluster; /* zeros if none is required */
    int cluster_policy, allows_large_clusters;
};

enum { DEFAULT_SHARED_BYTES = 48 * 1024, PORTABLE_CLUSTER_BLOCKS = 8 };

enum { CLUSTER_LOAD_BALANCING = 2 }; /* a cluster policy: blocks of one cluster may share an SM */

uint64_t function_max_dynamic_shared_bytes(const struct CUkern_st *function);
uint32_t function_max_cluster_blocks(const struct CUkern_st *function);
/* By its own wishes, or else the device's cache preference. */
int function_carveout_percent(const struct CUkern_st *function);

enum status function_allow_shared_bytes(struct CUkern_st *function, int dynamic_bytes);
/* `side` is one of function->cluster. */
enum status function_set_cluster_side(const struct CUkern_st *function, uint32_t *side, int value);

#endif
