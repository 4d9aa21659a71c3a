/* The operators that move the elements that indices name. Nothing is known of the indices, so each counts as new. */
#include "model/aten/context.h"

#include <math.h>
#include <string.h>

enum { INDEX_BYTES = 8 };

static void emit_lookup(struct translation *translation, const struct argument *indices, double cols,
                        double rows_written)
{
    const struct argument *table = argument_at(translation, 0);
    double rows = tensor_elements(indices), row_bytes = cols * element_bytes(translation, table);
    emit(translation, (struct op){.kind = OP_EMBEDDING,
                                  .dtype = storage_type(translation, table),
                                  .rows = rows,
                                  .cols = floor(cols),
                                  .read_bytes = stored_bytes(translation, indices),
                                  .weight_bytes = rows * row_bytes,
                                  .written_bytes = rows_written * row_bytes});
}

static void embedding(struct translation *translation)
{
    const struct argument *table = argument_at(translation, 0), *indices = argument_at(translation, 1);
    emit_lookup(translation, indices, tensor_elements(table) / tensor_size(table, 0), tensor_elements(indices));
}

/* The rows of each bag become one. The offsets may include the end of the last. */
static void embedding_bag(struct translation *translation)
{
    double bags = tensor_elements(argument_at(translation, 2)) - argument_flag(translation, 7);
    emit_lookup(translation, argument_at(translation, 1), tensor_size(argument_at(translation, 0), -1), bags);
}

/* The elements that one index names along the dimension in the second argument. */
static double slice_elements(struct translation *translation)
{
    const struct argument *tensor = argument_at(translation, 0);
    return tensor_elements(tensor) /
           fmax(1, tensor_size(tensor, tensor->rank > 1 ? argument_dimension(translation, 1) : 0));
}

static void select_slices(struct translation *translation)
{
    const struct argument *indices = argument_at(translation, 2);
    emit_lookup(translation, indices, slice_elements(translation), tensor_elements(indices));
}

/* It clears the table's gradient, and a block for every 32 columns then goes through all the rows. */
static void emit_table_gradient(struct translation *translation, double table_rows)
{
    const struct argument *gradient = argument_at(translation, 0), *indices = argument_at(translation, 1);
    double cols = tensor_size(gradient, -1), rows = tensor_elements(indices);
    double bytes = rows * cols * element_bytes(translation, gradient);
    emit_fill(translation, gradient, table_rows * cols);
    emit(translation, (struct op){.kind = OP_ELEMENTWISE,
                                  .dtype = storage_type(translation, gradient),
                                  .function = function_named("pool"),
                                  .rows = 1,
                                  .cols = rows * cols,
                                  .read_bytes = stored_bytes(translation, gradient) + bytes,
                                  .written_bytes = bytes,
                                  .block_elements = ceil(32 * fmin(rows, 4096))});
}

static bool is_table_of(const struct argument *tensor, const void *gradient)
{
    return tensor->rank == 2 && tensor->sizes[1] == tensor_size(gradient, -1);
}

/* `variant` is the place of the table's length. If that is not recorded, a child clears the table. */
static void embedding_gradient(struct translation *translation)
{
    const struct event *clearing = translation->call->has_values ? NULL : find_descendant(translation, "aten::zero_");
    const struct argument *table = call_argument(clearing ? clearing->call : NULL, 0);
    emit_table_gradient(translation, is_table_of(table, argument_at(translation, 0))
                                         ? table->sizes[0]
                                         : argument_value(translation, translation->rule->variant, 0, 0));
}

/* A variant of the rules below: the old elements are read too, and added to. */
enum { ACCUMULATES = 1 };

static void emit_moves(struct translation *translation, double elements, double read_bytes)
{
    const struct argument *tensor = argument_at(translation, 0);
    emit_pass(translation, tensor,
              (struct pass){"add", elements, read_bytes, elements * element_bytes(translation, tensor), true});
}

