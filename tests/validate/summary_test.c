#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "validate/public.h"
#include "validate/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define TIMES_HEADINGS "case,cache,launch,kernel,grid,block,time_us\n"
#define PUBLIC_HEADINGS "source,gpu,kernel,dtype,size,grid,block,timing,time_us\n"

static const struct arch older = {.name = "older", .generation = "Old"}, newer = {.name = "newer", .generation = "Old"};
static const struct case_choice everything = {0};

static void write_text(const char *name, const char *text)
{
    FILE *file = fopen(scratch_path(name), "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool load_times(const char *times, const char *counters, struct case_list *list, struct error *error)
{
    mkdir(scratch_path("me[a]sured"), 0700);
    mkdir(scratch_path("me[a]sured/older"), 0700);
    write_text("me[a]sured/older/mine.times.csv", times);
    write_text("me[a]sured/older/mine.counters.csv", counters);
    return cases_load(scratch_path("me[a]sured"), &older, &everything, list, error);
}

static void predict(struct validation_case *one, double time_us)
{
    CU_ASSERT_FATAL(array_push(&one->result.kernels, (struct kernel_result){.time_us = time_us}));
    one->outcome = CASE_PREDICTED;
    one->trace_path = one->trace_path ? one->trace_path : strdup(one->label);
}

static void add_case(struct case_list *list, const struct arch *arch, int number, double measured_us,
                     double predicted_us)
{
    struct validation_case one = {.suite = "mine", .arch = arch};
    snprintf(one.label, sizeof one.label, "case%d", number);
    predict(&one, predicted_us);
    CU_ASSERT_FATAL(case_add_launch(&one, "kernel", (struct measured_launch){.time_us = measured_us}));
    CU_ASSERT_FATAL(array_push(&list->cases, one));
}

static struct summary summary_of(const struct case_list *list, size_t row_count)
{
    struct summary summary = {0};
    struct error error;
    CU_ASSERT_FATAL(summarize(list, &summary, &error) && summary.rows.count == row_count);
    return summary;
}

/* Errors of -1, 2, -3, ... 20%. */
TEST(statistics_are_of_absolute_errors)
{
    struct case_list list = {0};
    for (int i = 1; i <= 20; i++)
        add_case(&list, &older, i, 200, 200 + 2 * (i % 2 ? -i : i));
    add_case(&list, &older, 21, 1, 1000);
    list.cases.items[20].outcome = CASE_FAILED;
    struct summary summary = summary_of(&list, 1);
    const struct summary_row *row = summary.rows.items;
    CU_ASSERT_EQUAL(row->case_count, 20);
    CU_ASSERT_DOUBLE_EQUAL(row->mape_percent, 10.5, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(row->p90_percent, 18, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(row->worst_percent, 20, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(row->bias_percent, 0.5, 1e-9);
    CU_ASSERT_STRING_EQUAL(row->worst_case, "case20");
    array_free(&summary.rows);
    cases_free(&list);
}

/* The newer card is 1.25 times as fast, and predicted to be 1.5 times. */
TEST(a_speedup_is_compared_only_where_both_cards_ran_one_trace)
{
    struct case_list list = {0};
    add_case(&list, &older, 1, 100, 120);
    add_case(&list, &older, 2, 100, 100);
    add_case(&list, &newer, 1, 80, 80);
    add_case(&list, &newer, 2, 10, 100);
    list.cases.items[3].trace_path[0] = '_';
    struct summary summary = summary_of(&list, 3);
    const struct summary_row *row = &summary.rows.items[2];
    CU_ASSERT(row->quantity == QUANTITY_SPEEDUP && row->arch == &newer && row->case_count == 1);
    CU_ASSERT_DOUBLE_EQUAL(row->mape_percent, 20, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(row->baseline_mape_percent, 20, 1e-9);
    array_free(&summary.rows);
    cases_free(&list);
}

TEST(a_case_sums_its_times_and_counts_but_not_its_rates)
{
    struct case_list list = {0};
    struct error error;
    CU_ASSERT_FATAL(load_times(TIMES_HEADINGS "a,cold,0,k,2x1x1,32x1x1,3\na,cold,1,k,2x1x1,32x1x1,5\n",
                               "case,cache,launch,dram__bytes_read.sum,lts__t_sector_hit_rate.pct\n"
                               "a,cold,0,4000000,50\na,cold,1,6000000,70\n",
                               &list, &error));
    struct validation_case *one = list.cases.items;
    CU_ASSERT_FATAL(list.cases.count == 1 && one->cache == CACHE_COLD && !strcmp(one->suite, "mine"));
    predict(one, 4);
    predict(one, 6);
    one->result.kernels.items[1].counters[COUNTER_DRAM_READ_BYTES] = 9e6;
    one->result.kernels.items[1].counters[COUNTER_L2_HIT_RATE] = 77;
    CU_ASSERT_DOUBLE_EQUAL(compare_time(whole_case(one)).error_percent, 25, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(compare_counter(whole_case(one), COUNTER_DRAM_READ_BYTES).error_percent, -10, 1e-9);
    CU_ASSERT(isnan(compare_counter(whole_case(one), COUNTER_L2_HIT_RATE).error_percent));
    CU_ASSERT(isnan(compare_counter(whole_case(one), COUNTER_INSTRUCTIONS).error_percent));
    CU_ASSERT_DOUBLE_EQUAL(compare_counter((struct launch_span){one, 1, 1}, COUNTER_L2_HIT_RATE).error_percent, 10,
                           1e-9);
    cases_free(&list);
}

TEST(bad_measurements_are_named_with_their_line)
{
    static const char *const files[][2] = {
        {TIMES_HEADINGS "../a,warm,0,k,1x1x1,1x1x1,3\n", ":2: case is '../a'"},
        {TIMES_HEADINGS "a,hot,0,k,1x1x1,1x1x1,3\n", ":2: cache is 'hot'"},
        {"My times\n" TIMES_HEADINGS "\na,hot,0,k,1x1x1,1x1x1,3\n", ":4: cache is 'hot'"},
        {TIMES_HEADINGS "a,warm,0,k,1x1x1,1x1x1,3\na,warm,0,k,1x1x1,1x1x1,3\n", ":3: launch is '0'"},
        {TIMES_HEADINGS "a,warm,0,k,1x1,1x1x1,3\n", ":2: grid is '1x1'"},
        {TIMES_HEADINGS "a,warm,0,k,1x1x1,1x1x1,0\n", ":2: time_us is '0'"},
        {TIMES_HEADINGS "a,warm,0,k,1x1x1,1x1x1,nan\n", ":2: time_us is 'nan'"},
        {"case,cache\na,warm\n", "has no column 'launch'"},
        {TIMES_HEADINGS "b,warm,0,k,1x1x1,1x1x1,3\n", "counters.csv:2: launch is '0', not one that was timed"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct case_list list = {0};
        struct error error;
        CU_ASSERT(!load_times(files[i][0], "case,cache,launch\na,warm,0\n", &list, &error) &&
                  strstr(error.message, files[i][1]));
        cases_free(&list);
    }
}

TEST(public_rows_are_summarized_by_card_and_by_generation)
{
    struct case_list list = {0};
    struct error error;
    mkdir(scratch_path("tables"), 0700);
    write_text("tables/book.csv", PUBLIC_HEADINGS "book,older,add,fp32,64,2,32,host,100\n"
                                                  "book,other,add,fp32,64,2,32,host,100\n"
                                                  "book,newer,add,fp32,64,2,32,events,20\n"
                                                  "book,newer,add,fp32,32,1,32,nvprof,19.9\n");
    CU_ASSERT_FATAL(public_load(scratch_path("tables"), &older, &everything, &list, &error) &&
                    public_load(scratch_path("tables"), &newer, &everything, &list, &error) && list.cases.count == 3);
    struct validation_case *cases = list.cases.items;
    CU_ASSERT_STRING_EQUAL(cases[0].label, "book:add/fp32/64/2/32");
    CU_ASSERT(cases[0].overhead_us == 10 && cases[1].overhead_us == 3 && cases[2].overhead_us == 0);
    CU_ASSERT_STRING_EQUAL(cases[2].suite, "public-short");
    predict(&cases[0], 110);
    predict(&cases[1], 14);
    struct summary summary = summary_of(&list, 3);
    const struct summary_row *row = &summary.rows.items[2];
    CU_ASSERT_STRING_EQUAL(summary_subject(row), "Old");
    CU_ASSERT_DOUBLE_EQUAL(row->mape_percent, 20, 1e-9);
    array_free(&summary.rows);
    cases_free(&list);
}
