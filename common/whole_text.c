#include "common/whole_text.h"

#include "common/array.h"
#include "common/numbers.h"
#include "common/text.h"
#include "common/units.h"

#include <errno.h>
#include <stdio.h>

enum { READ_BYTES = 64 * KIB };

struct bytes {
    char *items;
    size_t count, capacity;
};

/* Stops soon after the limit, and leaves a terminator. */
static bool read_stream(FILE *stream, const char *path, size_t max_bytes, struct bytes *read, struct error *error)
{
    do {
        if (!array_reserve(read, read->count + READ_BYTES + 1))
            return fail_out_of_memory(error);
        read->count += fread(read->items + read->count, 1, READ_BYTES, stream);
        if (ferror(stream))
            return fail_to_read(error, path, errno);
    } while (!feof(stream) && read->count <= max_bytes);
    read->items[read->count] = '\0';
    return true;
}

static bool check_text(const struct bytes *read, const char *path, size_t max_bytes, const char *kind,
                       struct error *error)
{
    if (strlen(read->items) != read->count)
        return fail(error, "%s is not UTF-8 text; give %s that was saved as UTF-8", path, kind);
    return read->count <= max_bytes || fail(error, "%s is over %s, too large for %s; check the path, or split the file",
                                            path, format_quantity((double)max_bytes, DIMENSION_BYTES).text, kind);
}

bool whole_text_read(const char *path, size_t max_bytes, const char *kind, char **text, struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_to_read(error, path, errno);
    struct bytes read = {0};
    bool is_read =
        read_stream(stream, path, max_bytes, &read, error) && check_text(&read, path, max_bytes, kind, error);
    fclose(stream);
    if (!is_read) {
        array_free(&read);
        return false;
    }
    size_t skipped = text_mark_bytes(read.items);
    *text = memmove(read.items, read.items + skipped, read.count + 1 - skipped);
    return true;
}
