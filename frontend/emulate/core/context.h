/* The virtual GPU's one context, and its messages to `warpclock`. The core is loaded into the user's program, below a
 * stand-in for one of CUDA's APIs. It does all work at once, in the order of the calls, and leaves streams and events
 * to the trace. One lock serves the program's threads in turn. */
#ifndef FRONTEND_EMULATE_CORE_CONTEXT_H
#define FRONTEND_EMULATE_CORE_CONTEXT_H

#include "common/array.h"
#include "common/numbers.h"
#include "frontend/emulate/machine/machine.h"
#include "frontend/emulate/protocol.h"
#include "frontend/host/order.h"

#include <pthread.h>
#include <stdio.h>

struct context {
    struct runtime_settings settings;
    struct machine *machine;
    struct trace_writer *writer; /* NULL until the program first needs the device */
    struct order order;
    int channel;
    pthread_mutex_t lock;
    double host_time_us;        /* how long the program has run outside CUDA, from some fixed moment on */
    uint64_t system_call_count; /* of all kernels so far */
    bool is_initialized;        /* by cuInit, or by any call of the runtime */
    bool is_forked;             /* from a process that had used the device */
    bool is_in_host_function;
};

extern struct context core;

void core_lock(void);
void core_unlock(void);

/* Ends the program, and tells the user why. */
_Noreturn void core_stop(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void core_unsupported(const char *what);
void core_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The first time that this line is reached. */
#define core_note_once(...)         \
    do {                            \
        static bool has_told;       \
        if (!has_told)              \
            core_note(__VA_ARGS__); \
        has_told = true;            \
    } while (0)
void core_send(enum message_kind kind, const void *payload, size_t bytes);
void core_receive(void *answer, size_t bytes);

/* Where kernels print. As on a GPU, the text is held back until the host next waits for the device, which flushes it.
 */
FILE *device_output(void);
void device_output_flush(void);
void device_output_discard(void);

/* The program cannot go on without the core's own memory, so these stop it. */
void *must_have(void *pointer) __attribute__((returns_nonnull));
#define must_push(array, ...) (array_push((array), __VA_ARGS__) ? (void)0 : (void)must_have(NULL))

static inline void *as_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): CUDA passes device addresses as pointers
}

#endif
