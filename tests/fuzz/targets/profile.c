#include "model/profile/profile.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct workload workload = {0};
    struct result result = {0};
    if (profile_read(fuzz_file(bytes, count), NULL, &workload, &error))
        workload_predict(&workload, fuzz_gpu(), CACHE_PROGRAM, &result, &error);
    result_free(&result);
    workload_free(&workload);
    return 0;
}
