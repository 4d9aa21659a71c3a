#include "frontend/emulate/core/transfer.h"

#include "frontend/emulate/core/changes.h"
#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/memory.h"

#include <inttypes.h>
#include <string.h>

/* frontend/emulate/python/warpclock_guest/hooks/hollow.py puts this after the values that it has made. */
#define HOLLOW_MARK "warpclock hollow"
#define MOST_COPIED_BYTES (UINT64_C(2) << 30)
enum { LARGE_MEMSET_BYTES = 4 << 20 };
enum { MEMSET_PATTERN_BYTES = 1024 + 16 };

static enum status check_side(const struct transfer *transfer, struct transfer_side side, bool is_said_to_be_device,
                              const char *role)
{
    bool uses_pitch = transfer->rows > 1 || (side.row_pitch_bytes && !transfer->fill_bytes);
    if (uses_pitch && side.row_pitch_bytes < transfer->row_bytes)
        return refuse(transfer->fill_bytes || transfer->rows == 1 ? STATUS_INVALID_VALUE : STATUS_INVALID_PITCH,
                      "the %s's pitch of %" PRIu64 " B is less than a row of %" PRIu64 " B", role, side.row_pitch_bytes,
                      transfer->row_bytes);
    const struct machine_region *region = machine_find_region(core.machine, side.address);
    if (!region && (is_said_to_be_device || !side.address))
        return refuse(STATUS_INVALID_VALUE, "the %s, 0x%" PRIx64 ", is %s", role, side.address,
                      side.address ? "in no device allocation; check the order of the pointers and the direction"
                                   : "null");
    double span_bytes = (double)(transfer->slices - 1) * (double)side.slice_pitch_bytes +
                        (double)(transfer->rows - 1) * (double)side.row_pitch_bytes + (double)transfer->row_bytes;
    if (region && span_bytes > (double)(region->address + region->bytes - side.address))
        return refuse(STATUS_INVALID_VALUE,
                      "the %s needs %.0f B from offset %" PRIu64 " of an allocation of %" PRIu64 " B", role, span_bytes,
                      side.address - region->address, region->bytes);
    return STATUS_OK;
}

enum status transfer_check(const struct transfer *transfer)
{
    unsigned direction = transfer->direction;
    if (transfer_is_empty(transfer))
        return STATUS_OK;
    if (direction > ANY_DIRECTION)
        return refuse(STATUS_INVALID_DIRECTION, "%d is not a direction", direction);
    bool is_within = direction == DEVICE_TO_DEVICE;
    enum status status = check_side(transfer, transfer->to, is_within || direction == HOST_TO_DEVICE, "destination");
    if (status || transfer->fill_bytes)
        return status;
    return check_side(transfer, transfer->from, is_within || direction == DEVICE_TO_HOST, "source");
}

