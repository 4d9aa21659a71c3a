#include "frontend/emulate/folder.h"

#include "common/text.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 4 };

bool folder_create(struct path *folder, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    struct path name = {""};
    text_append(name.text, sizeof name.text, "%s/warpclock-XXXXXX", parent);
    return (mkdtemp(name.text) && realpath(name.text, folder->text)) ||
           fail(error, "cannot write in %s: %s; set TMPDIR to a folder with room", parent, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const struct path *folder)
{
    nftw(folder->text, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

struct path folder_file(const struct path *folder, const char *name)
{
    struct path path = *folder;
    text_append(path.text, sizeof path.text, "/%s", name);
    return path;
}

bool folder_write(const struct path *folder, const char *name, const void *bytes, size_t count, struct error *error)
{
    FILE *file = fopen(folder_file(folder, name).text, "we");
    bool is_written = file && fwrite(bytes, 1, count, file) == count;
    is_written &= file && fclose(file) == 0;
    return is_written ||
           fail(error, "cannot write in %s: %s; set TMPDIR to a folder with room", folder->text, strerror(errno));
}

char *file_contents(const char *path, size_t *count, struct error *error)
{
    struct stat status;
    FILE *file = fopen(path, "re");
    char *bytes = file && fstat(fileno(file), &status) == 0 ? malloc((size_t)status.st_size + 1) : NULL;
    if (bytes) {
        *count = fread(bytes, 1, (size_t)status.st_size, file);
        bytes[*count] = '\0';
    }
    if (!bytes || ferror(file)) {
        error_set(error, "cannot read %s: %s; check its name and path", path, strerror(errno));
        free(bytes);
        bytes = NULL;
    }
    if (file)
        fclose(file);
    return bytes;
}
