/* Barrier counts of traces that store none. tests/e2e/barriers.sh has a real one. */
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "traces/barriers.h"
#include "traces/copy.h"

static const char *const lines[] = {"LDG.E R2 = R4:2 ; sets=1", "BAR.SYNC R2 ; values=2", "EXIT", NULL};

/* The first warp uses barrier 2, and the second barrier 5. */
static void use_barriers(struct test_warp *warp)
{
    warp_access(warp, 0, 0x10000, 4);
    warp_operands(warp, 1, &(struct lane_operands){warp->mask, .values = {2 + 3 * warp->warp, WARP_LANES}});
    warp_run(warp, 2, 1);
}

/* Closes the trace. */
static uint32_t count_of(struct trace *trace)
{
    struct error error;
    uint32_t count = UINT32_MAX;
    CU_ASSERT(trace && trace_barrier_count(trace, 0, &count, &error));
    trace_close(trace);
    return count;
}

/* ptxas gives such a kernel all 16. */
TEST(a_barrier_in_a_register_could_be_any)
{
    CU_ASSERT_EQUAL(count_of(build_trace(&(struct test_kernel){lines, use_barriers, .threads = 64})), 16);
}

TEST(dropping_the_listing_keeps_the_count)
{
    struct error error;
    const char *path = scratch_path("unlisted.wct");
    struct trace *listed = build_trace(&(struct test_kernel){lines, use_barriers, .threads = 64});
    CU_ASSERT(trace_write_copy(listed, path, (struct copy_options){.drops_listing = true}, "import", NULL, &error));
    trace_close(listed);
    uint32_t count = count_of(trace_open(path, &error));
    CU_ASSERT_EQUAL(count, 16);
}

TEST(an_imported_listing_names_no_barriers)
{
    struct test_kernel kernel = {lines, use_barriers, .threads = 64, .lacks_control_bits = true};
    CU_ASSERT_EQUAL(count_of(build_trace(&kernel)), 6);
}

/* ptxas adds such a path for grid.sync(), and still counts one barrier. */
TEST(the_path_of_a_diverged_warp_does_not_take_all_barriers)
{
    static const char *const diverged[] = {"WARPSYNC.COLLECTIVE.ALL", "BAR.SYNC R2 R2 ; values=2", "ENDCOLLECTIVE",
                                           "EXIT", NULL};
    CU_ASSERT_EQUAL(count_of(build_trace(&(struct test_kernel){.lines = diverged})), 1);
}

TEST(a_stored_count_wins)
{
    struct test_kernel kernel = {lines, use_barriers, .threads = 64, .operation.launch.barrier_count = 7};
    CU_ASSERT_EQUAL(count_of(build_trace(&kernel)), 7);
}
