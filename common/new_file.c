#include "common/new_file.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000 };

static bool create_at(struct new_file *file, const char *name)
{
    file->stream = fopen(name, "wxe");
    return file->stream != NULL;
}

static bool link_at(struct new_file *file, const char *name)
{
    char open_path[32];
    snprintf(open_path, sizeof open_path, "/proc/self/fd/%d", fileno(file->stream));
    return linkat(AT_FDCWD, open_path, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

/* Not mkstemp, whose files only their owner may read. */
static bool take_temporary_name(struct new_file *file, bool (*take)(struct new_file *, const char *name))
{
    errno = EEXIST;
    for (unsigned attempt = 0; !file->temporary_path && errno == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        char *name = text_format("%s.%d-%u.partial", file->path, (int)getpid(), attempt);
        if (name && take(file, name))
            file->temporary_path = name;
        else
            free(name);
    }
    return file->temporary_path != NULL;
}

/* A file with no name leaves nothing behind after a kill, but not every file system has them. */
static void open_beside(struct new_file *file)
{
    char *folder = text_format("%.*s.", (int)(path_base_name(file->path) - file->path), file->path);
    bool can_link = folder && access("/proc/self/fd", X_OK) == 0;
    int descriptor = can_link ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    free(folder);
    file->is_nameless = descriptor >= 0;
    if (!file->is_nameless)
        take_temporary_name(file, create_at);
    else if (!(file->stream = fdopen(descriptor, "w")))
        close(descriptor);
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
    if (!file->stream)
        return fail_to_write(error, path, errno);
    if (exists && !is_special)
        fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS); /* where the file system has permissions */
    return true;
}

bool new_file_close(struct new_file *file, struct error *error)
{
    if (!file->stream)
        return true;
    bool is_written =
        !fflush(file->stream) && !ferror(file->stream) && (!file->is_nameless || take_temporary_name(file, link_at));
    is_written &= !fclose(file->stream);
    file->stream = NULL;
    return is_written || fail_to_write(error, file->path, errno ? errno : EIO);
}

bool new_file_commit(struct new_file *file, struct error *error)
{
    if (!new_file_close(file, error))
        return false;
    if (file->temporary_path && rename(file->temporary_path, file->path) != 0)
        return fail_to_write(error, file->path, errno);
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

int spill_file_open(const char *path)
{
    char *name = text_format("%s.XXXXXX", path);
    int descriptor = name ? mkostemp(name, O_CLOEXEC) : -1;
    if (descriptor >= 0)
        unlink(name);
    free(name);
    return descriptor;
}
