/* Stall counts, scoreboards, pipes, register banks, schedulers and fetch, against times worked out by hand. */
#include "tests/sim/simulate.h"

#include <string.h>

#define NO_JUMP_COST "sm.branch_latency=0;clock.pinned=true;"

static double turn_cycles(const char *line, uint32_t warps, const char *settings)
{
    const char *const lines[] = {line, line, line, line, "EXIT", NULL};
    return cycles_per_turn((struct test_kernel){.lines = lines, .threads = 32 * warps}, 200,
                           (struct setup){.settings = settings}) /
           4;
}

TEST(a_warp_waits_out_its_stall_count_and_others_fill_the_gaps)
{
    const char *line = "FFMA R0 = R0 R1 ; stall=4";
    ASSERT_NEAR(turn_cycles(line, 1, NO_JUMP_COST), 4, 0.01);
    ASSERT_NEAR(turn_cycles(line, 16, NO_JUMP_COST), 4, 0.01);
    ASSERT_NEAR(turn_cycles(line, 32, NO_JUMP_COST), 8, 0.01);
    ASSERT_NEAR(turn_cycles(line, 1, "sm.branch_latency=8"), 4 + 8.0 / 4, 0.01);
}

TEST(a_changed_latency_takes_the_place_of_the_stall_count)
{
    const char *line = "FFMA R0 = R0 R1 ; stall=4";
    const char *const lines[] = {line, line, line, line, line, line, line, line, line, line, "EXIT", NULL};
    struct setup slow = {.settings = NO_JUMP_COST "pipes.fp32.latency=9"};
    ASSERT_NEAR(cycles_per_turn((struct test_kernel){.lines = lines, .threads = 32}, 200, slow) / 10, 9, 0.1);
}

TEST(each_pipe_has_the_rate_of_its_lanes)
{
    ASSERT_NEAR(turn_cycles("FADD R0 = R2 R1", 4, NO_JUMP_COST), 1, 0.01);
    ASSERT_NEAR(turn_cycles("IADD3 R0 = R2 R1", 4, NO_JUMP_COST), 2, 0.01);
    ASSERT_NEAR(turn_cycles("IMAD.WIDE R0:2 = R2 R3", 4, NO_JUMP_COST), 4, 0.01);
    ASSERT_NEAR(turn_cycles("MUFU.EX2 R0 = R2 ; write=0", 4, NO_JUMP_COST), 8, 0.01);
    ASSERT_NEAR(turn_cycles("DADD R0:2 = R2:2", 4, NO_JUMP_COST "pipes.fp64.lanes=2"), 64, 0.01);
    ASSERT_NEAR(turn_cycles("HMMA.16816.F32 R0:4 = R4:4 R8:2 R0:4", 8, NO_JUMP_COST), 2 * 6, 0.01);
    ASSERT_NEAR(turn_cycles("HMMA.1688.F32 R0:4 = R4:2 R8 R0:4", 8, NO_JUMP_COST), 2 * 4, 0.01);
}

TEST(a_scoreboard_holds_the_consumer_for_the_latency)
{
    ASSERT_NEAR(turn_cycles("MUFU.EX2 R0 = R0 ; write=1 wait=1", 1, NO_JUMP_COST "pipes.sfu.latency=30"), 30, 0.01);
}

TEST(operands_in_one_bank_conflict_unless_they_are_reused)
{
    ASSERT_NEAR(turn_cycles("FFMA R1 = R2 R4 R6", 4, NO_JUMP_COST), 3, 0.01);
    ASSERT_NEAR(turn_cycles("FFMA R1 = R2 R2 R7", 4, NO_JUMP_COST), 1, 0.01);
    ASSERT_NEAR(turn_cycles("FFMA R1 = R2 R4 R7", 4, NO_JUMP_COST), 2, 0.01);
    ASSERT_NEAR(turn_cycles("FFMA R1 = R2 R4 R7 ; reuse=1", 4, NO_JUMP_COST), 1.25,
                0.01); /* but for the loop's first */
    ASSERT_NEAR(turn_cycles("FFMA R1 = R2 R4 R6", 4, NO_JUMP_COST "sm.register_ports=3"), 1, 0.01);
}

TEST(foreign_code_is_timed_from_its_registers)
{
    static const char *const lines[] = {"FADD R0 = R0 ; stall=15",
                                        "FADD R1 = R0 ; stall=15",
                                        "FADD R2 = R3 ; stall=15",
                                        "MUFU.EX2 R4 = R4 ; write=0 stall=1 wait=0",
                                        "EXIT",
                                        NULL};
    struct setup setup = {.settings = NO_JUMP_COST "pipes.fp32.latency=20;pipes.sfu.latency=10"};
    ASSERT_NEAR(cycles_per_turn((struct test_kernel){.lines = lines}, 100, (struct setup){.settings = NO_JUMP_COST}),
                46, 0.01);
    ASSERT_NEAR(cycles_per_turn((struct test_kernel){.lines = lines, .target_sm = 80}, 100, setup), 23, 0.01);
    struct result result = simulate_trace(build_trace(&(struct test_kernel){.lines = lines, .target_sm = 80}), setup);
    CU_ASSERT(has_note(&result, "compiled for sm_80"));
    result_free(&result);
}

