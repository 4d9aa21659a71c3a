#include "cli/output/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return !strcmp(a, b);
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool check_apart(const char *option, const char *output, const char *other, struct error *error)
{
    return !output || !other || !are_one_file(output, other) ||
           fail(error, "--%s would overwrite %s, which this command also uses; give it another name", option, other);
}

bool copy_file(const char *from, struct new_file *to, struct error *error)
{
    char buffer[64 << 10];
    FILE *source = fopen(from, "rbe");
    for (size_t bytes; source && (bytes = fread(buffer, 1, sizeof buffer, source));)
        fwrite(buffer, 1, bytes, to->stream);
    bool is_read = (source && !ferror(source)) ||
                   fail(error, "cannot read back what goes in %s: %s; try again", to->path, strerror(errno));
    if (source)
        fclose(source);
    return is_read && new_file_commit(to, error);
}
