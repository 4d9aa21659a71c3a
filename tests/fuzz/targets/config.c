#include "archs/card.h"
#include "archs/occupancy.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    struct error error;
    struct arch arch;
    if (arch_load(fuzz_file(bytes, count), &arch, &error))
        occupancy_of(&arch, (struct block_demand){256, 32, 4096}, -1, &(struct occupancy){0}, &error);
    return 0;
}
