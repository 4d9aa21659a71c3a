/* The runtime is preloaded under the real one's soname. A thread answers it while the program runs. */
#include "frontend/emulate/emulation.h"

#include "common/child.h"
#include "common/text.h"
#include "frontend/emulate/environment.h"
#include "frontend/emulate/python_report.h"
#include "traces/copy.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_PAYLOAD_BYTES = 1 << 24, PATIENCE_MILLISECONDS = 5000 };

struct profiler_switch {
    uint32_t position;
    bool is_on;
};

struct server {
    struct emulation *emulation;
    struct stopwatch stopwatch;
    int channel;
    struct path folder; /* of this run's files */
    struct python_report python;
    bool was_greeted, has_skipped_work, has_failed_kernel;
    ARRAY(struct profiler_switch) switches;
    struct error failure;     /* why the program did not reach its end; or empty */
    bool failure_is_expected; /* a program that checks its results finds what sampling left out */
};

static bool answer_hello(struct server *server)
{
    const struct emulation *emulation = server->emulation;
    struct runtime_settings settings = {*emulation->arch, emulation->instruction_limit, emulation->samples,
                                        emulation->program->streams_are_per_thread, ""};
    if (!server->was_greeted)
        memcpy(settings.part_path, server->stopwatch.part.text, sizeof settings.part_path);
    server->was_greeted = true;
    return channel_send(server->channel, &settings, sizeof settings);
}

static bool answer_elapsed(struct server *server, const struct event_pair *events, size_t bytes)
{
    double elapsed_us;
    return bytes >= sizeof *events &&
           bytes - sizeof *events ==
               sizeof(uint32_t) * ((size_t)events->start.awaited_count + events->end.awaited_count) &&
           stopwatch_read(&server->stopwatch, events, &elapsed_us, &server->failure) &&
           channel_send(server->channel, &elapsed_us, sizeof elapsed_us);
}

static bool answer(struct server *server, struct message_header header, const void *payload)
{
    switch (header.kind) {
    case MESSAGE_HELLO:
        return answer_hello(server);
    case MESSAGE_NOTE:
        server->emulation->show_note(payload);
        return channel_send(server->channel, "", 1);
    case MESSAGE_PROFILER_START:
    case MESSAGE_PROFILER_STOP:
        return array_push(&server->switches,
                          (struct profiler_switch){*(const uint32_t *)payload, header.kind == MESSAGE_PROFILER_START});
    case MESSAGE_SKIPPED:
        if (!server->has_skipped_work)
            server->emulation->show_note(
                "warning: --sample skips blocks or launches, so the program's own results are incomplete");
        server->has_skipped_work = true;
        return true;
    case MESSAGE_ELAPSED:
        return answer_elapsed(server, payload, header.payload_bytes);
    case MESSAGE_KERNEL_FAILED:
        error_set(&server->failure, "%s", (const char *)payload);
        server->has_failed_kernel = true;
        return true;
    default:
        return !server->has_failed_kernel && fail(&server->failure, "%s", (const char *)payload);
    }
}

