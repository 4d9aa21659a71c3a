#include "traces/library_call.h"

#include "traces/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LIMIT_TENSOR_SIZE (UINT64_C(1) << 40)
#define LIMIT_TENSOR_ELEMENTS 0x1p60
#define LIMIT_TENSOR_SPAN_BYTES 0x1p48
enum { LIMIT_ELEMENT_BITS = 128 };

bool program_has_calls(const struct trace_summary *program)
{
    for (uint32_t i = 0; i < program->operation_count; i++)
        if (operation_is_call(&program->operations[i]))
            return true;
    return false;
}

unsigned call_type_bits(const char *type)
{
    unsigned long bits = strtoul(type + strcspn(type, "0123456789"), NULL, 10);
    return bits <= LIMIT_ELEMENT_BITS ? (unsigned)bits : 0;
}

static double span_bytes(const struct call_tensor *tensor)
{
    double last_element = 0;
    for (uint32_t i = 0; i < tensor->rank; i++)
        last_element += (double)(tensor->sizes[i] - 1) * (double)tensor->strides[i];
    return ceil((last_element + 1) * call_type_bits(tensor->type) / 8);
}

uint64_t call_tensor_span(const struct call_tensor *tensor)
{
    return (uint64_t)span_bytes(tensor);
}

/* Dimensions may overlap, and then the span is the closer bound. */
double call_tensor_stored_bytes(const struct call_tensor *tensor)
{
    double elements = 1;
    for (uint32_t i = 0; i < tensor->rank; i++)
        elements *= tensor->strides[i] ? (double)tensor->sizes[i] : 1;
    return fmin(ceil(elements * call_type_bits(tensor->type) / 8), span_bytes(tensor));
}

static const char *tensor_fault(const struct call_tensor *tensor)
{
    if (!tensor->role || !tensor->type || !call_type_bits(tensor->type))
        return "a tensor with no role, or with a type whose name does not give its bits";
    if (!(tensor->access & (ACCESS_READS | ACCESS_WRITES)))
        return "a tensor that is neither read nor written";
    if (tensor->rank > LIMIT_TENSOR_RANK)
        return "a tensor of over 8 dimensions";
    double elements = 1;
    for (uint32_t i = 0; i < tensor->rank; i++) {
        if (!tensor->sizes[i] || tensor->sizes[i] > LIMIT_TENSOR_SIZE)
            return "a tensor with a size of 0, or of over 2^40";
        elements *= (double)tensor->sizes[i];
    }
    if (elements > LIMIT_TENSOR_ELEMENTS || span_bytes(tensor) > LIMIT_TENSOR_SPAN_BYTES ||
        tensor->address + call_tensor_span(tensor) < tensor->address)
        return "a tensor that is larger than any GPU's addresses reach";
    return NULL;
}

const char *library_call_fault(const struct library_call *call)
{
    if (!call->op || !call->library)
        return "a library call with no operator or no library";
    if (!call->tensor_count || call->tensor_count > LIMIT_CALL_TENSORS || call->setting_count > LIMIT_CALL_SETTINGS)
        return "a library call with no tensor, over 32 tensors or over 64 settings";
    for (uint32_t i = 0; i < call->setting_count; i++)
        if (!call->settings[i].key || !isfinite(call->settings[i].number))
            return "a setting that has no key or is not a number";
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < call->tensor_count; i++)
        fault = tensor_fault(&call->tensors[i]);
    return fault;
}

const struct call_tensor *call_tensor_of(const struct library_call *call, const char *role)
{
    for (uint32_t i = 0; i < call->tensor_count; i++)
        if (!strcmp(call->tensors[i].role, role))
            return &call->tensors[i];
    return NULL;
}

static const struct call_setting *setting_of(const struct library_call *call, const char *key)
{
    for (uint32_t i = 0; i < call->setting_count; i++)
        if (!strcmp(call->settings[i].key, key))
            return &call->settings[i];
    return NULL;
}

double call_number(const struct library_call *call, const char *key, double otherwise)
{
    const struct call_setting *setting = setting_of(call, key);
    return setting && !setting->text ? setting->number : otherwise;
}

const char *call_text(const struct library_call *call, const char *key)
{
    const struct call_setting *setting = setting_of(call, key);
    return setting && setting->text ? setting->text : "";
}
