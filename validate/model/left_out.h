/* Predicts each sample with constants that were fitted without its card, to show how the model does on a new one. */
#ifndef VALIDATE_MODEL_LEFT_OUT_H
#define VALIDATE_MODEL_LEFT_OUT_H

#include "validate/model/samples.h"

/* After samples_predict, sets left_out_us from the table that `make fit-left-out` writes. A card with no row there was
 * in no fit, so the shipped constants serve for it. A table that was made for other shipped constants sets nothing but
 * `is_stale`. */
bool left_out_predict(const char *table_path, struct sample_set *set, bool *is_stale, struct error *error);

#endif
