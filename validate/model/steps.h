/* Whole PyTorch steps: the prediction from a CPU's profile against the kernel time that a GPU took. */
#ifndef VALIDATE_MODEL_STEPS_H
#define VALIDATE_MODEL_STEPS_H

#include "validate/table_row.h"

struct checked_step {
    char name[CASE_NAME_BYTES], gpu[CASE_NAME_BYTES];
    bool was_fitted; /* its operators are among those that the constants were fitted to */
    double predicted_us, measured_us;
};

struct checked_steps {
    ARRAY(struct checked_step) steps;
};

/* The folder holds times.csv and a STEP.json.gz for each of its rows. The caller frees the list's items. */
bool steps_check(const char *folder, struct checked_steps *list, struct error *error);

#endif
