/* The operators that PyTorch runs as one pass over their tensors: arithmetic, copies and fills. */
#include "model/aten/context.h"

#include <math.h>
#include <string.h>

/* A rule's `variant` says which type its result has. CHOSEN is that of the arguments after a condition. */
enum result_type { PROMOTED, FLOATING, REAL, BOOLEAN, CHOSEN };

/* Booleans, integers, reals and complex numbers, in that order. */
static int category(enum element element)
{
    return is_complex(element) ? 4 : is_floating(element) ? 3 : element == ELEMENT_BOOL ? 1 : is_integral(element) * 2;
}

static bool has_doubles(const struct argument *tensor, const void *unused)
{
    (void)unused;
    return tensor->rank && tensor->element == ELEMENT_FP64;
}

/* A number, or a tensor with no dimensions, counts only if its category is higher. A profile shows Python's numbers as
 * such tensors of 64 bits. They give the default type, unless a child shows a cast to FP64. */
static enum element promoted_element(const struct translation *translation)
{
    enum element of_tensors = ELEMENT_NONE, of_numbers = ELEMENT_NONE;
    bool has_condition = translation->rule->variant == CHOSEN;
    for (size_t i = has_condition; i < translation->inputs; i++) {
        const struct argument *argument = argument_at(translation, i);
        enum element element = is_tensor(argument) ? argument->element : argument->value_element;
        if (is_tensor(argument) && argument->rank)
            of_tensors = element_promoted(of_tensors, element);
        else if (translation->rule->signature[i] != '.' && category(element) > category(of_numbers))
            of_numbers = element;
    }
    if (!of_tensors || category(of_numbers) <= category(of_tensors))
        return of_tensors ? of_tensors : of_numbers;
    if (is_complex(of_numbers))
        return element_promoted(of_tensors, of_tensors == ELEMENT_FP16 ? ELEMENT_COMPLEX32 : ELEMENT_COMPLEX64);
    return of_numbers == ELEMENT_FP64 && !find_tensor(translation, BELOW, has_doubles, NULL) ? ELEMENT_FP32
                                                                                             : of_numbers;
}

static enum element result_element(const struct translation *translation, enum element computed,
                                   enum result_type result)
{
    const struct argument *given = argument_at(translation, is_in_place(translation) ? 0 : translation->inputs);
    if (is_tensor(given))
        return given->element;
    return result == BOOLEAN ? ELEMENT_BOOL : result == REAL ? element_real_part(computed) : computed;
}

/* Loads are wide only if every tensor is dense, and all have one shape, order and type. */
static struct pass describe_reads(const struct translation *translation)
{
    struct pass pass = {.function = translation->rule->function, .elements = 1};
    double sizes[MAX_RANK];
    const struct argument *first = NULL;
    for (int back = 0; back < MAX_RANK; back++)
        sizes[back] = 1;
    for (size_t i = 0; i < translation->inputs; i++) {
        const struct argument *tensor = argument_at(translation, i);
        if (!is_tensor(tensor) || tensor->rank == 0)
            continue;
        for (int back = 0; back < tensor->rank; back++)
            sizes[back] = sizes[back] == 1 ? tensor_size(tensor, -1 - back) : sizes[back];
        first = first ? first : tensor;
        pass.is_strided |= !tensor_is_dense(tensor) || !tensors_lie_alike(first, tensor) ||
                           (tensor->element != ELEMENT_BOOL && first->element != ELEMENT_BOOL &&
                            element_bytes(translation, tensor) != element_bytes(translation, first));
        pass.read_bytes += stored_bytes(translation, tensor);
    }
    for (int back = 0; back < MAX_RANK; back++)
        pass.elements *= sizes[back];
    return pass;
}

static struct pass emit_elementwise(struct translation *translation, const char *function, enum result_type result)
{
    struct pass pass = describe_reads(translation);
    enum element computed = promoted_element(translation);
    computed = result == FLOATING && is_integral(computed) ? ELEMENT_FP32 : computed;
    /* A fraction would turn integers into reals. */
    const struct argument *second = argument_at(translation, 1);
    if (is_integral(computed) && result != BOOLEAN && translation->rule->signature[1] == 'x' &&
        second->element == ELEMENT_VALUES && !second->is_recorded && !is_in_place(translation))
        decline(translation, NO_SETTINGS);
    pass.function = function;
    pass.written_bytes =
        pass.elements * element_bytes(translation, OF_TYPE(result_element(translation, computed, result)));
    emit_pass(translation, OF_TYPE(computed), pass);
    return pass;
}

