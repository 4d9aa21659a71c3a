/* A port, slice, bus or bank is only the time until which it is busy.
 *
 * A request takes all the resources on its way at the time it leaves its SM, and is late by the longest of their
 * waits. So each resource sees its users in time order and is never idle while one waits, and no events are needed. */
#ifndef SIM_MEMORY_RESOURCE_H
#define SIM_MEMORY_RESOURCE_H

static inline double later(double a, double b)
{
    return a > b ? a : b;
}

/* Books the resource for `hold_ns`, as soon after `now_ns` as it is free. Gives the wait. */
static inline double resource_take(double *busy_until_ns, double now_ns, double hold_ns)
{
    double start_ns = later(*busy_until_ns, now_ns);
    *busy_until_ns = start_ns + hold_ns;
    return start_ns - now_ns;
}

#endif
