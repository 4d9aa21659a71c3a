#include "cli/output/terminal.h"

#include "common/array.h"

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

/* Characters that reorder or break a line, or that cannot be seen, so that a name could pass for another. */
static bool is_deceptive(unsigned code)
{
    static const unsigned ranges[][2] = {
        {0x0080, 0x009f},   /* C1 controls */
        {0x061c, 0x061c},   /* the Arabic letter mark */
        {0x200b, 0x200b},   /* a space of no width */
        {0x200e, 0x200f},   /* left-to-right and right-to-left marks */
        {0x2028, 0x202e},   /* line and paragraph separators; embeddings and overrides of direction */
        {0x2060, 0x206f},   /* invisible operators, isolates of direction, and old controls of shaping */
        {0xfeff, 0xfeff},   /* a byte-order mark */
        {0xfff9, 0xfffb},   /* annotations between lines */
        {0xe0000, 0xe007f}, /* tags */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return false;
}

/* The bytes of the UTF-8 character at `text`, or 0 if it is malformed. */
static size_t decode_character(const unsigned char *text, unsigned *code)
{
    static const unsigned least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (text[0] < 0x80)
        return 1;
    size_t bytes = (size_t)__builtin_clz(~((unsigned)text[0] << 24));
    if (bytes < 2 || bytes > 4)
        return 0;
    *code &= 0x7fU >> bytes;
    for (size_t i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= least_code[bytes] && *code <= 0x10ffff && !is_surrogate ? bytes : 0;
}

static char *escape(const char *text, bool keeps_ascii_controls)
{
    char *escaped = allocated(malloc(ESCAPE_BYTES * strlen(text) + 1)), *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code;
        size_t bytes = decode_character(at, &code);
        bool is_control = code < ' ' || code == 0x7f;
        if (!bytes || (is_control && !keeps_ascii_controls)) {
            end += snprintf(end, ESCAPE_BYTES + 1, "\\x%02x", *at++);
            continue;
        }
        if (is_deceptive(code))
            end += snprintf(end, ESCAPE_BYTES * bytes + 1, "<U+%04X>", code);
        else
            end = mempcpy(end, at, bytes);
        at += bytes;
    }
    *end = '\0';
    return escaped;
}

char *escape_text(const char *text)
{
    return escape(text, false);
}

char *escape_bad_utf8(const char *text)
{
    return escape(text, true);
}

/* What the first `format_bytes` of a format give. A new string. */
__attribute__((format(printf, 1, 0))) static char *format_start(const char *format, size_t format_bytes,
                                                                va_list arguments)
{
    char *start = allocated(strndup(format, format_bytes)), *text;
    va_list copy;
    va_copy(copy, arguments);
    int length = vasprintf(&text, start, copy);
    va_end(copy);
    free(start);
    return allocated(length < 0 ? NULL : text);
}

/* Goes through the format a line at a time, so that a newline in a name is escaped and cannot forge a line. */
__attribute__((format(printf, 2, 0))) static void print_escaped(FILE *stream, const char *format, va_list arguments)
{
    size_t printed_bytes = 0;
    for (const char *end = format; *end;) {
        end += strcspn(end, "\n");
        char *text = format_start(format, (size_t)(end - format), arguments);
        size_t gap_bytes = printed_bytes ? 0 : strspn(text, "\n");
        char *escaped = escape_text(text + printed_bytes + gap_bytes);
        fprintf(stream, "%.*s%s%s", (int)gap_bytes, text, escaped, *end ? "\n" : "");
        printed_bytes = strlen(text) + 1;
        end += *end != '\0';
        free(escaped);
        free(text);
    }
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
