#include "frontend/emulate/runtime/copies.h"

#include "frontend/emulate/core/modules.h"

static struct transfer_side side_of_volume(struct cudaPitchedPtr volume, struct cudaPos corner)
{
    uint64_t slice_bytes = volume.pitch * volume.ysize;
    return (struct transfer_side){(uintptr_t)volume.ptr + corner.z * slice_bytes + corner.y * volume.pitch + corner.x,
                                  volume.pitch, slice_bytes};
}

/* A pitch or a height of 0 stands for that of the box, where it has only one row or slice. */
static enum status check_box(struct cudaPitchedPtr volume, struct cudaPos corner, struct cudaExtent extent)
{
    bool is_too_wide = extent.width > volume.pitch && (extent.height > 1 || extent.depth > 1);
    if (is_too_wide || (extent.height > volume.ysize && extent.depth > 1))
        return refuse(STATUS_INVALID_PITCH, "the box is wider or higher than a volume of pitch %zu B and %zu rows",
                      volume.pitch, volume.ysize);
    if ((volume.pitch && corner.x + extent.width > volume.pitch) ||
        (volume.ysize && corner.y + extent.height > volume.ysize))
        return refuse(STATUS_INVALID_VALUE, "the box leaves a volume of pitch %zu B and %zu rows", volume.pitch,
                      volume.ysize);
    return STATUS_OK;
}

enum status transfer_of_volume(const struct cudaMemcpy3DParms *volume, struct transfer *transfer)
{
    if (!volume)
        return refuse_null();
    *transfer = (struct transfer){side_of_volume(volume->dstPtr, volume->dstPos),
                                  side_of_volume(volume->srcPtr, volume->srcPos),
                                  volume->extent.width,
                                  volume->extent.height,
                                  volume->extent.depth,
                                  .direction = volume->kind};
    if (transfer_is_empty(transfer))
        return STATUS_OK;
    RETURN_IF_REFUSED(check_box(volume->srcPtr, volume->srcPos, volume->extent));
    return check_box(volume->dstPtr, volume->dstPos, volume->extent);
}

enum status transfer_of_memset(const struct cudaMemsetParams *fill, struct transfer *transfer)
{
    if (!fill || (fill->elementSize != 1 && fill->elementSize != 2 && fill->elementSize != 4) ||
        (uintptr_t)fill->dst % fill->elementSize)
        return refuse(STATUS_INVALID_VALUE, "a memset's elements have 1, 2 or 4 bytes, and are aligned");
    *transfer = (struct transfer){.to = {(uintptr_t)fill->dst, .row_pitch_bytes = fill->pitch},
                                  .rows = fill->height,
                                  .slices = 1,
                                  .direction = cudaMemcpyHostToDevice,
                                  .fill_bytes = fill->elementSize,
                                  .fill = fill->value};
    bool overflows = __builtin_mul_overflow(fill->width, fill->elementSize, &transfer->row_bytes);
    return overflows ? refuse(STATUS_INVALID_VALUE, "no allocation has %zu elements", fill->width) : STATUS_OK;
}

CALL(cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind),
     transfer_submit(transfer_of_bytes(dst, src, count, kind), NULL, SYNCHRONOUS))
CALL(cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, cudaStream_t stream),
     transfer_submit(transfer_of_bytes(dst, src, count, kind), stream, ASYNCHRONOUS))

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream)
{
    RUNTIME_CALL;
    REPLY_IF_REFUSED(device_check(dstDevice ? dstDevice : srcDevice));
    return cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    RUNTIME_CALL;
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
}

/* The attributes only say how early the sources may be read, and all is read at once. */
cudaError_t cudaMemcpyBatchAsync(void *const *dsts, const void *const *srcs, const size_t *sizes, size_t count,
                                 struct cudaMemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs,
                                 cudaStream_t stream)
{
    RUNTIME_CALL;
    if (!dsts || !srcs || !sizes || !count || !attrs || !attrsIdxs || !numAttrs)
        return reply(refuse_null());
    for (size_t i = 0; i < count; i++)
        REPLY_IF_REFUSED(
            transfer_submit(transfer_of_bytes(dsts[i], srcs[i], sizes[i], ANY_DIRECTION), stream, ASYNCHRONOUS));
    return cudaSuccess;
}

static struct transfer with_rows(struct transfer row, size_t to_pitch_bytes, size_t from_pitch_bytes, size_t rows)
{
    row.to.row_pitch_bytes = to_pitch_bytes;
    row.from.row_pitch_bytes = from_pitch_bytes;
    row.rows = rows;
    return row;
}

