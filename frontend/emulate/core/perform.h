/* Does a piece of work, or a whole graph of them, at once. After a kernel has failed, no work is done. */
#ifndef FRONTEND_EMULATE_CORE_PERFORM_H
#define FRONTEND_EMULATE_CORE_PERFORM_H

#include "frontend/emulate/core/work.h"

void work_perform(struct queue *queue, const struct work *work);
enum status executable_launch(executable_handle executable, stream_handle stream);

#endif
