/* The ways to launch a kernel, and their attributes. */
#ifndef FRONTEND_EMULATE_RUNTIME_LAUNCH_H
#define FRONTEND_EMULATE_RUNTIME_LAUNCH_H

#include "frontend/emulate/core/work.h"
#include "frontend/emulate/runtime/api.h"

/* Everything but the parameters, unchecked. */
enum status launch_describe(const cudaLaunchConfig_t *config, const void *function, struct launch_request *request);

/* Also checks the launch, and packs the arguments. Free the parameters after success. */
enum status launch_prepare(const cudaLaunchConfig_t *config, const void *function, void **arguments, void **extra,
                           struct launch_request *request);

/* For a graph's node. A setting that changes nothing here reads as zeros. */
enum status launch_set_attribute(struct launch_request *request, cudaLaunchAttributeID id,
                                 const cudaLaunchAttributeValue *value);
enum status launch_get_attribute(const struct launch_request *request, cudaLaunchAttributeID id,
                                 cudaLaunchAttributeValue *value);

/* Prepares the launch, and gives it to its stream. */
enum status launch_start(const cudaLaunchConfig_t *config, const void *function, void **arguments, void **extra);

#endif
