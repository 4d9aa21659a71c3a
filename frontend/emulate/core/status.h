/* How a call ends. Each API turns a status into a code of its own as the call returns to the program. */
#ifndef FRONTEND_EMULATE_CORE_STATUS_H
#define FRONTEND_EMULATE_CORE_STATUS_H

#include "frontend/emulate/core/context.h"

enum status {
    STATUS_OK,
    STATUS_NOT_READY, /* the answer to a query, and no error */

    /* A bad argument. */
    STATUS_INVALID_VALUE,
    STATUS_INVALID_HANDLE,
    STATUS_INVALID_DEVICE,
    STATUS_INVALID_FUNCTION,
    STATUS_INVALID_SYMBOL,
    STATUS_INVALID_PITCH,
    STATUS_INVALID_DIRECTION,
    STATUS_INVALID_CLUSTER_SIZE,
    STATUS_MISSING_CONFIGURATION,
    STATUS_INVALID_CONTEXT,
    STATUS_CONTEXT_DESTROYED,

    /* Code that cannot be loaded, or a file that cannot be used. */
    STATUS_INVALID_IMAGE,
    STATUS_INVALID_PTX,
    STATUS_INVALID_SOURCE, /* a link has failed */
    STATUS_NO_BINARY,
    STATUS_FILE_NOT_FOUND,
    STATUS_NOT_FOUND,
    STATUS_OPERATING_SYSTEM,

    /* More than the card has. */
    STATUS_OUT_OF_MEMORY,
    STATUS_LAUNCH_OUT_OF_RESOURCES,
    STATUS_COOPERATIVE_LAUNCH_TOO_LARGE,
    STATUS_NOT_SUPPORTED,
    STATUS_UNSUPPORTED_LIMIT,

    /* A call that does not suit what came before it. */
    STATUS_NOT_INITIALIZED,
    STATUS_NOT_PERMITTED,
    STATUS_ILLEGAL_STATE,
    STATUS_ALREADY_REGISTERED,
    STATUS_NOT_REGISTERED,
    STATUS_UPDATE_FAILED,
    STATUS_LOSSY_QUERY,

    /* A broken rule of stream capture. */
    STATUS_CAPTURE_UNSUPPORTED,
    STATUS_CAPTURE_INVALIDATED,
    STATUS_CAPTURE_MERGE,
    STATUS_CAPTURE_UNMATCHED,
    STATUS_CAPTURE_UNJOINED,
    STATUS_CAPTURE_ISOLATION,
    STATUS_CAPTURE_IMPLICIT,
    STATUS_CAPTURE_WRONG_THREAD,
    STATUS_CAPTURED_EVENT,

    /* A kernel has failed: see failure.h. */
    STATUS_ILLEGAL_ADDRESS,
    STATUS_MISALIGNED_ADDRESS,
    STATUS_ASSERTION,
    STATUS_TRAP,
    STATUS_DEVICE_UNAVAILABLE, /* stays the last */
};

/* The program's call of an API, as a message to the user names it. */
struct api_call {
    const char *name;
    const char *(*name_of_status)(enum status status);
};

/* The outermost call that holds the lock. Its name is NULL between calls. */
extern struct api_call current_call;

#define RETURN_IF_REFUSED(check)       \
    do {                               \
        enum status refusal = (check); \
        if (refusal != STATUS_OK)      \
            return refusal;            \
    } while (0)

/* Returns `status`. Many programs never look at it, so the user is told the cause. */
enum status refuse(enum status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define refuse_null() refuse(STATUS_INVALID_VALUE, "a pointer that it needs is null")

enum status check_not_forked(void);

/* These refuse with STATUS_INVALID_VALUE. */
enum status check_flags(unsigned flags, unsigned known_flags);
enum status check_range(const char *what, int value, int least, int most);

/* Stores a result through a pointer that the program gave. */
#define answer(pointer, value) ((pointer) ? (*(pointer) = (value), STATUS_OK) : refuse_null())

#endif
