#include "frontend/workloads/shapes.h"
#include "common/csv_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct shape_list list = {0};
    struct csv_table table = {0};
    const char *path = fuzz_file(bytes, count);
    if (csv_table_read(path, &table, &error) && table.row_count)
        csv_table_field(&table, table.row_count - 1, "op");
    csv_table_free(&table);
    if (shapes_read(path, &list, &error) && list.shapes.count) {
        struct step step = {.op = list.shapes.items[list.shapes.count - 1].op};
        fuzz_model(&(struct workload){.steps = {.items = &step, .count = 1}}, fuzz_gpu());
    }
    array_free(&list.shapes);
    return 0;
}
