#include "frontend/emulate/runtime/failure.h"

#include <string.h>

/* A program that ignores this many errors is taken to wait for a result that will never come. */
enum { MOST_IGNORED_ERRORS = 1000000 };

static cudaError_t status;
static bool is_revealed;

static cudaError_t error_for(enum machine_fault fault)
{
    switch (fault) {
    case FAULT_ILLEGAL_ADDRESS:
        return cudaErrorIllegalAddress;
    case FAULT_MISALIGNED_ADDRESS:
        return cudaErrorMisalignedAddress;
    case FAULT_ASSERTION:
        return cudaErrorAssert;
    case FAULT_TRAP:
        return cudaErrorLaunchFailure;
    default:
        return cudaSuccess;
    }
}

void failure_record(enum machine_fault fault, const char *cause)
{
    status = error_for(fault);
    if (!status)
        runtime_stop("%s%s", cause,
                     fault == FAULT_INSTRUCTION_LIMIT ? "; if it is only long, raise --max-instructions" : "");
    runtime_send(MESSAGE_KERNEL_FAILED, cause, strlen(cause));
}

cudaError_t failure_status(void)
{
    return status;
}

cudaError_t failure_reveal(void)
{
    is_revealed = status != cudaSuccess;
    return failure_if_revealed();
}

cudaError_t failure_if_revealed(void)
{
    static unsigned error_count;
    if (!is_revealed)
        return cudaSuccess;
    if (++error_count > MOST_IGNORED_ERRORS)
        runtime_stop("the program ignores the errors of a kernel that failed");
    return refuse_quietly(status);
}

/* A reset does not bring the device back: only a new process does. */
void failure_after_reset(void)
{
    is_revealed = status != cudaSuccess;
    status = is_revealed ? cudaErrorDevicesUnavailable : cudaSuccess;
}