static void elementwise(struct translation *translation)
{
    emit_elementwise(translation, translation->rule->function, translation->rule->variant);
}

/* With a rounding mode, integers stay integers. */
static void divide(struct translation *translation)
{
    bool has_mode = translation->call->count > 2 && !is_tensor(argument_at(translation, 2));
    translation->inputs += has_mode && translation->inputs == 2;
    emit_elementwise(translation, "div", has_mode ? PROMOTED : FLOATING);
}

static void power(struct translation *translation)
{
    emit_elementwise(translation, is_tensor(argument_at(translation, 1)) ? "pow" : "pow_scalar", PROMOTED);
}

/* The result has the first tensor's type, whatever the other arguments' are. A masked fill works on a copy. */
static void overwrite(struct translation *translation)
{
    struct pass pass = describe_reads(translation);
    if (find_child(translation, "aten::masked_fill_"))
        leave_to_children(translation);
    pass.written_bytes = pass.elements * element_bytes(translation, argument_at(translation, 0));
    emit_pass(translation, argument_at(translation, 0), pass);
}

/* `variant` is the place of the reduction, which is a second kernel. */
static void loss(struct translation *translation)
{
    struct pass pass = emit_elementwise(translation, translation->rule->function, FLOATING);
    if (argument_flag(translation, translation->rule->variant))
        emit(translation, (struct op){.kind = OP_REDUCE,
                                      .dtype = storage_type(translation, argument_at(translation, 0)),
                                      .rows = 1,
                                      .cols = pass.elements});
}

/* One half of a tensor gates the other. Its gradient also reads the result's, which is the first argument. */
static void gate(struct translation *translation)
{
    const struct argument *first = argument_at(translation, 0),
                          *halves = argument_at(translation, translation->rule->variant);
    double bytes = tensor_bytes(translation, halves);
    emit_pass(translation, halves,
              (struct pass){"silu", tensor_elements(halves) / 2,
                            bytes + (first == halves ? 0 : stored_bytes(translation, first)),
                            first == halves ? bytes / 2 : bytes, true});
}

static void fill(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0), *source = argument_at(translation, 1);
    emit_pass(translation, tensor,
              (struct pass){translation->rule->function, tensor_elements(tensor),
                            source->rank ? stored_bytes(translation, source) : 0, stored_bytes(translation, tensor),
                            !tensor_is_dense(tensor)});
}

/* The arguments are an end, or a start, an end and perhaps a step, and then four options of which the first is a type.
 * Fractions are not kept, so the result then has to show in the child that allocates it. */
static void range_from_numbers(struct translation *translation)
{
    size_t numbers = translation->call->count > 4 ? translation->call->count - 4 : 1;
    double values[3] = {0, 0, 1};
    enum element element = ELEMENT_INT64;
    for (size_t i = 0; i < numbers && i < COUNT_OF(values); i++) {
        values[i + (numbers == 1)] = argument_value(translation, i, 0, 0);
        element = element_promoted(element, argument_at(translation, i)->value_element);
    }
    double length = ceil((values[1] - values[0]) / values[2]);
    if (fmod(values[0], 1) || fmod(values[1], 1) || fmod(values[2], 1)) {
        const struct event *allocation = find_descendant(translation, "aten::empty");
        length = allocation ? call_argument(allocation->call, 0)->sizes[0] : NAN;
    }
    emit_fill(translation, OF_TYPE(argument_element(translation, numbers, element)), length);
}

/* The overload that takes the result as its last argument has a child resize it. */
static void range(struct translation *translation)
{
    const struct argument *given = argument_at(translation, translation->call->count - 1);
    const struct argument *result = is_tensor(given) ? given : fake_result(translation);
    const struct event *resize = find_child(translation, "aten::resize_");
    const struct argument *length = call_argument(resize ? resize->call : NULL, 1);
    if (resize && !length->is_recorded)
        decline(translation, NO_SETTINGS);
    if (is_tensor(result))
        emit_fill(translation, result, resize ? length->sizes[0] : tensor_elements(result));
    else
        range_from_numbers(translation);
}

