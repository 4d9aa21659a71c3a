/* The host waits for a stream or the whole device, or asks whether a stream is done. */
#ifndef FRONTEND_EMULATE_CORE_SYNCHRONIZE_H
#define FRONTEND_EMULATE_CORE_SYNCHRONIZE_H

#include "frontend/emulate/core/streams.h"

enum status stream_synchronize(stream_handle stream);
enum status stream_query(stream_handle stream);
enum status device_synchronize(void);

#endif
