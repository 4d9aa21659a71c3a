#include "frontend/emulate/fatbin.h"

#include "common/target.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define FATBIN_MAGIC UINT32_C(0xba55ed50)
#define WRAPPER_MAGIC UINT32_C(0x466243b1)

enum { KIND_PTX = 1, KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTANDARD = 0x8000, FLAG_TARGET_ONLY = 0x100000 };

struct wrapper {
    uint32_t magic, version;
    const void *fatbin;
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entry_bytes;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t padded_bytes;
    uint32_t compressed_bytes, unused1[2], sm, unused2[2];
    uint64_t flags, unused3, plain_bytes;
};

/* 0 if the entry is of no use. */
static uint32_t merit(const struct entry *entry, uint32_t target_sm)
{
    bool is_for_one_target = entry->flags & FLAG_TARGET_ONLY; /* as sm_90a is, which has more instructions than sm_90 */
    if (entry->kind == KIND_PTX && is_for_one_target)
        return entry->sm == target_sm ? 2001 + entry->sm : 0;
    if (entry->kind == KIND_PTX)
        return entry->sm <= target_sm ? 2000 + entry->sm : 0;
    if (entry->kind != KIND_CUBIN || !target_is_known(entry->sm) || !target_has(entry->sm, TARGET_EMULATED))
        return 0;
    if (cubin_runs_on(entry->sm, target_sm))
        return 3000 + entry->sm + is_for_one_target;
    return 1000 - (uint32_t)abs((int)entry->sm - (int)target_sm);
}

/* Few programs need these libraries, and every Debian has them, so they are opened only here. */
static bool decompress(const struct entry *entry, const char *from, char *to, struct error *error)
{
    bool is_lz4 = entry->flags & FLAG_LZ4;
    const char *name = is_lz4 ? "liblz4.so.1" : "libzstd.so.1";
    void *library = dlopen(name, RTLD_LAZY);
    void *function = library ? dlsym(library, is_lz4 ? "LZ4_decompress_safe" : "ZSTD_decompress") : NULL;
    if (!function)
        return fail(error, "the program's GPU code is compressed, and %s is missing; install it", name);
    int (*lz4)(const char *, char *, int, int) = function;
    size_t (*zstandard)(void *, size_t, const void *, size_t) = function;
    size_t bytes = is_lz4 ? (size_t)lz4(from, to, (int)entry->compressed_bytes, (int)entry->plain_bytes)
                          : zstandard(to, entry->plain_bytes, from, entry->compressed_bytes);
    return bytes == entry->plain_bytes || fail(error, "the program's GPU code is damaged; build it again");
}

static char *unpack(const struct entry *entry, const char *payload, size_t *bytes, struct error *error)
{
    bool is_compressed = entry->flags & (FLAG_LZ4 | FLAG_ZSTANDARD);
    *bytes = is_compressed ? entry->plain_bytes : entry->padded_bytes;
    char *plain = calloc(*bytes + 1, 1);
    if (plain && !is_compressed)
        return memcpy(plain, payload, *bytes);
    if (plain ? decompress(entry, payload, plain, error) : fail_out_of_memory(error))
        return plain;
    free(plain);
    return NULL;
}

static bool starts_with(const void *image, uint32_t magic)
{
    return strncmp(image, (const char *)&magic, sizeof magic) == 0; /* it may be a shorter text */
}

const void *fatbin_of_image(const void *image)
{
    if (starts_with(image, WRAPPER_MAGIC))
        return ((const struct wrapper *)image)->fatbin;
    return starts_with(image, FATBIN_MAGIC) ? image : NULL;
}

bool fatbin_fits(const void *image, size_t bytes)
{
    struct fatbin_header header;
    if (!starts_with(image, FATBIN_MAGIC) || bytes < sizeof header)
        return !starts_with(image, FATBIN_MAGIC) && !starts_with(image, WRAPPER_MAGIC);
    memcpy(&header, image, sizeof header);
    return header.entry_bytes <= bytes && header.header_bytes <= bytes - header.entry_bytes;
}

bool fatbin_extract(const void *fatbin, uint32_t target_sm, struct jit_options options, struct gpu_code *code,
                    struct error *error)
{
    struct fatbin_header header;
    memcpy(&header, fatbin, sizeof header);
    const char *entries = (const char *)fatbin + header.header_bytes, *payload = NULL;
    struct entry entry, best = {0};
    for (uint64_t at = 0; header.magic == FATBIN_MAGIC && at + sizeof entry <= header.entry_bytes;
         at += entry.header_bytes + entry.padded_bytes) {
        memcpy(&entry, entries + at, sizeof entry);
        if (entry.header_bytes < sizeof entry || entry.padded_bytes > header.entry_bytes - at)
            break;
        if (merit(&entry, target_sm) > merit(&best, target_sm)) {
            best = entry;
            payload = entries + at + entry.header_bytes;
        }
    }
    if (!payload)
        return fail(error, "the program has no GPU code for sm_%u to sm_%u; build it with -arch=sm_%u",
                    target_nearest_emulated(0), target_nearest_emulated(UINT32_MAX), target_sm);
    code->virtual_sm = best.sm;
    char *plain = unpack(&best, payload, &code->cubin.bytes, error);
    code->cubin.data = plain;
    if (!plain || best.kind == KIND_CUBIN)
        return plain;
    bool is_compiled = jit_compile(plain, target_sm, options, &code->cubin, error);
    free(plain);
    return is_compiled;
}
