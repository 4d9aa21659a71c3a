/* What the writer refuses, and what a failure leaves behind. */
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tests/support/trace_builder.h"
#include "tests/traces/random_kernel.h"

#include "common/array.h"

#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

static const char *const lines[] = {"LDG R2 = R4 ; sets=1", "EXIT", NULL};
static const struct dimensions two_warps = {64, 1, 1};

/* Records `warps`, each as block * 2 + warp, with one run and no operands. */
static bool launch_fails_with(const char *cause, uint32_t blocks, const unsigned *warps, size_t count, struct run run)
{
    struct error error = {""};
    struct code *code = build_code(lines);
    struct operation operation = {.launch = {"kernel", .cluster = {1, 1, 1}, .parent = NO_OPERATION}};
    struct trace_writer *writer = build_begin();
    CU_ASSERT(trace_writer_add_code(writer, code, &operation.launch.code_id, &error));
    struct launch_writer *launch =
        launch_writer_begin(writer, code, (struct dimensions){blocks, 1, 1}, two_warps, &error);
    for (size_t i = 0; launch && i < count; i++) {
        struct warp_recorder *recorder = recorder_begin(launch, warps[i] / 2, warps[i] % 2);
        recorder_run(recorder, run);
        recorder_end(recorder);
    }
    bool failed = !launch || !launch_writer_end(launch, &operation, &error);
    CU_ASSERT_EQUAL(trace_writer_operation_count(writer), !failed);
    trace_writer_discard(writer);
    built_code_free(code);
    return failed && strstr(error.message, cause);
}

TEST(missing_doubled_and_stray_warps_are_named)
{
    const struct run run = {1, 1, ALL_LANES};
    CU_ASSERT_FALSE(launch_fails_with("", 2, (unsigned[]){3, 1, 0, 2}, 4, run));
    CU_ASSERT(launch_fails_with("warp 0 of block 1 was never", 2, (unsigned[]){3, 1, 0}, 3, run));
    CU_ASSERT(launch_fails_with("warp 1 of block 0 was recorded twice", 2, (unsigned[]){3, 1, 1, 0}, 4, run));
    CU_ASSERT(launch_fails_with("warp 1 of block 1 was recorded twice", 2, (unsigned[]){0, 1, 2, 3, 3}, 5, run));
    CU_ASSERT(launch_fails_with("outside the grid", 2, (unsigned[]){4, 0}, 2, run));
}

TEST(a_warp_that_does_not_match_its_code_is_refused)
{
    CU_ASSERT(launch_fails_with("outside its code", 1, (unsigned[]){0, 1}, 2, (struct run){1, 2, ALL_LANES}));
    CU_ASSERT(launch_fails_with("without operands", 1, (unsigned[]){0, 1}, 2, (struct run){0, 2, ALL_LANES}));
}

TEST(a_grid_past_the_limit_is_refused_at_once)
{
    CU_ASSERT(launch_fails_with("never recorded", 1U << 31, NULL, 0, (struct run){0}));
    CU_ASSERT(launch_fails_with("over 4,294,967,296", (1U << 31) + 1, NULL, 0, (struct run){0}));
    CU_ASSERT(launch_fails_with("no warps", 0, NULL, 0, (struct run){0}));
}

TEST(code_that_the_simulator_could_not_index_by_is_refused)
{
    static const char *const faults[] = {"MOV R254:4 = R1", "MOV R1 = UR64", "ISETP P8 = R1",       "LDG ; write=6",
                                         "NOP ; wait=6",    "LDG ; sets=3",  "UTMALDG ; values=13", "LDC ; bank=32"};
    struct trace_writer *writer = build_begin();
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct error error = {""};
        uint32_t code_id;
        struct code *code = build_code((const char *const[]){"MOV R252:4 = UR63", faults[i], NULL});
        CU_ASSERT_FALSE(trace_writer_add_code(writer, code, &code_id, &error));
        CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "instruction 1"));
        built_code_free(code);
    }
    trace_writer_discard(writer);
}

TEST(an_operation_cannot_wait_for_itself_or_a_later_one)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    const struct operation wait = {OPERATION_HOST_WAIT, .dependence_count = 1, .dependences = (uint32_t[]){0}};
    CU_ASSERT_FALSE(trace_writer_add_operation(writer, &wait, &error));
    build_operation(writer, &(struct operation){.kind = OPERATION_COPY});
    CU_ASSERT(trace_writer_add_operation(writer, &wait, &error));
    trace_writer_discard(writer);
}

TEST(even_an_untraced_launch_has_a_size_that_can_be_counted)
{
    struct error error;
    struct trace_writer *writer = build_begin();
    struct operation largest = {.launch = {"kernel", .untraced_reason = "too large", .grid = {INT32_MAX, 65535, 65535},
                                           .parent = NO_OPERATION, .weight = 1}};
    CU_ASSERT(trace_writer_add_operation(writer, &largest, &error));
    largest.launch.weight = 2;
    CU_ASSERT(!trace_writer_add_operation(writer, &largest, &error) && strstr(error.message, "larger than CUDA"));
    largest.launch.weight = 1e158;
    CU_ASSERT(!trace_writer_add_operation(writer, &largest, &error) && strstr(error.message, "a weight that is"));
    trace_writer_discard(writer);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

TEST(a_failed_write_is_reported_and_leaves_the_old_file_alone)
{
    const struct random_kernel old = {1, {1, 1, 1}, 32, 8, .runs = 4};
    const struct random_kernel large = {2, {4, 1, 1}, 32, 40, .runs = 2000, .disorder_percent = 100};
    struct error error, later;
    struct trace_writer *writer = build_begin();
    CU_ASSERT(random_kernel_write(&old, writer, &error));
    trace_close(build_end(writer));

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){20 * KIB, usual.rlim_max});
    writer = build_begin();
    bool was_written = random_kernel_write(&large, writer, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_DFL);
    CU_ASSERT(!was_written && strstr(error.message, "cannot write"));
    CU_ASSERT_FALSE(trace_writer_seal(writer, "emulate", NULL, &later));

    CU_ASSERT_EQUAL(count_files(scratch_path("built.wct*")), 1);
    struct trace *trace = trace_open(built_path(), &error);
    CU_ASSERT(trace && random_kernel_compare(&old, trace, 0, &error) == READ_SAME);
    trace_close(trace);
}
