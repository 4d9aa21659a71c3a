/* What the analytic model takes: an operator, a table of them, a PyTorch profile or a trace. */
#ifndef CLI_MODEL_INPUT_H
#define CLI_MODEL_INPUT_H

#include "cli/batch.h"
#include "cli/command.h"
#include "model/workload.h"

/* Starts zeroed, and always needs model_input_close. */
struct model_input {
    struct workload workload;
    struct input input; /* has a trace, or only a name */
};

enum status model_input_open(const struct arguments *arguments, const struct batch_options *options,
                             const struct arch *arch, struct model_input *input, struct error *error);
void model_input_close(struct model_input *input);

/* Gives a result or a failure to a prediction that has its card. */
void model_input_predict(struct model_input *input, const struct batch_options *options, struct prediction *prediction);

#endif
