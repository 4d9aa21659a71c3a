#include "include/warpclock.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <locale.h>
#include <math.h>
#include <string.h>

static const char TRACE[] = "traces/corpus/plain/transpose_padded_1024.wct";

TEST(a_refused_value_leaves_the_gpu_as_it_was)
{
    wc_error error;
    char value[16];
    wc_gpu *gpu = wc_gpu_load("A100", &error);
    CU_ASSERT(!wc_gpu_set(gpu, "l2.size", "1 B", &error) && strstr(error.message, "out of range"));
    CU_ASSERT(!wc_gpu_set(gpu, "l2.sise", "1 MiB", NULL));
    CU_ASSERT(wc_gpu_get(gpu, "l2.size", value, sizeof value, &error) && !strcmp(value, "40 MiB"));
    CU_ASSERT(!wc_gpu_get(gpu, "l2.size", value, strlen("40 MiB"), &error) && strstr(error.message, "7 bytes"));
    wc_gpu_free(gpu);
    CU_ASSERT(!wc_gpu_load("a1000", &error) && strstr(error.message, "unknown GPU"));
    CU_ASSERT(!wc_trace_open("absent.wct", NULL));
}

TEST(options_and_rules_reach_the_simulation)
{
    wc_error error;
    double bytes;
    wc_gpu *gpu = wc_gpu_load("h100", &error);
    wc_trace *trace = wc_trace_open(TRACE, &error);
    wc_options *options = wc_options_create(&error);
    CU_ASSERT_FATAL(gpu && trace && options);
    CU_ASSERT(!wc_options_set(options, "cache", "hot", &error) && wc_options_set(options, "cache", "cold", &error));
    CU_ASSERT(!wc_options_set(options, "threads", "0", &error) && wc_options_set(options, "threads", "2", &error));
    wc_result *result = wc_simulate(trace, gpu, options, &error);
    CU_ASSERT_FATAL(result && wc_kernel_count(result) == 1);
    CU_ASSERT(wc_kernel_counter(result, 0, "dram__bytes_read.sum", &bytes, &error));
    CU_ASSERT_DOUBLE_EQUAL(bytes / (1024 * 1024 * sizeof(float)), 1, 0.01);
    CU_ASSERT(!wc_kernel_counter(result, 0, "dram__bytes_red.sum", &bytes, &error) && strstr(error.message, "mean"));
    CU_ASSERT(!wc_kernel_name(result, 1) && isnan(wc_kernel_time_us(result, 1)));
    wc_result_free(result);

    result = wc_model(trace, gpu, options, &error);
    CU_ASSERT(result && !strcmp(wc_kernel_method(result, 0), "model") && wc_result_time_us(result) > 0);
    wc_result_free(result);

    CU_ASSERT(wc_options_set(options, "kernel", "absent", &error));
    result = wc_simulate(trace, gpu, options, &error);
    CU_ASSERT(result && wc_kernel_count(result) == 0);
    wc_result_free(result);

    CU_ASSERT(wc_gpu_set(gpu, "l2.slices", "81", &error));
    CU_ASSERT(!wc_simulate(trace, gpu, NULL, &error) && strstr(error.message, "l2.partitions"));
    wc_options_free(options);
    wc_trace_close(trace);
    wc_gpu_free(gpu);
}

TEST(a_modelled_product_is_near_the_peak_and_not_above_it)
{
    wc_error error;
    wc_gpu *gpu = wc_gpu_load("a100", &error);
    wc_result *result = wc_model_operator("gemm m=8192  n=8192 k=8192 dtype=fp16", gpu, NULL, &error);
    CU_ASSERT_FATAL(result != NULL);
    double tflops = 2.0 * 8192 * 8192 * 8192 / wc_result_time_us(result) / 1e6;
    CU_ASSERT(tflops > 312 / 2.0 && tflops <= 312);
    CU_ASSERT_STRING_EQUAL(wc_kernel_method(result, 0), "model");
    double value;
    CU_ASSERT(wc_kernel_counter(result, 0, "dram__bytes_read.sum", &value, &error) && value >= 8192 * 8192 * 2);
    CU_ASSERT(!wc_kernel_counter(result, 0, "smsp__inst_executed.sum", &value, &error) &&
              strstr(error.message, "operator"));
    CU_ASSERT(!wc_model_operator("gemm 8192", gpu, NULL, &error) && strstr(error.message, "KEY=VALUE"));
    CU_ASSERT(!wc_model_operator("", gpu, NULL, &error));
    wc_result_free(result);
    wc_gpu_free(gpu);
}

TEST(a_table_gives_what_its_rows_give_one_by_one)
{
    wc_error error;
    const char *path = scratch_file("shapes.csv", "op,m,n,k\ngemm,512,512,512\ngemm,64,64,64\ngemm,512,512,512\n");
    wc_gpu *gpu = wc_gpu_load("a100", &error);
    wc_workload *workload = wc_workload_open(path, "bf16", &error);
    CU_ASSERT_FATAL(gpu && workload);
    wc_result *all = wc_model_workload(workload, gpu, NULL, &error);
    wc_workload_close(workload);
    wc_result *one = wc_model_operator("gemm m=512 n=512 k=512 dtype=bf16", gpu, NULL, &error);
    CU_ASSERT_FATAL(all && one && wc_kernel_count(all) == 3);
    CU_ASSERT(wc_kernel_time_us(all, 0) == wc_result_time_us(one) &&
              wc_kernel_time_us(all, 2) == wc_result_time_us(one));
    CU_ASSERT_STRING_EQUAL(wc_kernel_name(all, 2), "gemm m=512 n=512 k=512 dtype=bf16");
    CU_ASSERT(!wc_workload_open(path, "fp7", &error) && strstr(error.message, "unknown data type"));
    CU_ASSERT(!wc_workload_open(TRACE, NULL, &error) && strstr(error.message, "neither a table nor a profile"));
    wc_result_free(all);
    wc_result_free(one);
    wc_gpu_free(gpu);
}

TEST(the_thread_keeps_its_own_locale)
{
    locale_t own = duplocale(LC_GLOBAL_LOCALE), before = uselocale(own);
    wc_gpu_free(wc_gpu_load("h100", NULL));
    CU_ASSERT(uselocale(before) == own);
    freelocale(own);
}
