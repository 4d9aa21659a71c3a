/* What a PyTorch profile holds: the host's operators as a tree, and the GPU's activities under those that caused them.
 */
#ifndef FRONTEND_PROFILE_EVENTS_H
#define FRONTEND_PROFILE_EVENTS_H

#include "archs/arch.h"
#include "common/array.h"
#include "common/error.h"
#include "frontend/profile/call_reader.h"

#define NO_EVENT UINT32_MAX
#define COMPILER_LABEL_END "(dynamo_timed)" /* of the labels around torch.compile's own work */

enum activity_kind {
    ACTIVITY_KERNEL,
    ACTIVITY_COLLECTIVE, /* a kernel or copy that exchanges data with other GPUs */
    ACTIVITY_MEMSET,
    ACTIVITY_DEVICE_COPY,
    ACTIVITY_COPY_IN, /* from the host */
    ACTIVITY_COPY_OUT,
    ACTIVITY_LOST, /* a launch whose kernel the profiler did not record */
};

struct gpu_activity {
    const char *name;
    enum activity_kind kind;
    double start_us, time_us;
    double asked_us;             /* when the host called for it, or else its start */
    double bytes;                /* of a copy or memset */
    double blocks, shared_bytes; /* of a kernel; no blocks if its shape was not recorded */
    int64_t correlation, external_id, device;
    uint32_t owner; /* the innermost event around its call, or NO_EVENT */
    bool is_in_graph;
};

enum api_kind { API_COPY, API_LAUNCH, API_GRAPH_LAUNCH, API_BEGIN_CAPTURE, API_END_CAPTURE };

/* A call of CUDA's runtime or driver. It has the same `correlation` as the activities that it causes. */
struct api_call {
    int64_t correlation, external_id;
    double middle_us;
    uint32_t thread;
    enum api_kind kind;
    bool has_activity;
};

/* Numbers are 0 where the profile lacks them. */
struct profiled_device {
    int64_t id;
    char name[ARCH_TEXT_BYTES];
    double major, minor, sms, memory_bytes;
};

struct event_list {
    ARRAY(struct event) events;            /* by thread, then parents before their children */
    ARRAY(struct gpu_activity) activities; /* by owner, then by time; empty in a CPU's profile */
    ARRAY(struct api_call) api_calls;
    ARRAY(struct profiled_device) devices;
    ARRAY(double) step_starts_us; /* of the steps that the profiler marked, in order */
    double peak_allocated_bytes;  /* on a GPU, if recorded with profile_memory; else 0 */
    bool has_fused_graphs;        /* Inductor's code ran */
    void *names;                  /* a tree that owns every name */
    struct call_reader *calls;    /* owns the events' calls */
};

/* Reads .json and .json.gz alike. `list` starts zeroed, and always needs event_list_free. */
bool event_list_read(const char *path, struct event_list *list, struct error *error);
void event_list_free(struct event_list *list);

/* links.c: nests the events, and gives each activity its owner. False when memory ran out. */
bool event_list_link(struct event_list *list);

struct activity_span {
    const struct gpu_activity *first, *end;
};

/* Those of the events from `first` up to `end`. */
struct activity_span activities_of(const struct event_list *list, size_t first, size_t end);
struct activity_span unowned_activities(const struct event_list *list);

#endif
