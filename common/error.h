/* Errors are returned, never printed: a function that can fail takes a `struct error` and returns false or NULL. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

enum { ERROR_MESSAGE_BYTES = 2048 };

struct error {
    char message[ERROR_MESSAGE_BYTES]; /* the place, the cause and the remedy, with no final newline */
};

void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Macros, so that the compiler and the linter see the `false` of `return fail(error, ...)`. */
#define fail(error, ...) (error_set((error), __VA_ARGS__), false)
#define fail_out_of_memory(error) fail((error), "out of memory; close other programs or use a smaller input")

#endif
