#include "frontend/emulate/core/status.h"

#include <stdarg.h>
#include <string.h>

enum { MAX_REFUSAL_NOTES = 8 };

struct api_call current_call;

enum status refuse(enum status status, const char *format, ...)
{
    static struct error previous;
    static unsigned note_count;
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    if (note_count < MAX_REFUSAL_NOTES && strcmp(cause.message, previous.message) != 0) {
        note_count++;
        core_note("%s failed with %s: %s%s", strstr(current_call.name, "LaunchKernel") ? "a launch" : current_call.name,
                  current_call.name_of_status(status), cause.message,
                  note_count == MAX_REFUSAL_NOTES ? " (later failures are not shown)" : "");
    }
    previous = cause;
    return status;
}

enum status check_not_forked(void)
{
    return core.is_forked ? refuse(STATUS_NOT_INITIALIZED, "a child of fork() cannot use CUDA once its parent has")
                          : STATUS_OK;
}

enum status check_flags(unsigned flags, unsigned known_flags)
{
    return flags & ~known_flags ? refuse(STATUS_INVALID_VALUE, "it has no flag 0x%x", flags & ~known_flags) : STATUS_OK;
}

enum status check_range(const char *what, int value, int least, int most)
{
    if (value < least || value > most)
        return refuse(STATUS_INVALID_VALUE, "%s is from %d to %d, not %d", what, least, most, value);
    return STATUS_OK;
}
