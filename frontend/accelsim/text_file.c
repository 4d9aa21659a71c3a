#include "frontend/accelsim/text_file.h"

#include "common/numbers.h"
#include "common/text.h"
#include "frontend/accelsim/tracez.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <lzma.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* A bulk copy may list an address for each byte of shared memory. */
enum { LINE_LIMIT_BYTES = 8 << 20, PIECE_BYTES = 1 << 20, INPUT_BYTES = 64 << 10 };
#define XZ_MEMORY_LIMIT_BYTES (128 * MIB) /* twice what xz -9 needs */

struct text_file {
    const char *path;
    struct tracez *tracez;
    gzFile input; /* passes on what is not gzip as it is */
    bool is_xz, is_used_up, repeats;
    lzma_stream xz;
    uint64_t line_number;
    char *line;
    size_t start, end; /* of the text not yet given out */
    uint8_t compressed[INPUT_BYTES];
    char text[LINE_LIMIT_BYTES + 1];
};

static bool fail_damaged(const struct text_file *file, struct error *error)
{
    return fail(error, "%s: the compressed data is damaged or cut short after line %" PRIu64 "; copy the file again",
                file->path, file->line_number);
}

static bool read_input(struct text_file *file, void *to, size_t room, size_t *bytes, struct error *error)
{
    int count = gzread(file->input, to, (unsigned)room), status;
    *bytes = count > 0 ? (size_t)count : 0;
    gzerror(file->input, &status);
    if (status == Z_ERRNO)
        return fail_to_read(error, file->path, errno);
    return count > 0 || status == Z_OK || fail_damaged(file, error);
}

static bool read_xz(struct text_file *file, size_t room, size_t *bytes, struct error *error)
{
    lzma_stream *xz = &file->xz;
    xz->next_out = (uint8_t *)file->text + file->end;
    xz->avail_out = room;
    lzma_ret status = LZMA_OK;
    while (status == LZMA_OK && xz->avail_out) {
        if (!xz->avail_in) {
            xz->next_in = file->compressed;
            if (!read_input(file, file->compressed, sizeof file->compressed, &xz->avail_in, error))
                return false;
        }
        status = lzma_code(xz, xz->avail_in ? LZMA_RUN : LZMA_FINISH);
    }
    *bytes = room - xz->avail_out;
    if (status == LZMA_MEMLIMIT_ERROR)
        return fail(error, "%s needs over 128 MiB to decompress; run 'xz -d' on it first", file->path);
    return status == LZMA_OK || status == LZMA_STREAM_END || fail_damaged(file, error);
}

static bool refill(struct text_file *file, struct error *error)
{
    file->end -= file->start;
    memmove(file->text, file->text + file->start, file->end);
    file->start = 0;
    size_t room = min_u64(LINE_LIMIT_BYTES - file->end, PIECE_BYTES), bytes;
    if (!room)
        return fail(error, "%s:%" PRIu64 ": a line of over 8 MiB; give an Accel-Sim text trace", file->path,
                    file->line_number + 1);
    if (!(file->tracez  ? tracez_read(file->tracez, file->text + file->end, room, &bytes, error)
          : file->is_xz ? read_xz(file, room, &bytes, error)
                        : read_input(file, file->text + file->end, room, &bytes, error)))
        return false;
    file->end += bytes;
    file->is_used_up = bytes == 0 || (file->is_xz && bytes < room);
    return true;
}

static bool start_reading(struct text_file *file, struct error *error)
{
    static const uint8_t xz_magic[] = {0xfd, '7', 'z', 'X', 'Z', 0};
    if (!(file->input = gzopen(file->path, "rbe")))
        return fail_to_read(error, file->path, errno);
    size_t bytes;
    if (!read_input(file, file->compressed, sizeof file->compressed, &bytes, error))
        return false;
    file->is_xz = bytes >= sizeof xz_magic && !memcmp(file->compressed, xz_magic, sizeof xz_magic);
    if (!file->is_xz) {
        memcpy(file->text, file->compressed, bytes);
        file->end = bytes;
        return true;
    }
    if (lzma_stream_decoder(&file->xz, XZ_MEMORY_LIMIT_BYTES, LZMA_CONCATENATED) != LZMA_OK)
        return fail_out_of_memory(error);
    file->xz.next_in = file->compressed;
    file->xz.avail_in = bytes;
    return true;
}

struct text_file *text_file_open(const char *path, struct error *error)
{
    struct text_file *file = calloc(1, sizeof *file);
    if (!file) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    file->path = path;
    if (text_ends_with(path, ".tracez") ? (file->tracez = tracez_open(path, error)) != NULL
                                        : start_reading(file, error))
        return file;
    text_file_close(file);
    return NULL;
}

void text_file_close(struct text_file *file)
{
    if (!file)
        return;
    if (file->input)
        gzclose(file->input);
    tracez_close(file->tracez);
    lzma_end(&file->xz);
    free(file);
}

static char *trimmed(char *start, char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    start += text_mark_bytes(start);
    return start + strspn(start, " \t");
}

static bool read_line(struct text_file *file, struct error *error)
{
    char *end;
    while (!(end = memchr(file->text + file->start, '\n', file->end - file->start)) && !file->is_used_up)
        if (!refill(file, error))
            return false;
    char *start = file->text + file->start;
    file->line = NULL;
    if (file->start == file->end)
        return true;
    file->start = end ? (size_t)(end + 1 - file->text) : file->end;
    end = end ? end : file->text + file->end;
    file->line_number++;
    if (memchr(start, '\0', (size_t)(end - start)))
        return fail_in(
            file, error,
            "this is not plain text; a .tracez file must have that ending, and UTF-16 must be saved as UTF-8");
    file->line = trimmed(start, end);
    return file->line_number > 1 || !strchr(file->line, '\r') ||
           fail_in(file, error, "lines end with a lone CR; save the file with LF or CRLF");
}

bool text_file_next(struct text_file *file, char **line, struct error *error)
{
    for (bool has_line = file->repeats; !has_line; has_line = !file->line || *file->line)
        if (!read_line(file, error))
            return false;
    file->repeats = false;
    *line = file->line;
    return true;
}

void text_file_unread(struct text_file *file)
{
    file->repeats = true;
}

const char *text_file_path(const struct text_file *file)
{
    return file->path;
}

uint64_t text_file_line_number(const struct text_file *file)
{
    return file->line_number;
}

void text_file_blame(const struct text_file *file, struct error *error, const char *format, ...)
{
    char cause[ERROR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(error, "%s:%" PRIu64 ": %s", file->path, file->line_number, cause);
}
