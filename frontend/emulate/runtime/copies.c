/* The cudaMemcpy and cudaMemset families. */
#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/memory.h"
#include "frontend/emulate/runtime/streams.h"

enum blocking { ASYNCHRONOUS, SYNCHRONOUS };

/* Whatever the call's name, the host waits for a copy into pageable memory or between two buffers of its own, and does
 * not wait for work that stays on the device. */
static bool host_waits(const struct transfer *transfer, enum blocking blocking)
{
    enum cudaMemoryType to = memory_type(transfer->to.address), from = memory_type(transfer->from.address);
    if (transfer_is_empty(transfer))
        return false;
    if (blocking == ASYNCHRONOUS)
        return !transfer->fill_bytes &&
               (to == cudaMemoryTypeUnregistered || (to == cudaMemoryTypeHost && from <= cudaMemoryTypeHost));
    bool stays_on_device =
        transfer->fill_bytes ? to != cudaMemoryTypeHost : to == cudaMemoryTypeDevice && from == cudaMemoryTypeDevice;
    return !stays_on_device || device_waits_for_all_transfers();
}

static cudaError_t submit(struct transfer transfer, cudaStream_t stream, enum blocking blocking)
{
    struct work work = {transfer.fill_bytes ? cudaGraphNodeTypeMemset : cudaGraphNodeTypeMemcpy, .transfer = transfer};
    RETURN_IF_REFUSED(transfer_check(&transfer));
    RETURN_IF_REFUSED(work_submit(stream, &work));
    struct CUstream_st *found = stream_find(stream);
    return !found->capture.graph && host_waits(&transfer, blocking) ? stream_wait(found) : cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL;
    return submit(transfer_of_bytes(dst, src, count, kind), NULL, SYNCHRONOUS);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit(transfer_of_bytes(dst, src, count, kind), stream, ASYNCHRONOUS);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream)
{
    RUNTIME_CALL;
    cudaError_t status = cudaSetDevice(dstDevice ? dstDevice : srcDevice);
    return status ? status : cudaMemcpyAsync(dst, src, count, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    RUNTIME_CALL;
    return cudaMemcpyPeerAsync(dst, dstDevice, src, srcDevice, count, NULL);
}

static struct transfer with_rows(struct transfer row, size_t to_pitch_bytes, size_t from_pitch_bytes, size_t rows)
{
    row.to.row_pitch_bytes = to_pitch_bytes;
    row.from.row_pitch_bytes = from_pitch_bytes;
    row.rows = rows;
    return row;
}

cudaError_t cudaMemcpy2D(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind)
{
    RUNTIME_CALL;
    return submit(with_rows(transfer_of_bytes(dst, src, width, kind), dpitch, spitch, height), NULL, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit(with_rows(transfer_of_bytes(dst, src, width, kind), dpitch, spitch, height), stream, ASYNCHRONOUS);
}

static cudaError_t submit_volume(const struct cudaMemcpy3DParms *volume, cudaStream_t stream, enum blocking blocking)
{
    struct transfer transfer = {0};
    cudaError_t status = transfer_of_volume(volume, &transfer);
    return status ? status : submit(transfer, stream, blocking);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *p)
{
    RUNTIME_CALL;
    return submit_volume(p, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *p, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_volume(p, stream, ASYNCHRONOUS);
}

/* `transfer` lacks the address of one side, which is the variable's. */
static cudaError_t submit_symbol(struct transfer transfer, bool is_to_symbol, const void *symbol, size_t offset,
                                 cudaStream_t stream, enum blocking blocking)
{
    void *address = NULL;
    enum cudaMemcpyKind wrong_way = is_to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    cudaError_t status = variable_address(symbol, offset, transfer.row_bytes, &address);
    if (status)
        return status;
    if (transfer.direction == wrong_way || transfer.direction == cudaMemcpyHostToHost)
        return refuse(cudaErrorInvalidMemcpyDirection, "the variable is on the device, but the direction says host");
    (is_to_symbol ? &transfer.to : &transfer.from)->address = (uintptr_t)address;
    return submit(transfer, stream, blocking);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *src, size_t count, size_t offset,
                               enum cudaMemcpyKind kind)
{
    RUNTIME_CALL;
    return submit_symbol(transfer_of_bytes(NULL, src, count, kind), true, symbol, offset, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *src, size_t count, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_symbol(transfer_of_bytes(NULL, src, count, kind), true, symbol, offset, stream, ASYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbol(void *dst, const void *symbol, size_t count, size_t offset, enum cudaMemcpyKind kind)
{
    RUNTIME_CALL;
    return submit_symbol(transfer_of_bytes(dst, NULL, count, kind), false, symbol, offset, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t count, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_symbol(transfer_of_bytes(dst, NULL, count, kind), false, symbol, offset, stream, ASYNCHRONOUS);
}

static cudaError_t submit_fill(struct cudaPitchedPtr volume, int value, struct cudaExtent extent, cudaStream_t stream,
                               enum blocking blocking)
{
    if (volume.ysize && extent.height > volume.ysize)
        return refuse(cudaErrorInvalidValue, "a slice has %zu rows, not %zu", volume.ysize, extent.height);
    struct transfer fill = {.to = {(uintptr_t)volume.ptr, volume.pitch, volume.pitch * volume.ysize},
                            .row_bytes = extent.width,
                            .rows = extent.height,
                            .slices = extent.depth,
                            .direction = cudaMemcpyHostToDevice,
                            .fill_bytes = 1,
                            .fill = (uint8_t)value};
    return submit(fill, stream, blocking);
}

static cudaError_t submit_rows_fill(void *first, size_t pitch_bytes, int value, size_t row_bytes, size_t rows,
                                    cudaStream_t stream, enum blocking blocking)
{
    return submit_fill((struct cudaPitchedPtr){first, pitch_bytes, row_bytes, rows}, value,
                       (struct cudaExtent){row_bytes, rows, 1}, stream, blocking);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent)
{
    RUNTIME_CALL;
    return submit_fill(pitchedDevPtr, value, extent, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr pitchedDevPtr, int value, struct cudaExtent extent,
                              cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_fill(pitchedDevPtr, value, extent, stream, ASYNCHRONOUS);
}

cudaError_t cudaMemset2D(void *devPtr, size_t pitch, int value, size_t width, size_t height)
{
    RUNTIME_CALL;
    return submit_rows_fill(devPtr, pitch, value, width, height, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemset2DAsync(void *devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_rows_fill(devPtr, pitch, value, width, height, stream, ASYNCHRONOUS);
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count)
{
    RUNTIME_CALL;
    return submit_rows_fill(devPtr, count, value, count, 1, NULL, SYNCHRONOUS);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    RUNTIME_CALL;
    return submit_rows_fill(devPtr, count, value, count, 1, stream, ASYNCHRONOUS);
}
