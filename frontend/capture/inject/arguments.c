/* Pointers also lie inside structs and tensor maps, and two sizes can look like one, so the driver is asked. */
#include "frontend/capture/inject/arguments.h"

#include "common/numbers.h"

#include <string.h>

static bool is_pointer(uint64_t word)
{
    unsigned type = 0;
    return word > UINT32_MAX &&
           cuda.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word) == CUDA_SUCCESS;
}

static uint64_t digest_bytes(uint64_t digest, const uint8_t *data, size_t bytes)
{
    for (size_t at = 0; data && at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, data + at, min_u64(sizeof word, bytes - at));
        digest = mix_bits(digest + (is_pointer(word) ? UINT64_MAX : word));
    }
    return digest;
}

static const void *extra_value(void **extra, uintptr_t key)
{
    for (; extra && extra[0]; extra += 2)
        if ((uintptr_t)extra[0] == key)
            return extra[1];
    return NULL;
}

uint64_t arguments_digest(CUfunction function, struct launch_arguments arguments)
{
    uint64_t digest = mix_bits((uintptr_t)function);
    size_t offset = 0, bytes = 0;
    for (size_t i = 0; arguments.each && cuda.cuFuncGetParamInfo(function, i, &offset, &bytes) == CUDA_SUCCESS; i++)
        digest = digest_bytes(digest, arguments.each[i], bytes);
    const size_t *packed_bytes = extra_value(arguments.extra, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);
    return digest_bytes(digest, extra_value(arguments.extra, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT),
                        packed_bytes ? *packed_bytes : 0);
}
