/* Starting, locking, errors, and messages to `warpclock`. */
#include "frontend/emulate/runtime/runtime.h"

#include "frontend/emulate/runtime/device_printf.h"
#include "frontend/emulate/runtime/failure.h"
#include "frontend/emulate/runtime/system_calls.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_REFUSAL_NOTES = 8 };

struct runtime runtime = {.channel = -1};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static const char *current_call;
static double host_time_us, left_at_us;
static _Thread_local cudaError_t last_error;

void runtime_send(enum message_kind kind, const void *payload, size_t bytes)
{
    struct message_header header = {kind, (uint32_t)bytes};
    if (!channel_send(runtime.channel, &header, sizeof header) || !channel_send(runtime.channel, payload, bytes))
        _exit(EXIT_FAILURE);
}

void runtime_receive(void *answer, size_t bytes)
{
    if (channel_receive(runtime.channel, answer, bytes))
        return;
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static void send_text(enum message_kind kind, const char *format, va_list arguments)
{
    char text[ERROR_MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    runtime_send(kind, text, strlen(text));
}

void runtime_stop(const char *format, ...)
{
    device_output_flush();
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    send_text(MESSAGE_FAILURE, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void runtime_unsupported(const char *what)
{
    runtime_stop("the program uses %s, which is not emulated; trace it on a GPU with `warpclock capture`", what);
}

void runtime_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(MESSAGE_NOTE, format, arguments);
    va_end(arguments);
    char is_shown;
    runtime_receive(&is_shown, 1);
}

void *must_have(void *pointer)
{
    if (!pointer)
        runtime_stop("out of memory; close other programs or use a smaller input");
    return pointer;
}

static bool is_on_device_only(uint64_t address)
{
    const struct machine_region *region = machine_find_region(runtime.machine, address);
    return region && (uintptr_t)region->data != region->address;
}

/* Adds the cause to a crash that students meet often. Any other crash happens again, unhandled. */
static void explain_crash(int signal_number, siginfo_t *details, void *context)
{
    (void)context;
    uint64_t address = (uintptr_t)details->si_addr;
    if (is_on_device_only(address))
        runtime_stop("host code touched device memory at 0x%" PRIx64
                     "; copy it with cudaMemcpy, or allocate it with cudaMallocManaged",
                     address);
    if (is_on_device_only(address + sizeof(size_t))) /* the C library looks for a block's size just before it */
        runtime_stop("host code gave device memory to free() or delete; release it with cudaFree");
    raise(signal_number);
}

static void watch_for_crashes(void)
{
    struct sigaction before, action = {.sa_sigaction = explain_crash, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    if (sigaction(SIGSEGV, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGSEGV, &action, NULL);
}

/* A child of fork() shares the trace's file but not the writer's state, so it must start anew, and is refused then. */
static void forget_in_child(void)
{
    runtime.machine = NULL;
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void start(void)
{
    const char *channel = getenv(CHANNEL_VARIABLE);
    runtime.channel = channel ? (int)strtol(channel, NULL, 10) : -1;
    fcntl(runtime.channel, F_SETFD, FD_CLOEXEC);
    runtime_send(MESSAGE_HELLO, "", 0);
    runtime_receive(&runtime.settings, sizeof runtime.settings);
    if (!runtime.settings.part_path[0])
        runtime_unsupported("CUDA in a second process");
    struct error error;
    const struct arch *arch = &runtime.settings.arch;
    struct machine_options options = {.sm_count = arch->sm.count,
                                      .instruction_limit = runtime.settings.instruction_limit,
                                      .on_system_call = answer_system_call};
    runtime.writer = trace_writer_create_part(runtime.settings.part_path, &error);
    if (!runtime.writer || !trace_writer_set_device(runtime.writer, arch->title, &error) ||
        !trace_writer_set_sm_count(runtime.writer, arch->sm.count, &error) ||
        !(runtime.machine = machine_create(&options, &error)))
        runtime_stop("%s", error.message);
    watch_for_crashes();
    pthread_atfork(NULL, NULL, forget_in_child);
    atexit(device_output_flush);
}

void runtime_lock(void)
{
    pthread_mutex_lock(&lock);
}

void runtime_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

double runtime_host_time_us(void)
{
    return host_time_us;
}

const char *runtime_enter(const char *call)
{
    runtime_lock();
    if (!current_call)
        host_time_us += now_us() - left_at_us;
    if (!runtime.machine)
        start();
    const char *outer_call = current_call;
    current_call = outer_call ? outer_call : call;
    return outer_call;
}

cudaError_t runtime_admit(bool needs_device)
{
    if (runtime.is_in_host_function)
        return refuse(cudaErrorNotPermitted, "a host function or a stream's callback must not call CUDA");
    return needs_device ? failure_if_revealed() : cudaSuccess;
}

void runtime_leave(const char *const *outer_call)
{
    current_call = *outer_call;
    if (!current_call)
        left_at_us = now_us();
    runtime_unlock();
}

cudaError_t refuse(cudaError_t status, const char *format, ...)
{
    static struct error previous;
    static unsigned note_count;
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    if (note_count < MAX_REFUSAL_NOTES && strcmp(cause.message, previous.message) != 0) {
        note_count++;
        runtime_note("%s failed with %s: %s%s", strstr(current_call, "LaunchKernel") ? "a launch" : current_call,
                     cudaGetErrorName(status), cause.message,
                     note_count == MAX_REFUSAL_NOTES ? " (later failures are not shown)" : "");
    }
    previous = cause;
    return last_error = status;
}

cudaError_t refuse_quietly(cudaError_t status)
{
    return last_error = status;
}

cudaError_t check_flags(unsigned flags, unsigned known_flags)
{
    return flags & ~known_flags ? refuse(cudaErrorInvalidValue, "it has no flag 0x%x", flags & ~known_flags)
                                : cudaSuccess;
}

cudaError_t check_range(const char *what, int value, int least, int most)
{
    if (value < least || value > most)
        return refuse(cudaErrorInvalidValue, "%s is from %d to %d, not %d", what, least, most, value);
    return cudaSuccess;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t status = last_error;
    last_error = cudaSuccess;
    return status;
}
