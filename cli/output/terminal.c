#include "cli/output/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ESCAPE_BYTES = 4, PROGRESS_LABEL_COLUMNS = 64 };
static const double PROGRESS_INTERVAL_S = 0.2;

static double next_progress_s;
static bool is_progress_shown;

void *allocated(void *pointer)
{
    if (!pointer) {
        fputs("warpclock: out of memory; close other programs or use a smaller input\n", stderr);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

/* The bytes of the UTF-8 character at `text`, or 0 if it is malformed or one of the C1 controls. */
static size_t character_bytes(const unsigned char *text)
{
    static const unsigned least_code[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    size_t bytes = (size_t)__builtin_clz(~((unsigned)text[0] << 24));
    if (bytes < 2 || bytes > 4)
        return 0;
    unsigned code = text[0] & (0x7fU >> bytes);
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least_code[bytes] && code <= 0x10ffff && !is_surrogate ? bytes : 0;
}

enum kept_controls { KEEP_NONE, KEEP_NEWLINES, KEEP_ALL };

static char *escape(const char *text, enum kept_controls kept)
{
    char *escaped = allocated(malloc(ESCAPE_BYTES * strlen(text) + 1)), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t bytes = character_bytes(at);
        bool is_control = *at < ' ' || *at == 0x7f;
        bool is_kept = kept == KEEP_ALL || (kept == KEEP_NEWLINES && *at == '\n');
        if (bytes && (!is_control || is_kept)) {
            end = mempcpy(end, at, bytes);
            at += bytes;
        } else {
            end += snprintf(end, ESCAPE_BYTES + 1, "\\x%02x", *at++);
        }
    }
    *end = '\0';
    return escaped;
}

char *escape_text(const char *text)
{
    return escape(text, KEEP_NONE);
}

char *escape_bad_utf8(const char *text)
{
    return escape(text, KEEP_ALL);
}

__attribute__((format(printf, 2, 0))) static void print_escaped(FILE *stream, const char *format, va_list arguments)
{
    char *text;
    char *escaped = escape(allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text), KEEP_NEWLINES);
    fputs(escaped, stream);
    free(escaped);
    free(text);
}

void print_message(const char *format, ...)
{
    progress_clear();
    fputs("warpclock: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    print_escaped(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void print_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(stdout, format, arguments);
    va_end(arguments);
}

void progress_show(const char *label, double done)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double now_s = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    if (now_s < next_progress_s)
        return;
    next_progress_s = now_s + PROGRESS_INTERVAL_S;
    if (!isatty(STDERR_FILENO))
        return;
    char *escaped = escape_text(label);
    fprintf(stderr, "\r\033[K%.*s", PROGRESS_LABEL_COLUMNS, escaped);
    if (done >= 0)
        fprintf(stderr, " %3.0f%%", 100 * done);
    free(escaped);
    is_progress_shown = true;
}

void progress_clear(void)
{
    if (is_progress_shown)
        fputs("\r\033[K", stderr);
    is_progress_shown = false;
}
