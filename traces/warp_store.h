/* Holds finished warps until their group of consecutive blocks is whole, spilling to disk past a budget. */
#ifndef TRACES_WARP_STORE_H
#define TRACES_WARP_STORE_H

#include "traces/records.h"

struct warp_store;
struct warp_group;

/* The spill file lies beside `path`, because the temporary folder may itself be memory. */
struct warp_store *warp_store_create(const char *path, uint64_t block_count, unsigned block_warps);
void warp_store_free(struct warp_store *store);

/* Any thread may call it. `whole` is the group that this warp completed, which the caller then owns, or NULL. */
bool warp_store_add(struct warp_store *store, uint64_t warp_index, const struct sink *warp, struct warp_group **whole,
                    struct error *error);

/* Fails, naming a warp, unless every group was completed. */
bool warp_store_finish(struct warp_store *store, struct error *error);

uint64_t warp_group_first_block(const struct warp_group *group);
uint32_t warp_group_block_count(const struct warp_group *group);

/* `warp` is valid until the next call. */
bool warp_group_read(struct warp_group *group, uint32_t index, struct source *warp, struct error *error);
void warp_group_free(struct warp_group *group);

#endif
