/* A quick 64-bit hash that tells contents apart. It is no defence against contents that are made to collide. */
#ifndef COMMON_DIGEST_H
#define COMMON_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* Each continues `digest`, which starts at any number. A change of any one word always shows. */
uint64_t digest_number(uint64_t digest, uint64_t number);
uint64_t digest_bytes(uint64_t digest, const void *data, size_t bytes);

#endif