TEST(without_control_bits_a_result_is_awaited_across_a_loop)
{
    static const char *const lines[] = {"FADD R1 = R0", "MUFU.EX2 R0 = R2", "EXIT", NULL};
    struct setup setup = {.settings = NO_JUMP_COST "pipes.sfu.latency=50"};
    ASSERT_NEAR(cycles_per_turn((struct test_kernel){.lines = lines, .lacks_control_bits = true}, 100, setup), 51,
                0.01);
}

TEST(independent_neighbours_issue_together_where_the_width_allows)
{
    static const char *const lines[] = {"FADD R0 = R8", "FADD R1 = R8", "FADD R2 = R8", "FADD R3 = R8", "EXIT", NULL};
    struct test_kernel kernel = {.lines = lines, .target_sm = 80};
    ASSERT_NEAR(cycles_per_turn(kernel, 100, (struct setup){.settings = NO_JUMP_COST "pipes.fp32.lanes=256"}), 4, 0.01);
    ASSERT_NEAR(
        cycles_per_turn(kernel, 100, (struct setup){.settings = NO_JUMP_COST "pipes.fp32.lanes=256;sm.issue_width=2"}),
        2, 0.01);
}

/* Greedy schedulers finish warps one after another, so on average fewer are left waiting. */
TEST(schedulers_differ_in_order_and_not_in_work)
{
    static const char *const lines[] = {"FADD R0 = R1", "NOP", NULL};
    static const struct {
        const char *settings;
        double occupancy_percent;
    } rows[] = {{NO_JUMP_COST "sm.scheduler=lrr", 50},
                {NO_JUMP_COST "sm.scheduler=gto", 28.1},
                {NO_JUMP_COST "sm.scheduler=gty", 28.1},
                {NO_JUMP_COST "sm.scheduler=two-level", 37.5},
                {NO_JUMP_COST "sm.scheduler=hardware", 28.1}};
    uint64_t turns = 2000;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct kernel_result result =
            simulate(&(struct test_kernel){.lines = lines, .warp = loop_warp, .data = &turns, .threads = 1024},
                     (struct setup){.settings = rows[i].settings});
        ASSERT_NEAR(result.counters[COUNTER_ACHIEVED_OCCUPANCY], rows[i].occupancy_percent, 0.03);
        CU_ASSERT_EQUAL(result.warp_instructions, 32 * (turns + 1));
    }
}

TEST(an_unknown_scheduler_is_refused_with_the_choices)
{
    static const char *const lines[] = {"EXIT", NULL};
    struct result result = {0};
    struct error error;
    CU_ASSERT_FALSE(try_trace(build_trace(&(struct test_kernel){.lines = lines}),
                              (struct setup){.settings = "sm.scheduler=fair"}, &result, &error));
    CU_ASSERT_PTR_NOT_NULL(strstr(error.message, "two-level"));
    result_free(&result);
}

TEST(an_unknown_opcode_gets_a_note)
{
    static const char *const lines[] = {"FROB.X R0 = R1", "EXIT", NULL};
    struct result result = simulate_trace(build_trace(&(struct test_kernel){.lines = lines}), (struct setup){0});
    CU_ASSERT(has_note(&result, "FROB (1)"));
    CU_ASSERT_EQUAL(result.kernels.items[0].warp_instructions, 2);
    result_free(&result);
}

TEST(a_loop_beyond_the_first_code_cache_runs_at_the_second_ones_rate)
{
    enum { LENGTH = 256 };
    const char *lines[LENGTH + 2] = {[LENGTH] = "EXIT"};
    for (int i = 0; i < LENGTH; i++)
        lines[i] = "FADD R0 = R1";
    struct test_kernel kernel = {.lines = lines};
    ASSERT_NEAR(cycles_per_turn(kernel, 20, (struct setup){.settings = NO_JUMP_COST}), LENGTH, 0.01);
    ASSERT_NEAR(cycles_per_turn(kernel, 20, (struct setup){.settings = NO_JUMP_COST "fetch.l0_size=1 KiB"}),
                LENGTH / 8.0 * 17, 0.06);
}

TEST(stall_reasons_add_up_to_the_time_that_warps_were_resident)
{
    static const char *const lines[] = {"MUFU.EX2 R0 = R0 ; write=0 stall=2", "IADD3 R1 = R0 ; wait=0 stall=3", "EXIT",
                                        NULL};
    uint64_t turns = 1000;
    struct kernel_result result =
        simulate(&(struct test_kernel){.lines = lines, .warp = loop_warp, .data = &turns}, (struct setup){0});
    ASSERT_NEAR(result.counters[COUNTER_STALL_SELECTED], 2000, 0.01);
    ASSERT_NEAR(result.counters[COUNTER_STALL_WAIT], 3000, 0.01);
    ASSERT_NEAR(result.counters[COUNTER_STALL_SHORT_SCOREBOARD], 15000, 0.01);
    ASSERT_NEAR(result.counters[COUNTER_STALL_BRANCH_RESOLVING], 5000, 0.01);
    CU_ASSERT(result.counters[COUNTER_STALL_NOT_SELECTED] < 10);
}
