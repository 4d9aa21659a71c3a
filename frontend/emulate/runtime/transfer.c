#include "frontend/emulate/runtime/transfer.h"

#include "frontend/emulate/runtime/memory.h"

#include <inttypes.h>
#include <string.h>

struct transfer transfer_of_bytes(void *to, const void *from, size_t bytes, enum cudaMemcpyKind direction)
{
    return (struct transfer){{(uintptr_t)to, bytes, bytes}, {(uintptr_t)from, bytes, bytes}, bytes, 1, 1,
                             .direction = direction};
}

static struct transfer_side side_of_volume(struct cudaPitchedPtr volume, struct cudaPos corner)
{
    uint64_t slice_bytes = volume.pitch * volume.ysize;
    return (struct transfer_side){(uintptr_t)volume.ptr + corner.z * slice_bytes + corner.y * volume.pitch + corner.x,
                                  volume.pitch, slice_bytes};
}

/* A pitch or a height of 0 stands for that of the box, where it has only one row or slice. */
static cudaError_t check_box(struct cudaPitchedPtr volume, struct cudaPos corner, struct cudaExtent extent)
{
    bool is_too_wide = extent.width > volume.pitch && (extent.height > 1 || extent.depth > 1);
    if (is_too_wide || (extent.height > volume.ysize && extent.depth > 1))
        return refuse(cudaErrorInvalidPitchValue,
                      "the box is wider or higher than a volume of pitch %zu B and %zu rows", volume.pitch,
                      volume.ysize);
    if ((volume.pitch && corner.x + extent.width > volume.pitch) ||
        (volume.ysize && corner.y + extent.height > volume.ysize))
        return refuse(cudaErrorInvalidValue, "the box leaves a volume of pitch %zu B and %zu rows", volume.pitch,
                      volume.ysize);
    return cudaSuccess;
}

cudaError_t transfer_of_volume(const struct cudaMemcpy3DParms *volume, struct transfer *transfer)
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
        return cudaSuccess;
    RETURN_IF_REFUSED(check_box(volume->srcPtr, volume->srcPos, volume->extent));
    return check_box(volume->dstPtr, volume->dstPos, volume->extent);
}

bool transfer_is_empty(const struct transfer *transfer)
{
    return !transfer->row_bytes || !transfer->rows || !transfer->slices;
}

static cudaError_t check_side(const struct transfer *transfer, struct transfer_side side, bool is_said_to_be_device,
                              const char *role)
{
    bool uses_pitch = transfer->rows > 1 || (side.row_pitch_bytes && !transfer->fill_bytes);
    if (uses_pitch && side.row_pitch_bytes < transfer->row_bytes)
        return refuse(transfer->fill_bytes || transfer->rows == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue,
                      "the %s's pitch of %" PRIu64 " B is less than a row of %" PRIu64 " B", role, side.row_pitch_bytes,
                      transfer->row_bytes);
    const struct machine_region *region = machine_find_region(runtime.machine, side.address);
    if (!region && (is_said_to_be_device || !side.address))
        return refuse(cudaErrorInvalidValue, "the %s, 0x%" PRIx64 ", is %s", role, side.address,
                      side.address ? "in no device allocation; check the order of the pointers and the direction"
                                   : "null");
    double span_bytes = (double)(transfer->slices - 1) * (double)side.slice_pitch_bytes +
                        (double)(transfer->rows - 1) * (double)side.row_pitch_bytes + (double)transfer->row_bytes;
    if (region && span_bytes > (double)(region->address + region->bytes - side.address))
        return refuse(cudaErrorInvalidValue,
                      "the %s needs %.0f B from offset %" PRIu64 " of an allocation of %" PRIu64 " B", role, span_bytes,
                      side.address - region->address, region->bytes);
    return cudaSuccess;
}

cudaError_t transfer_check(const struct transfer *transfer)
{
    enum cudaMemcpyKind direction = transfer->direction;
    if (transfer_is_empty(transfer))
        return cudaSuccess;
    if ((unsigned)direction > cudaMemcpyDefault)
        return refuse(cudaErrorInvalidMemcpyDirection, "%d is not a direction", direction);
    bool is_within = direction == cudaMemcpyDeviceToDevice;
    cudaError_t status =
        check_side(transfer, transfer->to, is_within || direction == cudaMemcpyHostToDevice, "destination");
    if (status || transfer->fill_bytes)
        return status;
    return check_side(transfer, transfer->from, is_within || direction == cudaMemcpyDeviceToHost, "source");
}

static uint8_t *row_of(struct transfer_side side, uint64_t slice, uint64_t row)
{
    const struct machine_region *region = machine_find_region(runtime.machine, side.address);
    uint8_t *start = region ? region->data + (side.address - region->address) : as_pointer(side.address);
    return start + slice * side.slice_pitch_bytes + row * side.row_pitch_bytes;
}

static void fill_row(uint8_t *row, const struct transfer *transfer)
{
    if (transfer->fill_bytes == 1)
        memset(row, (int)transfer->fill, transfer->row_bytes);
    for (uint64_t at = 0; transfer->fill_bytes > 1 && at < transfer->row_bytes; at += transfer->fill_bytes)
        memcpy(row + at, &transfer->fill, transfer->fill_bytes);
}

static void move_bytes(const struct transfer *transfer)
{
    for (uint64_t slice = 0; slice < transfer->slices; slice++) {
        for (uint64_t row = 0; row < transfer->rows; row++) {
            uint8_t *to = row_of(transfer->to, slice, row);
            if (transfer->fill_bytes)
                fill_row(to, transfer);
            else
                memmove(to, row_of(transfer->from, slice, row), transfer->row_bytes);
        }
    }
}

/* False for work that stays on the host. */
static bool describe(const struct transfer *transfer, struct copy *copy)
{
    enum cudaMemoryType to = memory_type(transfer->to.address), from = memory_type(transfer->from.address);
    bool is_to_device = to >= cudaMemoryTypeDevice, is_from_device = from >= cudaMemoryTypeDevice;
    *copy = (struct copy){COPY_DEVICE_TO_DEVICE, is_to_device ? transfer->to.address : 0,
                          is_from_device ? transfer->from.address : 0,
                          transfer->row_bytes * transfer->rows * transfer->slices,
                          to == cudaMemoryTypeHost || from == cudaMemoryTypeHost};
    if (transfer->fill_bytes)
        copy->kind = COPY_MEMSET;
    else if (is_to_device != is_from_device)
        copy->kind = is_to_device ? COPY_HOST_TO_DEVICE : COPY_DEVICE_TO_HOST;
    return is_to_device || is_from_device;
}

void transfer_perform(struct queue *queue, const struct transfer *transfer)
{
    struct copy copy;
    struct error error;
    if (transfer_is_empty(transfer))
        return;
    if (transfer_check(transfer))
        runtime_stop("a graph copies or sets memory that has been freed");
    move_bytes(transfer);
    if (!describe(transfer, &copy))
        return;
    struct operation operation = queue_next(queue, OPERATION_COPY);
    operation.copy = copy;
    if (!trace_writer_add_operation(runtime.writer, &operation, &error))
        runtime_stop("%s", error.message);
}
