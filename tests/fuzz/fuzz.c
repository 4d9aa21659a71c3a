#include "tests/fuzz/fuzz.h"

#include "archs/card.h"
#include "sim/sim.h"
#include "traces/survey.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_WORK = 100000 };

const char *fuzz_file(const uint8_t *bytes, size_t count)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, (off_t)count) != 0 || pwrite(descriptor, bytes, count, 0) != (ssize_t)count)
        abort();
    return path;
}

const struct arch *fuzz_gpu(void)
{
    static const char *const changes[][2] = {
        {"sm.count", "4"}, {"l2.size", "256 KiB"}, {"l2.slices", "4"}, {"dram.channels", "4"}};
    static struct card card;
    struct error error;
    for (size_t i = card.origins ? COUNT_OF(changes) : 0; i < COUNT_OF(changes); i++)
        if ((!i && !card_load("h100", &card, &error)) || !card_set(&card, changes[i][0], changes[i][1], "fuzz", &error))
            abort();
    return &card.arch;
}

static bool is_short(const struct trace_summary *summary)
{
    double work = summary->operation_count;
    for (const struct operation *one = summary->operations; one < summary->operations + summary->operation_count; one++)
        work += (double)one->launch.warp_instructions + 32 * (double)dimensions_volume(one->launch.grid);
    return work <= MAX_WORK;
}

void fuzz_simulate(const char *trace_path)
{
    struct error error;
    struct result result = {0};
    struct trace *trace = trace_open(trace_path, &error);
    if (trace && is_short(trace_summary(trace))) {
        sim_run(trace, fuzz_gpu(), &(struct sim_options){0}, &result, &error);
        trace_verify(trace, &error);
    }
    result_free(&result);
    trace_close(trace);
}
