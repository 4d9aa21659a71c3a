/* One call of a PyTorch operator, as the profiler records it: its arguments, and where it lies among other calls. */
#ifndef MODEL_ATEN_CALL_H
#define MODEL_ATEN_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_RANK = 10, MAX_ARGUMENTS = 24 };

enum element {
    ELEMENT_NONE, /* None, or what the profiler does not record: a string, a nested tensor, a list of indices */
    ELEMENT_FP64,
    ELEMENT_FP32,
    ELEMENT_FP16,
    ELEMENT_BF16,
    ELEMENT_FP8,
    ELEMENT_BOOL,
    ELEMENT_UINT8,
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_COMPLEX32,
    ELEMENT_COMPLEX64,
    ELEMENT_COMPLEX128,
    ELEMENT_UNKNOWN, /* quantized, packed or new */
    ELEMENT_LIST,    /* of tensors, whose type is not recorded */
    ELEMENT_VALUES   /* a number or a list of them */
};

/* What is kept of a list of tensors. PyTorch records a list of over 30 as empty. */
enum list_size {
    LIST_ELEMENTS,
    LIST_TENSORS,
    LIST_SLACK,          /* above 0 if the outermost strides leave gaps */
    LIST_RANK,           /* the highest */
    LIST_FIRST_ELEMENTS, /* of the first tensor */
    LIST_LAST_SIZE       /* of the last tensor's last dimension */
};

/* A tensor, a list of tensors, or up to MAX_RANK plain values. Dimensions past MAX_RANK are folded into the last. */
struct argument {
    double sizes[MAX_RANK]; /* or the values, or enum list_size */
    float strides[MAX_RANK];
    uint16_t element; /* enum element */
    uint16_t rank;    /* or the number of values */
    bool has_strides;
    bool is_folded;
    uint8_t value_element; /* how the values were written: as ELEMENT_BOOL, INT64, FP32 or COMPLEX64 */
    bool is_recorded;      /* values are there, though they may be an empty list */
};

struct call {
    uint32_t count;
    bool has_values, has_strides; /* older releases of PyTorch record neither */
    uint16_t padding;             /* so that equal calls have equal bytes */
    struct argument arguments[];
};

/* Past the last one, and without a call, an argument is empty. */
static inline const struct argument *call_argument(const struct call *call, size_t index)
{
    static const struct argument none;
    return call && index < call->count ? &call->arguments[index] : &none;
}

/* A call with its name and its place among the others, or one of the few labels that matter. A thread's events lie in
 * one array, each before its descendants. */
struct event {
    const char *name;
    const struct call *call; /* NULL if no shapes were recorded */
    double start_us, end_us;
    int64_t sequence; /* links a backward operator to its forward one; or -1 */
    int64_t external_id;
    uint32_t thread;
    uint32_t end;            /* the index after its last descendant */
    uint32_t first_activity; /* of a GPU's profile; its own come first, and then those of its descendants */
};

#endif
