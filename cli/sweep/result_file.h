/* A prediction's result or failure as a file. Only the program that wrote it may read it: it holds structs as they lie
 * in memory. */
#ifndef CLI_SWEEP_RESULT_FILE_H
#define CLI_SWEEP_RESULT_FILE_H

#include "cli/prediction.h"

bool result_file_write(const char *path, const struct prediction *prediction, struct error *error);

/* Marks the prediction done. False, with nothing changed, unless the file is there and whole. */
bool result_file_read(const char *path, struct prediction *prediction);

#endif
