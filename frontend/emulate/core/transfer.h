/* Checks and performs copies and memsets. */
#ifndef FRONTEND_EMULATE_CORE_TRANSFER_H
#define FRONTEND_EMULATE_CORE_TRANSFER_H

#include "frontend/emulate/core/order.h"
#include "frontend/emulate/core/work.h"

/* Refuses a range that leaves its allocation, or a direction that the pointers belie. */
enum status transfer_check(const struct transfer *transfer);
void transfer_perform(struct queue *queue, const struct transfer *transfer);

#endif
