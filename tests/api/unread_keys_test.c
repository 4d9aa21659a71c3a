#include "include/warpclock.h"

#include "tests/support/test.h"

#include <string.h>

TEST(a_prediction_refuses_a_changed_key_that_its_engine_does_not_read)
{
    wc_error error;
    wc_gpu *gpu = wc_gpu_load("l4", &error);
    wc_trace *trace = wc_trace_open("traces/corpus/plain/orbit_one_warp.wct", &error);
    CU_ASSERT(wc_gpu_set(gpu, "l2.bypass", "true", &error));
    CU_ASSERT(!wc_model(trace, gpu, NULL, &error) && strstr(error.message, "(trace model) does not read l2.bypass"));
    CU_ASSERT(!wc_model_operator("gemm m=64 n=64 k=64", gpu, NULL, &error) && strstr(error.message, "replay"));
    wc_result *replayed = wc_simulate(trace, gpu, NULL, &error);

    CU_ASSERT(wc_gpu_set(gpu, "l2.bypass", "false", &error));
    wc_result *modelled = wc_model(trace, gpu, NULL, &error);
    CU_ASSERT(replayed && modelled);
    wc_result_free(replayed);
    wc_result_free(modelled);
    wc_trace_close(trace);
    wc_gpu_free(gpu);
}
