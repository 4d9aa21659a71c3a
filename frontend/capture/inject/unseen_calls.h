/* CUPTI shows no driver call that is newer than itself. */
#ifndef FRONTEND_CAPTURE_INJECT_UNSEEN_CALLS_H
#define FRONTEND_CAPTURE_INJECT_UNSEEN_CALLS_H

#include <stdbool.h>

/* Whether the program may make such a call, of a kind that capture follows. */
bool program_may_make_unseen_calls(void);

#endif
