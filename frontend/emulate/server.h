/* Answers the processes of an emulated program, on a thread of its own. Each process that uses CUDA connects to it.
 * Any may ask about the card, but only the first that uses the device gets the trace. */
#ifndef FRONTEND_EMULATE_SERVER_H
#define FRONTEND_EMULATE_SERVER_H

#include "frontend/emulate/emulation.h"

#include <poll.h>
#include <pthread.h>

struct profiler_switch {
    uint32_t position;
    bool is_on;
};

/* Set the first two fields and leave the others zeroed. Read the rest after server_stop. */
struct server {
    const struct emulation *emulation;
    struct stopwatch stopwatch;
    bool was_greeted, has_given_trace, has_skipped_work, has_failed_kernel;
    ARRAY(struct profiler_switch) switches;
    struct error failure;         /* why the program did not reach its end; or empty */
    ARRAY(struct pollfd) sockets; /* the signal to stop, the listening socket, and then the channels */
    int stop_signal;
    pthread_t thread;
};

/* The socket lies in `folder`, which CHANNEL_VARIABLE must name. */
bool server_start(struct server *server, const struct path *folder, struct error *error);
/* Takes what the program has sent so far, and hangs up. */
void server_stop(struct server *server);
void server_free(struct server *server);

#endif
