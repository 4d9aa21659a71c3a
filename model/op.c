/* Operators to and from text. One table of sizes serves the command line, a table's columns and the checks. */
#include "model/op.h"

#include "common/array.h"
#include "common/text.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

const char *const op_names[] = {"gemm",
                                "conv",
                                "conv_dgrad",
                                "conv_wgrad",
                                "conv_backward",
                                "attention",
                                "attention_backward",
                                "softmax",
                                "softmax_backward",
                                "layernorm",
                                "layernorm_backward",
                                "rmsnorm",
                                "batchnorm",
                                "batchnorm_backward",
                                "reduce",
                                "elementwise",
                                "embedding",
                                "transpose",
                                NULL};
const char *const type_names[] = {"fp32", "fp64", "tf32", "fp16", "bf16", "fp8", "int8", NULL};
const char *const timing_names[] = {"none", "profiler", "graph", "events", "host-loop", NULL};
static const char *const epilogue_names[] = {"none", "bias", "accumulate", "quantize", NULL};

static const struct function functions[] = {
    {"add", 2, 1, 0, false},
    {"mul", 2, 1, 0, false},
    {"div", 2, 8, 1, false},
    {"pow", 2, 40, 3, false},
    {"silu_mul", 2, 14, 2, true},
    {"copy", 1, 0, 0, false},
    {"fill", 0, 0, 0, false},
    {"relu", 1, 1, 0, false},
    {"gelu", 1, 22, 1, false},
    {"silu", 1, 12, 2, false},
    {"sigmoid", 1, 11, 2, false},
    {"tanh", 1, 14, 2, false},
    {"exp", 1, 6, 1, false},
    {"sqrt", 1, 6, 1, false},
    {"dropout", 1, 26, 0, false},
    {"add_scalar", 1, 1, 0, false},
    {"mul_scalar", 1, 1, 0, false},
    {"div_scalar", 1, 1, 0, false},
    {"pow_scalar", 1, 2, 0, false},
    {"pool", 1, 1, 0, true},
    {"pool_backward", 1, 240, 0, true},
    {"scale_channels", 1, 50, 0, false},
};

/* Past these a size is a mistake, and products of sizes would stop being exact. */
static const double MAX_SIZE = 0x1p40, MAX_BYTES = 0x1p50;

enum {
    GEMM_KINDS = 1 << OP_GEMM,
    REQUIRED = -1,
    DERIVED = -2, /* from other sizes, by op_complete */
};

static const struct size_row {
    const char *key;
    size_t offset;
    unsigned kinds;
    double fallback;
} sizes[] = {
#define SIZE(name, kinds, fallback)                       \
    {                                                     \
#name, offsetof(struct op, name), kinds, fallback \
    }
    SIZE(batch, GEMM_KINDS | CONV_KINDS | ATTENTION_KINDS, 1),
    SIZE(m, GEMM_KINDS, REQUIRED),
    SIZE(n, GEMM_KINDS, REQUIRED),
    SIZE(k, GEMM_KINDS, REQUIRED),
    SIZE(rows, ROW_KINDS, 1),
    SIZE(cols, ROW_KINDS, REQUIRED),
    SIZE(vector, 1 << OP_RMSNORM | 1 << OP_ELEMENTWISE, DERIVED),
    SIZE(outer, 1 << OP_REDUCE, 0),
    SIZE(read_bytes, GEMM_KINDS | ROW_KINDS, 0),
    SIZE(weight_bytes, GEMM_KINDS | 1 << OP_LAYERNORM | 1 << OP_RMSNORM | 1 << OP_EMBEDDING, 0),
    SIZE(written_bytes, GEMM_KINDS | ROW_KINDS, 0),
    SIZE(block_elements, 1 << OP_ELEMENTWISE, 0),
    SIZE(heads, ATTENTION_KINDS, REQUIRED),
    SIZE(kv_heads, ATTENTION_KINDS, DERIVED),
    SIZE(head_dim, ATTENTION_KINDS, REQUIRED),
    SIZE(value_dim, ATTENTION_KINDS, 0),
    SIZE(seq_q, ATTENTION_KINDS, REQUIRED),
    SIZE(seq_kv, ATTENTION_KINDS, DERIVED),
    SIZE(causal, ATTENTION_KINDS, 0),
    SIZE(top_left, ATTENTION_KINDS, 0),
    SIZE(bias_bytes, ATTENTION_KINDS, 0),
    SIZE(dropout, ATTENTION_KINDS, 0),
    SIZE(channels, CONV_KINDS, REQUIRED),
    SIZE(depth, CONV_KINDS, 1),
    SIZE(height, CONV_KINDS, REQUIRED),
    SIZE(width, CONV_KINDS, DERIVED),
    SIZE(filters, CONV_KINDS, REQUIRED),
    SIZE(filter_d, CONV_KINDS, 1),
    SIZE(filter_h, CONV_KINDS, REQUIRED),
    SIZE(filter_w, CONV_KINDS, DERIVED),
    SIZE(pad_d, CONV_KINDS, 0),
    SIZE(pad_h, CONV_KINDS, 0),
    SIZE(pad_w, CONV_KINDS, 0),
    SIZE(stride_d, CONV_KINDS, 1),
    SIZE(stride_h, CONV_KINDS, 1),
    SIZE(stride_w, CONV_KINDS, 1),
    SIZE(dilation_d, CONV_KINDS, 1),
    SIZE(dilation_h, CONV_KINDS, 1),
    SIZE(dilation_w, CONV_KINDS, 1),
    SIZE(groups, CONV_KINDS, 1),
#undef SIZE
};

