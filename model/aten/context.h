/* A profile records no results, and older ones no settings. The operators below and around a call often show them. */
#ifndef MODEL_ATEN_CONTEXT_H
#define MODEL_ATEN_CONTEXT_H

#include "model/aten/rules.h"

bool has_children(const struct translation *translation);

/* The child that follows `previous`, or the first for NULL. NULL at the end. */
const struct event *next_child(const struct translation *translation, const struct event *previous);

/* Each gives the nearest with that full name, or NULL. */
const struct event *find_child(const struct translation *translation, const char *name);
const struct event *find_descendant(const struct translation *translation, const char *name);
const struct event *find_preceding(const struct translation *translation, const char *name);

/* The event that follows the call, if it has that name and both lie directly in an operator of the first name. */
const struct event *find_next_sibling(const struct translation *translation, const char *parent, const char *name);

/* The result of a call on fake tensors, which their dispatcher detaches last. Else an empty argument. */
const struct argument *fake_result(const struct translation *translation);

/* Whether the word is in the name of a descendant, or of a caller that began shortly before. */
bool is_named_around(const struct translation *translation, const char *word);

/* Whether the calls around this one have strides. */
bool profile_has_strides(const struct translation *translation);

typedef bool tensor_test(const struct argument *tensor, const void *wanted);

/* Where to look: in the call's descendants, in the next operator that takes a tensor with dimensions, or among the
 * events that follow or precede the call on its thread. */
enum place { BELOW, NEXT, AFTER, BEFORE };

/* The nearest tensor argument that passes the test, or NULL. */
const struct argument *find_tensor(const struct translation *translation, enum place place, tensor_test *test,
                                   const void *wanted);

/* A test for which `wanted` is a tensor. */
bool has_shape_of(const struct argument *tensor, const void *wanted);

/* The type of a list's tensors, from a tensor nearby that is one of them or all of them joined, or from all tensors
 * nearby having one type. Else ELEMENT_NONE. */
enum element list_element(const struct translation *translation, const struct argument *list);

#endif
