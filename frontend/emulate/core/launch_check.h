/* Checks launches as the driver does. */
#ifndef FRONTEND_EMULATE_CORE_LAUNCH_CHECK_H
#define FRONTEND_EMULATE_CORE_LAUNCH_CHECK_H

#include "frontend/emulate/core/work.h"

/* These give the cause to the caller, and do not tell the user. */
enum status launch_check(const struct launch_request *request, struct error *cause);
enum status launch_check_cluster(const struct launch_request *request, uint32_t most_blocks, struct error *cause);

/* Refuses a launch that fails the check, and packs the arguments of any other. They come as one pointer for each, or
 * packed already in CUDA's list of `extra` settings. Free the parameters after success. */
enum status launch_pack(struct launch_request *request, void **arguments, void **extra);

#endif
