/* The parts of a report's page. */
#ifndef CLI_HTML_SECTIONS_H
#define CLI_HTML_SECTIONS_H

#include "cli/html/page.h"
#include "cli/report/parts.h"

/* Bounds, stalls, memory and occupancy. */
void write_kernel_panels(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);
void write_memory_diagram(FILE *page, const struct arch *arch, const struct kernel_result *kernel);

/* Source lines and SASS. Nothing if the launch has no profile. */
void write_listing(FILE *page, const struct prediction *prediction, const struct kernel_result *kernel);

/* Nothing if none of the launches does floating-point work. */
void write_roofline(FILE *page, const struct prediction *prediction, const struct kernel_result *const *kernels,
                    size_t count);

/* `points` differ in the size of L2 alone. */
void write_miss_curve(FILE *page, const struct prediction *actual, const struct report *points);

/* The whole page. */
void write_sweep_page(FILE *page, const struct report *report);
void write_notes(FILE *page, const struct report *report);

#endif
