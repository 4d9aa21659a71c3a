#include "common/new_file.h"

#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000 };

static bool fail_to_write(const char *path, struct error *error)
{
    return fail(error, "cannot write %s: %s; check the folder and its free space", path, strerror(errno ? errno : EIO));
}

/* Not mkstemp, whose files only their owner may read. */
static void open_beside(struct new_file *file)
{
    errno = EEXIST;
    for (unsigned attempt = 0; !file->stream && errno == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        char *name = text_format("%s.%d-%u.partial", file->path, (int)getpid(), attempt);
        file->stream = name ? fopen(name, "wxe") : NULL;
        if (file->stream)
            file->temporary_path = name;
        else
            free(name);
    }
}

bool new_file_begin(struct new_file *file, const char *path, struct error *error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0, is_special = exists && !S_ISREG(status.st_mode);
    file->path = exists && !is_special ? realpath(path, NULL) : strdup(path); /* a link stays a link */
    if (file->path && is_special)
        file->stream = fopen(path, "we");
    else if (file->path)
        open_beside(file);
    return file->stream || fail_to_write(path, error);
}

bool new_file_close(struct new_file *file, struct error *error)
{
    if (!file->stream)
        return true;
    bool is_written = !fflush(file->stream) && !ferror(file->stream);
    is_written &= !fclose(file->stream);
    file->stream = NULL;
    return is_written || fail_to_write(file->path, error);
}

bool new_file_commit(struct new_file *file, struct error *error)
{
    if (!new_file_close(file, error))
        return false;
    if (file->temporary_path && rename(file->temporary_path, file->path) != 0)
        return fail_to_write(file->path, error);
    free(file->temporary_path);
    file->temporary_path = NULL;
    return true;
}

void new_file_free(struct new_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->temporary_path);
    free(file->path);
    *file = (struct new_file){0};
}
