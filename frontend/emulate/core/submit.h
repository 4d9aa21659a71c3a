/* Gives work to a stream. It is done now, or added to the graph that the stream is capturing. */
#ifndef FRONTEND_EMULATE_CORE_SUBMIT_H
#define FRONTEND_EMULATE_CORE_SUBMIT_H

#include "frontend/emulate/core/work.h"

/* The caller keeps what the work points to. */
enum status work_submit(stream_handle handle, const struct work *work);

/* The launch must have passed launch_pack. The host waits for it under CUDA_LAUNCH_BLOCKING=1. */
enum status launch_submit(stream_handle stream, const struct launch_request *request);

enum blocking { ASYNCHRONOUS, SYNCHRONOUS };

/* Checks the copy or memset, and lets the host wait for it where a GPU's driver would. */
enum status transfer_submit(struct transfer transfer, stream_handle stream, enum blocking blocking);

/* Recording and waiting have this one flag, which makes the call a node of the stream's capture. */
enum { EVENT_EXTERNAL = 1 };

enum status event_submit_record(event_handle event, stream_handle stream, unsigned flags);
enum status event_submit_wait(stream_handle stream, event_handle event, unsigned flags);

#endif
