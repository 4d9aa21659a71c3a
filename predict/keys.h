/* A trace with library calls has two engines, and a changed key may reach only one of them. */
#ifndef PREDICT_KEYS_H
#define PREDICT_KEYS_H

#include "archs/card.h"
#include "predict/predict.h"

/* The set of enum key_reader that time this trace. */
unsigned engines_of_trace(const struct trace_summary *program, struct trace_methods methods);

/* Names the changed keys that only a part of the finished result's time depends on. False when memory ran out. */
bool note_partly_read_keys(const struct card *card, unsigned engines, struct result *result);

#endif
