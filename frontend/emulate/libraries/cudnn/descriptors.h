/* cuDNN's back end describes everything by descriptors: lists of numbered attributes, which may name other descriptors.
 * Tensors go into operations, those into a graph, and that through an engine and its configuration into a plan. A plan
 * runs with a variant pack, which has an address for each tensor. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUDNN_DESCRIPTORS_H
#define FRONTEND_EMULATE_LIBRARIES_CUDNN_DESCRIPTORS_H

#include "frontend/emulate/libraries/cudnn/api.h"

/* cudnnBackendDescriptorType_t */
enum descriptor_kind {
    KIND_ENGINE = 2,
    KIND_CONVOLUTION = 10,
    KIND_FILTER_GRADIENT = 11,
    KIND_DATA_GRADIENT = 12,
    KIND_MATMUL = 19,
    KIND_RANDOM = 33,
    KIND_ATTENTION = 41,
    KIND_ATTENTION_BACKWARD = 43,
};

/* cudnnBackendAttributeType_t. The others are enumerations. */
enum attribute_type {
    HOLDS_HANDLES = 0,
    HOLDS_BOOLEANS = 2,
    HOLDS_INT64S = 3,
    HOLDS_FLOATS = 4,
    HOLDS_DOUBLES = 5,
    HOLDS_POINTERS = 6,
    HOLDS_NOTES = 11,
    HOLDS_DESCRIPTORS = 15,
    HOLDS_INT32S = 23,
    HOLDS_CHARACTERS = 24,
    HOLDS_FRACTIONS = 26,
};

struct attribute {
    int name, type;
    int64_t count;
    void *values;
};

/* It lives until the program has destroyed it and no other descriptor names it. */
struct descriptor {
    enum descriptor_kind kind;
    int references;
    ARRAY(struct attribute) attributes;
};

struct descriptor *descriptor_create(enum descriptor_kind kind);
void descriptor_release(struct descriptor *descriptor);
void descriptor_set(struct descriptor *descriptor, struct attribute attribute); /* copies the values */

/* Answers the program's question. Descriptors are copied into those that `values` names. */
void attribute_tell(struct attribute attribute, int64_t room, int64_t *count, void *values);

/* These take a null descriptor too. What is missing has a count of 0, or gives NULL, 0 or `otherwise`. */
struct attribute attribute_of(const struct descriptor *descriptor, int name);
struct descriptor *child_at(const struct descriptor *descriptor, int name, int64_t index);
int64_t integer_at(const struct descriptor *descriptor, int name, int64_t index);
double real_of(const struct descriptor *descriptor, int name, double otherwise);

#define child_of(descriptor, name) child_at(descriptor, name, 0)
#define integer_of(descriptor, name) integer_at(descriptor, name, 0)

#endif
