/* Validation against published timings of simple kernels. validate/public/ runs those kernels for the traces. */
#ifndef VALIDATE_PUBLIC_H
#define VALIDATE_PUBLIC_H

#include "validate/predict.h"

/* Appends a case for each chosen row of FOLDER's .csv files that was measured on `arch`. Rows of 20 us or more make
 * the suite "public", and the others "public-short". */
bool public_load(const char *folder, const struct arch *arch, const struct case_choice *choice, struct case_list *list,
                 struct error *error);

/* KERNEL/DTYPE/SIZE/GRID/BLOCK. */
bool public_row_name(const struct table_row *row, char name[CASE_NAME_BYTES]);

/* Like cases_predict. The trace public/SOURCE.CARD.wct holds all of a source's rows for a card, and the .csv beside it
 * gives each launch's row and its weight in that row's time. */
bool public_predict(struct case_list *list, const struct predict_options *options, struct error *error);

#endif
