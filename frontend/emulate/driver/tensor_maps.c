/* Making the tensor maps that Hopper's copy engine reads. */
#include "frontend/emulate/core/device.h"
#include "frontend/emulate/driver/api.h"
#include "traces/tensor_map.h"

#include <string.h>

enum { MAP_ALIGNMENT_BYTES = 64, BASE_ALIGNMENT_BYTES = 16 };

/* What both kinds of map say of the tensor. */
struct tensor {
    CUtensorMapDataType type;
    cuuint32_t rank;
    const void *base;
    const cuuint64_t *sizes, *strides_bytes; /* the innermost dimension has no stride */
    const cuuint32_t *steps;
    CUtensorMapInterleave interleave;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion promotion;
    CUtensorMapFloatOOBfill fill;
};

static enum status check_map(const CUtensorMap *map)
{
    if (!device_is_at_least(SM_HOPPER))
        return refuse(STATUS_NOT_SUPPORTED, "%s has no tensor maps, which came with Hopper", core.settings.arch.name);
    if (!map || (uintptr_t)map % MAP_ALIGNMENT_BYTES)
        return refuse(STATUS_INVALID_VALUE, "a tensor map must be aligned to %d B", MAP_ALIGNMENT_BYTES);
    return STATUS_OK;
}

/* Each option after the first, which means none, has twice the bytes of the one before it. */
static uint32_t option_bytes(unsigned option, uint32_t least_bytes)
{
    return option ? least_bytes << (option - 1) : 0;
}

static enum status describe(const struct tensor *tensor, struct tensor_layout *layout)
{
    RETURN_IF_REFUSED(check_range("a tensor's rank", (int)tensor->rank, 1, TENSOR_MAX_RANK));
    RETURN_IF_REFUSED(check_range("a data type", (int)tensor->type, 0, ELEMENT_COUNT - 1));
    RETURN_IF_REFUSED(check_range("an interleaving", (int)tensor->interleave, 0, CU_TENSOR_MAP_INTERLEAVE_32B));
    RETURN_IF_REFUSED(check_range("a swizzle", (int)tensor->swizzle, 0, CU_TENSOR_MAP_SWIZZLE_128B));
    RETURN_IF_REFUSED(check_range("an L2 promotion", (int)tensor->promotion, 0, CU_TENSOR_MAP_L2_PROMOTION_L2_256B));
    RETURN_IF_REFUSED(check_range("a fill", (int)tensor->fill, 0, CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA));
    if (!tensor->sizes || !tensor->steps || (tensor->rank > 1 && !tensor->strides_bytes))
        return refuse_null();
    *layout = (struct tensor_layout){.base = (uintptr_t)tensor->base,
                                     .rank = tensor->rank,
                                     .element = (enum tensor_element)tensor->type,
                                     .interleave_bytes = option_bytes(tensor->interleave, 16),
                                     .swizzle_bytes = option_bytes(tensor->swizzle, 32),
                                     .l2_promotion_bytes = option_bytes(tensor->promotion, 64),
                                     .fills_with_nan = tensor->fill};
    for (uint32_t i = 0; i < tensor->rank; i++) {
        layout->sizes[i] = tensor->sizes[i];
        layout->steps[i] = tensor->steps[i];
        layout->strides_bytes[i] = i ? tensor->strides_bytes[i - 1] : 0;
    }
    return STATUS_OK;
}

static enum status encode(CUtensorMap *map, const struct tensor_layout *layout)
{
    if (!tensor_layout_is_valid(layout))
        return refuse(STATUS_INVALID_VALUE, "the tensor or its box breaks a rule of size or alignment in cuda.h");
    struct tensor_map bytes = tensor_map_encode(layout);
    _Static_assert(sizeof bytes == sizeof *map, "a tensor map has 128 bytes");
    memcpy(map, &bytes, sizeof bytes);
    return STATUS_OK;
}

static enum status encode_tiled(CUtensorMap *map, struct tensor tensor, const cuuint32_t *box)
{
    struct tensor_layout layout;
    RETURN_IF_REFUSED(check_map(map));
    RETURN_IF_REFUSED(describe(&tensor, &layout));
    if (!box)
        return refuse_null();
    memcpy(layout.box, box, tensor.rank * sizeof *box);
    return encode(map, &layout);
}

static enum status encode_im2col(CUtensorMap *map, struct tensor tensor, const int *lower_corner,
                                 const int *upper_corner, uint32_t channels, uint32_t pixels)
{
    struct tensor_layout layout;
    RETURN_IF_REFUSED(check_map(map));
    RETURN_IF_REFUSED(describe(&tensor, &layout));
    if (!lower_corner || !upper_corner)
        return refuse_null();
    layout.is_im2col = true;
    layout.box[0] = channels;
    layout.pixels = pixels;
    for (uint32_t i = 0; i + 2 < tensor.rank; i++) {
        layout.lower_corner[i] = lower_corner[i];
        layout.upper_corner[i] = upper_corner[i];
    }
    return encode(map, &layout);
}

static enum status replace_address(CUtensorMap *map, const void *base)
{
    RETURN_IF_REFUSED(check_map(map));
    if (!base || (uintptr_t)base % BASE_ALIGNMENT_BYTES)
        return refuse(STATUS_INVALID_VALUE, "a tensor must be aligned to %d B", BASE_ALIGNMENT_BYTES);
    struct tensor_map bytes;
    memcpy(&bytes, map, sizeof bytes);
    tensor_map_set_base(&bytes, (uintptr_t)base);
    memcpy(map, &bytes, sizeof bytes);
    return STATUS_OK;
}

#define THE_TENSOR                                                                                                    \
    ((struct tensor){tensorDataType, tensorRank, globalAddress, globalDim, globalStrides, elementStrides, interleave, \
                     swizzle, l2Promotion, oobFill})

DRIVER_CALL(cuTensorMapEncodeTiled(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                   void *globalAddress, const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                   const cuuint32_t *boxDim, const cuuint32_t *elementStrides,
                                   CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                   CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill oobFill),
            encode_tiled(tensorMap, THE_TENSOR, boxDim))
DRIVER_CALL(cuTensorMapEncodeIm2col(CUtensorMap *tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                    void *globalAddress, const cuuint64_t *globalDim, const cuuint64_t *globalStrides,
                                    const int *pixelBoxLowerCorner, const int *pixelBoxUpperCorner,
                                    cuuint32_t channelsPerPixel, cuuint32_t pixelsPerColumn,
                                    const cuuint32_t *elementStrides, CUtensorMapInterleave interleave,
                                    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion l2Promotion,
                                    CUtensorMapFloatOOBfill oobFill),
            encode_im2col(tensorMap, THE_TENSOR, pixelBoxLowerCorner, pixelBoxUpperCorner, channelsPerPixel,
                          pixelsPerColumn))
DRIVER_CALL(cuTensorMapReplaceAddress(CUtensorMap *tensorMap, void *globalAddress),
            replace_address(tensorMap, globalAddress))
