/* Errors are returned, never printed: a function that can fail takes a `struct error` and returns false or NULL. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>
#include <string.h>

enum { ERROR_MESSAGE_BYTES = 2048 };

struct error {
    char message[ERROR_MESSAGE_BYTES]; /* the place, the cause and the remedy, with no final newline */
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts a place and a colon before the message. */
void error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Macros, so that the compiler and the linter see the `false` of `return fail(error, ...)`. */
#define fail(error, ...) (error_set((error), __VA_ARGS__), false)
#define fail_within(error, ...) (error_prefix((error), __VA_ARGS__), false)
#define fail_to_read(error, path, number) fail((error), "cannot read %s: %s; check the path", (path), strerror(number))
#define fail_to_write(error, path, number) \
    fail((error), "cannot write %s: %s; choose a writable folder with enough free space", (path), strerror(number))
#define fail_out_of_memory(error) fail((error), "out of memory; close other programs or use a smaller input")

#endif
