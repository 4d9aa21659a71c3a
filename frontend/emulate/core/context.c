#include "frontend/emulate/core/context.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

struct context core = {.channel = -1, .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static FILE *held;
static char *held_text;
static size_t held_bytes;

void core_lock(void)
{
    pthread_mutex_lock(&core.lock);
}

void core_unlock(void)
{
    pthread_mutex_unlock(&core.lock);
}

void core_send(enum message_kind kind, const void *payload, size_t bytes)
{
    struct message_header header = {kind, (uint32_t)bytes};
    if (!channel_send(core.channel, &header, sizeof header) || !channel_send(core.channel, payload, bytes))
        _exit(EXIT_FAILURE);
}

void core_receive(void *answer, size_t bytes)
{
    if (channel_receive(core.channel, answer, bytes))
        return;
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

static void send_text(enum message_kind kind, const char *format, va_list arguments)
{
    char text[ERROR_MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    core_send(kind, text, strlen(text));
}

void core_stop(const char *format, ...)
{
    device_output_flush();
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    send_text(MESSAGE_FAILURE, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void core_unsupported(const char *what)
{
    core_stop("the program uses %s, which is not emulated; trace it on a GPU with `warpclock capture`", what);
}

void core_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(MESSAGE_NOTE, format, arguments);
    va_end(arguments);
    char is_shown;
    core_receive(&is_shown, 1);
}

void *must_have(void *pointer)
{
    if (!pointer)
        core_stop("out of memory; close other programs or use a smaller input");
    return pointer;
}

FILE *device_output(void)
{
    if (!held)
        held = must_have(open_memstream(&held_text, &held_bytes));
    return held;
}

void device_output_discard(void)
{
    held = NULL;
}

void device_output_flush(void)
{
    if (!held)
        return;
    fclose(held);
    held = NULL;
    fwrite(held_text, 1, held_bytes, stdout);
    fflush(stdout);
    free(held_text);
}
