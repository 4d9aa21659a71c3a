/* The operators that a GPU runs over a whole list of tensors at once: those of optimizers, mostly. */
#include "model/aten/context.h"
#include "model/aten/optimizer.h"

#include "common/text.h"

#include <math.h>

/* An optimizer's step has about ten such calls for each group of parameters. */
enum { MAX_LIST_CALLS = 256 };

static bool takes_list(const struct event *event)
{
    return call_argument(event->call, 0)->element == ELEMENT_LIST;
}

static const struct event *enclosing_step(const struct translation *translation)
{
    size_t calls = 0;
    for (const struct event *event = translation->event;
         event && event > translation->events_begin && (--event)->thread == translation->event->thread;) {
        if (text_starts_with(event->name, "Optimizer.step"))
            return translation->events_begin + event->end > translation->event ? event : NULL;
        if ((calls += takes_list(event)) > MAX_LIST_CALLS)
            break;
    }
    return NULL;
}

/* The parameters of an optimizer's group. The rarest call in place runs once for each group. Those with recorded sizes
 * take their own, and the others share the rest evenly. */
static struct tensor_group parameter_group(struct translation *translation)
{
    const struct event *step = enclosing_step(translation), *calls[MAX_LIST_CALLS];
    size_t count = 0;
    for (const struct event *event = step; step && event < translation->events_begin + step->end; event++) {
        if (!takes_list(event) || !text_ends_with(event->name, "_"))
            continue;
        if (count == MAX_LIST_CALLS) {
            decline(translation, "the sizes of over 30 tensors are not recorded");
            break;
        }
        calls[count++] = event;
    }
    double groups = INFINITY, recorded_elements = 0;
    for (size_t i = 0; i < count; i++) {
        double unrecorded = 0, elements = 0;
        for (size_t other = 0; other < count; other++) {
            const struct argument *list = call_argument(calls[other]->call, 0);
            unrecorded += calls[other]->name == calls[i]->name && !list->sizes[LIST_TENSORS];
            elements += calls[other]->name == calls[i]->name ? tensor_elements(list) : 0;
        }
        if (unrecorded && unrecorded <= groups) {
            groups = unrecorded;
            recorded_elements = elements;
        }
    }
    struct tensor_group group = *translation->parameters;
    if (isfinite(groups)) {
        group.elements = ceil(fmax(0, group.elements - recorded_elements) / groups);
        group.tensors = ceil(group.tensors / groups);
    }
    return group;
}

/* `reads` and `writes` count lists. */
static void emit_over_lists(struct translation *translation, double reads, double writes)
{
    const struct argument *list = argument_at(translation, 0), *second = argument_at(translation, 1);
    bool has_parameters = translation->parameters && translation->parameters->tensors;
    struct tensor_group group = {0};
    if (list->sizes[LIST_TENSORS]) {
        enum element element = has_parameters ? ELEMENT_FP32 : list_element(translation, list);
        if (element < ELEMENT_FP64 || element > ELEMENT_BF16)
            decline(translation, "the type of a list's tensors is not recorded");
        tensor_group_add(&group, tensor_elements(list), list->sizes[LIST_TENSORS],
                         has_parameters ? translation->parameters->dtype : storage_type(translation, OF_TYPE(element)));
    } else if (has_parameters) {
        group = parameter_group(translation);
        /* Adding exactly 1 counts a step, in a number for each parameter. */
        if (translation->rule->variant && second->value_element == ELEMENT_INT64 && second->sizes[0] == 1)
            group = (struct tensor_group){group.tensors, group.tensors, 1, TYPE_FP32};
    }
    struct op op;
    if (tensor_group_op(&group, function_named(translation->rule->function), reads, writes, &op))
        emit(translation, op);
    else if (!list->sizes[LIST_TENSORS])
        decline(translation, "the sizes of over 30 tensors are not recorded");
}

static double list_count(const struct translation *translation)
{
    double lists = 0;
    for (size_t i = 0; i < translation->inputs; i++)
        lists += argument_at(translation, i)->element == ELEMENT_LIST;
    return lists;
}

/* `variant` is 1 for the sum. */
static void update(struct translation *translation)
{
    emit_over_lists(translation, list_count(translation), 1);
}

static void overwrite(struct translation *translation)
{
    emit_over_lists(translation, list_count(translation) - 1, 1);
}

static void measure(struct translation *translation)
{
    emit_over_lists(translation, 1, 0);
}

/* Parameters, gradients and two moments; AMSGrad has a third. */
static void adam(struct translation *translation)
{
    bool has_maxima = argument_flag(translation, 11);
    emit_over_lists(translation, 4 + has_maxima, 3 + has_maxima);
}

static void adagrad(struct translation *translation)
{
    emit_over_lists(translation, 3, 2);
}

static void gradient_descent(struct translation *translation)
{
    bool has_momentum = argument_flag(translation, 4);
    emit_over_lists(translation, 2 + has_momentum, 1 + has_momentum);
}

// clang-format off
#define ROW(own, signature, translate, function) {.name = (own), signature, translate, 0, function}
#define EACH(own, signature, function) ROW("_foreach_" own, signature, update, function)

const struct rule list_rules[] = {
    {.name = "_foreach_add", "L*.", update, 0, "mul", .variant = 1},
    EACH("sub", "L*.", "mul"), EACH("mul", "L*", "mul"), EACH("div", "L*", "div"), EACH("pow", "L*", "pow"),
    EACH("maximum", "L*", "mul"), EACH("minimum", "L*", "mul"), EACH("clamp_min", "L*", "mul"),
    EACH("clamp_max", "L*", "mul"), EACH("lerp", "LL*", "mul"), EACH("addcmul", "LLL*", "mul"),
    EACH("addcdiv", "LLL*", "div"), EACH("abs", "L", "mul"), EACH("neg", "L", "mul"), EACH("sign", "L", "mul"),
    EACH("exp", "L", "exp"), EACH("reciprocal", "L", "div"), EACH("sqrt", "L", "sqrt"), EACH("rsqrt", "L", "sqrt"),
    ROW("_foreach_zero", "L", overwrite, "fill"), ROW("_foreach_copy", "LL.", overwrite, "copy"),
    ROW("_foreach_norm", "L..", measure, "mul"), ROW("_amp_foreach_non_finite_check_and_unscale", "LTT", update, "mul"),
    ROW("_fused_adam", "LLLLLLx......tt", adam, "pow"), ROW("_fused_adamw", "LLLLLLx......tt", adam, "pow"),
    ROW("_fused_adagrad", "LLLLx....tt", adagrad, "pow"), ROW("_fused_sgd", "LLL..x....tt", gradient_descent, "mul"),
    {0},
};
// clang-format on
