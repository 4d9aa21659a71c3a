#include "frontend/capture/sampling.h"
#include "tests/support/test.h"

static struct launch launch_of(struct dimensions grid)
{
    return (struct launch){.name = "gemm", .grid = grid, .block = {128, 1, 1}, .cluster = {1, 1, 1}};
}

TEST(a_launch_repeats_only_the_latest_traced_work_of_its_shape)
{
    enum { SHALLOW = 1, DEEP };
    traced_shapes traced = {0};
    struct launch launch = launch_of((struct dimensions){132, 1, 1}), other = launch_of((struct dimensions){66, 1, 1});
    sampling_note_traced(&traced, &launch, SHALLOW);
    CU_ASSERT_FALSE(sampling_is_repeat(&traced, &launch, SHALLOW));
    sampling_note_traced(&traced, &launch, SHALLOW);
    sampling_note_traced(&traced, &other, DEEP);
    CU_ASSERT(sampling_is_repeat(&traced, &launch, SHALLOW));
    CU_ASSERT_FALSE(sampling_is_repeat(&traced, &launch, DEEP) || sampling_is_repeat(&traced, &other, SHALLOW));
    sampling_note_traced(&traced, &launch, DEEP);
    CU_ASSERT_FALSE(sampling_is_repeat(&traced, &launch, SHALLOW));
    array_free(&traced);
}

TEST(a_grid_is_cut_to_whole_rows_if_that_saves_half)
{
    struct launch launch = launch_of((struct dimensions){300, 100, 1});
    struct dimensions kept = sampling_kept_grid(&launch, 100);
    CU_ASSERT(kept.x == 300 && kept.y == 6 && kept.z == 1); /* 16 waves are 1600 blocks */
    CU_ASSERT_EQUAL(sampling_kept_grid(&launch, 1000).y, 100);
    launch.flags = LAUNCH_COOPERATIVE;
    CU_ASSERT_EQUAL(sampling_kept_grid(&launch, 100).y, 100);
}
