/* warpclock validate --model: the analytic model against measured operators and whole PyTorch steps. */
#ifndef CLI_VALIDATE_MODEL_H
#define CLI_VALIDATE_MODEL_H

#include "cli/command.h"

enum status validate_model(const struct arguments *arguments, struct error *error);

#endif
