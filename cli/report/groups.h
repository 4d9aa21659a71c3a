/* Sums launches by kernel name or by NVTX range. */
#ifndef CLI_REPORT_GROUPS_H
#define CLI_REPORT_GROUPS_H

#include "common/result.h"
#include "common/units.h"

struct group {
    const char *key; /* a kernel's name in the result, or a range's in the list */
    size_t launches, untraced_launches;
    double time_us, scaled_us, bounded_us;
    double measured_us, predicted_of_measured_us; /* over the launches that have both */
    double us_by_limiter[LIMITER_COUNT];
    double flops; /* of operators */
    double dram_bytes, occupancy_by_us, us_with_occupancy;
};

/* Longest first. Always needs group_list_free. */
struct group_list {
    ARRAY(struct group) groups;
    ARRAY(char *) keys; /* of ranges */
};

void group_list_free(struct group_list *list);

struct group_list group_by_name(const struct result *result);

/* Of group_by_name. NULL if it has none. */
const struct group *group_named(const struct group_list *list, const char *name);

/* A launch counts towards its range and every range around that one. Calls of a PyTorch operator are summed by their
 * sizes, and the ranges within them are left out. */
struct group_list group_by_range(const struct result *result);

struct group group_all(const struct result *result);

/* The limiter of the most time. */
enum limiter group_limiter(const struct group *group);

/* Its name, or else "scaled" or "bounded" where most of the time is that. */
const char *group_limiter_name(const struct group *group);

/* "+1.2%", or "" unless the group was measured and nearly all of it was predicted without its measurement. */
struct short_text group_error(const struct group *group);

const char *limiter_phrase_of(const struct result *result);

/* In percent, weighted by time. NAN if most of that is operators', which have none. */
double group_occupancy(const struct group *group);

#endif