static void inspect(struct translation *translation)
{
    struct pass pass = describe_reads(translation);
    pass.read_bytes = stored_bytes(translation, argument_at(translation, 0));
    emit_pass(translation, argument_at(translation, 0), pass);
}

/* A number is wrapped in a tensor and cast on the host. Of the casts, only those from FP32 down have wide loads. */
void emit_copy(struct translation *translation, const struct argument *target, const struct argument *source)
{
    bool is_cast = target->element != source->element;
    bool is_needless =
        is_cast && translation->dtype && target->element <= ELEMENT_BF16 && source->element <= ELEMENT_BF16;
    bool is_narrowing =
        source->element == ELEMENT_FP32 && (target->element == ELEMENT_FP16 || target->element == ELEMENT_BF16);
    if (target->rank == 0 || is_needless)
        return;
    emit_pass(translation, target,
              (struct pass){
                  "copy", tensor_elements(target), stored_bytes(translation, source), tensor_bytes(translation, target),
                  !tensor_is_dense(target) || !tensors_lie_alike(target, source) || (is_cast && !is_narrowing)});
}

static void copy(struct translation *translation)
{
    emit_copy(translation, argument_at(translation, 0), argument_at(translation, 1));
}

/* Where its settings are not recorded, its children show whether it dropped anything. */
static bool drops(struct translation *translation)
{
    if (!translation->call->has_values && translation->rule->translate_gradient)
        return is_named_around(translation, "bernoulli") || is_named_around(translation, "native_dropout") ||
               is_named_around(translation, "_fused_dropout");
    return !translation->rule->translate_gradient || (argument_flag(translation, 1) && argument_flag(translation, 2));
}

static void dropout(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor);
    if (drops(translation))
        emit_pass(translation, tensor,
                  (struct pass){"dropout", elements, stored_bytes(translation, tensor),
                                tensor_bytes(translation, tensor) + elements, false});
}

static void dropout_gradient(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    double elements = tensor_elements(tensor), bytes = tensor_bytes(translation, tensor);
    emit_pass(translation, tensor, (struct pass){"mul", elements, bytes + elements, bytes, false});
}

/* A stack may give each of its tensors a new dimension, just before it joins them. This gives all their elements. */
static struct argument stacked_tensors(const struct translation *translation)
{
    struct argument stacked = {.rank = 1};
    for (const struct event *event = translation->event; event && event > translation->events_begin;) {
        const struct argument *tensor = call_argument((--event)->call, 0);
        if (!strcmp(event->name, "aten::stack") && translation->events_begin + event->end > translation->event)
            return stacked;
        if (!strcmp(event->name, "aten::unsqueeze")) {
            stacked.sizes[0] += tensor_elements(tensor);
            stacked.element = element_promoted(stacked.element, tensor->element);
        } else if (strcmp(event->name, "aten::as_strided") != 0) {
            break;
        }
    }
    return (struct argument){0};
}

/* A long list has no sizes. The result may still show, when a child narrows it to each part, or in a stack's view. */
static struct argument joined_tensor(const struct translation *translation)
{
    const struct event *user = find_child(translation, "aten::narrow");
    user = user ? user : find_next_sibling(translation, "aten::stack", "aten::view");
    return user                                  ? *call_argument(user->call, 0)
           : is_tensor(fake_result(translation)) ? *fake_result(translation)
                                                 : stacked_tensors(translation);
}

void concatenate(struct translation *translation)
{
    const struct argument *list = argument_at(translation, 0);
    struct argument result = list->sizes[LIST_TENSORS] ? *list : joined_tensor(translation);
    const struct argument *joined = list->sizes[LIST_TENSORS] ? list : &result;
    if (joined != list && !is_tensor(joined))
        decline(translation, "the sizes of over 30 tensors are not recorded");
    if (!tensor_elements(joined))
        return;
    const struct argument *like = OF_TYPE(joined == list ? list_element(translation, list) : joined->element);
    if (like->element == ELEMENT_NONE || like->element == ELEMENT_UNKNOWN)
        decline(translation, "the type of a list's tensors is not recorded");
    double bytes = tensor_elements(joined) * element_bytes(translation, like);
    emit_pass(translation, like,
              (struct pass){"copy", tensor_elements(joined), bytes, bytes, list->sizes[LIST_SLACK] > 0});
}

