#include "cli/output/terminal.h"

#include "common/escape.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PROGRESS_LABEL_COLUMNS = 64 };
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

char *escape_text(const char *text)
{
    return allocated(text_escape(text, false));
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
    if (is_progress_shown) {
        fputs("\r\033[K", stderr);
        next_progress_s = 0;
    }
    is_progress_shown = false;
}
