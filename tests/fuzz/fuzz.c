#include "tests/fuzz/fuzz.h"

#include "predict/predict.h"
#include "results/breakdown.h"
#include "traces/operation_record.h"
#include "traces/survey.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_WORK = 30000 };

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

void fuzz_shrink(struct card *card)
{
    static const char *const changes[][2] = {
        {"sm.count", "4"}, {"l2.size", "256 KiB"}, {"l2.slices", "4"}, {"dram.channels", "4"}};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        if (!card_set(card, changes[i][0], changes[i][1], "fuzz", &error))
            abort();
}

const struct arch *fuzz_gpu(void)
{
    static struct card card;
    struct error error;
    if (card.origins)
        return &card.arch;
    if (!card_load("h100", &card, &error))
        abort();
    fuzz_shrink(&card);
    return &card.arch;
}

static bool is_short(const struct trace_summary *summary)
{
    double work = summary->operation_count;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct launch *launch = &summary->operations[i].launch;
        if (operation_is_traced(&summary->operations[i]))
            work += (double)launch->warp_instructions + 32.0 * launch->grid.x * launch->grid.y * launch->grid.z;
    }
    return work <= MAX_WORK;
}

static void check_and_free(bool is_done, struct result *result)
{
    if (is_done && !(is_amount(result->time_us) && is_amount(result->energy_j))) {
        fprintf(stderr, "A prediction of %g us and %g J\n", result->time_us, result->energy_j);
        abort();
    }
    for (enum breakdown_kind kind = 0; is_done && kind < BREAKDOWN_KIND_COUNT; kind++) {
        struct breakdown breakdown = {0};
        breakdown_of(result, kind, &breakdown);
        breakdown_free(&breakdown);
    }
    result_free(result);
}

void fuzz_model(const struct workload *workload, const struct arch *arch)
{
    struct error error;
    struct result result = {0};
    check_and_free(predict_workload(workload, arch, CACHE_PROGRAM, &result, &error), &result);
}

void fuzz_predict(struct trace *trace, const struct arch *arch)
{
    for (int is_modelled = 0; is_modelled < 2; is_modelled++) {
        struct error error;
        struct result result = {0};
        struct prediction_options options = {.replay.is_fast = trace_summary(trace)->file_bytes % 2,
                                             .methods.models_the_rest = is_modelled};
        check_and_free(predict_trace(trace, arch, &options, &result, &error), &result);
    }
}

void fuzz_trace(const char *path)
{
    struct error error;
    struct trace *trace = trace_open(path, &error);
    if (trace && is_short(trace_summary(trace))) {
        fuzz_predict(trace, fuzz_gpu());
        trace_verify(trace, &error);
    }
    trace_close(trace);
}
