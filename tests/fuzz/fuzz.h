/* What the libFuzzer targets share. Each file in targets/ is one program. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "archs/arch.h"

#include <stddef.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* The path of a file that holds the bytes, until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t count);

/* An H100 with few SMs and a small L2, which starts quickly. */
const struct arch *fuzz_gpu(void);

/* Verifies and simulates a trace, unless it is long. */
void fuzz_simulate(const char *trace_path);

#endif
