/* Answers a query of a stream or an event. A query does not wait, so it must not change the trace: work that the host
 * has not waited for is "not ready". But a program that is told "ready" has waited, and that goes into the trace. */
#ifndef FRONTEND_EMULATE_CORE_POLLING_H
#define FRONTEND_EMULATE_CORE_POLLING_H

#include "frontend/emulate/core/status.h"

/* Each stream and event has one. Start with {0}. */
struct polling {
    uint32_t last_operation; /* of the work that was asked about */
    uint32_t query_count;
};

enum status polling_answer(struct polling *polling, const frontier *awaited);

#endif
