/* Counts a launch's signalling writes by address, and says how many of them came before a given time. Times are any
 * rising numbers. Threads may share a log. */
#ifndef FRONTEND_WAITS_SIGNALS_H
#define FRONTEND_WAITS_SIGNALS_H

#include "traces/writer.h"

struct signal_log;

/* NULL when memory ran out. */
struct signal_log *signal_log_create(void);
void signal_log_free(struct signal_log *log);

/* Times must not fall from call to call. False when memory ran out. */
bool signal_log_add(struct signal_log *log, const struct lane_operands *write, uint64_t time);

/* Lanes that wrote, before `time`, to the distinct addresses that `read` reads. Exact unless about a million writes
 * have been added since that time. */
uint32_t signal_log_count(struct signal_log *log, const struct lane_operands *read, uint64_t time);

#endif
