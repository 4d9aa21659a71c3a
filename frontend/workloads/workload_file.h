/* Operators from a file: a table of shapes or a PyTorch profile, told apart by the name's ending. */
#ifndef FRONTEND_WORKLOADS_WORKLOAD_FILE_H
#define FRONTEND_WORKLOADS_WORKLOAD_FILE_H

#include "model/workload.h"

/* Whether the name is that of a table or a profile, or of a spreadsheet, for which there is advice. */
bool workload_file_takes(const char *path);

/* `dtype` is NULL to keep the file's types. `workload` starts zeroed, and always needs workload_free. */
bool workload_file_read(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error);

#endif
