/* An operator: what a library is asked to compute, whichever kernels it would choose. */
#ifndef MODEL_OP_H
#define MODEL_OP_H

#include "common/error.h"

#include <stddef.h>

enum op_kind {
    OP_GEMM,
    OP_CONV,
    OP_CONV_DGRAD,
    OP_CONV_WGRAD,
    OP_CONV_BACKWARD, /* both gradients */
    OP_ATTENTION,
    OP_ATTENTION_BACKWARD,
    OP_SOFTMAX,
    OP_SOFTMAX_BACKWARD,
    OP_LAYERNORM,
    OP_LAYERNORM_BACKWARD,
    OP_RMSNORM,
    OP_BATCHNORM, /* in training; a row is a channel */
    OP_BATCHNORM_BACKWARD,
    OP_REDUCE,
    OP_ELEMENTWISE,
    OP_EMBEDDING,
    OP_TRANSPOSE,
    OP_KIND_COUNT
};

/* Sets of kinds, a bit for each. */
enum {
    CONV_KINDS = 1 << OP_CONV | 1 << OP_CONV_DGRAD | 1 << OP_CONV_WGRAD | 1 << OP_CONV_BACKWARD,
    ATTENTION_KINDS = 1 << OP_ATTENTION | 1 << OP_ATTENTION_BACKWARD,
    ROW_KINDS = (1 << OP_KIND_COUNT) - (1 << OP_SOFTMAX),
};

enum data_type { TYPE_FP32, TYPE_FP64, TYPE_TF32, TYPE_FP16, TYPE_BF16, TYPE_FP8, TYPE_INT8, TYPE_COUNT };
enum epilogue { EPILOGUE_NONE, EPILOGUE_BIAS, EPILOGUE_ACCUMULATE, EPILOGUE_QUANTIZE };

/* How a time was taken. With none, it is the sum of the kernels' durations. */
enum timing { TIMING_NONE, TIMING_PROFILER, TIMING_GRAPH, TIMING_EVENTS, TIMING_HOST_LOOP };

/* Each ends with NULL. */
extern const char *const op_names[], *const type_names[], *const timing_names[];

/* What an elementwise kernel does for one element of its output. */
struct function {
    const char *name;
    double inputs, instructions, special_instructions;
    bool is_scalar; /* its usual kernel loads one element at a time */
};

/* Sizes are whole numbers, kept as doubles so that their products cannot wrap. Those that a kind does not use are 0. */
struct op {
    enum op_kind kind;
    enum data_type dtype;
    enum timing timing;
    enum epilogue epilogue;
    const struct function *function;
    bool a_is_transposed, b_is_transposed, is_channels_last;
    bool allows_tf32; /* in place of FP32, on a card that has it */
    double batch, m, n, k;
    double rows, cols, vector, outer;
    double heads, kv_heads, head_dim, seq_q, seq_kv;
    double value_dim;        /* 0 if it equals head_dim */
    double causal, top_left; /* the last query sees every key; with top_left, the first query sees only the first */
    double bias_bytes;       /* of a mask or bias that is added to the scores */
    double dropout;
    double channels, height, width, filters, filter_h, filter_w;
    double pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w, groups;
    double depth, filter_d, pad_d, stride_d, dilation_d; /* of a convolution in three dimensions */
    /* For tensors that differ in size or type from what the other sizes imply; else 0. An elementwise kernel with
     * only one of the first two has no bytes of the other. */
    double read_bytes, written_bytes, weight_bytes;
    double block_elements; /* that each block of such a kernel loops over, if not the usual few */
};

struct op_setting {
    const char *key, *value;
};

/* From a name such as "gemm" and settings such as m=4096. A key that only other kinds use is an error unless
 * `ignores_unused`, which suits the columns of a table. */
bool op_parse(const char *name, const struct op_setting *settings, size_t count, bool ignores_unused, struct op *op,
              struct error *error);

/* Gives optional sizes that are 0 their defaults, and checks the whole. */
bool op_complete(struct op *op, struct error *error);

bool ops_equal(const struct op *a, const struct op *b);
bool op_is_name(const char *name);
bool op_is_key(const char *key);
bool type_parse(const char *name, enum data_type *dtype, struct error *error);
const struct function *function_named(const char *name);

/* As it would be typed: "gemm m=4096 n=4096 k=4096 dtype=bf16". */
struct op_text {
    char text[320];
};

struct op_text op_describe(const struct op *op);

double type_bytes(enum data_type dtype);

/* The least work and traffic: each input read once and each output written once. Weights are the inputs that the
 * kernel before did not make. */
struct op_amounts {
    double flops, input_bytes, weight_bytes, output_bytes;
};

struct op_amounts op_amounts(const struct op *op);

static inline double amounts_bytes(struct op_amounts amounts)
{
    return amounts.input_bytes + amounts.weight_bytes + amounts.output_bytes;
}

static inline bool op_is_convolution(enum op_kind kind)
{
    return CONV_KINDS >> kind & 1;
}

static inline bool op_multiplies_matrices(enum op_kind kind)
{
    return kind <= OP_ATTENTION_BACKWARD;
}

double conv_output_depth(const struct op *op);
double conv_output_height(const struct op *op);
double conv_output_width(const struct op *op);
double conv_output_pixels(const struct op *op); /* of all the batch */
double conv_taps(const struct op *op);
double conv_stride_product(const struct op *op);

double attention_value_dim(const struct op *op);

/* The keys of one head that any query sees. */
double attention_keys(const struct op *op);

/* Pairs of a query and a key in one head that the mask leaves. */
double attention_pairs(const struct op *op);

#endif
