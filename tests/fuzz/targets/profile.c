#include "frontend/profile/profile.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct workload workload = {0};
    if (profile_read(fuzz_file(bytes, count), NULL, &workload, &error))
        fuzz_model(&workload, fuzz_gpu());
    workload_free(&workload);
    return 0;
}
