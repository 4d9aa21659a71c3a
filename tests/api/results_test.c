#include "include/warpclock.h"

#include "tests/support/test.h"

#include <math.h>
#include <string.h>

static const char TRACE[] = "traces/corpus/steps/gpt2_training_2x512.wct";

TEST(each_listed_card_loads_and_a_change_makes_a_what_if)
{
    size_t h100s = 0;
    for (size_t i = 0; wc_gpu_builtin(i); i++) {
        wc_gpu *gpu = wc_gpu_load(wc_gpu_builtin(i), NULL);
        CU_ASSERT_FATAL(gpu && strcmp(wc_gpu_trust(gpu), "what-if") != 0);
        if (!strcmp(wc_gpu_builtin(i), "h100-sxm")) {
            h100s++;
            CU_ASSERT_STRING_EQUAL(wc_gpu_trust(gpu), "measured");
            CU_ASSERT(wc_gpu_set(gpu, "l2.size", "25 MiB", NULL) && !strcmp(wc_gpu_trust(gpu), "what-if"));
        }
        wc_gpu_free(gpu);
    }
    CU_ASSERT_EQUAL(h100s, 1);
}

/* The matrix is 2 GiB, and the A100's data sheet gives at most 2,039 GB/s. */
TEST(a_matrix_times_a_vector_is_bound_by_dram)
{
    wc_gpu *gpu = wc_gpu_load("a100", NULL);
    wc_workload *workload =
        wc_workload_create("gemm", (const char *[]){"m=1", "n=32768", "k=32768", "dtype=fp16"}, 4, NULL);
    CU_ASSERT_FATAL(gpu && workload);
    wc_result *result = wc_model_workload(workload, gpu, NULL, NULL);
    CU_ASSERT_FATAL(result != NULL);
    CU_ASSERT_STRING_EQUAL(wc_kernel_limiter(result, 0), "dram");
    CU_ASSERT_STRING_EQUAL(wc_kernel_limiter_key(result, 0), "dram.bandwidth");
    CU_ASSERT(wc_kernel_bound_us(result, 0, "dram") >= 2.0 * 32768 * 32768 / 2039e3);
    for (size_t i = 0; wc_limiter_name(i); i++) {
        double bound_us = wc_kernel_bound_us(result, 0, wc_limiter_name(i));
        CU_ASSERT(strcmp(wc_limiter_name(i), "latency") ? bound_us <= wc_kernel_time_us(result, 0) : isnan(bound_us));
    }
    CU_ASSERT(isnan(wc_kernel_bound_us(result, 0, "disk")) && isnan(wc_kernel_bound_us(result, 1, "dram")));
    CU_ASSERT_STRING_EQUAL(wc_result_total(result), "whole");
    CU_ASSERT(wc_result_fit(result) == WC_FIT_YES);
    CU_ASSERT(wc_copy_count(result) == 0 && !wc_copy_kind(result, 0) && isnan(wc_copy_bytes(result, 0)));
    wc_result_free(result);

    CU_ASSERT(wc_gpu_set(gpu, "dram.size", "1 GiB", NULL));
    result = wc_model_workload(workload, gpu, NULL, NULL);
    CU_ASSERT_FATAL(result != NULL);
    CU_ASSERT(wc_result_fit(result) == WC_FIT_NO);
    CU_ASSERT_DOUBLE_EQUAL(wc_result_peak_memory_bytes(result), 2.0 * (32768.0 * 32768 + 2 * 32768), 0.5);
    wc_result_free(result);
    wc_workload_close(workload);
    wc_gpu_free(gpu);
}

TEST(a_result_tells_of_its_copies_and_its_input_after_that_is_closed)
{
    wc_gpu *gpu = wc_gpu_load("h100", NULL);
    wc_trace *trace = wc_trace_open(TRACE, NULL);
    wc_options *options = wc_options_create(NULL);
    CU_ASSERT_FATAL(gpu && trace && options && wc_gpu_set(gpu, "l2.size", "25 MiB", NULL));
    CU_ASSERT(wc_options_set(options, "kernel", "layer_norm", NULL));
    wc_result *result = wc_model(trace, gpu, options, NULL);
    wc_options_free(options);
    wc_trace_close(trace);
    wc_gpu_free(gpu);
    CU_ASSERT_FATAL(result && wc_copy_count(result) > 0);
    CU_ASSERT(!strcmp(wc_copy_kind(result, 0), "memset") && wc_copy_bytes(result, 0) == 4); /* as the trace holds it */
    double copies_us = 0;
    for (size_t i = 0; i < wc_copy_count(result); i++) { /* all is on one stream */
        copies_us += wc_copy_time_us(result, i);
        CU_ASSERT(i == 0 ||
                  wc_copy_start_us(result, i) >= wc_copy_start_us(result, i - 1) + wc_copy_time_us(result, i - 1));
    }
    CU_ASSERT(wc_kernel_start_us(result, 1) >= wc_kernel_start_us(result, 0) + wc_kernel_time_us(result, 0));
    CU_ASSERT(copies_us > 0 && wc_result_span_us(result) >= copies_us + wc_result_time_us(result));
    CU_ASSERT(wc_result_wall_us(result) >= wc_result_span_us(result));
    char *json = wc_result_json(result, NULL);
    CU_ASSERT(json && strstr(json, TRACE) && strstr(json, "\"l2.size\": \"25 MiB\"") && strstr(json, "\"grid\""));
    wc_text_free(json);
    wc_result_free(result);
}

struct watcher {
    wc_token *token;
    unsigned calls;
};

static void cancel_at_once(void *context, double done)
{
    struct watcher *watcher = context;
    CU_ASSERT(done >= 0 && done < 1);
    watcher->calls++;
    wc_token_cancel(watcher->token);
}

TEST(the_progress_callback_can_cancel_a_replay)
{
    struct watcher watcher = {.token = wc_token_create(NULL)};
    wc_gpu *gpu = wc_gpu_load("h100", NULL);
    wc_trace *trace = wc_trace_open(TRACE, NULL);
    wc_options *options = wc_options_create(NULL);
    CU_ASSERT_FATAL(watcher.token && gpu && trace && options);
    wc_options_set_progress(options, cancel_at_once, &watcher);
    wc_options_set_token(options, watcher.token);
    wc_result *result = wc_simulate(trace, gpu, options, NULL);
    CU_ASSERT_FATAL(result != NULL);
    CU_ASSERT(watcher.calls > 0 && wc_result_was_cancelled(result) && wc_result_coverage(result) < 0.98);
    CU_ASSERT_STRING_EQUAL(wc_result_total(result), "partial");
    wc_result_free(result);
    wc_options_free(options);
    wc_trace_close(trace);
    wc_gpu_free(gpu);
    wc_token_free(watcher.token);
}