static void gather(struct translation *translation)
{
    const struct argument *indices = argument_at(translation, 2);
    double elements = tensor_elements(indices);
    emit_moves(translation, elements,
               stored_bytes(translation, indices) + elements * element_bytes(translation, argument_at(translation, 0)));
}

/* Unless it works in place, it first copies its whole tensor. */
static void emit_scatter(struct translation *translation, double elements)
{
    const struct argument *tensor = argument_at(translation, 0), *source = argument_at(translation, 3);
    double bytes = elements * element_bytes(translation, tensor);
    if (!is_in_place(translation))
        emit_pass(translation, tensor,
                  (struct pass){"copy", tensor_elements(tensor), stored_bytes(translation, tensor),
                                tensor_bytes(translation, tensor), !tensor_is_dense(tensor)});
    emit_moves(translation, elements,
               stored_bytes(translation, argument_at(translation, 2)) + fmin(bytes, stored_bytes(translation, source)) +
                   (translation->rule->variant == ACCUMULATES ? bytes : 0));
}

static void scatter(struct translation *translation)
{
    emit_scatter(translation, tensor_elements(argument_at(translation, 2)));
}

static void scatter_slices(struct translation *translation)
{
    emit_scatter(translation, tensor_elements(argument_at(translation, 3)));
}

static void fill_slices(struct translation *translation)
{
    emit_scatter(translation, tensor_elements(argument_at(translation, 2)) * slice_elements(translation));
}

/* One kernel counts the elements that are not zero, and another writes their coordinates. The count shows in a child
 * that shapes the result, with a row or a column for each dimension. */
static void emit_nonzero(struct translation *translation, const struct argument *mask, double coordinates)
{
    double elements = tensor_elements(mask), bytes = stored_bytes(translation, mask);
    emit(translation, (struct op){.kind = OP_REDUCE,
                                  .dtype = storage_type(translation, mask),
                                  .rows = 1,
                                  .cols = elements,
                                  .read_bytes = bytes});
    emit_pass(translation, mask, (struct pass){"pool", elements, bytes, coordinates * INDEX_BYTES, true});
}

static bool holds_coordinates(const struct argument *tensor, const void *context)
{
    const struct argument *mask = context;
    return tensor->element == ELEMENT_INT64 && tensor->rank == 2 && tensor_elements(tensor) > 0 &&
           (tensor->sizes[0] == mask->rank || tensor->sizes[1] == mask->rank);
}

static void nonzero(struct translation *translation)
{
    const struct argument *mask = argument_at(translation, 0),
                          *result = find_tensor(translation, BELOW, holds_coordinates, mask);
    if (!result)
        decline(translation, "a result whose size depends on the data");
    emit_nonzero(translation, mask, result ? tensor_elements(result) : 0);
}

struct indexing {
    double elements, index_bytes;
};

/* A list of indices is not recorded, but the children show it. One turns each mask into indices, one gives the tensor
 * the result's shape, and then one reshapes each index. */
static struct indexing read_indexing(struct translation *translation)
{
    struct indexing indexing = {.elements = NAN};
    const struct argument *mask = NULL;
    for (const struct event *child = NULL; (child = next_child(translation, child));) {
        const struct argument *tensor = call_argument(child->call, 0), *shape = call_argument(child->call, 1);
        if (!strcmp(child->name, "aten::nonzero")) {
            mask = tensor;
        } else if (!strcmp(child->name, "aten::as_strided") && shape->is_recorded && isnan(indexing.elements)) {
            indexing.elements = 1;
            for (unsigned i = 0; i < shape->rank; i++)
                indexing.elements *= shape->sizes[i];
        } else if (!strcmp(child->name, "aten::reshape") && is_integral(tensor->element)) {
            indexing.index_bytes += stored_bytes(translation, tensor);
        }
    }
    if (isnan(indexing.elements))
        decline(translation, "a list of indices is not recorded");
    if (mask)
        emit_nonzero(translation, mask, indexing.index_bytes / INDEX_BYTES);
    return indexing;
}

