/* How `warpclock` and the core inside the program talk. Each process has a channel: a connection to a socket in the
 * run's private folder. The core sends a header and its payload, and waits for an answer where one is named. */
#ifndef FRONTEND_EMULATE_PROTOCOL_H
#define FRONTEND_EMULATE_PROTOCOL_H

#include "archs/arch.h"
#include "traces/writer.h"

#include <limits.h>
#include <stddef.h>

#define CHANNEL_VARIABLE "WARPCLOCK_EMULATE_CHANNEL" /* the socket's folder */

enum message_kind {
    MESSAGE_HELLO,          /* answered by a struct runtime_settings */
    MESSAGE_CLAIM,          /* answered by a struct path: that of the part, or "" if another process has it */
    MESSAGE_PROGRESS,       /* a struct emulation_progress; answered by a byte once it is shown */
    MESSAGE_NOTE,           /* a string for the user; answered by a byte once it is shown */
    MESSAGE_FAILURE,        /* a string: why the program stops */
    MESSAGE_KERNEL_FAILED,  /* a string: why it did. The program goes on, but gets no more work done */
    MESSAGE_PROFILER_START, /* a uint32_t: the number of operations so far */
    MESSAGE_PROFILER_STOP,  /* the same */
    MESSAGE_SKIPPED,        /* nothing: sampling has left work undone */
    MESSAGE_ELAPSED,        /* a struct event_pair; answered by a double, in microseconds */
};

struct message_header {
    uint32_t kind, payload_bytes;
};

struct runtime_settings {
    struct arch arch;
    uint64_t instruction_limit;
    bool samples;
    bool streams_are_per_thread; /* the program was compiled with --default-stream per-thread */
    bool is_command;             /* it is a script or a command, and no CUDA program of the user's own */
    uint32_t threads;            /* that may run blocks */
};

struct event_mark {
    uint32_t position;      /* the number of operations when the event was recorded */
    uint32_t number;        /* of the timed events that were recorded before it */
    uint32_t awaited_count; /* it happens when this many of them have ended */
};

struct event_pair {
    struct event_mark start, end;
    uint32_t awaited[]; /* those of the start, then those of the end */
};

/* The trace while the program runs is called the part. */
struct trace_writer *part_create(const char *path, const struct arch *arch, struct error *error);

/* Each gives a socket, or -1 with errno set. */
int channel_listen(const char *folder);
int channel_connect(const char *folder);

/* False once the other side has gone. */
bool channel_send(int channel, const void *bytes, size_t count);
bool channel_receive(int channel, void *bytes, size_t count);

#endif
