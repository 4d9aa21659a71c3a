/* The cache of slow tools' results. */
#include "common/disk_cache.h"
#include "common/text.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct disk_cache_key KEY = {"tool 1", "input", 5};

static bool gives(const struct disk_cache_key *key, const char *wanted)
{
    size_t bytes = 0;
    char *value = disk_cache_get(key, &bytes);
    bool is_so = wanted ? value && bytes == strlen(wanted) && strcmp(value, wanted) == 0 : !value;
    free(value);
    return is_so;
}

/* Starts a cache that holds KEY alone, and gives that entry's path. */
static char *start_cache(const char *name)
{
    setenv("XDG_CACHE_HOME", scratch_path(name), true);
    disk_cache_put(&KEY, "value", 5);
    char *pattern = text_format("%s/warpclock/tools/*/*", scratch_path(name));
    glob_t found;
    CU_ASSERT_EQUAL_FATAL(glob(pattern, 0, NULL, &found), 0);
    char *path = strdup(found.gl_pathv[0]);
    globfree(&found);
    free(pattern);
    return path;
}

TEST(an_entry_is_found_only_by_its_own_recipe_and_input)
{
    free(start_cache("keys"));
    CU_ASSERT(gives(&KEY, "value"));
    CU_ASSERT(gives(&(struct disk_cache_key){"tool 2", "input", 5}, NULL));
    CU_ASSERT(gives(&(struct disk_cache_key){"tool 1", "Input", 5}, NULL));
    CU_ASSERT(gives(&(struct disk_cache_key){"tool 1", "input", 4}, NULL));
}

TEST(an_entry_that_is_cut_short_or_has_a_changed_byte_is_absent_until_it_is_stored_again)
{
    char *path = start_cache("damage");
    struct stat status;
    stat(path, &status);
    for (off_t at = 0; at < status.st_size; at++) {
        int file = open(path, O_RDWR);
        char byte = 0;
        CU_ASSERT(pread(file, &byte, 1, at) == 1 && pwrite(file, &(char){(char)~byte}, 1, at) == 1);
        CU_ASSERT(gives(&KEY, NULL));
        CU_ASSERT(pwrite(file, &byte, 1, at) == 1 && ftruncate(file, at) == 0 && gives(&KEY, NULL));
        close(file);
        disk_cache_put(&KEY, "value", 5);
        CU_ASSERT(gives(&KEY, "value"));
    }
    free(path);
}

TEST(a_full_folder_loses_the_entry_that_was_used_longest_ago)
{
    char *path = start_cache("full"), *others[2];
    for (int i = 0; i < 2; i++) {
        others[i] = text_format("%s-%d", path, i);
        int file = creat(others[i], S_IRWXU);
        CU_ASSERT(ftruncate(file, DISK_CACHE_FOLDER_BYTES / 2) == 0);
        futimens(file, (struct timespec[]){{i, 0}, {i, 0}});
        close(file);
    }
    disk_cache_put(&KEY, "newer", 5);
    CU_ASSERT(gives(&KEY, "newer") && access(others[0], F_OK) != 0 && access(others[1], F_OK) == 0);
    free(others[0]);
    free(others[1]);
    free(path);
}

TEST(a_cache_that_cannot_be_written_holds_nothing)
{
    setenv("XDG_CACHE_HOME", scratch_file("no folder", ""), true);
    disk_cache_put(&KEY, "value", 5);
    CU_ASSERT(gives(&KEY, NULL));
    setenv("XDG_CACHE_HOME", scratch_path("for later tests"), true);
}