/* One key that sets two sizes. */
static const char *const pairs[][3] = {{"filter", "filter_h", "filter_w"},
                                       {"pad", "pad_h", "pad_w"},
                                       {"stride", "stride_h", "stride_w"},
                                       {"dilation", "dilation_h", "dilation_w"},
                                       {"seq", "seq_q", "seq_kv"}};
static const char *const word_keys[] = {"dtype", "layout", "epilogue", "function", "timing"};

static bool is_used(const struct size_row *row, enum op_kind kind)
{
    return row->kinds >> kind & 1;
}

static double *size_in(struct op *op, const struct size_row *row)
{
    return (double *)((char *)op + row->offset);
}

static const struct size_row *size_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!strcasecmp(sizes[i].key, key))
            return &sizes[i];
    return NULL;
}

static const char *const *pair_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!strcasecmp(pairs[i][0], key))
            return pairs[i];
    return NULL;
}

static double size_of(const struct op *op, const struct size_row *row)
{
    return *(const double *)((const char *)op + row->offset);
}

bool ops_equal(const struct op *a, const struct op *b)
{
    for (const struct size_row *row = sizes; row < sizes + COUNT_OF(sizes); row++)
        if (size_of(a, row) != size_of(b, row))
            return false;
    return a->kind == b->kind && a->dtype == b->dtype && a->timing == b->timing && a->epilogue == b->epilogue &&
           a->function == b->function && a->a_is_transposed == b->a_is_transposed &&
           a->b_is_transposed == b->b_is_transposed && a->is_channels_last == b->is_channels_last &&
           a->allows_tf32 == b->allows_tf32;
}

bool op_is_key(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(word_keys); i++)
        if (!strcasecmp(word_keys[i], key))
            return true;
    return size_named(key) || pair_named(key);
}

static bool choose(const char *what, const char *word, const char *const *names, int *index, struct error *error)
{
    for (*index = 0; names[*index]; ++*index)
        if (!strcasecmp(names[*index], word))
            return true;
    error_set(error, "unknown %s '%.60s'; give one of", what, word);
    for (const char *const *name = names; *name; name++)
        text_append(error->message, sizeof error->message, "%s %s", name == names ? "" : ",", *name);
    return false;
}

/* `aliases` holds pairs of another name and ours, and ends with NULL. */
static const char *own_name(const char *name, const char *const *aliases)
{
    for (; *aliases; aliases += 2)
        if (!strcasecmp(aliases[0], name))
            return aliases[1];
    return name;
}

