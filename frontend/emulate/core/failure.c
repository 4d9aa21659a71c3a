#include "frontend/emulate/core/failure.h"

#include <string.h>

/* A program that ignores this many errors is taken to wait for a result that will never come. */
enum { MOST_IGNORED_ERRORS = 1000000 };

static enum status status;
static bool is_revealed;

static enum status error_for(enum machine_fault fault)
{
    switch (fault) {
    case FAULT_ILLEGAL_ADDRESS:
        return STATUS_ILLEGAL_ADDRESS;
    case FAULT_MISALIGNED_ADDRESS:
        return STATUS_MISALIGNED_ADDRESS;
    case FAULT_ASSERTION:
        return STATUS_ASSERTION;
    case FAULT_TRAP:
        return STATUS_TRAP;
    default:
        return STATUS_OK;
    }
}

void failure_record(enum machine_fault fault, const char *cause)
{
    status = error_for(fault);
    if (!status)
        core_stop("%s%s", cause,
                  fault == FAULT_INSTRUCTION_LIMIT ? "; if it is only long, raise --max-instructions" : "");
    core_send(MESSAGE_KERNEL_FAILED, cause, strlen(cause));
}

enum status failure_status(void)
{
    return status;
}

enum status failure_reveal(void)
{
    is_revealed = status != STATUS_OK;
    return failure_if_revealed();
}

enum status failure_if_revealed(void)
{
    static unsigned error_count;
    if (!is_revealed)
        return STATUS_OK;
    if (++error_count > MOST_IGNORED_ERRORS)
        core_stop("the program ignores the errors of a kernel that failed");
    return status;
}

/* A reset does not bring the device back: only a new process does. */
void failure_after_reset(void)
{
    is_revealed = status != STATUS_OK;
    status = is_revealed ? STATUS_DEVICE_UNAVAILABLE : STATUS_OK;
}
