/* What only the analytic model takes: an operator, a table of them, or a PyTorch profile. */
#ifndef CLI_OPERATORS_H
#define CLI_OPERATORS_H

#include "cli/command.h"
#include "cli/input.h"

/* Otherwise they are traces, or what input_load turns into traces. */
bool operands_are_operators(const struct arguments *arguments);

enum status operators_load(const struct arguments *arguments, struct input *input, struct error *error);

#endif
