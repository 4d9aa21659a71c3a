#include "traces/source_file.h"

#include "common/array.h"
#include "traces/records.h"

#include <fcntl.h>
#include <lzma.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_SOURCE_BYTES = 16 << 20 };

bool path_has_source_ending(const char *path)
{
    static const char *const endings[] = {".cu", ".cuh", ".c",   ".cc",  ".cpp", ".cxx", ".h",
                                          ".hh", ".hpp", ".hxx", ".inl", ".ipp", ".tpp", ".py"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (!strcasecmp(ending, endings[i]))
            return true;
    return false;
}

bool source_file_read(const char *path, struct source_file *file)
{
    if (!path_has_source_ending(path) || !realpath(path, file->real_path) || !path_has_source_ending(file->real_path) ||
        lstat(file->real_path, &file->status) != 0 || !S_ISREG(file->status.st_mode) ||
        file->status.st_size > MAX_SOURCE_BYTES)
        return false;
    int descriptor = open(file->real_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    file->bytes = (size_t)file->status.st_size;
    file->text = calloc(file->bytes + 1, 1);
    bool is_read = file->text && read_fully(descriptor, file->text, file->bytes, 0);
    close(descriptor);
    if (!is_read)
        free(file->text);
    return is_read;
}

/* liblzma gives SHA-256 as the check of a block, so the text is stored in one, uncompressed. */
struct source_hash source_hash_of(const char *text, size_t bytes)
{
    lzma_block block = {.check = LZMA_CHECK_SHA256};
    size_t room = lzma_block_buffer_bound(bytes), used = 0;
    uint8_t *stored = malloc(room);
    struct source_hash hash = {0};
    hash.is_known =
        stored && lzma_block_uncomp_encode(&block, (const uint8_t *)text, bytes, stored, &used, room) == LZMA_OK;
    memcpy(hash.bytes, block.raw_check, sizeof hash.bytes);
    free(stored);
    return hash;
}
