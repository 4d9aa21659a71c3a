#include "model/calls/extents.h"

#include "decode/sectors.h"

#include <math.h>

/* Of L2: a slice of a call is at most this large, and so is a tensor that all its blocks read again and again. */
static const double SLICE_SHARE = 0.2;

/* The bytes from the first element to the last, within the dimensions whose strides are below `stride`. */
static double inner_span_bytes(const struct call_tensor *tensor, uint64_t stride)
{
    struct call_tensor inner = *tensor;
    for (uint32_t i = 0; i < inner.rank; i++)
        inner.sizes[i] = inner.strides[i] < stride ? inner.sizes[i] : 1;
    return (double)call_tensor_span(&inner);
}

/* An extent has one pitch, so of a tensor with several kinds of gap it keeps the widest. Rows count as whole lines. */
struct extent tensor_extent(const struct call_tensor *tensor)
{
    struct extent extent = {tensor->address, tensor->address + call_tensor_span(tensor), tensor->address,
                            .is_written = tensor->access & ACCESS_WRITES};
    for (uint32_t i = 0; i < tensor->rank; i++) {
        double pitch_bytes = floor((double)tensor->strides[i] * call_type_bits(tensor->type) / 8);
        double row_bytes = fmax(LINE_BYTES, inner_span_bytes(tensor, tensor->strides[i]));
        if (tensor->sizes[i] > 1 && row_bytes + LINE_BYTES <= pitch_bytes &&
            row_bytes / pitch_bytes < extent_density(&extent)) {
            extent.row_bytes = (uint64_t)row_bytes;
            extent.pitch_bytes = (uint64_t)pitch_bytes;
        }
    }
    return extent;
}

static struct extent part_of(struct extent whole, double from, double to)
{
    struct extent part = whole;
    double length = (double)(whole.end - whole.first);
    part.first += (uint64_t)(from * length);
    part.end = whole.first + (uint64_t)(to * length);
    return whole.first ? part : (struct extent){.end = (uint64_t)extent_bytes(&part), .is_written = whole.is_written};
}

/* A call goes through its large tensors side by side, so the end of each stays in L2. They are cut into slices, of
 * which the first takes all that is too early to stay. Small tensors come last and whole. */
void call_extents(const struct library_call *call, double l2_bytes, struct call_extents *extents)
{
    struct extent wholes[LIMIT_CALL_TENSORS];
    double slice_bytes = SLICE_SHARE * l2_bytes, large_bytes = 0;
    for (uint32_t i = 0; i < call->tensor_count; i++) {
        wholes[i] = tensor_extent(&call->tensors[i]);
        large_bytes += extent_bytes(&wholes[i]) > slice_bytes ? extent_bytes(&wholes[i]) : 0;
    }
    extents->count = 0;
    unsigned slices = (unsigned)fmin(MAX_CALL_SLICES, ceil(large_bytes / slice_bytes));
    for (unsigned left = slices; left--;) {
        double from = left + 1 == slices ? 0 : 1 - (left + 1) * slice_bytes / large_bytes;
        double to = 1 - left * slice_bytes / large_bytes;
        for (uint32_t i = 0; i < call->tensor_count; i++)
            if (extent_bytes(&wholes[i]) > slice_bytes)
                extents->items[extents->count++] = part_of(wholes[i], from, to);
    }
    for (uint32_t i = 0; i < call->tensor_count; i++)
        if (extent_bytes(&wholes[i]) <= slice_bytes)
            extents->items[extents->count++] = wholes[i];
}
