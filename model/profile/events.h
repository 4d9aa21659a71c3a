/* Streams a PyTorch profile, and keeps of each operator only its name, its place in time and its arguments. */
#ifndef MODEL_PROFILE_EVENTS_H
#define MODEL_PROFILE_EVENTS_H

#include "archs/arch.h"
#include "common/array.h"
#include "common/error.h"

enum { MAX_RANK = 6, MAX_ARGUMENTS = 24 };

enum element {
    ELEMENT_NONE,
    ELEMENT_FP64,
    ELEMENT_FP32,
    ELEMENT_FP16,
    ELEMENT_BF16,
    ELEMENT_FP8,
    ELEMENT_BYTE,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_LIST
};

/* LIST_SLACK is above 0 if the outermost strides leave gaps. */
enum list_size { LIST_ELEMENTS, LIST_TENSORS, LIST_SLACK };

/* A tensor, a list of tensors, or up to MAX_RANK plain values. Dimensions past MAX_RANK are folded into the last. */
struct argument {
    double sizes[MAX_RANK]; /* or the values, or enum list_size */
    float strides[MAX_RANK];
    uint16_t element; /* enum element */
    uint16_t rank;    /* or the number of values */
    uint32_t has_strides;
};

struct call {
    size_t count;
    struct argument arguments[];
};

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
    void *names, *calls;
};

/* Reads .json and .json.gz alike. `list` starts zeroed, and always needs event_list_free. */
bool event_list_read(const char *path, struct event_list *list, struct error *error);
void event_list_free(struct event_list *list);

#endif
