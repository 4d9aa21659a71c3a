#include "frontend/sass/lines.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct cubin cubin;
    if (!cubin_open(&cubin, bytes, count, &error))
        return 0;
    for (uint32_t i = 0; i < cubin.section_count; i++)
        for (size_t r = 0; r < cubin_relocation_count(&cubin.sections[i]); r++)
            cubin_relocation(&cubin.sections[i], r);
    for (uint32_t i = 0; i < cubin.symbol_count; i++) {
        struct cubin_kernel kernel;
        struct sass_lines lines = {0};
        if (!cubin_is_kernel(&cubin.symbols[i]) || !cubin_kernel_open(&cubin, cubin.symbols[i].name, &kernel, &error))
            continue;
        sass_lines_append(&lines, &cubin, kernel.section, &error);
        sass_lines_free(&lines);
        cubin_kernel_close(&kernel);
    }
    cubin_close(&cubin);
    return 0;
}
