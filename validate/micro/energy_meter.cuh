/* Board power from NVML's energy counter. It stands alone, because the validation kernels use it too. */
#ifndef VALIDATE_MICRO_ENERGY_METER_CUH
#define VALIDATE_MICRO_ENERGY_METER_CUH

#include <atomic>
#include <chrono>
#include <cmath>
#include <dlfcn.h>
#include <functional>
#include <thread>

/* NVML comes with the driver, and not every toolkit has its header. */
class EnergyMeter
{
  public:
    EnergyMeter()
    {
        char bus[32];
        library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
        if (!library || cudaDeviceGetPCIBusId(bus, sizeof bus, 0) != cudaSuccess || call("nvmlInit_v2") != 0 ||
            call("nvmlDeviceGetHandleByPciBusId_v2", bus, &device) != 0)
            device = nullptr;
    }

    bool works() const
    {
        return !std::isnan(joules());
    }

    double limit_watts() const
    {
        unsigned milliwatts;
        return device && call("nvmlDeviceGetEnforcedPowerLimit", device, &milliwatts) == 0 ? milliwatts / 1e3 : NAN;
    }

    double celsius() const
    {
        unsigned degrees;
        return device && call("nvmlDeviceGetTemperature", device, 0, &degrees) == 0 ? degrees : NAN;
    }

    struct Reading {
        double watts, calls_per_s;
    };

    /* Calls `work` again and again. The counter steps about every 100 ms, so the window runs from one step to another.
     */
    Reading measure(const std::function<void()> &work, double settle_s, double window_s) const
    {
        std::atomic<bool> finished(false);
        Step first, last;
        std::thread watcher([&] {
            std::this_thread::sleep_for(std::chrono::duration<double>(settle_s));
            first = next_step();
            std::this_thread::sleep_for(std::chrono::duration<double>(window_s));
            last = next_step();
            finished = true;
        });
        double settled_s = now_s() + settle_s, start_s = 0, calls = 0;
        for (; !finished; calls++) {
            if (start_s == 0 && now_s() >= settled_s)
                start_s = now_s(), calls = 0;
            work();
        }
        double calls_per_s = calls / (now_s() - start_s);
        watcher.join();
        return {(last.joules - first.joules) / (last.time_s - first.time_s), calls_per_s};
    }

  private:
    struct Step {
        double time_s, joules;
    };

    void *library = nullptr, *device = nullptr;

    template <typename... Arguments> int call(const char *name, Arguments... arguments) const
    {
        auto function = (int (*)(Arguments...))dlsym(library, name);
        return function ? function(arguments...) : -1;
    }

    static double now_s()
    {
        return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    double joules() const
    {
        unsigned long long millijoules;
        return device && call("nvmlDeviceGetTotalEnergyConsumption", device, &millijoules) == 0 ? millijoules / 1e3
                                                                                                : NAN;
    }

    Step next_step() const
    {
        double before = joules(), after = before, give_up_s = now_s() + 1;
        while (after == before && now_s() < give_up_s)
            after = joules();
        return {now_s(), after};
    }
};

#endif
