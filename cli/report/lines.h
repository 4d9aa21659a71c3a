/* A kernel's profile by source line. */
#ifndef CLI_REPORT_LINES_H
#define CLI_REPORT_LINES_H

#include "cli/report/explain.h"
#include "cli/report/report.h"

/* Consecutive lanes take at most this many, with 16 bytes each. */
enum { COALESCED_SECTORS = 16 };

struct line_profile {
    uint32_t file, line; /* line 0 holds the instructions that have none */
    struct instruction_profile sum;
};

/* By file and line. Free with array_free(&list.lines). */
struct line_list {
    const struct code *code;
    ARRAY(struct line_profile) lines;
    bool has_line_numbers;
    double total_cycles;
};

struct line_list lines_of(const struct prediction *prediction, const struct code_profile *profile);

/* NULL if the launch's code has none. */
const struct code_profile *profile_of(const struct prediction *prediction, const struct kernel_result *kernel);

/* Over all stall reasons. */
double profile_cycles(const struct instruction_profile *profile);

/* "long_scoreboard" */
struct short_text main_stall_name(const struct instruction_profile *profile);

/* "32.0 sectors a request; 31,744 bank conflicts", or "". */
struct sentence describe_accesses(const struct instruction_profile *profile);

/* "transpose.cu:12" */
struct sentence describe_line(const struct code *code, uint32_t file, uint32_t line);

#endif
