/* docs/trace-format.md lists each operator's tensors and settings. */
#include "model/calls/parts.h"

#include "common/array.h"
#include "common/text.h"

#include <math.h>
#include <string.h>

#define MAX_SIZE 0x1p40

/* A product's bytes are spelt out only if they differ by more than this from what its sizes imply. */
static const double ALIKE_BYTES = 0.01;

const struct call_tensor *needed_tensor(struct call_reading reading, const char *role, uint32_t least_rank,
                                        uint32_t most_rank)
{
    static const struct call_tensor single = {"", "fp32", .rank = 5, .sizes = {1, 1, 1, 1, 1}};
    const struct call_tensor *tensor = call_tensor_of(reading.call, role);
    if (tensor && tensor->rank >= least_rank && tensor->rank <= most_rank)
        return tensor;
    reading.parts->fault = "it lacks a tensor, or has one of the wrong rank";
    return &single;
}

double whole_setting(struct call_reading reading, const char *key, double least)
{
    double number = call_number(reading.call, key, least);
    if (number >= least && number <= MAX_SIZE && number == floor(number))
        return number;
    reading.parts->fault = "a setting is out of range";
    return least;
}

uint32_t tensors_named(const struct library_call *call, const char *roles)
{
    uint32_t set = 0;
    for (const char *role = roles; *role; role += strspn(role, " ")) {
        size_t length = strcspn(role, " ");
        for (uint32_t i = 0; i < call->tensor_count; i++)
            set |= (uint32_t)(strlen(call->tensors[i].role) == length && !strncmp(call->tensors[i].role, role, length))
                   << i;
        role += length;
    }
    return set;
}

static uint32_t tensors_with(const struct library_call *call, enum tensor_access access)
{
    uint32_t set = 0;
    for (uint32_t i = 0; i < call->tensor_count; i++)
        set |= (uint32_t)((call->tensors[i].access & access) != 0) << i;
    return set;
}

static double bytes_of(const struct library_call *call, uint32_t set)
{
    double bytes = 0;
    for (uint32_t i = 0; i < call->tensor_count; i++)
        bytes += set >> i & 1 ? call_tensor_stored_bytes(&call->tensors[i]) : 0;
    return bytes;
}

double call_tensor_elements(const struct call_tensor *tensor)
{
    double elements = 1;
    for (uint32_t i = 0; i < tensor->rank; i++)
        elements *= (double)tensor->sizes[i];
    return elements;
}

/* `from_end` is 1 for the last dimension. One that the tensor lacks has the size 1. */
static double size_from_end(const struct call_tensor *tensor, uint32_t from_end)
{
    return from_end <= tensor->rank ? (double)tensor->sizes[tensor->rank - from_end] : 1;
}

static bool runs_along(const struct call_tensor *tensor, uint32_t from_end)
{
    return tensor->strides[tensor->rank - from_end] == 1;
}

static bool is_complex(const struct call_tensor *tensor)
{
    return text_starts_with(tensor->type, "complex");
}

/* A type that the model lacks counts as the one of its width. */
enum data_type stored_type(const struct call_tensor *tensor)
{
    unsigned bits = call_type_bits(tensor->type) / (is_complex(tensor) ? 2 : 1);
    if (bits <= 8)
        return text_starts_with(tensor->type, "fp") ? TYPE_FP8 : TYPE_INT8;
    if (bits <= 16)
        return !strcmp(tensor->type, "bf16") ? TYPE_BF16 : TYPE_FP16;
    return bits <= 32 ? TYPE_FP32 : TYPE_FP64;
}

enum data_type math_type(const struct library_call *call, const struct call_tensor *operand)
{
    for (enum data_type dtype = 0; dtype < TYPE_COUNT; dtype++)
        if (!strcmp(call_text(call, "math"), type_names[dtype]))
            return dtype;
    return stored_type(operand);
}

