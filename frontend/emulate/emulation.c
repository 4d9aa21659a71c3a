/* The runtime is preloaded under the real one's soname. The server answers it while the program runs. */
#include "frontend/emulate/emulation.h"

#include "common/child.h"
#include "common/text.h"
#include "frontend/emulate/environment.h"
#include "frontend/emulate/python_report.h"
#include "frontend/emulate/server.h"
#include "traces/copy.h"

#include <stdio.h>
#include <time.h>

struct session {
    struct emulation *emulation;
    struct path folder; /* of this run's files */
    struct server server;
    struct timespec start;
    struct python_report python;
    bool failure_is_expected; /* a program that checks its results finds what sampling left out */
};

static void note_ending(struct session *session, struct child *child)
{
    struct server *server = &session->server;
    session->emulation->was_interrupted = child->was_interrupted;
    session->python = python_report_read(&session->folder);
    session->python.sources.run_start = session->start;
    if (child->ending.message[0] && !child->was_interrupted && session->python.failure.message[0])
        child->ending = session->python.failure;
    session->failure_is_expected = server->has_skipped_work && !child->was_interrupted && !server->failure.message[0];
    if ((child->was_interrupted && !server->has_failed_kernel) || !server->failure.message[0])
        server->failure = child->ending;
    else if (server->has_skipped_work)
        text_append(server->failure.message, sizeof server->failure.message, "; --sample may be the cause");
}

static bool run_program(struct session *session, struct environment *environment, struct error *error)
{
    const struct emulation *emulation = session->emulation;
    environment_set(environment, CHANNEL_VARIABLE, "%s", session->folder.text);
    if (!environment_prepare(environment, emulation->arch, emulation->samples, &session->folder, error) ||
        !server_start(&session->server, &session->folder, error))
        return false;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", emulation->program->descriptor);
    struct child child = {emulation->arguments, emulation->program->is_command ? NULL : path,
                          environment->variables.items, environment->variables.count, .output = emulation->output};
    bool has_run = child_run(&child, error);
    server_stop(&session->server);
    note_ending(session, &child);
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
    bool is_command = emulation->program->is_command;
    if (server->failure.message[0])
        return fail(error, "%s", server->failure.message);
    if (emulation->waits_for_start)
        return fail(error,
                    "%s launched no %skernel after %scudaProfilerStart; call it, or drop --profile-from-start off",
                    emulation->name, emulation->filter->is_set ? "matching " : "",
                    is_command ? "torch.cuda.profiler.start() or " : "");
    if (emulation->filter->is_set)
        return fail(error, "no kernel matches --kernel; emulate without it, and `warpclock info` lists their names");
    return !is_command ||
           fail(error, "%s launched no kernel on the GPU; does it move its model and tensors to \"cuda\"?",
                emulation->name);
}

static bool write_trace(const struct session *session, struct trace *part, struct error *error)
{
    const struct server *server = &session->server;
    struct emulation *emulation = session->emulation;
    const char *failure = server->failure.message[0] ? server->failure.message : NULL;
    bool *keeps = calloc(trace_summary(part)->operation_count + 1, sizeof *keeps);
    if (!keeps)
        return fail_out_of_memory(error);
    uint32_t launch_count = choose_operations(server, trace_summary(part), keeps);
    const struct compiled_files *compiled = &emulation->program->compiled;
    struct copy_options options = {keeps, .hashes_sources = true,
                                   .compiled = compiled->count ? compiled : &session->python.sources,
                                   .memory = session->python.memory};
    emulation->ran_out_of_memory = failure && options.memory.wanted_bytes;
    bool ok = (launch_count || emulation->ran_out_of_memory || explain_silence(server, error)) &&
              trace_write_copy(part, emulation->trace_path, options, "emulate", failure, error);
    free(keeps);
    emulation->launch_count = ok ? launch_count : 0;
    bool is_an_answer = session->failure_is_expected || emulation->ran_out_of_memory;
    if (ok && failure && is_an_answer)
        emulation->show_note(failure);
    return ok && (!failure || is_an_answer || fail(error, "%s", failure));
}

static bool read_part(const struct session *session, struct error *error)
{
    const struct server *server = &session->server;
    struct trace *part = trace_open_part(server->stopwatch.part.text, error);
    if (!part)
        return server->failure.message[0] && explain_silence(server, error);
    bool ok = write_trace(session, part, error);
    trace_close(part);
    return ok;
}

static bool finish(const struct session *session, struct error *error)
{
    const struct server *server = &session->server;
    if (!server->was_greeted)
        return explain_silence(server, error) &&
               fail(error, "%s never called the CUDA runtime, so there is nothing to trace; check its arguments",
                    session->emulation->name);
    if (server->has_given_trace)
        return read_part(session, error);
    /* A program that has only asked about the card has an empty trace. */
    struct trace_writer *empty = part_create(server->stopwatch.part.text, session->emulation->arch, error);
    bool ok = empty && read_part(session, error);
    if (empty)
        trace_writer_discard(empty);
    return ok;
}

bool emulation_run(struct emulation *emulation, struct error *error)
{
    struct session session = {.emulation = emulation, .server.emulation = emulation};
    timespec_get(&session.start, TIME_UTC);
    if (!folder_create(&session.folder, error))
        return false;
    session.server.stopwatch =
        (struct stopwatch){emulation->predictor, emulation->arch, folder_file(&session.folder, "part"),
                           .slice = folder_file(&session.folder, "slice")};
    struct environment environment = {0};
    bool ok = run_program(&session, &environment, error) && finish(&session, error);
    environment_free(&environment);
    array_free(&session.python.sources);
    server_free(&session.server);
    folder_remove(&session.folder);
    return ok;
}
