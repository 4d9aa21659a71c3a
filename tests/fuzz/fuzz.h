/* What the libFuzzer targets share. Each file in targets/ is one program. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "archs/card.h"
#include "model/workload.h"
#include "traces/reader.h"

#include <stddef.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count);

/* The path of a file that holds the bytes, until the next call. */
const char *fuzz_file(const uint8_t *bytes, size_t count);

/* Leaves it few SMs and a small L2, so that it starts quickly. */
void fuzz_shrink(struct card *card);

/* An H100, shrunk. */
const struct arch *fuzz_gpu(void);

/* These two abort at a time or an energy that is negative or no number. A trace is simulated, and then modelled. */
void fuzz_model(const struct workload *workload, const struct arch *arch);
void fuzz_predict(struct trace *trace, const struct arch *arch);

/* Predicts and verifies a trace, unless it is long. */
void fuzz_trace(const char *path);

#endif
