/* A rule says what a GPU runs for one of PyTorch's operators, and whatever lies below that operator is then ignored.
 * A rule that does not understand a call declines it, and never guesses. */
#ifndef MODEL_ATEN_RULES_H
#define MODEL_ATEN_RULES_H

#include "model/aten/tensor.h"
#include "model/workload.h"

enum { MAX_EMITTED = 16 };

/* One call, and the operators that it becomes. */
struct translation {
    const struct call *call;
    const struct rule *rule;
    /* The call's event and the array that holds it, where a rule finds what the call itself does not record. */
    const struct event *event, *events_begin, *events_end;
    const enum data_type *dtype;           /* that replaces floating-point types, or NULL */
    const struct tensor_group *parameters; /* that have had a gradient, and stand for a list without sizes; or NULL */
    bool is_of_gpu, is_autocast;
    bool infers_settings; /* the caller corrects unrecorded types and values, so rules may take the usual ones */

    const char *declined;  /* why the rule does not understand the call, or NULL */
    bool only_wraps;       /* it was declined because its children are all that a GPU runs for it */
    size_t inputs;         /* the arguments that its signature names; result tensors may follow them */
    size_t count, repeats; /* the last operators run `repeats` more times, from `first_repeated` on */
    size_t first_repeated;
    struct op ops[MAX_EMITTED];
};

/* The types that a rule takes, beside FP64, FP32, FP16 and BF16. */
enum { TAKES_INTEGERS = 1, TAKES_COMPLEX = 2, TAKES_FP8 = 4, TAKES_ALL = 7 };

struct rule {
    const char *name; /* without "aten::" and a final "_" */
    /* A letter for each argument: T a tensor, t a tensor or None, x a tensor, a number or None, L a list of tensors,
     * '.' anything but a tensor, and '*' anything. Older releases may lack the last few. '|' parts the overloads. */
    const char *signature;
    void (*translate)(struct translation *translation);
    unsigned types;
    const char *function; /* of an elementwise kernel */
    unsigned variant;     /* tells apart the rules that share `translate`, which says what it means */
    /* Where a CPU runs the gradient as loose operators and a GPU as one. It gets the forward call. */
    void (*translate_gradient)(struct translation *translation);
    const char *gradient_name;
    bool defers_to_children; /* the rule is only for a call whose children do no work, as with fake tensors */
};

/* Each ends with an empty row. */
extern const struct rule product_rules[], convolution_rules[], attention_rules[], recurrent_rules[],
    elementwise_rules[], reduction_rules[], norm_rules[], image_rules[], index_rules[], composite_rules[], list_rules[];

/* A short name lacks "aten::" and a final "_". NULL if there is no such rule. */
const struct rule *rule_named(const char *short_name);

/* False when the rule declines. True with no operators when the call launches nothing. */
bool translate(struct translation *translation);
bool translate_gradient(struct translation *translation);

/* Whether the operator only makes a view, or reads or sets a tensor's description. Its children may still launch. */
bool launches_nothing(const char *short_name);

/* Whether an ATen operator without a rule does work beside that of its children. The others only call operators. */
bool has_own_kernel(const char *short_name);

/* Bounds for a call that no rule explains: the bytes of all its recorded tensors, and the work of a product. */
double call_tensor_bytes(const struct translation *translation);
double call_least_flops(const char *short_name, const struct translation *translation);

/* The rest is for rules. They may go on after declining, since what they then emit is dropped. */
#define NO_SETTINGS "its settings are not recorded, as before PyTorch 2.1"
void decline(struct translation *translation, const char *reason);
void leave_to_children(struct translation *translation);

/* Past the last one, an argument is empty. */
const struct argument *argument_at(const struct translation *translation, size_t index);

/* A list of one value stands for all positions. None and an empty list give `if_none`. A value that was not recorded
 * gives that too, and declines the call. */
double argument_value(struct translation *translation, size_t index, size_t position, double if_none);
bool argument_flag(struct translation *translation, size_t index);
int argument_dimension(struct translation *translation, size_t index);

/* The type that a `dtype` argument asks for, or `if_none`. */
enum element argument_element(struct translation *translation, size_t index, enum element if_none);

/* The product of a recorded list's values. */
double argument_product(struct translation *translation, size_t index);

bool is_in_place(const struct translation *translation);

/* Whether the tensor is sparse, or opaque like those of oneDNN. */
bool has_other_layout(const struct translation *translation, const struct argument *tensor);

/* These follow the type that the user asked for. Only products of matrices take 8-bit types and TF32. */
enum data_type product_type(const struct translation *translation, const struct argument *tensor);
enum data_type storage_type(const struct translation *translation, const struct argument *tensor);
double element_bytes(const struct translation *translation, const struct argument *tensor);
double tensor_bytes(const struct translation *translation, const struct argument *tensor);
double stored_bytes(const struct translation *translation, const struct argument *tensor);

/* A tensor that has a type and nothing else, for the functions above. */
#define OF_TYPE(type) (&(const struct argument){.element = (type)})

/* An operator on empty tensors is left out, and one with impossible sizes declines the call. */
void emit(struct translation *translation, struct op op);

struct pass {
    const char *function;
    double elements, read_bytes, written_bytes;
    bool is_strided;
};

void emit_pass(struct translation *translation, const struct argument *like, struct pass pass);
void emit_fill(struct translation *translation, const struct argument *like, double elements);
void emit_sum_of_columns(struct translation *translation, const struct argument *like, double columns, double length);

void emit_copy(struct translation *translation, const struct argument *target, const struct argument *source);

/* The rule for a list of tensors that become one. */
void concatenate(struct translation *translation);

/* A product with a linear layer's layout and bias. */
struct op linear_op(const struct translation *translation, const struct argument *like, double m, double n, double k);

#endif
