#include "common/digest.h"

#include "common/numbers.h"

#include <string.h>

enum { LANES = 4 }; /* which the host works on side by side */

uint64_t digest_number(uint64_t digest, uint64_t number)
{
    return mix_bits(digest + number + 1);
}

uint64_t digest_bytes(uint64_t digest, const void *data, size_t bytes)
{
    uint64_t lanes[LANES] = {bytes}, words[LANES];
    for (size_t at = 0; at < bytes; at += sizeof words) {
        if (bytes - at >= sizeof words)
            memcpy(words, (const char *)data + at, sizeof words);
        else
            memcpy(memset(words, 0, sizeof words), (const char *)data + at, bytes - at);
        for (int i = 0; i < LANES; i++)
            lanes[i] = digest_number(lanes[i], words[i]);
    }
    for (int i = 0; i < LANES; i++)
        digest = digest_number(digest, lanes[i]);
    return digest;
}
