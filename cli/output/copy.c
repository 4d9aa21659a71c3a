#include "cli/output/copy.h"

#include <errno.h>
#include <string.h>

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
