#include "tests/support/scratch.h"

#include "common/array.h"

#include <ftw.h>
#include <stdio.h>

enum { OPEN_FOLDERS = 8 };

static char *folder;
static ARRAY(char *) paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    const char *temporary = getenv("TMPDIR");
    if (!folder && (asprintf(&folder, "%s/warpclock-test-XXXXXX", temporary ? temporary : P_tmpdir) < 0 ||
                    !mkdtemp(folder) || atexit(remove_folder) != 0))
        abort();
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0 || !array_push(&paths, path))
        abort();
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        abort();
    return path;
}
