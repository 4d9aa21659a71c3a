#include "frontend/accelsim/accelsim.h"
#include "tests/fuzz/fuzz.h"

#include <stdio.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char path[64];
    snprintf(path, sizeof path, "%s/warpclock-fuzz-%d.wct", P_tmpdir, (int)getpid());
    struct error error;
    if (accelsim_import(fuzz_file(bytes, count), path, &(struct accelsim_notes){0}, &error))
        fuzz_trace(path);
    unlink(path);
    return 0;
}