void add_part(struct call_reading reading, struct call_part part)
{
    const struct op *op = &part.op;
    struct error ignored;
    if (reading.parts->fault)
        return;
    if (fmax(fmax(op->batch, op->rows), fmax(op->m, fmax(op->n, op->k))) > MAX_SIZE || !op_complete(&part.op, &ignored))
        reading.parts->fault = "its sizes do not fit together, or are too large";
    part.repeats = part.repeats > 0 ? part.repeats : 1;
    reading.parts->items[reading.parts->count++] = part;
}

/* For an operator that reads `inputs` as the kernel before left them, and takes all else that it reads as weights. */
static struct call_part part_with_inputs(const struct library_call *call, struct op op, const char *inputs)
{
    uint32_t named = tensors_named(call, inputs);
    return (struct call_part){op, .inputs = named, .weights = tensors_with(call, ACCESS_READS) & ~named,
                              .outputs = tensors_with(call, ACCESS_WRITES)};
}

static double unless_alike(double bytes, double implied_bytes)
{
    return fabs(bytes - implied_bytes) > ALIKE_BYTES * implied_bytes ? bytes : 0;
}

/* The model's products have their rows together, with the activations on the left. A result in columns is the same
 * product turned round, which is how frameworks call cuBLAS. A complex product has the work of a real one with twice
 * the columns and twice the depth. */
static void read_product(struct call_reading reading)
{
    const struct library_call *call = reading.call;
    const struct call_tensor *d = needed_tensor(reading, "d", 2, LIMIT_TENSOR_RANK);
    bool is_turned = runs_along(d, 2);
    const struct call_tensor *left = needed_tensor(reading, is_turned ? "b" : "a", 2, LIMIT_TENSOR_RANK),
                             *right = needed_tensor(reading, is_turned ? "a" : "b", 2, LIMIT_TENSOR_RANK);
    uint32_t rows = is_turned ? 1 : 2, columns = 3 - rows;
    double parts = is_complex(left) ? 2 : 1;
    if (size_from_end(left, rows) != size_from_end(d, rows) ||
        size_from_end(right, columns) != size_from_end(d, columns) ||
        size_from_end(left, columns) != size_from_end(right, rows))
        reading.parts->fault = "the sizes of its matrices do not match";
    struct op op = {.kind = OP_GEMM,
                    .dtype = math_type(call, left),
                    .epilogue = call_tensor_of(call, "c")      ? EPILOGUE_ACCUMULATE
                                : call_tensor_of(call, "bias") ? EPILOGUE_BIAS
                                                               : EPILOGUE_NONE,
                    .batch = call_tensor_elements(d) / size_from_end(d, 1) / size_from_end(d, 2),
                    .m = size_from_end(d, rows),
                    .n = parts * size_from_end(d, columns),
                    .k = parts * size_from_end(left, columns),
                    .a_is_transposed = !runs_along(left, columns),
                    .b_is_transposed = runs_along(right, rows)};
    struct call_part part = part_with_inputs(call, op, is_turned ? "b c" : "a c");
    struct op_amounts implied = op_amounts(&op);
    part.op.read_bytes = unless_alike(bytes_of(call, part.inputs), implied.input_bytes);
    part.op.weight_bytes = unless_alike(bytes_of(call, part.weights), implied.weight_bytes);
    part.op.written_bytes = unless_alike(bytes_of(call, part.outputs), implied.output_bytes);
    add_part(reading, part);
}

static bool has_channels_last(const struct call_tensor *images)
{
    return images->sizes[1] > 1 && images->strides[1] == 1;
}

/* `from_end` is 1 for the width, 2 for the height and 3 for the depth. */
static double image_size(const struct call_tensor *images, uint32_t from_end)
{
    return from_end + 2 <= images->rank ? size_from_end(images, from_end) : 1;
}

