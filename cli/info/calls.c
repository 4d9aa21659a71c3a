#include "cli/info/calls.h"

#include "common/text.h"
#include "common/units.h"

#include <inttypes.h>
#include <math.h>

enum { TEXT_BYTES = 600 };

static void list_tensors(const struct library_call *call, bool are_written, char text[TEXT_BYTES])
{
    const char *joint = are_written ? " -> " : " ";
    for (const struct call_tensor *tensor = call->tensors; tensor < call->tensors + call->tensor_count; tensor++) {
        if (((tensor->access & ACCESS_WRITES) != 0) != are_written)
            continue;
        text_append(text, TEXT_BYTES, "%s%s %s", joint, tensor->role, tensor->type);
        for (uint32_t i = 0; i < tensor->rank; i++)
            text_append(text, TEXT_BYTES, "%c%" PRIu64, i ? 'x' : ' ', tensor->sizes[i]);
        joint = ", ";
    }
}

void add_call_cell(struct table *table, const struct library_call *call)
{
    char text[TEXT_BYTES] = "";
    list_tensors(call, false, text);
    list_tensors(call, true, text);
    for (uint32_t i = 0; i < call->setting_count; i++) {
        const struct call_setting *setting = &call->settings[i];
        text_append(text, sizeof text, "%s %s=%s", i ? "" : ";", setting->key, setting->text ? setting->text : "");
        if (!setting->text)
            text_append(text, sizeof text, "%g", setting->number);
    }
    table_cell(table, "%.40s:%s", call->op, text);
}

static void json_counts(struct json *json, const char *key, const uint64_t *counts, uint32_t length)
{
    json_begin_array(json, key);
    for (uint32_t i = 0; i < length; i++)
        json_count(json, NULL, counts[i]);
    json_end_array(json);
}

static void json_tensor(struct json *json, const struct call_tensor *tensor)
{
    json_begin_object(json, NULL);
    json_text(json, "role", tensor->role);
    json_text(json, "type", tensor->type);
    json_flag(json, "read", tensor->access & ACCESS_READS);
    json_flag(json, "written", tensor->access & ACCESS_WRITES);
    json_count(json, "address", tensor->address);
    json_counts(json, "sizes", tensor->sizes, tensor->rank);
    json_counts(json, "strides", tensor->strides, tensor->rank);
    json_end_object(json);
}

void json_call(struct json *json, const struct library_call *call)
{
    json_begin_object(json, "call");
    json_text(json, "operator", call->op);
    json_text(json, "library", call->library);
    json_begin_array(json, "tensors");
    for (uint32_t i = 0; i < call->tensor_count; i++)
        json_tensor(json, &call->tensors[i]);
    json_end_array(json);
    json_begin_object(json, "settings");
    for (uint32_t i = 0; i < call->setting_count; i++) {
        const struct call_setting *setting = &call->settings[i];
        if (setting->text)
            json_text(json, setting->key, setting->text);
        else
            json_number(json, setting->key, setting->number);
    }
    json_end_object(json);
    json_end_object(json);
}

struct named_peak {
    const char *key, *words;
    uint64_t bytes;
};

enum { PEAK_COUNT = 4 };

static struct named_peak peak_at(const struct memory_peaks *peaks, size_t index)
{
    const struct named_peak named[PEAK_COUNT] = {{"tensor_bytes", "in tensors", peaks->tensor_bytes},
                                                 {"allocated_bytes", "allocated", peaks->allocated_bytes},
                                                 {"wanted_bytes", "wanted when it ran out", peaks->wanted_bytes},
                                                 {"capacity_bytes", "on the card", peaks->capacity_bytes}};
    return named[index];
}

void add_memory_peaks_row(struct table *table, const struct memory_peaks *peaks)
{
    char text[TEXT_BYTES] = "";
    for (size_t i = 0; i < PEAK_COUNT; i++)
        if (peak_at(peaks, i).bytes)
            text_append(text, sizeof text, "%s%s %s", *text ? ", " : "",
                        format_bytes((double)peak_at(peaks, i).bytes).text, peak_at(peaks, i).words);
    if (!*text)
        return;
    table_cell(table, "peak memory");
    table_cell(table, "%s", text);
}

void json_memory_peaks(struct json *json, const struct memory_peaks *peaks)
{
    json_begin_object(json, "peak_memory");
    for (size_t i = 0; i < PEAK_COUNT; i++)
        json_number(json, peak_at(peaks, i).key, peak_at(peaks, i).bytes ? (double)peak_at(peaks, i).bytes : NAN);
    json_end_object(json);
}
