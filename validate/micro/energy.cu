/* Board power while one kind of work runs for most of a second. */
#include "validate/micro/energy_meter.cuh"
#include "validate/micro/operands.cuh"

constexpr double SETTLE_S = 0.2, WINDOW_S = 0.35, KERNEL_US = 10000;

/* Columns: watts; billions of the load's units a second; the SM clock in MHz; degrees Celsius at the end. */
static void report_power(const std::vector<Load> &loads)
{
    EnergyMeter meter;
    if (!meter.works())
        return report_text("skipped", "NVML has no energy counter for this card");
    for (const Load &load : loads) {
        unsigned turns = prepare(load, KERNEL_US);
        double mhz = 0;
        auto reading = meter.measure([&] { load.start(turns), mhz = load_clock_mhz(); }, SETTLE_S, WINDOW_S);
        report(load.name,
               {reading.watts, reading.calls_per_s * turns * load.units_per_turn / 1e9, mhz, meter.celsius()},
               label("W G%s/s MHz C", load.unit).c_str());
    }
}

EXPERIMENT(energy, card)
{
    EnergyMeter meter;
    if (!meter.works())
        return;
    report("limit", meter.limit_watts(), "W");
    sm_clock_mhz();
    report("idle", meter.measure([] { std::this_thread::yield(); }, 2 * SETTLE_S, WINDOW_S).watts, "W");
}

EXPERIMENT(energy, core)
{
    report_power(core_loads());
}

EXPERIMENT(energy, memory)
{
    report_power(memory_loads());
}

EXPERIMENT_FOR(AMPERE, energy, mma)
{
    report_power(mma_loads());
}

EXPERIMENT_FOR(HOPPER, energy, wgmma)
{
    std::vector<Load> loads = wgmma_loads();
    while (loads.back().name != "wgmma_bf16") /* the rest only meet the power limit again */
        loads.pop_back();
    report_power(loads);
}
