/* The call and each of its tensors are sections, so that a later version can add fields to either. */
#include "traces/call_record.h"

static void put_tensor(struct sink *sink, const struct call_tensor *tensor)
{
    put_string(sink, tensor->role);
    put_string(sink, tensor->type);
    put_varint(sink, tensor->access);
    put_varint(sink, tensor->address);
    put_varint(sink, tensor->rank);
    for (uint32_t i = 0; i < tensor->rank; i++) {
        put_varint(sink, tensor->sizes[i]);
        put_varint(sink, tensor->strides[i]);
    }
}

void call_encode(const struct library_call *call, struct sink *sink)
{
    struct sink body = {0}, tensor = {0};
    put_string(&body, call->op);
    put_string(&body, call->library);
    put_varint(&body, call->tensor_count);
    put_varint(&body, call->setting_count);
    for (uint32_t i = 0; i < call->tensor_count; i++) {
        tensor.count = 0;
        put_tensor(&tensor, &call->tensors[i]);
        put_section(&body, &tensor);
    }
    for (uint32_t i = 0; i < call->setting_count; i++) {
        put_string(&body, call->settings[i].key);
        put_string(&body, call->settings[i].text);
        if (!call->settings[i].text)
            put_double(&body, call->settings[i].number);
    }
    put_section(sink, &body);
    array_free(&body);
    array_free(&tensor);
}

static bool get_tensor(struct source source, struct call_tensor *tensor)
{
    tensor->role = get_string(&source);
    tensor->type = get_string(&source);
    tensor->access = get_at_most(&source, UINT32_MAX);
    tensor->address = get_varint(&source);
    tensor->rank = get_at_most(&source, LIMIT_TENSOR_RANK);
    for (uint32_t i = 0; i < tensor->rank; i++) {
        tensor->sizes[i] = get_varint(&source);
        tensor->strides[i] = get_varint(&source);
    }
    return !source.failed;
}

struct library_call *call_decode(struct source *source)
{
    struct source body = get_section(source);
    struct library_call head = {0};
    head.op = get_string(&body);
    head.library = get_string(&body);
    head.tensor_count = get_at_most(&body, LIMIT_CALL_TENSORS);
    head.setting_count = get_at_most(&body, LIMIT_CALL_SETTINGS);
    struct library_call *call = calloc(1, sizeof *call + head.tensor_count * sizeof *call->tensors +
                                              head.setting_count * sizeof *call->settings);
    if (!call)
        return NULL;
    struct call_tensor *tensors = (struct call_tensor *)(call + 1);
    struct call_setting *settings = (struct call_setting *)(tensors + head.tensor_count);
    *call = head;
    call->tensors = tensors;
    call->settings = settings;
    for (uint32_t i = 0; i < head.tensor_count; i++)
        if (!get_tensor(get_section(&body), &tensors[i]))
            body.failed = true;
    for (uint32_t i = 0; i < head.setting_count; i++) {
        settings[i].key = get_string(&body);
        settings[i].text = get_string(&body);
        settings[i].number = settings[i].text ? 0 : get_double(&body);
    }
    if (!body.failed)
        return call;
    free(call);
    return NULL;
}
