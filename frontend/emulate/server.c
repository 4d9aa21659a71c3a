#include "frontend/emulate/server.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_PAYLOAD_BYTES = 1 << 24, PATIENCE_MILLISECONDS = 5000 };
enum { STOP_SIGNAL, LISTENER, FIRST_CHANNEL };

static bool answer_hello(struct server *server, int channel)
{
    const struct emulation *emulation = server->emulation;
    struct runtime_settings settings = {.arch = *emulation->arch,
                                        .instruction_limit = emulation->instruction_limit,
                                        .samples = emulation->samples,
                                        .streams_are_per_thread = emulation->program->streams_are_per_thread,
                                        .is_command = emulation->program->is_command,
                                        .threads = (uint32_t)emulation->threads};
    server->was_greeted = true;
    return channel_send(channel, &settings, sizeof settings);
}

static bool answer_claim(struct server *server, int channel)
{
    struct path part = server->has_given_trace ? (struct path){""} : server->stopwatch.part;
    server->has_given_trace = true;
    return channel_send(channel, &part, sizeof part);
}

static bool answer_elapsed(struct server *server, int channel, const struct event_pair *events, size_t bytes)
{
    double elapsed_us;
    return bytes >= sizeof *events &&
           bytes - sizeof *events ==
               sizeof(uint32_t) * ((size_t)events->start.awaited_count + events->end.awaited_count) &&
           stopwatch_read(&server->stopwatch, events, &elapsed_us, &server->failure) &&
           channel_send(channel, &elapsed_us, sizeof elapsed_us);
}

static bool answer(struct server *server, int channel, struct message_header header, const void *payload)
{
    const struct emulation *emulation = server->emulation;
    switch (header.kind) {
    case MESSAGE_HELLO:
        return answer_hello(server, channel);
    case MESSAGE_CLAIM:
        return answer_claim(server, channel);
    case MESSAGE_NOTE:
        emulation->show_note(payload);
        return channel_send(channel, "", 1);
    case MESSAGE_PROGRESS:
        if (header.payload_bytes == sizeof(struct emulation_progress))
            emulation->show_progress(payload, emulation->samples);
        return channel_send(channel, "", 1);
    case MESSAGE_PROFILER_START:
    case MESSAGE_PROFILER_STOP:
        return array_push(&server->switches,
                          (struct profiler_switch){*(const uint32_t *)payload, header.kind == MESSAGE_PROFILER_START});
    case MESSAGE_SKIPPED:
        if (!server->has_skipped_work)
            emulation->show_note("warning: --sample makes up most values, so the program's own numbers are not real");
        server->has_skipped_work = true;
        return true;
    case MESSAGE_ELAPSED:
        return answer_elapsed(server, channel, payload, header.payload_bytes);
    case MESSAGE_KERNEL_FAILED:
        error_set(&server->failure, "%s", (const char *)payload);
        server->has_failed_kernel = true;
        return true;
    default:
        return !server->failure.message[0] && fail(&server->failure, "%s", (const char *)payload);
    }
}

/* A failure is told when the program ends. One that waits for the kernel's result may never end. */
static void tell_failure_if_slow(const struct server *server)
{
    if (poll(server->sockets.items, server->sockets.count, PATIENCE_MILLISECONDS) != 0)
        return;
    struct error note;
    error_set(&note, "the program is still running after a kernel failed: %s", server->failure.message);
    server->emulation->show_note(note.message);
}

static bool serve_message(struct server *server, int channel)
{
    struct message_header header;
    if (!channel_receive(channel, &header, sizeof header) || header.payload_bytes >= MAX_PAYLOAD_BYTES)
        return false;
    void *payload = calloc(1, header.payload_bytes + sizeof(uint32_t));
    bool goes_on =
        payload && channel_receive(channel, payload, header.payload_bytes) && answer(server, channel, header, payload);
    free(payload);
    if (header.kind == MESSAGE_KERNEL_FAILED)
        tell_failure_if_slow(server);
    return goes_on;
}

static bool watch(struct server *server, int descriptor)
{
    if (descriptor >= 0 && array_push(&server->sockets, (struct pollfd){descriptor, POLLIN, 0}))
        return true;
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

/* Hanging up stops a process at its next question. */
static void serve_ready_channels(struct server *server)
{
    for (size_t i = server->sockets.count; i-- > FIRST_CHANNEL;) {
        struct pollfd *channel = &server->sockets.items[i];
        if (!channel->revents || serve_message(server, channel->fd))
            continue;
        close(channel->fd);
        *channel = server->sockets.items[--server->sockets.count];
    }
}

static void *serve(void *context)
{
    struct server *server = context;
    while (poll(server->sockets.items, server->sockets.count, -1) > 0 && !server->sockets.items[STOP_SIGNAL].revents) {
        serve_ready_channels(server);
        if (server->sockets.items[LISTENER].revents)
            watch(server, accept4(server->sockets.items[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC));
    }
    for (size_t i = FIRST_CHANNEL; i < server->sockets.count; i++) {
        shutdown(server->sockets.items[i].fd, SHUT_RD);
        while (serve_message(server, server->sockets.items[i].fd))
            continue;
    }
    return NULL;
}

bool server_start(struct server *server, const struct path *folder, struct error *error)
{
    server->stop_signal = eventfd(0, EFD_CLOEXEC);
    if (!watch(server, server->stop_signal) || !watch(server, channel_listen(folder->text)))
        return fail(error, "cannot make a socket in %s: %s; set TMPDIR to a local folder", folder->text,
                    strerror(errno));
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int status = pthread_create(&server->thread, NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 || fail(error, "cannot start a thread: %s; close other programs", strerror(status));
}

static void close_sockets(struct server *server)
{
    for (size_t i = 0; i < server->sockets.count; i++)
        close(server->sockets.items[i].fd);
    array_free(&server->sockets);
}

void server_stop(struct server *server)
{
    eventfd_write(server->stop_signal, 1);
    pthread_join(server->thread, NULL);
    close_sockets(server);
}

void server_free(struct server *server)
{
    close_sockets(server);
    stopwatch_free(&server->stopwatch);
    array_free(&server->switches);
}
