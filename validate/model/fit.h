/* Fits the model's constants to measured operators, with and without each card. */
#ifndef VALIDATE_MODEL_FIT_H
#define VALIDATE_MODEL_FIT_H

#include "validate/model/samples.h"

typedef void progress_call(double done);

/* Improves `constants` by a few steps. False when memory ran out. */
bool fit_constants(struct sample_set *set, struct constants *constants, progress_call *report_progress);

/* For each card, fits again without its samples, starting from `constants`, and sets their left_out_us. */
bool fit_leaving_out_cards(struct sample_set *set, const struct constants *constants, progress_call *report_progress);

#endif