CALL(cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                  enum cudaMemcpyKind kind),
     transfer_submit(with_rows(transfer_of_bytes(dst, src, width, kind), dpitch, spitch, height), NULL, SYNCHRONOUS))
CALL(cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                       enum cudaMemcpyKind kind, cudaStream_t stream),
     transfer_submit(with_rows(transfer_of_bytes(dst, src, width, kind), dpitch, spitch, height), stream, ASYNCHRONOUS))

enum status submit_volume(const struct cudaMemcpy3DParms *volume, cudaStream_t stream, enum blocking blocking)
{
    struct transfer transfer = {0};
    enum status status = transfer_of_volume(volume, &transfer);
    return status ? status : transfer_submit(transfer, stream, blocking);
}

CALL(cudaMemcpy3D(const struct cudaMemcpy3DParms *p), submit_volume(p, NULL, SYNCHRONOUS))
CALL(cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream), submit_volume(p, stream, ASYNCHRONOUS))

/* `transfer` lacks the address of one side, which is the variable's. */
static enum status submit_symbol(struct transfer transfer, bool is_to_symbol, const void *symbol, size_t offset,
                                 cudaStream_t stream, enum blocking blocking)
{
    void *address = NULL;
    enum cudaMemcpyKind wrong_way = is_to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    enum status status = variable_address(symbol, offset, transfer.row_bytes, &address);
    if (status)
        return status;
    if (transfer.direction == wrong_way || transfer.direction == cudaMemcpyHostToHost)
        return refuse(STATUS_INVALID_DIRECTION, "the variable is on the device, but the direction says host");
    (is_to_symbol ? &transfer.to : &transfer.from)->address = (uintptr_t)address;
    return transfer_submit(transfer, stream, blocking);
}

CALL(cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset, enum cudaMemcpyKind kind),
     submit_symbol(transfer_of_bytes(NULL, src, count, kind), true, symbol, offset, NULL, SYNCHRONOUS))
CALL(cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count, size_t offset, enum cudaMemcpyKind kind,
                             cudaStream_t stream),
     submit_symbol(transfer_of_bytes(NULL, src, count, kind), true, symbol, offset, stream, ASYNCHRONOUS))
CALL(cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind),
     submit_symbol(transfer_of_bytes(dst, NULL, count, kind), false, symbol, offset, NULL, SYNCHRONOUS))
CALL(cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind,
                               cudaStream_t stream),
     submit_symbol(transfer_of_bytes(dst, NULL, count, kind), false, symbol, offset, stream, ASYNCHRONOUS))

static enum status submit_fill(struct cudaPitchedPtr volume, int value, struct cudaExtent extent, cudaStream_t stream,
                               enum blocking blocking)
{
    if (volume.ysize && extent.height > volume.ysize)
        return refuse(STATUS_INVALID_VALUE, "a slice has %zu rows, not %zu", volume.ysize, extent.height);
    struct transfer fill = {.to = {(uintptr_t)volume.ptr, volume.pitch, volume.pitch * volume.ysize},
                            .row_bytes = extent.width,
                            .rows = extent.height,
                            .slices = extent.depth,
                            .direction = cudaMemcpyHostToDevice,
                            .fill_bytes = 1,
                            .fill = (uint8_t)value};
    return transfer_submit(fill, stream, blocking);
}

static enum status submit_rows_fill(void *first, size_t pitch_bytes, int value, size_t row_bytes, size_t rows,
                                    cudaStream_t stream, enum blocking blocking)
{
    return submit_fill((struct cudaPitchedPtr){first, pitch_bytes, row_bytes, rows}, value,
                       (struct cudaExtent){row_bytes, rows, 1}, stream, blocking);
}

CALL(cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent),
     submit_fill(pitchedDevPtr, value, extent, NULL, SYNCHRONOUS))
CALL(cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent, cudaStream_t stream),
     submit_fill(pitchedDevPtr, value, extent, stream, ASYNCHRONOUS))
CALL(cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height),
     submit_rows_fill(devPtr, pitch, value, width, height, NULL, SYNCHRONOUS))
CALL(cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream),
     submit_rows_fill(devPtr, pitch, value, width, height, stream, ASYNCHRONOUS))
CALL(cudaMemset(void *devPtr, int value, size_t count),
     submit_rows_fill(devPtr, count, value, count, 1, NULL, SYNCHRONOUS))
CALL(cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream),
     submit_rows_fill(devPtr, count, value, count, 1, stream, ASYNCHRONOUS))