static void take_indexed(struct translation *translation)
{
    const struct argument *result = fake_result(translation);
    struct indexing indexing =
        is_tensor(result) ? (struct indexing){tensor_elements(result), 0} : read_indexing(translation);
    emit_moves(translation, indexing.elements,
               indexing.index_bytes + indexing.elements * element_bytes(translation, argument_at(translation, 0)));
}

/* With one mask and one value, it is a masked fill. */
static void put_indexed(struct translation *translation)
{
    if (find_child(translation, "aten::masked_fill_"))
        leave_to_children(translation);
    struct indexing indexing = read_indexing(translation);
    double bytes = indexing.elements * element_bytes(translation, argument_at(translation, 0));
    emit_moves(translation, indexing.elements,
               indexing.index_bytes + stored_bytes(translation, argument_at(translation, 2)) +
                   (argument_flag(translation, 3) ? bytes : 0));
}

/* One block picks an element from each row, and sums them unless the fourth argument is 0. */
static void pick_losses(struct translation *translation)
{
    const struct argument *scores = argument_at(translation, 0), *targets = argument_at(translation, 1);
    double rows = tensor_elements(targets), bytes = element_bytes(translation, scores);
    double read_bytes = rows * bytes + stored_bytes(translation, targets);
    if (argument_flag(translation, 3))
        emit(translation, (struct op){.kind = OP_REDUCE,
                                      .dtype = storage_type(translation, scores),
                                      .rows = 1,
                                      .cols = rows,
                                      .outer = 1,
                                      .read_bytes = read_bytes});
    else
        emit_moves(translation, rows, read_bytes);
}

static void loss_gradient(struct translation *translation)
{
    const struct argument *scores = argument_at(translation, 1), *targets = argument_at(translation, 2);
    double rows = tensor_elements(targets);
    emit_fill(translation, scores, tensor_elements(scores));
    emit(translation, (struct op){.kind = OP_REDUCE,
                                  .dtype = storage_type(translation, scores),
                                  .rows = 1,
                                  .cols = rows,
                                  .outer = 1,
                                  .read_bytes = stored_bytes(translation, targets) +
                                                stored_bytes(translation, argument_at(translation, 0)),
                                  .written_bytes = rows * element_bytes(translation, scores)});
}

// clang-format off
#define ROW(own, signature, translate, variant) {.name = (own), signature, translate, TAKES_ALL, NULL, variant}

const struct rule index_rules[] = {
    ROW("embedding", "TT...", embedding, 0), ROW("embedding_dense_backward", "TT...", embedding_gradient, 2),
    ROW("_embedding_bag", "TTT...t..", embedding_bag, 0), ROW("_embedding_bag_forward_only", "TTT...t..", embedding_bag, 0),
    ROW("_embedding_bag_dense_backward", "TTTTT...t.", embedding_gradient, 5),
    ROW("index_select", "T.T", select_slices, 0), ROW("gather", "T.T.", gather, 0),
    ROW("scatter", "T.Tx.", scatter, 0), ROW("scatter_add", "T.TT", scatter, ACCUMULATES),
    ROW("scatter_reduce", "T.TT..", scatter, ACCUMULATES), ROW("index_add", "T.TT.", scatter_slices, ACCUMULATES),
    ROW("index_copy", "T.TT", scatter_slices, 0), ROW("index_fill", "T.Tx", fill_slices, 0),
    ROW("index", "T.", take_indexed, 0), ROW("_index_put_impl", "T.T..", put_indexed, 0), ROW("nonzero", "T", nonzero, 0),
    ROW("nll_loss_forward", "TTt..", pick_losses, 0), ROW("nll_loss2d_forward", "TTt..", pick_losses, 0),
    ROW("nll_loss_backward", "TTTt..T", loss_gradient, 0), ROW("nll_loss2d_backward", "TTTt..T", loss_gradient, 0),
    {0},
};
// clang-format on
