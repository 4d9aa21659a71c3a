/* Writes Chrome's trace-event JSON, which Perfetto opens: for each GPU, its streams and the blocks on each SM. */
#ifndef CLI_REPORT_TIMELINE_H
#define CLI_REPORT_TIMELINE_H

#include "cli/report/report.h"

void write_timeline(const struct report *report, FILE *stream);

#endif
