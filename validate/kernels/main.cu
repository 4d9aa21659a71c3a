// Runs validation cases: once for a trace, repeatedly for timing or power, or once on prepared caches for counters.
// The launches that count lie between cudaProfilerStart and Stop, in an NVTX range named CASE or CASE:CACHE.
// A line on stdout names each such region.
#include "../micro/energy_meter.cuh"
#include "case.cuh"

#include <chrono>
#include <cstdio>
#include <cstring>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <string>

constexpr int WARM_UP_PASSES = 3, TIMED_PASSES = 21;
constexpr size_t OTHER_DATA_BYTES = 256 * MI;
constexpr std::chrono::milliseconds CLOCK_RAMP_TIME(300);

// The data is all zeros, so nothing is written and L2 ends up full of clean lines.
__global__ void read_other_data(uint4 *data)
{
    uint4 item = data[global_thread()];
    if (item.x | item.y | item.z | item.w)
        data[0] = item;
}

static void finish()
{
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

static void fill_l2_with_other_data()
{
    static uint4 *data;
    if (!data) {
        check(cudaMalloc(&data, OTHER_DATA_BYTES));
        check(cudaMemset(data, 0, OTHER_DATA_BYTES));
    }
    read_other_data<<<OTHER_DATA_BYTES / sizeof(uint4) / 256, 256>>>(data);
    finish();
}

static void raise_clock()
{
    auto end = std::chrono::steady_clock::now() + CLOCK_RAMP_TIME;
    while (std::chrono::steady_clock::now() < end)
        fill_l2_with_other_data();
}

static void run_marked(const std::string &range, const Case::Launches &launches)
{
    printf("region %s\n", range.c_str());
    check(cudaProfilerStart());
    nvtxRangePushA(range.c_str());
    launches();
    nvtxRangePop();
    finish();
    check(cudaProfilerStop());
}

static void run_prepared(const CaseDefinition &definition, int passes, const Case::Launches &launches)
{
    for (int pass = 0; pass < WARM_UP_PASSES; pass++) {
        launches();
        finish();
    }
    std::string name = definition.name;
    for (int pass = 0; pass < passes && (definition.caches & WARM); pass++)
        run_marked(name + ":warm", launches);
    for (int pass = 0; pass < passes && (definition.caches & COLD); pass++) {
        fill_l2_with_other_data();
        run_marked(name + ":cold", launches);
    }
}

// Prints the case, the board's watts at rest and in a sustained loop, and the loop's passes a second.
static void run_for_power(const CaseDefinition &definition, const Case::Launches &launches)
{
    constexpr double SETTLE_S = 0.15, WINDOW_S = 0.25;
    constexpr int BATCH = 50;
    static const EnergyMeter meter;
    if (!meter.works()) {
        fputs("NVML has no energy counter for this card; it needs Volta or later\n", stderr);
        exit(EXIT_FAILURE);
    }
    static const double idle_watts = meter.measure(std::this_thread::yield, 4 * SETTLE_S, WINDOW_S).watts;
    auto batch = [&] {
        for (int pass = 0; pass < BATCH; pass++)
            launches();
        finish();
    };
    EnergyMeter::Reading reading = meter.measure(batch, SETTLE_S, WINDOW_S);
    printf("power %s,%.1f,%.1f,%.1f\n", definition.name, idle_watts, reading.watts, reading.calls_per_s * BATCH);
}

struct Mode {
    const char *name;
    void (*run)(const CaseDefinition &, const Case::Launches &); // null: only list the cases
    bool is_measured;
};

static const Mode MODES[] = {
    {"list", nullptr, false},
    {"once", [](const CaseDefinition &d, const Case::Launches &l) { run_marked(d.name, l); }, false},
    {"time", [](const CaseDefinition &d, const Case::Launches &l) { run_prepared(d, TIMED_PASSES, l); }, true},
    {"count", [](const CaseDefinition &d, const Case::Launches &l) { run_prepared(d, 1, l); }, true},
    {"power", run_for_power, true},
};

static void run_case(const Mode &mode, const CaseDefinition &definition)
{
    if (!mode.run) {
        puts(definition.name);
        return;
    }
    printf("case %s\n", definition.name);
    Case state([&](const Case::Launches &launches) { mode.run(definition, launches); }, !mode.is_measured);
    definition.body(state);
}

template <typename Table> static auto find_named(const Table &table, const char *name) -> decltype(&table[0])
{
    for (const auto &row : table)
        if (strcmp(row.name, name) == 0)
            return &row;
    return nullptr;
}

int main(int argc, char **argv)
{
    const Mode *mode = argc > 1 ? find_named(MODES, argv[1]) : nullptr;
    if (!mode) {
        fprintf(stderr, "usage: %s list|once|time|count|power [CASE]...\n", argv[0]);
        return 2;
    }
    std::vector<CaseDefinition> chosen = argc > 2 ? std::vector<CaseDefinition>() : all_cases();
    for (int i = 2; i < argc; i++) {
        const CaseDefinition *definition = find_named(all_cases(), argv[i]);
        if (!definition) {
            fprintf(stderr, "there is no case '%s'; `%s list` names them\n", argv[i], argv[0]);
            return 2;
        }
        chosen.push_back(*definition);
    }
    setlinebuf(stdout); // the log must be whole if a case ends the program
    if (mode->is_measured) {
        printf("built with nvcc %d.%d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
        raise_clock();
    }
    for (const CaseDefinition &definition : chosen)
        run_case(*mode, definition);
    return 0;
}
