#include "frontend/emulate/fatbin.h"

#include "common/target.h"
#include "frontend/emulate/folder.h"
#include "frontend/sass/tools.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FATBIN_MAGIC UINT32_C(0xba55ed50)

enum { KIND_PTX = 1, KIND_CUBIN = 2, FLAG_LZ4 = 0x2000, FLAG_ZSTANDARD = 0x8000 };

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
    if (entry->kind == KIND_PTX)
        return entry->sm <= target_sm ? 2000 + entry->sm : 0;
    if (entry->kind != KIND_CUBIN || !target_is_known(entry->sm) || !target_has(entry->sm, TARGET_EMULATED))
        return 0;
    if (entry->sm <= target_sm && entry->sm / 10 == target_sm / 10)
        return 3000 + entry->sm;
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

static char *assemble(const char *ptx, uint32_t target_sm, size_t *bytes, struct error *error)
{
    struct path folder;
    char *ptxas = cuda_tool_find("ptxas", error), *cubin = NULL;
    if (ptxas && folder_create(&folder, error)) {
        struct path input = folder_file(&folder, "code.ptx"), output = folder_file(&folder, "code.cubin");
        char target[32];
        snprintf(target, sizeof target, "-arch=sm_%u", target_sm);
        char *arguments[] = {ptxas, target, "-lineinfo", input.text, "-o", output.text, NULL};
        char *said =
            folder_write(&folder, "code.ptx", ptx, strlen(ptx), error) ? cuda_tool_output(arguments, -1, error) : NULL;
        cubin = said ? file_contents(output.text, bytes, error) : NULL;
        free(said);
        folder_remove(&folder);
    }
    free(ptxas);
    return cubin;
}

bool fatbin_extract(const void *fatbin, uint32_t target_sm, struct gpu_code *code, struct error *error)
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
    code->cubin = unpack(&best, payload, &code->bytes, error);
    if (code->cubin && best.kind == KIND_PTX) {
        char *ptx = code->cubin;
        code->cubin = assemble(ptx, target_sm, &code->bytes, error);
        free(ptx);
    }
    return code->cubin;
}
