#include "frontend/emulate/libraries/call.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/submit.h"
#include "frontend/emulate/core/synchronize.h"
#include "frontend/emulate/libraries/values.h"

#include <inttypes.h>
#include <string.h>

static void add_operand(struct call *call, const char *role, uint64_t access, struct tensor tensor)
{
    if (tensor_count(&tensor))
        call->operands[call->operand_count++] = (struct operand){role, access, .tensor = tensor};
}

void call_reads(struct call *call, const char *role, struct tensor tensor)
{
    add_operand(call, role, ACCESS_READS, tensor);
}

void call_writes(struct call *call, const char *role, struct tensor tensor)
{
    add_operand(call, role, ACCESS_WRITES, tensor);
}

void call_updates(struct call *call, const char *role, struct tensor tensor)
{
    add_operand(call, role, ACCESS_READS | ACCESS_WRITES, tensor);
}

void call_set(struct call *call, const char *key, double number)
{
    call->settings[call->setting_count++] = (struct call_setting){key, number, NULL};
}

void call_set_text(struct call *call, const char *key, const char *text)
{
    if (text)
        call->settings[call->setting_count++] = (struct call_setting){key, 0, text};
}

bool call_may_use_tf32(void)
{
    const char *override = getenv("NVIDIA_TF32_OVERRIDE");
    return core.settings.arch.tensor.tf32 && !(override && strcmp(override, "0") == 0);
}

/* The library's kernels would fail as any kernel does, and the program learns of it when it next waits. */
static bool check_memory(const struct call *call, const char *role, struct tensor tensor)
{
    struct extent extent = tensor_extent(&tensor);
    if (tensor.place == PLACE_HOST || extent_data(extent))
        return true;
    const struct machine_region *region = machine_find_region(core.machine, extent.address);
    struct error cause;
    if (region)
        error_set(&cause,
                  "%s: its tensor `%s` needs %" PRIu64 " B from offset %" PRIu64 " of an allocation of %" PRIu64
                  " B; check the sizes, strides and leading dimensions",
                  call->function, role, extent.bytes, extent.address - region->address, region->bytes);
    else
        error_set(&cause,
                  "%s: its tensor `%s`, at 0x%" PRIx64 ", is in no device allocation; pass the device's pointer",
                  call->function, role, tensor.address);
    failure_record(FAULT_ILLEGAL_ADDRESS, cause.message);
    return false;
}

static bool check_operand(const struct call *call, const struct operand *operand)
{
    struct tensor tensor = operand->tensor;
    if (tensor.place != PLACE_POINTERS)
        return check_memory(call, operand->role, tensor);
    bool ok = check_memory(call, operand->role, tensor_of(ELEMENT_INT64, as_pointer(tensor.address), tensor.sizes[0]));
    if (ok)
        made_up_fill_in(tensor.address, (uint64_t)tensor.sizes[0] * sizeof(uint64_t));
    for (int64_t i = 0; ok && i < tensor.sizes[0]; i++)
        ok = check_memory(call, operand->role, tensor_at(tensor, i));
    return ok;
}

/* Pointers that are evenly spaced become a stride. Any others leave the tensor with no address. */
static struct tensor without_pointers(struct tensor tensor)
{
    struct tensor first = tensor_at(tensor, 0), plain = tensor;
    int64_t bytes = element_bytes(tensor.type);
    uint64_t step = tensor.sizes[0] > 1 ? tensor_at(tensor, 1).address - first.address : 0;
    bool is_even = step % (uint64_t)bytes == 0;
    for (int64_t i = 2; is_even && i < tensor.sizes[0]; i++)
        is_even = tensor_at(tensor, i).address == first.address + (uint64_t)i * step;
    plain.place = PLACE_DEVICE;
    plain.address = first.address;
    plain.strides[0] = (int64_t)step / bytes;
    if (is_even && extent_data(tensor_extent(&plain)))
        return plain;
    plain.place = PLACE_HOST;
    plain.strides[0] = (int64_t)tensor_extent(&first).bytes / bytes;
    return plain;
}

/* The trace has a recurrent layer's tensors by step and sequence. Steps that overlap make packed ones take the same
 * room. */
static struct tensor unpacked(const struct operand *operand)
{
    struct tensor tensor = tensor_of(operand->tensor.type, as_pointer(operand->tensor.address), operand->steps,
                                     operand->batch, operand->tensor.sizes[1]);
    if (operand->steps > 1)
        tensor.strides[0] = (operand->tensor.sizes[0] - operand->batch) * tensor.sizes[2] / (operand->steps - 1);
    return tensor;
}

/* The trace's strides are never negative, so a tensor that runs backwards is stored from its other end. */
static struct call_tensor describe(const struct operand *operand)
{
    struct tensor tensor = operand->steps ? unpacked(operand) : operand->tensor;
    if (tensor.place == PLACE_POINTERS)
        tensor = without_pointers(tensor);
    struct call_tensor described = {operand->role, element_name(tensor.type), (uint32_t)operand->access,
                                    tensor.place == PLACE_HOST ? 0 : tensor_extent(&tensor).address,
                                    .rank = (uint32_t)tensor.rank};
    for (int i = 0; i < tensor.rank; i++) {
        described.sizes[i] = (uint64_t)tensor.sizes[i];
        described.strides[i] = (uint64_t)llabs(tensor.strides[i]);
    }
    return described;
}

static void perform(struct queue *queue, const void *arguments)
{
    const struct call *call = arguments;
    struct call_tensor tensors[MAX_OPERANDS];
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (!check_operand(call, &call->operands[i]))
            return;
        tensors[i] = describe(&call->operands[i]);
    }
    struct library_call record = {call->op, call->library, call->operand_count, call->setting_count,
                                  tensors,  call->settings};
    values_produce(call);
    struct operation place = queue_next(queue, OPERATION_LAUNCH);
    struct error error;
    if (!trace_writer_add_call(core.writer, &place, call->function, &record, &error))
        core_stop("%s: %s", call->function, error.message);
}

enum status call_submit(struct call *call, size_t bytes, stream_handle stream)
{
    bool writes = false, writes_to_host = false;
    for (const struct operand *operand = call->operands; operand < call->operands + call->operand_count; operand++) {
        writes |= operand->access & ACCESS_WRITES;
        writes_to_host |= operand->access & ACCESS_WRITES && operand->tensor.place == PLACE_HOST;
    }
    if (!writes)
        return STATUS_OK;
    struct CUstream_st *found = stream_find(stream);
    RETURN_IF_REFUSED(!found ? STATUS_ILLEGAL_STATE : writes_to_host ? capture_check_stream(found) : STATUS_OK);
    call->function = current_call.name;
    call->bytes = bytes;
    RETURN_IF_REFUSED(work_submit(stream, &(struct work){WORK_CALL, .call = {perform, call, bytes}}));
    return writes_to_host ? stream_synchronize(stream) : STATUS_OK;
}
