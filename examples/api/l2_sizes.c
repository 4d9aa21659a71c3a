/* How a trace's time and DRAM traffic depend on the size of L2.
 * cc l2_sizes.c $(pkg-config --cflags --libs warpclock) && ./a.out T.wct */
#include <stdio.h>
#include <warpclock.h>

static bool try_size(wc_trace *trace, wc_gpu *gpu, const char *size, wc_error *error)
{
    double bytes;
    wc_result *result = wc_gpu_set(gpu, "l2.size", size, error) ? wc_simulate(trace, gpu, NULL, error) : NULL;
    bool is_done = result && wc_kernel_counter(result, 0, "dram__bytes_read.sum", &bytes, error);
    if (is_done)
        printf("%s: %.3f us; the first kernel reads %.0f bytes of DRAM\n", size, wc_result_time_us(result), bytes);
    wc_result_free(result);
    return is_done;
}

int main(int argc, char **argv)
{
    wc_error error = {"give the path of a trace"};
    wc_trace *trace = argc == 2 ? wc_trace_open(argv[1], &error) : NULL;
    wc_gpu *gpu = trace ? wc_gpu_load("h100", &error) : NULL;
    bool is_done = gpu && try_size(trace, gpu, "2 MiB", &error) && try_size(trace, gpu, "50 MiB", &error);
    if (!is_done)
        fprintf(stderr, "%s\n", error.message);
    wc_gpu_free(gpu);
    wc_trace_close(trace);
    return !is_done;
}
