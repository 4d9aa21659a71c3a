/* The parts of a report's page. */
#ifndef CLI_HTML_SECTIONS_H
#define CLI_HTML_SECTIONS_H

#include "cli/html/page.h"
#include "cli/report/groups.h"
#include "cli/report/parts.h"

/* Bounds, stalls, memory, occupancy and energy: among other panels, or by themselves. */
void add_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);
void write_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);
void write_memory_diagram(FILE *page, const struct arch *arch, const struct kernel_result *kernel);

/* What its author could change. Nothing if there is no such thing. */
void write_findings(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);

/* Source lines and SASS. Nothing if the launch has no profile. */
void write_listing(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);

/* The Nth launch has the Nth colour. */
void write_roofline(FILE *page, const struct prediction *prediction, const struct kernel_result *const *kernels,
                    size_t count);

/* `points` differ in the size of L2 alone. */
void write_miss_curve(FILE *page, const struct prediction *actual, const struct report *points);

/* The launches and copies of each stream over time. The Nth kernel of `by_name` has the Nth colour. */
void write_streams(FILE *page, const struct result *result, const struct group_list *by_name);

/* A PyTorch program by operator and by module. Nothing for any other. */
void write_breakdowns(FILE *page, const struct report *report);

/* Each of these writes a page up to its notes. */
void write_gpus_page(FILE *page, const struct report *report);
void write_sweep_page(FILE *page, const struct report *report);
void write_diff_page(FILE *page, const struct report *report);

#endif
