/* Holds executed instructions until the kernel's code is known, and gives them back warp by warp. It is a merge sort
 * through a temporary file, so that memory stays bounded however the warps were mixed. */
#ifndef FRONTEND_ACCELSIM_SPOOL_H
#define FRONTEND_ACCELSIM_SPOOL_H

#include "common/error.h"
#include "traces/operands.h"

#include <stddef.h>

struct execution {
    uint32_t id; /* in the code table */
    uint32_t mask;
    uint32_t address_count, value_count;
    uint32_t values[BULK_PLAIN_VALUE_COUNT];
    uint64_t addresses[WARP_LANES]; /* of the executing lanes, lowest first */
};

struct spool;

/* The file is made beside `path`, once more than `memory_bytes` are held, and has no name. */
struct spool *spool_create(const char *path, size_t memory_bytes);
void spool_free(struct spool *spool);

bool spool_add(struct spool *spool, uint32_t warp, const struct execution *execution, struct error *error);

/* Call after the last spool_add. */
bool spool_rewind(struct spool *spool, struct error *error);

/* Ask for warps in rising order, each until `*is_found` is false. A warp's executions come in the order added. */
bool spool_next(struct spool *spool, uint32_t warp, struct execution *execution, bool *is_found, struct error *error);

#endif