static uint8_t *row_of(struct transfer_side side, uint64_t slice, uint64_t row)
{
    const struct machine_region *region = machine_find_region(core.machine, side.address);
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

static uint64_t row_address(struct transfer_side side, uint64_t slice, uint64_t row)
{
    return side.address + slice * side.slice_pitch_bytes + row * side.row_pitch_bytes;
}

/* Under --sample, a large buffer of the device only gets a pattern if that loses nothing: after a memset, or where the
 * source is itself a pattern or a hollow tensor. Other data is copied, until there is too much of it. */
static pattern_id pattern_for(const struct transfer *transfer)
{
    static uint64_t copied_bytes;
    uint64_t bytes = transfer->row_bytes, to = transfer->to.address;
    if (!core.settings.samples || transfer->rows * transfer->slices > 1 || bytes <= SMALL_BUFFER_BYTES ||
        memory_type(to) != MEMORY_DEVICE)
        return 0;
    if (transfer->fill_bytes) {
        uint8_t values[MEMSET_PATTERN_BYTES];
        fill_row(values, &(struct transfer){
                             .row_bytes = sizeof values, .fill_bytes = transfer->fill_bytes, .fill = transfer->fill});
        return made_up_keep_pattern(values, sizeof values, to);
    }
    const uint8_t *from = row_of(transfer->from, 0, 0);
    bool is_made_up = made_up_pattern_at(transfer->from.address + bytes / 2) && made_up_has_begun();
    made_up_fill_in(transfer->from.address, MAX_PATTERN_BYTES + sizeof HOLLOW_MARK);
    if (!is_made_up && memcmp(from + MAX_PATTERN_BYTES, HOLLOW_MARK, sizeof HOLLOW_MARK - 1) != 0) {
        copied_bytes += bytes;
        if (copied_bytes <= MOST_COPIED_BYTES)
            return 0;
    }
    made_up_begin();
    return made_up_keep_pattern(from, MAX_PATTERN_BYTES, to);
}

static void move_bytes(const struct transfer *transfer)
{
    pattern_id pattern = pattern_for(transfer);
    if (pattern) {
        made_up_repeat(transfer->to.address, transfer->row_bytes, pattern);
        return;
    }
    for (uint64_t slice = 0; slice < transfer->slices; slice++) {
        for (uint64_t row = 0; row < transfer->rows; row++) {
            uint8_t *to = row_of(transfer->to, slice, row);
            made_up_fill_in(row_address(transfer->to, slice, row), transfer->row_bytes);
            if (!transfer->fill_bytes)
                made_up_fill_in(row_address(transfer->from, slice, row), transfer->row_bytes);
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
    enum memory_type to = memory_type(transfer->to.address), from = memory_type(transfer->from.address);
    bool is_to_device = to >= MEMORY_DEVICE, is_from_device = from >= MEMORY_DEVICE;
    *copy = (struct copy){
        COPY_DEVICE_TO_DEVICE, is_to_device ? transfer->to.address : 0, is_from_device ? transfer->from.address : 0,
        transfer->row_bytes * transfer->rows * transfer->slices, to == MEMORY_HOST || from == MEMORY_HOST};
    if (transfer->fill_bytes)
        copy->kind = COPY_MEMSET;
    else if (is_to_device != is_from_device)
        copy->kind = is_to_device ? COPY_HOST_TO_DEVICE : COPY_DEVICE_TO_HOST;
    return is_to_device || is_from_device;
}

/* Benchmarks flush L2 with the same large memset again and again. */
static bool would_change_nothing(const struct transfer *transfer, struct stretch written)
{
    static struct transfer latest;
    static uint64_t change_count;
    if (!transfer->fill_bytes || core.settings.samples || transfer->row_bytes < LARGE_MEMSET_BYTES ||
        transfer->rows * transfer->slices > 1 || memory_type(written.first) != MEMORY_DEVICE)
        return false;
    bool is_repeat = latest.to.address == written.first && latest.row_bytes == transfer->row_bytes &&
                     latest.fill == transfer->fill && latest.fill_bytes == transfer->fill_bytes &&
                     !changes_may_touch(change_count, &written, 1);
    latest = *transfer;
    change_count = changes_count() + !is_repeat; /* after its own change */
    return is_repeat;
}

void transfer_perform(struct queue *queue, const struct transfer *transfer)
{
    struct copy copy;
    struct error error;
    if (transfer_is_empty(transfer))
        return;
    if (transfer_check(transfer))
        core_stop("a graph copies or sets memory that has been freed");
    uint64_t span_bytes = (transfer->slices - 1) * transfer->to.slice_pitch_bytes +
                          (transfer->rows - 1) * transfer->to.row_pitch_bytes + transfer->row_bytes;
    if (!would_change_nothing(transfer, (struct stretch){transfer->to.address, transfer->to.address + span_bytes})) {
        move_bytes(transfer);
        changes_note(transfer->to.address, span_bytes);
    }
    if (!describe(transfer, &copy))
        return;
    struct operation operation = queue_next(queue, OPERATION_COPY);
    operation.copy = copy;
    if (!trace_writer_add_operation(core.writer, &operation, &error))
        core_stop("%s", error.message);
}
