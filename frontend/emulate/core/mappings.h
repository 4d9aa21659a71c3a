/* Virtual memory management: a program reserves a range of addresses, creates blocks of physical memory, maps the
 * blocks into the range, and then allows access. PyTorch's expandable segments grow this way. */
#ifndef FRONTEND_EMULATE_CORE_MAPPINGS_H
#define FRONTEND_EMULATE_CORE_MAPPINGS_H

#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/status.h"

/* Every size and address here is a multiple of this. */
enum { MAPPING_GRANULE_BYTES = 2 << 20 };

enum mapping_access { ACCESS_NONE, ACCESS_READ = 1, ACCESS_READ_WRITE = 3 };

/* `wished_address` and `alignment_bytes` may be 0. */
enum status range_reserve(uint64_t *address, uint64_t bytes, uint64_t alignment_bytes, uint64_t wished_address);
enum status range_free(uint64_t address, uint64_t bytes);

/* A handle is a number from 1 on. A block lives until it is released and unmapped everywhere. `flags` are kept for
 * the caller. */
enum status block_create(uint64_t *handle, uint64_t bytes, unsigned flags);
enum status block_flags(unsigned *flags, uint64_t handle);
enum status block_release(uint64_t handle);
/* The block that is mapped at this address. It must be released once more. */
enum status block_retain_at(uint64_t *handle, uint64_t address);

enum status mapping_create(uint64_t address, uint64_t bytes, uint64_t handle);
/* These take whole mappings that follow each other with no gap. */
enum status mappings_destroy(uint64_t address, uint64_t bytes);
enum status mappings_set_access(uint64_t address, uint64_t bytes, enum mapping_access access);
enum status mapping_access_at(enum mapping_access *access, uint64_t address);
/* The mapping that holds the address, or its whole reserved range. Zeros if there is none. */
struct stretch mapping_extent_at(uint64_t address, bool whole_range);

#endif
