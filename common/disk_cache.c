/* An entry is a file that is named by its key's hash. It holds its length, and then a zlib stream of the whole key and
 * the value. So the stream's checksum finds damage, and two keys with one hash are never confused. */
#include "common/disk_cache.h"

#include "common/array.h"
#include "common/new_file.h"
#include "common/order.h"
#include "common/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { MOST_EXPANSION = 1032 /* that a zlib stream can have */, BLOCK_BYTES = 512 };

/* The key as an entry starts with it, followed by room for the value. */
static char *spell_key(const struct disk_cache_key *key, size_t value_bytes, size_t *bytes)
{
    char *head = text_format("%s\n%zu", key->recipe, key->input_bytes);
    size_t head_bytes = head ? strlen(head) + 1 : 0;
    *bytes = head_bytes + key->input_bytes;
    char *spelt = head ? realloc(head, *bytes + value_bytes) : NULL;
    if (spelt)
        memcpy(spelt + head_bytes, key->input, key->input_bytes);
    else
        free(head);
    return spelt;
}

static char *entry_path(const char *key, size_t bytes)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_cache = cache && *cache;
    if (!has_cache && !(home && *home))
        return NULL;
    unsigned long hash = crc32_z(0, (const Bytef *)key, bytes);
    return text_format("%s%s/warpclock/tools/%02lu/%08lx-%zx", has_cache ? cache : home, has_cache ? "" : "/.cache",
                       hash % DISK_CACHE_FOLDERS, hash, bytes);
}

static char *read_entry(FILE *file, size_t *bytes)
{
    struct stat status;
    uint64_t length = 0;
    if (fstat(fileno(file), &status) != 0 || (uint64_t)status.st_size > DISK_CACHE_FOLDER_BYTES ||
        fread(&length, sizeof length, 1, file) != 1 || length / MOST_EXPANSION > (uint64_t)status.st_size)
        return NULL;
    Bytef *packed = malloc((size_t)status.st_size), *entry = malloc(length + 1);
    uLongf unpacked = length;
    bool is_whole = packed && entry &&
                    uncompress(entry, &unpacked, packed, fread(packed, 1, (size_t)status.st_size, file)) == Z_OK &&
                    unpacked == length;
    free(packed);
    if (!is_whole) {
        free(entry);
        return NULL;
    }
    entry[length] = '\0';
    *bytes = length;
    return (char *)entry;
}

char *disk_cache_get(const struct disk_cache_key *key, size_t *bytes)
{
    size_t key_bytes = 0, entry_bytes = 0;
    char *spelt = spell_key(key, 0, &key_bytes), *path = spelt ? entry_path(spelt, key_bytes) : NULL;
    FILE *file = path ? fopen(path, "re") : NULL;
    char *entry = file ? read_entry(file, &entry_bytes) : NULL;
    if (entry && entry_bytes >= key_bytes && memcmp(entry, spelt, key_bytes) == 0) {
        *bytes = entry_bytes - key_bytes;
        memmove(entry, entry + key_bytes, *bytes + 1);
        futimens(fileno(file), NULL); /* its time says when it was last used */
    } else {
        free(entry);
        entry = NULL;
    }
    if (file)
        fclose(file);
    free(path);
    free(spelt);
    return entry;
}

struct stored_file {
    uint64_t used_ns, bytes;
    char name[NAME_MAX + 1];
};

static int by_latest_use(const void *a, const void *b)
{
    return ORDER(((const struct stored_file *)b)->used_ns, ((const struct stored_file *)a)->used_ns);
}

/* A process that is reading an entry keeps its open file, so removing one needs no lock. */
static void trim_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    ARRAY(struct stored_file) files = {0};
    for (const struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), found->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
            continue;
        struct stored_file file = {(uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec,
                                   max_u64((uint64_t)status.st_size, (uint64_t)status.st_blocks * BLOCK_BYTES), ""};
        text_append(file.name, sizeof file.name, "%s", found->d_name);
        if (!array_push(&files, file))
            break;
    }
    array_sort(&files, by_latest_use);
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < files.count; i++) {
        total_bytes += files.items[i].bytes;
        if (total_bytes > DISK_CACHE_FOLDER_BYTES)
            unlinkat(dirfd(folder), files.items[i].name, 0);
    }
    array_free(&files);
    closedir(folder);
}

/* The folders are private, since they hold the user's code. */
static void write_entry(char *path, uint64_t length, const Bytef *packed, size_t packed_bytes)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    struct new_file file = {0};
    struct error ignored;
    if (new_file_begin(&file, path, &ignored)) {
        fwrite(&length, sizeof length, 1, file.stream);
        fwrite(packed, 1, packed_bytes, file.stream);
        new_file_commit(&file, &ignored);
    }
    new_file_free(&file);
    *strrchr(path, '/') = '\0';
    trim_folder(path);
}

void disk_cache_put(const struct disk_cache_key *key, const void *value, size_t bytes)
{
    size_t key_bytes = 0;
    char *entry = spell_key(key, bytes, &key_bytes), *path = entry ? entry_path(entry, key_bytes) : NULL;
    uLongf packed_bytes = compressBound(key_bytes + bytes);
    Bytef *packed = path ? malloc(packed_bytes) : NULL;
    if (packed) {
        memcpy(entry + key_bytes, value, bytes);
        if (compress2(packed, &packed_bytes, (const Bytef *)entry, key_bytes + bytes, Z_BEST_SPEED) == Z_OK &&
            packed_bytes <= DISK_CACHE_FOLDER_BYTES / 2)
            write_entry(path, key_bytes + bytes, packed, packed_bytes);
    }
    free(packed);
    free(path);
    free(entry);
}
