/* The stand-in CUDA runtime, which is loaded into the user's program. It does all work at once, in the order of the
 * calls, and leaves streams and events to the trace. One lock serves the program's threads in turn. */
#ifndef FRONTEND_EMULATE_RUNTIME_RUNTIME_H
#define FRONTEND_EMULATE_RUNTIME_RUNTIME_H

#include "common/array.h"
#include "common/numbers.h"
#include "frontend/emulate/machine/machine.h"
#include "frontend/emulate/protocol.h"
#include "frontend/host/order.h"

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#define EXPORTED __attribute__((visibility("default")))

struct runtime {
    struct runtime_settings settings;
    struct machine *machine;
    struct trace_writer *writer;
    struct order order;
    int channel;
    bool is_in_host_function;
};

extern struct runtime runtime;

#define RETURN_IF_REFUSED(check)       \
    do {                               \
        cudaError_t refusal = (check); \
        if (refusal != cudaSuccess)    \
            return refusal;            \
    } while (0)

/* The first statement of an entry point: starts the runtime if need be, and holds the lock until the function ends.
 * Nearly all calls are refused inside a host function and, if they need the device, after a kernel has failed. */
#define RUNTIME_ENTRY __attribute__((cleanup(runtime_leave), unused)) const char *outer_call = runtime_enter(__func__)
#define RUNTIME_CALL_WITHOUT_DEVICE \
    RUNTIME_ENTRY;                  \
    RETURN_IF_REFUSED(runtime_admit(false))
#define RUNTIME_CALL \
    RUNTIME_ENTRY;   \
    RETURN_IF_REFUSED(runtime_admit(true))
const char *runtime_enter(const char *call);
cudaError_t runtime_admit(bool needs_device);
void runtime_leave(const char *const *outer_call);

/* During a call: how long the program has run outside the runtime, from some fixed moment on. */
double runtime_host_time_us(void);

void runtime_lock(void);
void runtime_unlock(void);

/* Makes `status` the thread's last error and returns it. Many programs never look, so the user gets the cause. */
cudaError_t refuse(cudaError_t status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define refuse_null() refuse(cudaErrorInvalidValue, "a pointer that it needs is null")
/* The same with no cause, for an error that the user hears of otherwise. */
cudaError_t refuse_quietly(cudaError_t status);

/* These refuse with cudaErrorInvalidValue. */
cudaError_t check_flags(unsigned flags, unsigned known_flags);
cudaError_t check_range(const char *what, int value, int least, int most);

/* Stores a result through a pointer that the program gave. */
#define answer(pointer, value) ((pointer) ? (*(pointer) = (value), cudaSuccess) : refuse_null())

/* Ends the program, and tells the user why. */
_Noreturn void runtime_stop(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void runtime_unsupported(const char *what);
void runtime_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The first time that this line of the runtime is reached. */
#define runtime_note_once(...)         \
    do {                               \
        static bool has_told;          \
        if (!has_told)                 \
            runtime_note(__VA_ARGS__); \
        has_told = true;               \
    } while (0)
void runtime_send(enum message_kind kind, const void *payload, size_t bytes);
void runtime_receive(void *answer, size_t bytes);

/* The program cannot go on without the runtime's own memory, so these stop it. */
void *must_have(void *pointer) __attribute__((returns_nonnull));
#define must_push(array, ...) (array_push((array), __VA_ARGS__) ? (void)0 : (void)must_have(NULL))

static inline void *as_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): CUDA passes device addresses as pointers
}

#endif