// clang-format off
#define ANY(own, signature, function) {.name = (own), signature, elementwise, TAKES_ALL, function, PROMOTED}
#define REALS(own, signature, function) {.name = (own), signature, elementwise, TAKES_INTEGERS, function, PROMOTED}
#define MATH(own, signature, function) {.name = (own), signature, elementwise, TAKES_INTEGERS, function, FLOATING}
#define TEST(own, signature) {.name = (own), signature, elementwise, TAKES_ALL, "add", BOOLEAN}
#define FILL(own, signature, function) {.name = (own), signature, fill, TAKES_ALL, function}
#define LOSS(own, signature, function, reduction) {.name = (own), signature, loss, 0, function, reduction}
#define MOVE(own, signature, function) {.name = (own), signature, overwrite, TAKES_ALL, function}

/* A function stands for all that cost about as much: "relu" for an instruction or two, "gelu" for a polynomial. */
const struct rule elementwise_rules[] = {
    ANY("add", "Tx.", "add"), ANY("sub", "Tx.", "add"), ANY("rsub", "Tx.", "add"), ANY("mul", "Tx", "mul"),
    ANY("neg", "T", "relu"), ANY("lerp", "TTx", "add"), ANY("addcmul", "TTT.", "mul"),
    {.name = "where", "Txx", elementwise, TAKES_ALL, "add", CHOSEN},
    {.name = "div", "Tx|Tx.", divide, TAKES_ALL}, {.name = "pow", "xx", power, TAKES_INTEGERS},
    {.name = "abs", "T", elementwise, TAKES_ALL, "relu", .variant = REAL},
    REALS("floor_divide", "Tx", "div"), REALS("remainder", "xx", "div"), REALS("fmod", "Tx", "div"),
    REALS("maximum", "TT", "add"), REALS("minimum", "TT", "add"), REALS("fmax", "TT", "add"), REALS("fmin", "TT", "add"),
    REALS("addcdiv", "TTT.", "div"), REALS("sign", "T", "relu"), REALS("sgn", "T", "relu"), REALS("floor", "T", "relu"),
    REALS("ceil", "T", "relu"), REALS("round", "T|T.", "relu"), REALS("trunc", "T", "relu"), REALS("frac", "T", "relu"),
    REALS("clamp", "Txx", "relu"), REALS("clamp_min", "Tx", "relu"), REALS("clamp_max", "Tx", "relu"),
    REALS("nan_to_num", "T...", "relu"), REALS("bitwise_not", "T", "relu"), REALS("bitwise_and", "xx", "add"),
    REALS("bitwise_or", "xx", "add"), REALS("bitwise_xor", "xx", "add"), REALS("bitwise_left_shift", "xx", "add"),
    REALS("bitwise_right_shift", "xx", "add"), REALS("__lshift_", "Tx", "add"), REALS("__rshift_", "Tx", "add"),

    MATH("reciprocal", "T", "div"), MATH("sqrt", "T", "sqrt"), MATH("rsqrt", "T", "sqrt"), MATH("exp", "T", "exp"),
    MATH("exp2", "T", "exp"), MATH("expm1", "T", "exp"), MATH("log", "T", "gelu"), MATH("log1p", "T", "gelu"),
    MATH("log2", "T", "gelu"), MATH("log10", "T", "gelu"), MATH("sin", "T", "gelu"), MATH("cos", "T", "gelu"),
    MATH("tan", "T", "gelu"), MATH("asin", "T", "gelu"), MATH("acos", "T", "gelu"), MATH("atan", "T", "gelu"),
    MATH("sinh", "T", "gelu"), MATH("cosh", "T", "gelu"), MATH("atan2", "TT", "pow"), MATH("erf", "T", "gelu"),
    MATH("erfc", "T", "pow"), MATH("erfinv", "T", "pow"), MATH("logit", "T.", "pow"), MATH("xlogy", "xx", "gelu"),
    MATH("logaddexp", "TT", "pow"), MATH("copysign", "Tx", "add"), MATH("sigmoid", "T", "sigmoid"),
    MATH("tanh", "T", "tanh"),

    REALS("relu", "T", "relu"), REALS("threshold", "T..", "relu"), REALS("leaky_relu", "T.", "relu"),
    REALS("_prelu_kernel", "TT", "mul"), REALS("hardswish", "T", "relu"), REALS("hardsigmoid", "T", "relu"),
    REALS("hardshrink", "T.", "relu"), REALS("softshrink", "T.", "relu"), REALS("gelu", "T.", "gelu"),
    REALS("silu", "T", "silu"), REALS("mish", "T", "pow"), REALS("elu", "T...", "exp"), REALS("softplus", "T..", "pow"),
    REALS("log_sigmoid_forward", "T", "pow"), REALS("threshold_backward", "TT.", "mul"),
    REALS("hardtanh_backward", "TT..", "mul"), REALS("leaky_relu_backward", "TT..", "mul"),
    REALS("hardswish_backward", "TT", "mul"), REALS("hardsigmoid_backward", "TT", "mul"),
    REALS("sigmoid_backward", "TT", "mul"), REALS("tanh_backward", "TT", "mul"), REALS("gelu_backward", "TT.", "gelu"),
    REALS("silu_backward", "TT", "silu"), REALS("elu_backward", "T....T", "exp"),
    REALS("softplus_backward", "TT..", "silu"), REALS("mish_backward", "TT", "pow"),
    REALS("hardshrink_backward", "TT.", "mul"), REALS("softshrink_backward", "TT.", "mul"),
    {.name = "glu", "T.", gate, .variant = 0}, {.name = "glu_backward", "TT.", gate, .variant = 1},

    LOSS("mse_loss", "TT.", "mul", 2), LOSS("smooth_l1_loss", "TT..", "mul", 2), LOSS("huber_loss", "TT..", "mul", 2),
    LOSS("binary_cross_entropy", "TTt.", "pow", 3), REALS("mse_loss_backward", "TTT.", "mul"),
    REALS("smooth_l1_loss_backward", "TTT..", "mul"), REALS("huber_loss_backward", "TTT..", "mul"),
    REALS("binary_cross_entropy_backward", "TTTt.", "div"),

    TEST("eq", "Tx"), TEST("ne", "Tx"), TEST("lt", "Tx"), TEST("le", "Tx"), TEST("gt", "Tx"), TEST("ge", "Tx"),
    TEST("logical_and", "TT"), TEST("logical_or", "TT"), TEST("logical_xor", "TT"), TEST("logical_not", "T"),
    TEST("isneginf", "T"), TEST("isposinf", "T"), TEST("isnan", "T"), TEST("signbit", "T"),

    MOVE("masked_fill", "TTx", "add"), MOVE("triu", "T.", "pool"), MOVE("tril", "T.", "pool"), MOVE("flip", "T.", "pool"),
    MOVE("roll", "T..", "pool"), MOVE("pixel_shuffle", "T.", "pool"), MOVE("pixel_unshuffle", "T.", "pool"),
    MOVE("channel_shuffle", "T.", "pool"), {.name = "_assert_async", "T.", inspect, TAKES_ALL, "copy"},
    {.name = "copy", "TT.", copy, TAKES_ALL}, {.name = "cat", "L.", concatenate},

    FILL("fill", "Tx", "fill"), FILL("zero", "T", "fill"), FILL("bernoulli", "Tx.", "dropout"),
    FILL("uniform", "T...", "dropout"), FILL("normal", "T...", "pow"), FILL("random", "T...", "dropout"),
    FILL("exponential", "T..", "pow"), {.name = "arange", ".|...|.......", range, TAKES_INTEGERS},

    {.name = "dropout", "T..", dropout, .translate_gradient = dropout_gradient, "dropout_backward"},
    {.name = "native_dropout", "T..", dropout}, MATH("native_dropout_backward", "TT.", "mul"),
    {0},
};
// clang-format on
