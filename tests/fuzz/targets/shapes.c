#include "model/shapes.h"
#include "model/workload.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct shape_list list = {0};
    struct result result = {0};
    if (shapes_read(fuzz_file(bytes, count), &list, &error) && list.shapes.count) {
        struct step step = {.op = list.shapes.items[list.shapes.count - 1].op};
        workload_predict(&(struct workload){.steps = {.items = &step, .count = 1}}, fuzz_gpu(), CACHE_COLD, &result,
                         &error);
    }
    result_free(&result);
    array_free(&list.shapes);
    return 0;
}