static struct call_part pass_part(const struct library_call *call, const char *function, uint32_t read,
                                  uint32_t written)
{
    const struct call_tensor *largest = call->tensors;
    for (uint32_t i = 0; i < call->tensor_count; i++)
        if ((read | written) >> i & 1 && call_tensor_elements(&call->tensors[i]) > call_tensor_elements(largest))
            largest = &call->tensors[i];
    struct op op = {.kind = OP_ELEMENTWISE,
                    .dtype = stored_type(largest),
                    .function = function_named(function),
                    .cols = call_tensor_elements(largest),
                    .read_bytes = bytes_of(call, read),
                    .written_bytes = bytes_of(call, written)};
    return (struct call_part){op, .inputs = read, .outputs = written};
}

static void add_convolution(struct call_reading reading, enum op_kind kind)
{
    const struct library_call *call = reading.call;
    const struct call_tensor *x = needed_tensor(reading, kind == OP_CONV_DGRAD ? "dx" : "x", 3, 5),
                             *w = needed_tensor(reading, kind == OP_CONV_WGRAD ? "dw" : "w", 3, 5),
                             *y = needed_tensor(reading, kind == OP_CONV ? "y" : "dy", 3, 5);
    struct op op = {.kind = kind,
                    .dtype = math_type(call, x),
                    .is_channels_last = has_channels_last(x) || has_channels_last(y),
                    .batch = (double)x->sizes[0],
                    .channels = (double)x->sizes[1],
                    .filters = (double)w->sizes[0],
                    .groups = ceil((double)x->sizes[1] / (double)w->sizes[1]),
                    .depth = image_size(x, 3),
                    .height = image_size(x, 2),
                    .width = image_size(x, 1),
                    .filter_d = image_size(w, 3),
                    .filter_h = image_size(w, 2),
                    .filter_w = image_size(w, 1),
                    .pad_d = whole_setting(reading, "pad_d", 0),
                    .pad_h = whole_setting(reading, "pad_h", 0),
                    .pad_w = whole_setting(reading, "pad_w", 0),
                    .stride_d = whole_setting(reading, "stride_d", 1),
                    .stride_h = whole_setting(reading, "stride_h", 1),
                    .stride_w = whole_setting(reading, "stride_w", 1),
                    .dilation_d = whole_setting(reading, "dilation_d", 1),
                    .dilation_h = whole_setting(reading, "dilation_h", 1),
                    .dilation_w = whole_setting(reading, "dilation_w", 1)};
    struct call_part part = part_with_inputs(call, op, kind == OP_CONV ? "x" : "dy");
    uint32_t addend = tensors_named(call, "z");
    part.weights &= ~addend;
    add_part(reading, part);
    /* The model has no convolution that adds a tensor, so a pass that only reads it stands for that. */
    if (addend)
        add_part(reading, pass_part(call, "add", addend, 0));
}

static void read_convolution(struct call_reading reading)
{
    const char *op = reading.call->op;
    add_convolution(reading, !strcmp(op, "conv") ? OP_CONV : !strcmp(op, "conv_dgrad") ? OP_CONV_DGRAD : OP_CONV_WGRAD);
}

static void read_batch_norm(struct call_reading reading)
{
    bool is_backward = !strcmp(reading.call->op, "batchnorm_backward");
    const struct call_tensor *x = needed_tensor(reading, "x", 2, LIMIT_TENSOR_RANK);
    struct op op = {.kind = is_backward ? OP_BATCHNORM_BACKWARD : OP_BATCHNORM,
                    .dtype = stored_type(x),
                    .is_channels_last = has_channels_last(x),
                    .rows = (double)x->sizes[1],
                    .cols = call_tensor_elements(x) / (double)x->sizes[1]};
    add_part(reading, part_with_inputs(reading.call, op, is_backward ? "dy" : "x"));
}

static void add_pass(struct call_reading reading, const char *function)
{
    const struct library_call *call = reading.call;
    add_part(reading, pass_part(call, function, tensors_with(call, ACCESS_READS), tensors_with(call, ACCESS_WRITES)));
}

