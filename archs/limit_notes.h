/* Notes on a finished result whose time hangs on a doubtful or a changed value of its card. */
#ifndef ARCHS_LIMIT_NOTES_H
#define ARCHS_LIMIT_NOTES_H

#include "archs/card.h"
#include "common/result.h"

/* Says so if the key that binds most of the time is only an estimate, and if added SMs or cache take power that the
 * kernels then lack. False when memory ran out. */
bool note_limits(const struct card *card, struct result *result);

#endif
