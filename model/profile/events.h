/* Streams a PyTorch profile, and keeps of each operator only its name, its place in time and its arguments. */
#ifndef MODEL_PROFILE_EVENTS_H
#define MODEL_PROFILE_EVENTS_H

#include "archs/arch.h"
#include "common/array.h"
#include "common/error.h"
#include "model/profile/call.h"

struct event {
    const char *name;
    const struct call *call; /* NULL if no shapes were recorded */
    double start_us, end_us;
    double kernel_us; /* of the GPU kernels that it launched itself */
    int64_t sequence; /* links a backward operator to its forward one; or -1 */
    int64_t external_id;
    uint32_t thread;
    uint32_t end; /* the index after its last descendant */
};

struct event_list {
    ARRAY(struct event) events; /* by thread, then parents before their children */
    char device[ARCH_TEXT_BYTES];
    double kernel_us; /* 0 for a profile of a CPU */
    void *names;
    struct call_reader *calls; /* owns the events' calls */
};

/* Reads .json and .json.gz alike. `list` starts zeroed, and always needs event_list_free. */
bool event_list_read(const char *path, struct event_list *list, struct error *error);
void event_list_free(struct event_list *list);

#endif
