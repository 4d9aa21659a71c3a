/* The order of a warp's groups, as tests/emulate/programs/order.h100.txt shows it. These need no CUDA. */
#include "frontend/emulate/machine/paths.h"
#include "tests/support/test.h"

enum { NEXT = 10, TARGET = 20 };

static struct paths after_branch(uint32_t taken)
{
    struct paths paths = {.pc = NEXT, .alive = ALL_LANES, .active = ALL_LANES};
    paths_branch(&paths, taken, TARGET);
    return paths;
}

static void join_all(struct paths *paths, union lanes *join)
{
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        join->u[lane] = paths->awaited[lane] = ALL_LANES;
        paths->joins[lane] = join;
    }
    paths->pc = TARGET + 1;
    paths_park(paths, paths->active, &paths->at_join);
    paths_settle(paths);
    CU_ASSERT(paths_switch(paths));
}

TEST(the_smaller_side_runs_first_and_a_tie_falls_through)
{
    CU_ASSERT_EQUAL(after_branch(0x7fff).pc, TARGET);
    CU_ASSERT_EQUAL(after_branch(0x7fff).active, 0x7fff);
    CU_ASSERT_EQUAL(after_branch(0xffff).pc, NEXT);
    CU_ASSERT_EQUAL(after_branch(0xffff).active, 0xffff0000);
}

TEST(a_join_waits_for_all_its_lanes)
{
    union lanes join;
    struct paths paths = after_branch(1);
    join_all(&paths, &join);
    CU_ASSERT_EQUAL(paths.active, ~1U);
    join_all(&paths, &join);
    CU_ASSERT_EQUAL(paths.active, ALL_LANES);
}

TEST(a_join_does_not_wait_for_lanes_that_yield)
{
    union lanes join;
    struct paths paths = after_branch(1);
    join_all(&paths, &join);
    paths_yield(&paths);
    CU_ASSERT(paths_switch(&paths));
    CU_ASSERT_EQUAL(paths.active, 1);
    CU_ASSERT_EQUAL(join.u[5], ~1U);
}
