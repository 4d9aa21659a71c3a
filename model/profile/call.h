/* The arguments of one call of a PyTorch operator, as the profiler records them. */
#ifndef MODEL_PROFILE_CALL_H
#define MODEL_PROFILE_CALL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* Takes the JSON under each event's "args", token by token, and keeps one copy of each different call. */
struct call_reader;

struct call_reader *call_reader_create(void);      /* NULL when memory ran out */
void call_reader_free(struct call_reader *reader); /* and all its calls */

void call_reader_key(struct call_reader *reader, const char *text, size_t bytes);
void call_reader_begin_array(struct call_reader *reader);
void call_reader_end_array(struct call_reader *reader);
void call_reader_number(struct call_reader *reader, const char *text, size_t bytes);
void call_reader_string(struct call_reader *reader, const char *text, size_t bytes);

/* Ends an event. `*call` is NULL if no shapes were recorded. False when memory ran out. */
bool call_reader_finish(struct call_reader *reader, const struct call **call);

#endif