bool type_parse(const char *name, enum data_type *dtype, struct error *error)
{
    static const char *const aliases[] = {"float32", "fp32", "float", "fp32", "float64",  "fp64", "double", "fp64",
                                          "float16", "fp16", "half",  "fp16", "bfloat16", "bf16", NULL};
    int index;
    if (!choose("data type", own_name(name, aliases), type_names, &index, error))
        return false;
    *dtype = (enum data_type)index;
    return true;
}

const struct function *function_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!strcasecmp(functions[i].name, name))
            return &functions[i];
    return NULL;
}

static bool set_epilogue(struct op *op, const char *value, struct error *error)
{
    const char *function_names[COUNT_OF(functions) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        function_names[i] = functions[i].name;
    bool is_function = op->kind == OP_ELEMENTWISE;
    int index;
    if (!choose(is_function ? "function" : "epilogue", value, is_function ? function_names : epilogue_names, &index,
                error))
        return false;
    if (is_function)
        op->function = &functions[index];
    else
        op->epilogue = (enum epilogue)index;
    return true;
}

static bool set_layout(struct op *op, const char *value, struct error *error)
{
    static const char *const matrix_layouts[] = {"nn", "nt", "tn", "tt", NULL};
    static const char *const image_layouts[] = {"nchw", "nhwc", NULL};
    int index;
    if (!choose("layout", value, op->kind == OP_GEMM ? matrix_layouts : image_layouts, &index, error))
        return false;
    op->a_is_transposed = op->kind == OP_GEMM && index >> 1;
    op->b_is_transposed = op->kind == OP_GEMM && index & 1;
    op->is_channels_last = op->kind != OP_GEMM && index;
    return true;
}

static bool set_size(struct op *op, const struct size_row *row, const char *value, struct error *error)
{
    static const char *const truths[] = {"true", "1", "yes", "1", "false", "0", "no", "0", NULL};
    bool is_flag = row->offset == offsetof(struct op, causal) || row->offset == offsetof(struct op, outer) ||
                   row->offset == offsetof(struct op, top_left) || row->offset == offsetof(struct op, dropout);
    double least = row->fallback == 0 ? 0 : 1, most = is_flag ? 1 : MAX_SIZE, size;
    if (!parse_quantity(is_flag ? own_name(value, truths) : value, DIMENSION_NONE, &size) || size != floor(size) ||
        size < least || size > most)
        return fail(error, "%s is '%.40s'; give a whole number from %.0f to %s", row->key, value, least,
                    format_count(most).text);
    *size_in(op, row) = size;
    return true;
}

static bool takes_key(enum op_kind kind, const char *key)
{
    const struct size_row *row = size_named(pair_named(key) ? pair_named(key)[1] : key);
    if (row)
        return is_used(row, kind);
    if (!strcasecmp(key, "layout"))
        return kind == OP_GEMM || op_is_convolution(kind) || kind == OP_BATCHNORM || kind == OP_BATCHNORM_BACKWARD;
    if (!strcasecmp(key, "epilogue"))
        return kind == OP_GEMM || kind == OP_ELEMENTWISE;
    return strcasecmp(key, "function") ? op_is_key(key) : kind == OP_ELEMENTWISE;
}

static bool refuse_key(enum op_kind kind, const char *key, struct error *error)
{
    error_set(error, "%s takes no '%.40s'; its keys are dtype", op_names[kind], key);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (is_used(&sizes[i], kind))
            text_append(error->message, sizeof error->message, ", %s", sizes[i].key);
    for (size_t i = 1; i < COUNT_OF(word_keys); i++)
        if (takes_key(kind, word_keys[i]))
            text_append(error->message, sizeof error->message, ", %s", word_keys[i]);
    return false;
}

static bool set(struct op *op, const char *key, const char *value, struct error *error)
{
    const char *const *pair = pair_named(key);
    if (pair)
        return set(op, pair[1], value, error) && set(op, pair[2], value, error);
    if (size_named(key))
        return set_size(op, size_named(key), value, error);
    if (!strcasecmp(key, "dtype"))
        return type_parse(value, &op->dtype, error);
    if (!strcasecmp(key, "layout"))
        return set_layout(op, value, error);
    if (strcasecmp(key, "timing") != 0)
        return set_epilogue(op, value, error);
    int index;
    if (!choose("timing", value, timing_names, &index, error))
        return false;
    op->timing = (enum timing)index;
    return true;
}

static bool choose_kind(const char *name, int *kind, struct error *error)
{
    static const char *const aliases[] = {"matmul", "gemm",       "bmm",       "gemm",     "linear",  "gemm", "conv2d",
                                          "conv",   "layer_norm", "layernorm", "rms_norm", "rmsnorm", NULL};
    return choose("operator", own_name(name, aliases), op_names, kind, error);
}

bool op_is_name(const char *name)
{
    struct error ignored;
    int kind;
    return choose_kind(name, &kind, &ignored);
}

bool op_parse(const char *name, const struct op_setting *settings, size_t count, bool ignores_unused, struct op *op,
              struct error *error)
{
    int kind;
    if (!choose_kind(name, &kind, error))
        return false;
    *op = (struct op){.kind = (enum op_kind)kind, .b_is_transposed = kind == OP_GEMM};
    for (const struct op_setting *setting = settings; setting < settings + count; setting++) {
        if (!takes_key(op->kind, setting->key)) {
            if (!ignores_unused)
                return refuse_key(op->kind, setting->key, error);
        } else if (!set(op, setting->key, setting->value, error)) {
            return false;
        }
    }
    return op_complete(op, error);
}

static void fill_in(double *size, double fallback)
{
    *size = *size ? *size : fallback;
}

static bool check_convolution(const struct op *op, struct error *error)
{
    if (fmod(op->channels, op->groups) != 0 || fmod(op->filters, op->groups) != 0)
        return fail(error, "groups (%.0f) does not divide both channels and filters; change it", op->groups);
    if (conv_output_depth(op) < 1 || conv_output_height(op) < 1 || conv_output_width(op) < 1)
        return fail(error, "the filter is larger than the padded image; lower filter or raise pad");
    return true;
}

bool op_complete(struct op *op, struct error *error)
{
    for (const struct size_row *row = sizes; row < sizes + COUNT_OF(sizes); row++) {
        if (!is_used(row, op->kind) || *size_in(op, row) > 0 || row->fallback == DERIVED)
            continue;
        if (row->fallback == REQUIRED)
            return fail(error, "%s needs %s; give it, as in %s=64", op_names[op->kind], row->key, row->key);
        *size_in(op, row) = row->fallback;
    }
    fill_in(&op->kv_heads, op->heads);
    fill_in(&op->seq_kv, op->seq_q);
    fill_in(&op->causal, op->top_left);
    fill_in(&op->width, op->height);
    fill_in(&op->filter_w, op->filter_h);
    if (op->kind == OP_ELEMENTWISE && !op->function)
        op->function = functions;
    if (op_is_convolution(op->kind) && !check_convolution(op, error))
        return false;
    if (op->heads && fmod(op->heads, op->kv_heads) != 0)
        return fail(error, "kv_heads (%.0f) does not divide heads (%.0f); change one", op->kv_heads, op->heads);
    if (!(amounts_bytes(op_amounts(op)) <= MAX_BYTES))
        return fail(error, "the tensors of this %s would take over 1 PiB; check its sizes", op_names[op->kind]);
    return true;
}

struct op_text op_describe(const struct op *op)
{
    struct op_text text = {""};
    text_append(text.text, sizeof text.text, "%s", op_names[op->kind]);
    if (op->function)
        text_append(text.text, sizeof text.text, " function=%s", op->function->name);
    for (const struct size_row *row = sizes; row < sizes + COUNT_OF(sizes); row++)
        if (size_of(op, row) > 0 && size_of(op, row) != row->fallback)
            text_append(text.text, sizeof text.text, " %s=%.0f", row->key, size_of(op, row));
    if (op->kind == OP_GEMM && (op->a_is_transposed || !op->b_is_transposed))
        text_append(text.text, sizeof text.text, " layout=%c%c", "nt"[op->a_is_transposed], "nt"[op->b_is_transposed]);
    text_append(text.text, sizeof text.text, "%s%s%s dtype=%s", op->is_channels_last ? " layout=nhwc" : "",
                op->epilogue ? " epilogue=" : "", op->epilogue ? epilogue_names[op->epilogue] : "",
                type_names[op->dtype]);
    return text;
}