/* A failure is told when the program ends. One that waits for the kernel's result may never end. */
static void tell_failure_if_slow(const struct server *server)
{
    if (poll(&(struct pollfd){server->channel, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) != 0)
        return;
    struct error note;
    error_set(&note, "the program is still running after a kernel failed: %s", server->failure.message);
    server->emulation->show_note(note.message);
}

/* Hanging up stops the program at its next question. */
static void *serve(void *context)
{
    struct server *server = context;
    struct message_header header;
    bool goes_on = true;
    while (goes_on && channel_receive(server->channel, &header, sizeof header)) {
        void *payload =
            header.payload_bytes < MAX_PAYLOAD_BYTES ? calloc(1, header.payload_bytes + sizeof(uint32_t)) : NULL;
        goes_on = payload && channel_receive(server->channel, payload, header.payload_bytes) &&
                  answer(server, header, payload);
        free(payload);
        if (header.kind == MESSAGE_KERNEL_FAILED)
            tell_failure_if_slow(server);
    }
    shutdown(server->channel, SHUT_RDWR);
    return NULL;
}

static bool start_server(struct server *server, pthread_t *thread, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int status = pthread_create(thread, NULL, serve, server);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status == 0 || fail(error, "cannot start a thread: %s; close other programs", strerror(status));
}

static bool run_program(struct server *server, struct environment *environment, int channel, struct error *error)
{
    struct emulation *emulation = server->emulation;
    environment_set(environment, CHANNEL_VARIABLE, "%d", channel);
    if (!environment_prepare(environment, emulation->arch, emulation->samples, &server->folder, error))
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", emulation->program->descriptor);
    struct child child = {emulation->arguments,
                          emulation->program->is_command ? NULL : path,
                          environment->variables.items,
                          environment->variables.count,
                          emulation->output,
                          .shared = channel};
    pthread_t thread;
    if (!start_server(server, &thread, error))
        return false;
    bool has_run = child_run(&child, error);
    shutdown(channel, SHUT_WR);
    pthread_join(thread, NULL);
    emulation->was_interrupted = child.was_interrupted;
    server->python = python_report_read(&server->folder);
    if (child.ending.message[0] && !child.was_interrupted && server->python.failure.message[0])
        child.ending = server->python.failure;
    server->failure_is_expected = server->has_skipped_work && !child.was_interrupted && !server->failure.message[0];
    if ((child.was_interrupted && !server->has_failed_kernel) || !server->failure.message[0])
        server->failure = child.ending;
    else if (server->has_skipped_work)
        text_append(server->failure.message, sizeof server->failure.message, "; --sample may be the cause");
    return has_run;
}

static bool run_connected(struct server *server, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot connect to the program: %s; close other programs", strerror(errno));
    server->channel = ends[0];
    struct environment environment = {0};
    bool has_run = run_program(server, &environment, ends[1], error);
    environment_free(&environment);
    close(ends[0]);
    close(ends[1]);
    return has_run;
}

/* Returns the number of launches that are kept. */
static uint32_t choose_operations(const struct server *server, const struct trace_summary *summary, bool *keeps)
{
    const struct emulation *emulation = server->emulation;
    bool is_on = !emulation->waits_for_start;
    uint32_t launch_count = 0;
    size_t next = 0;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        for (; next < server->switches.count && server->switches.items[next].position <= i; next++)
            is_on = server->switches.items[next].is_on || !emulation->waits_for_start;
        const struct operation *operation = &summary->operations[i];
        bool is_launch = operation->kind == OPERATION_LAUNCH;
        keeps[i] = is_on && (!is_launch || name_filter_keeps(emulation->filter, operation->launch.name));
        launch_count += keeps[i] && is_launch;
    }
    return launch_count;
}

static bool explain_silence(const struct server *server, struct error *error)
{
    const struct emulation *emulation = server->emulation;
    if (server->failure.message[0])
        return fail(error, "%s", server->failure.message);
    if (emulation->waits_for_start)
        return fail(error, "%s launched no %skernel after cudaProfilerStart; call it, or drop --profile-from-start off",
                    emulation->name, emulation->filter->is_set ? "matching " : "");
    if (emulation->filter->is_set)
        return fail(error, "no kernel matches --kernel; emulate without it, and `warpclock info` lists their names");
    return true;
}

static bool write_trace(const struct server *server, struct trace *part, struct error *error)
{
    struct emulation *emulation = server->emulation;
    const char *failure = server->failure.message[0] ? server->failure.message : NULL;
    bool *keeps = calloc(trace_summary(part)->operation_count + 1, sizeof *keeps);
    if (!keeps)
        return fail_out_of_memory(error);
    uint32_t launch_count = choose_operations(server, trace_summary(part), keeps);
    struct copy_options options = {keeps, .hashes_sources = true, .compiled = &emulation->program->compiled,
                                   .memory = server->python.memory};
    emulation->ran_out_of_memory = failure && options.memory.wanted_bytes;
    bool ok = (launch_count || emulation->ran_out_of_memory || explain_silence(server, error)) &&
              trace_write_copy(part, emulation->trace_path, options, "emulate", failure, error);
    free(keeps);
    emulation->launch_count = ok ? launch_count : 0;
    bool is_an_answer = server->failure_is_expected || emulation->ran_out_of_memory;
    if (ok && failure && is_an_answer)
        emulation->show_note(failure);
    return ok && (!failure || is_an_answer || fail(error, "%s", failure));
}

static bool finish(const struct server *server, struct error *error)
{
    if (!server->was_greeted)
        return explain_silence(server, error) &&
               fail(error, "%s never called the CUDA runtime, so there is nothing to trace; check its arguments",
                    server->emulation->name);
    struct trace *part = trace_open_part(server->stopwatch.part.text, error);
    if (!part)
        return server->failure.message[0] && explain_silence(server, error);
    bool ok = write_trace(server, part, error);
    trace_close(part);
    return ok;
}

bool emulation_run(struct emulation *emulation, struct error *error)
{
    struct path folder;
    if (!folder_create(&folder, error))
        return false;
    struct server server = {.emulation = emulation,
                            .folder = folder,
                            .stopwatch = {emulation->predict, emulation->arch, folder_file(&folder, "part"),
                                          .slice = folder_file(&folder, "slice")}};
    bool ok = run_connected(&server, error) && finish(&server, error);
    stopwatch_free(&server.stopwatch);
    array_free(&server.switches);
    folder_remove(&folder);
    return ok;
}
