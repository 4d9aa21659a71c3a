/* Reads lines from a file that is plain, gzip or xz, whatever its name says; or from one that is named .tracez. */
#ifndef FRONTEND_ACCELSIM_TEXT_FILE_H
#define FRONTEND_ACCELSIM_TEXT_FILE_H

#include "common/error.h"

#include <stdint.h>

struct text_file;

/* `path` must outlive the file. */
struct text_file *text_file_open(const char *path, struct error *error);
void text_file_close(struct text_file *file);

/* Gives the next line that is not blank, without the spaces around it, or NULL at the end. It lasts until the next
 * call. */
bool text_file_next(struct text_file *file, char **line, struct error *error);

/* Makes the next call give the last line again. */
void text_file_unread(struct text_file *file);

const char *text_file_path(const struct text_file *file);
uint64_t text_file_line_number(const struct text_file *file);

/* Sets an error that starts with the path and the line. */
void text_file_blame(const struct text_file *file, struct error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define fail_in(file, error, ...) (text_file_blame((file), (error), __VA_ARGS__), false)

#endif
