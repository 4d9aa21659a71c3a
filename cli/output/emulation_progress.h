/* Tells the user how a long emulation is going. */
#ifndef CLI_OUTPUT_EMULATION_PROGRESS_H
#define CLI_OUTPUT_EMULATION_PROGRESS_H

#include "frontend/emulate/progress.h"

#include <stdbool.h>

/* A terminal gets one line that changes, and loses it when the launch ends, since the program may then print. A log
 * gets a line now and then. Unless the run `samples` already, it points once to --sample. For one thread at a time. */
void emulation_progress_show(const struct emulation_progress *progress, bool samples);

#endif
