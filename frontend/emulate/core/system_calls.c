#include "frontend/emulate/core/system_calls.h"

#include "frontend/emulate/core/children.h"
#include "frontend/emulate/core/device_printf.h"
#include "frontend/emulate/core/made_up.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/sampling.h"

#include <inttypes.h>
#include <string.h>

static bool print(struct system_call *call, struct error *error)
{
    return sampling_is_trial() || device_printf(wide_argument(call, 0), wide_argument(call, 2), &call->result, error);
}

static const char *string_argument(const struct system_call *call, unsigned first)
{
    const char *text = device_string(wide_argument(call, first));
    return text ? text : "";
}

/* The program's own stderr gets the driver's line, which tests may look for. Made-up values are not its fault. */
static bool fail_assertion(struct system_call *call, struct error *error)
{
    const char *condition = string_argument(call, 0), *file = string_argument(call, 2);
    uint32_t line = call->arguments[4];
    struct dimensions block = call->block, thread = call->thread;
    if (!made_up_has_begun())
        fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file, line,
                string_argument(call, 6), block.x, block.y, block.z, thread.x, thread.y, thread.z, condition);
    call->is_assertion = true;
    return fail(error, "assertion `%s' failed at %s:%u", condition, file, line);
}

static bool allocate(struct system_call *call, struct error *error)
{
    (void)error;
    call->result = memory_heap_allocate(wide_argument(call, 0));
    return true;
}

static bool release(struct system_call *call, struct error *error)
{
    return memory_heap_release(wide_argument(call, 0)) ||
           fail(error, "free of 0x%" PRIx64 ", which malloc did not give or which was freed before",
                wide_argument(call, 0));
}

/* A call that fails on the device stops the program, so there is never an error to keep or to fetch. */
static bool succeed(struct system_call *call, struct error *error)
{
    (void)call, (void)error;
    return true;
}

bool answer_system_call(void *context, struct machine *machine, struct system_call *call, struct error *error)
{
    static const struct {
        const char *name;
        bool (*handle)(struct system_call *call, struct error *error);
    } handlers[] = {
        {"vprintf", print},
        {"__assertfail", fail_assertion},
        {"malloc", allocate},
        {"free", release},
        {"__cuda_syscall_cnpv2GetParameterBufferV2", child_prepare},
        {"__cuda_syscall_cnpv2LaunchDeviceV2", child_launch},
        {"__cuda_syscall_cnpv2StreamCreate", child_create_stream},
        {"__cuda_syscall_cnpv2StreamDestroy", succeed},
        {"__cuda_syscall_cnpv2GetLastError", succeed},
        {"__cuda_syscall_cnpv2SetLastError", succeed},
    };
    (void)context, (void)machine;
    core.system_call_count++;
    call->result = 0;
    for (size_t i = 0; i < COUNT_OF(handlers); i++) {
        if (strcmp(handlers[i].name, call->name) != 0)
            continue;
        if (sampling_is_trial() && handlers[i].handle != print && handlers[i].handle != fail_assertion)
            return fail(error, "a trial cannot take %s back", call->name);
        return handlers[i].handle(call, error);
    }
    return fail(error, "the device function %s is not emulated", call->name);
}
