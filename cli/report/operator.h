/* The parts of a report that only operators have. */
#ifndef CLI_REPORT_OPERATOR_H
#define CLI_REPORT_OPERATOR_H

#include "archs/arch.h"
#include "cli/output/table.h"
#include "cli/report/groups.h"
#include "common/units.h"

/* Then its tables show TFLOP/s in place of occupancy. */
bool result_is_of_operators(const struct result *result);

struct short_text format_activity(const struct group *group, bool is_of_operators);

/* In GB/s over `time_us`. Scaled kernels have no known traffic or work, so both rates leave them out. */
struct short_text format_dram_rate(const struct group *group, double time_us);

void add_operator_rows(struct table *table, const struct kernel_result *kernel, const struct arch *arch);

#endif
