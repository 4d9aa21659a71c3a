#include "sim/gpu/gpu.h"

#include "sim/pages.h"

bool sm_array_init(struct sm_array *array, uint32_t count, const struct sm_timing *timing, struct error *error)
{
    size_t sms_bytes = round_up(count * sizeof *array->sms, HOST_LINE_BYTES);
    array->bytes = sms_bytes + count * sm_storage_bytes(timing->arch);
    array->sms = pages_allocate(array->bytes);
    array->candidates = calloc(count, sizeof *array->candidates);
    array->spread_turns = calloc(count, sizeof *array->spread_turns);
    if (!array->sms || !array->candidates || !array->spread_turns)
        return fail_out_of_memory(error);
    array->count = count;
    uint8_t *storage = (uint8_t *)array->sms + sms_bytes;
    for (uint32_t i = 0; i < count; i++)
        if (!sm_init(&array->sms[i], i, timing, &storage, error))
            return false;
    return true;
}

void sm_array_free(struct sm_array *array)
{
    for (uint32_t i = 0; i < array->count; i++)
        sm_free(&array->sms[i]);
    pages_free(array->sms, array->bytes);
    free(array->candidates);
    free(array->spread_turns);
}
