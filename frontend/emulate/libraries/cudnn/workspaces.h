/* The memory that cuDNN asks the program for. It counts towards the peak, though no operator here uses a workspace. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CUDNN_WORKSPACES_H
#define FRONTEND_EMULATE_LIBRARIES_CUDNN_WORKSPACES_H

#include "frontend/emulate/libraries/operators/attention.h"
#include "frontend/emulate/libraries/operators/convolution.h"
#include "frontend/emulate/libraries/operators/recurrent.h"

int64_t convolution_workspace_bytes(const struct convolution *convolution, bool uses_tensor_cores);
int64_t attention_workspace_bytes(const struct attention *attention);

/* The reserve lasts from the forward pass of training to the gradients. */
int64_t recurrent_workspace_bytes(const struct network *network, int64_t steps, int64_t batch, bool is_training);
int64_t recurrent_reserve_bytes(const struct network *network, int64_t steps, int64_t batch);
int64_t dropout_state_bytes(void);

#endif
