/* Turns a PyTorch profile, recorded on a CPU or on any GPU, into the operators that a GPU would run. */
#ifndef FRONTEND_PROFILE_PROFILE_H
#define FRONTEND_PROFILE_PROFILE_H

#include "model/workload.h"

/* `dtype` is NULL to keep the recorded types. `workload` starts zeroed, and always needs workload_free.  */
bool profile_read(const char *path, const enum data_type *dtype, struct workload *workload, struct error *error);

#endif
