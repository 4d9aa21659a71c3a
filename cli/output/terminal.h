/* Messages and progress on stderr, and text made safe for a terminal. */
#ifndef CLI_OUTPUT_TERMINAL_H
#define CLI_OUTPUT_TERMINAL_H

#include <stdbool.h>

/* Returns `pointer`, or ends the program with a message if it is NULL. For small allocations while printing. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

#define push_or_exit(array, ...) ((void)allocated(array_push((array), __VA_ARGS__) ? (array) : NULL))

/* text_escape, of control characters too. */
char *escape_text(const char *text);

/* Prints "warpclock: ..." and a newline on stderr, escaped, after clearing any progress line. */
void print_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints on stdout, escaped but for the format's own newlines and any at the very start. For sentences that hold users'
 * text. */
void print_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows "label 42%" a few times a second, if stderr is a terminal. A negative `done` shows the label alone. */
void progress_show(const char *label, double done);
void progress_clear(void);

#endif