static void read_batch_norm_inference(struct call_reading reading)
{
    add_pass(reading, "scale_channels");
}

static void read_elementwise(struct call_reading reading)
{
    add_pass(reading, call_text(reading.call, "function"));
}

static void read_attention(struct call_reading reading)
{
    const struct library_call *call = reading.call;
    bool is_backward = !strcmp(call->op, "attention_backward");
    const struct call_tensor *q = needed_tensor(reading, "q", 4, 4), *k = needed_tensor(reading, "k", 4, 4),
                             *v = needed_tensor(reading, "v", 4, 4);
    struct op op = {.kind = is_backward ? OP_ATTENTION_BACKWARD : OP_ATTENTION,
                    .dtype = stored_type(q),
                    .batch = (double)q->sizes[0],
                    .heads = (double)q->sizes[1],
                    .kv_heads = (double)k->sizes[1],
                    .seq_q = (double)q->sizes[2],
                    .seq_kv = (double)k->sizes[2],
                    .head_dim = (double)q->sizes[3],
                    .value_dim = v->sizes[3] == q->sizes[3] ? 0 : (double)v->sizes[3],
                    .causal = call_number(call, "causal", 0) != 0,
                    .top_left = call_number(call, "top_left", 0) != 0 && q->sizes[2] != k->sizes[2],
                    .bias_bytes = bytes_of(call, tensors_named(call, "bias")),
                    .dropout = call_number(call, "dropout", 0) > 0};
    op.causal = op.causal || call_number(call, "top_left", 0) != 0;
    /* The keys of the queries' own tokens are inputs, and any earlier ones are weights. */
    struct call_part part = part_with_inputs(call, op, is_backward ? "do" : op.seq_q < op.seq_kv ? "q" : "q k v");
    add_part(reading, part);
}

/* The sums lie a stride apart if the result keeps the dimension along which the elements are neighbours. */
static void read_reduction(struct call_reading reading)
{
    const struct library_call *call = reading.call;
    const struct call_tensor *x = needed_tensor(reading, "x", 0, LIMIT_TENSOR_RANK),
                             *y = call_tensor_of(call, "y"); /* a result for the host is no tensor */
    struct op op = {.kind = OP_REDUCE, .dtype = stored_type(x), .rows = y ? call_tensor_elements(y) : 1};
    op.cols = ceil(call_tensor_elements(x) / op.rows);
    for (uint32_t i = 0; y && y->rank == x->rank && i < x->rank; i++)
        op.outer = op.outer || (x->strides[i] == 1 && y->sizes[i] > 1);
    uint32_t read = tensors_with(call, ACCESS_READS);
    op.read_bytes = unless_alike(bytes_of(call, read), op_amounts(&op).input_bytes);
    add_part(reading, (struct call_part){op, .inputs = read, .outputs = tensors_with(call, ACCESS_WRITES)});
}

static const struct {
    const char *op;
    void (*read)(struct call_reading reading);
} readers[] = {
    {"gemm", read_product},
    {"conv", read_convolution},
    {"conv_dgrad", read_convolution},
    {"conv_wgrad", read_convolution},
    {"batchnorm", read_batch_norm},
    {"batchnorm_backward", read_batch_norm},
    {"batchnorm_inference", read_batch_norm_inference},
    {"attention", read_attention},
    {"attention_backward", read_attention},
    {"rnn", read_recurrent},
    {"rnn_dgrad", read_recurrent},
    {"rnn_wgrad", read_recurrent},
    {"elementwise", read_elementwise},
    {"reduce", read_reduction},
};

void call_parts_of(const struct library_call *call, struct call_parts *parts)
{
    struct call_reading reading = {call, parts};
    parts->count = 0;
    parts->fault = NULL;
    parts->text.text[0] = '\0';
    parts->is_bound = false;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (!strcmp(readers[i].op, call->op)) {
            readers[i].read(reading);
            return;
        }
    parts->is_bound = true;
    add_pass(reading, "copy");
}
