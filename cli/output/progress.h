/* Shows how far a long run is, and how long the rest will take. */
#ifndef CLI_OUTPUT_PROGRESS_H
#define CLI_OUTPUT_PROGRESS_H

#include <stddef.h>

/* `done` is 0 to 1, and starts a new run when it falls. A terminal gets one line that changes; a log gets a line now
 * and then. For one thread at a time. */
void progress_update(const char *label, double done);

/* Appends, for example, ", about 3 min left". */
void progress_append_time_left(char *line, size_t line_bytes, double seconds);

#endif
