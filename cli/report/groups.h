/* Sums launches by kernel name or by NVTX range. */
#ifndef CLI_REPORT_GROUPS_H
#define CLI_REPORT_GROUPS_H

#include "common/result.h"

struct group {
    const char *key; /* in the result; a range's key may stop short of its end */
    size_t key_bytes;
    size_t launches, untraced_launches;
    double time_us;
    double measured_us, predicted_of_measured_us; /* over the launches that have both */
    double us_by_limiter[LIMITER_COUNT];
    double flops; /* of operators */
    double dram_bytes, occupancy_by_us;
};

/* Longest first. Free with array_free(&list.groups). */
struct group_list {
    ARRAY(struct group) groups;
};

struct group_list group_by_name(const struct result *result);

/* A launch counts towards its range and every range around that one. */
struct group_list group_by_range(const struct result *result);

struct group group_all(const struct result *result);

/* The limiter of the most time. */
enum limiter group_limiter(const struct group *group);

#endif
