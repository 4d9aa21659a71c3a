/* The SM clock under load, from the start of a kernel on: after a rest, and in a train of kernels. */
#include "validate/micro/operands.cuh"

#include <unistd.h>

constexpr unsigned REST_US = 20000;

struct Timeline {
    Series ends_us, mhz, turn_cycles;
};

/* One entry for each stretch between marks. The timer steps by 32 ns, so short stretches are joined. */
static Timeline read_timeline(unsigned turns)
{
    const unsigned least_ns = 3000;
    Series marks = slice(readings(MARKS_AT + 2 * LAST_MARK + 2), MARKS_AT, SIZE_MAX);
    auto between = [&](unsigned from, unsigned to, unsigned clock) {
        return unsigned(marks[2 * to + clock]) - unsigned(marks[2 * from + clock]);
    };
    auto turn_of = [&](unsigned mark) { return mark == LAST_MARK ? turns - 1.0 : floor(ldexp(0.5, mark)); };
    Timeline timeline;
    for (unsigned from = 0, to = 1; to <= LAST_MARK; to++) {
        if ((to < LAST_MARK && turn_of(to) >= turns - 1) || between(from, to, 1) < least_ns)
            continue;
        timeline.ends_us.push_back(between(0, to, 1) / 1e3);
        timeline.mhz.push_back(between(from, to, 0) * 1e3 / between(from, to, 1));
        timeline.turn_cycles.push_back(between(from, to, 0) / (turn_of(to) - turn_of(from)));
        from = to;
    }
    return timeline;
}

double load_clock_mhz()
{
    Series marks = slice(readings(MARKS_AT + 2 * LAST_MARK + 2), MARKS_AT, SIZE_MAX);
    return (unsigned(marks[2 * LAST_MARK]) - unsigned(marks[0])) * 1e3 /
           (unsigned(marks[2 * LAST_MARK + 1]) - unsigned(marks[1]));
}

static void rest()
{
    check(cudaDeviceSynchronize());
    usleep(REST_US);
}

static void report_timelines(const std::vector<Load> &loads, double duration_us)
{
    for (const Load &load : loads) {
        unsigned turns = prepare(load, duration_us);
        rest();
        load.start(turns);
        Timeline timeline = read_timeline(turns);
        report(load.name + "/until", timeline.ends_us, "axis");
        report(load.name, timeline.mhz, "MHz");
        report(load.name + "/turn", timeline.turn_cycles, "cycles");
    }
}

EXPERIMENT(clock, onset)
{
    report_timelines(all_loads(), 5000);
}

/* How little use of the tensor cores lowers the clock, and for how long. */
EXPERIMENT_FOR(AMPERE, clock, rare_mma)
{
    report_timelines(rare_mma_loads(), 2000);
}

/* Columns: the mean clock of one kernel after a rest, of the tenth in a train, and of the tenth with 200 us between
 * them. Kernels last about 20, 200 and 1000 us. */
EXPERIMENT(clock, trains)
{
    for (const Load &load : all_loads())
        for (double us : {20, 200, 1000}) {
            unsigned turns = prepare(load, us);
            auto train = [&](int kernels, bool spaced) {
                check(cudaDeviceSynchronize());
                usleep(REST_US / 10);
                for (int i = 0; i < kernels; i++) {
                    if (spaced)
                        check(cudaDeviceSynchronize()), usleep(150);
                    load.start(turns);
                }
                return load_clock_mhz();
            };
            report(label("%s/us=%.0f", load.name.c_str(), us), {train(1, false), train(10, false), train(10, true)},
                   "MHz");
        }
}

/* The mean clock in each 20 ms of a second, during which the power limit takes hold. */
EXPERIMENT_FOR(HOPPER, clock, sustained)
{
    for (const Load &load : wgmma_loads())
        if (load.name == "wgmma_bf16_with_bulk_loads") {
            unsigned turns = prepare(load, 20000);
            Series mhz;
            usleep(25 * REST_US);
            for (int i = 0; i < 50; i++)
                load.start(turns), mhz.push_back(load_clock_mhz());
            report(load.name, mhz, "MHz");
        }
}
