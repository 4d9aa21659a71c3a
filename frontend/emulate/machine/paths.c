#include "frontend/emulate/machine/paths.h"

#include "frontend/emulate/machine/lanes.h"

VECTORIZED static void make_ready(struct paths *paths, uint32_t lanes, int64_t priority)
{
    paths->ready |= lanes;
    paths->newest = priority > 0 ? lanes : paths->newest & ~lanes;
    FOR_ALL_LANES
        paths->priorities[lane] = has_lane(lanes, lane) ? priority : paths->priorities[lane];
}

VECTORIZED static void deactivate(struct paths *paths, uint32_t lanes, uint32_t pc)
{
    paths->active &= ~lanes;
    FOR_ALL_LANES
        paths->resume_pcs[lane] = has_lane(lanes, lane) ? pc : paths->resume_pcs[lane];
}

INLINE uint32_t lanes_with(const uint32_t values[WARP_LANES], uint32_t value)
{
    uint32_t lanes = 0;
    FOR_ALL_LANES
        lanes |= lane_bit_if(values[lane] == value, lane);
    return lanes;
}

/* The lanes set aside last run first. */
static void set_aside(struct paths *paths, uint32_t lanes, uint32_t pc)
{
    deactivate(paths, lanes, pc);
    make_ready(paths, lanes, ++paths->switch_count);
    paths->sibling = lanes;
}

void paths_branch(struct paths *paths, uint32_t taken, uint32_t target)
{
    uint32_t staying = paths->active & ~taken;
    if (!taken || target == paths->pc)
        return;
    if (staying && count_bits(staying) <= count_bits(taken)) {
        set_aside(paths, taken, target);
        return;
    }
    if (staying)
        set_aside(paths, staying, paths->pc);
    paths->pc = target;
}

void paths_scatter(struct paths *paths, uint32_t taken, const uint32_t targets[WARP_LANES])
{
    while (taken) {
        uint32_t largest = 0;
        for (uint32_t left = taken, group; left; left &= ~group) {
            group = left & lanes_with(targets, targets[lowest_bit(left)]);
            largest = count_bits(group) >= count_bits(largest) ? group : largest;
        }
        taken &= ~largest;
        if (taken)
            set_aside(paths, largest, targets[lowest_bit(largest)]);
        else
            paths_branch(paths, largest, targets[lowest_bit(largest)]);
    }
}

void paths_park(struct paths *paths, uint32_t lanes, uint32_t *waiting)
{
    deactivate(paths, lanes, paths->pc);
    *waiting |= lanes;
}

void paths_release(struct paths *paths, uint32_t lanes)
{
    if (!lanes)
        return;
    paths->at_join &= ~lanes;
    paths->at_warpsync &= ~lanes;
    paths->at_barrier &= ~lanes;
    make_ready(paths, lanes, ++paths->switch_count);
}

void paths_leave_join(struct paths *paths, union lanes *join, uint32_t members, uint32_t leaving)
{
    FOR_LANES_IN (members &lanes_with(join->u, members)) {
        join->u[lane] &= ~leaving;
        if (has_lane(paths->at_join, lane) && paths->joins[lane] == join)
            paths->awaited[lane] = join->u[lane];
    }
}

/* Lanes meet only if they wait for the same set. That keeps apart the levels of a recursion. */
static void release_complete(struct paths *paths, uint32_t waiting, uint32_t excused)
{
    uint32_t released = 0;
    while (waiting) {
        unsigned first = lowest_bit(waiting);
        uint32_t awaited = paths->awaited[first], group = waiting & lanes_with(paths->awaited, awaited);
        uint32_t missing = awaited & paths->alive & ~group;
        waiting &= ~group;
        if (missing & ~excused)
            continue;
        released |= group;
        if (missing)
            paths_leave_join(paths, paths->joins[first], awaited, group);
    }
    paths_release(paths, released);
}

void paths_settle(struct paths *paths)
{
    release_complete(paths, paths->at_join, paths->yielded);
    release_complete(paths, paths->at_warpsync, 0);
}

void paths_yield(struct paths *paths)
{
    uint32_t lanes = paths->active;
    if (!(paths->ready | paths->at_join))
        return;
    deactivate(paths, lanes, paths->pc);
    make_ready(paths, lanes, -++paths->switch_count);
    paths->yielded |= lanes;
    paths_settle(paths);
}

/* A BSYNC is only a hint, so it gives way to a barrier that needs its lanes. */
static void break_stalemate(struct paths *paths)
{
    release_complete(paths, paths->at_join, paths->at_warpsync | paths->at_barrier);
    if (!paths->ready)
        paths_release(paths, paths->at_join);
}

VECTORIZED bool paths_switch(struct paths *paths)
{
    if (!paths->ready && paths->at_join)
        break_stalemate(paths);
    if (!paths->ready)
        return false;
    uint32_t newest = paths->ready & paths->newest;
    unsigned first = lowest_bit(newest ? newest : paths->ready);
    FOR_LANES_IN (newest ? 0 : paths->ready)
        first = paths->priorities[lane] > paths->priorities[first] ? lane : first;
    paths->pc = paths->resume_pcs[first];
    paths->active = paths->ready & lanes_with(paths->resume_pcs, paths->pc);
    if (has_lane(paths->sibling, first)) {
        paths->active &= paths->sibling;
        paths->sibling = 0;
    }
    if (paths->exclusive & paths->active)
        paths->active &=
            has_lane(paths->exclusive, first) ? paths->awaited[first] | lane_bit(first) : ~paths->exclusive;
    paths->exclusive &= ~paths->active;
    paths->sibling &= ~paths->active;
    paths->yielded &= ~paths->active;
    paths->ready &= ~paths->active;
    return true;
}
