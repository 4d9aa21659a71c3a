/* A rule says what a GPU runs for one of PyTorch's operators. Whatever lies below that operator is ignored. */
#ifndef MODEL_PROFILE_RULES_H
#define MODEL_PROFILE_RULES_H

#include "model/profile/events.h"
#include "model/workload.h"

enum { MAX_EMITTED = 16 };

/* One call, and the operators that it becomes. */
struct translation {
    const struct call *call;
    const struct rule *rule;
    /* The call's event and the array that holds it, where a rule finds what the call itself does not record. */
    const struct event *event, *events_begin, *events_end;
    const char *declined;        /* why the rule does not understand the call, or NULL */
    const enum data_type *dtype; /* that replaces floating-point types, or NULL */
    bool is_autocast;
    size_t count, repeats; /* the last operators run `repeats` more times, from `first_repeated` on */
    size_t first_repeated;
    struct op ops[MAX_EMITTED];
};

struct rule {
    const char *name; /* without "aten::" and a final "_" */
    void (*translate)(struct translation *translation);
    const char *function; /* of an elementwise operator */
    unsigned inputs;      /* its tensors, which a result tensor may follow */
    /* Where a CPU runs the gradient as loose operators and a GPU as one. It gets the forward call. */
    void (*translate_gradient)(struct translation *translation);
    const char *gradient_name;
};

/* Each ends with an empty row. */
extern const struct rule library_rules[], native_rules[];

/* A short name lacks "aten::" and a final "_". NULL if there is no such rule. */
const struct rule *rule_named(const char *short_name);

/* Whether the operator only makes a view, or reads or sets a tensor's description. Its children may still launch. */
bool launches_nothing(const char *short_name);

/* False when the rule declines. True with no operators when the call launches nothing. */
bool translate(struct translation *translation);
bool translate_gradient(struct translation *translation);

/* Bounds for a call that no rule explains: the bytes of all its recorded tensors, and the work of a product. */
double call_tensor_bytes(const struct translation *translation);
double call_least_flops(const char *short_name, const struct translation *translation);

/* Past the last one, an argument is empty. */
const struct argument *argument_at(const struct translation *translation, size_t index);
double argument_value(const struct translation *translation, size_t index, size_t position, double fallback);

static inline bool is_tensor(const struct argument *argument)
{
    return argument->element != ELEMENT_NONE && argument->element != ELEMENT_LIST;
}

double tensor_elements(const struct argument *tensor);

/* Negative dimensions count from the last. 1 for one that it lacks. */
double tensor_size(const struct argument *tensor, int dimension);

/* Whether that dimension's elements are neighbours. Without recorded strides, only the last one's are. */
bool tensor_runs_along(const struct argument *tensor, int dimension);

/* These two give the type that was asked for. Only products of matrices take 8-bit types and TF32. */
enum data_type product_type(const struct translation *translation, const struct argument *tensor);
enum data_type storage_type(const struct translation *translation, const struct argument *tensor);
double element_bytes(const struct translation *translation, const struct argument *tensor);
double tensor_bytes(const struct translation *translation, const struct argument *tensor);

/* An operator on empty tensors is left out. */
void emit(struct translation *translation, struct op op);

struct pass {
    const char *function;
    double elements, read_bytes, written_bytes;
    bool is_strided;
};

void emit_pass(struct translation *translation, const struct argument *like, struct pass pass);
void emit_sum_of_columns(struct translation *translation, const struct argument *like, double columns, double length);

#endif
