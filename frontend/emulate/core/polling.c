#include "frontend/emulate/core/polling.h"

#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/order.h"

/* The work counts as done once the program has asked this often, or has spent this long in its own code. */
enum { QUERIES_OF_A_WAIT = 1000, HOST_US_OF_A_WAIT = 10000 };

enum status polling_answer(struct polling *polling, const frontier *awaited)
{
    if (failure_status() || core.is_in_host_function)
        return failure_reveal();
    frontier pending = {0};
    order_join(&core.order, &pending, awaited);
    uint32_t last = 0;
    for (size_t i = 0; i < pending.count; i++)
        last = (uint32_t)max_u64(last, pending.items[i].operation);
    bool is_pending = pending.count > 0;
    array_free(&pending);
    if (!is_pending)
        return STATUS_OK;
    if (last != polling->last_operation)
        *polling = (struct polling){.last_operation = last};
    bool has_waited = ++polling->query_count >= QUERIES_OF_A_WAIT || host_time_since_us(last) >= HOST_US_OF_A_WAIT;
    return has_waited ? host_wait(awaited) : STATUS_NOT_READY;
}
