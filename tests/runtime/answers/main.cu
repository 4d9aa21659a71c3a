// Prints what the CUDA runtime answers, for one group of calls: `answers GROUP [SLEEP_MILLISECONDS]`. Each group needs
// a process of its own. h200.txt is the output of a real GPU, which the emulator's runtime must match.
// clang-format off
#include "common.cuh"
#include "device.cuh"
#include "kernels.cuh"
#include "memory.cuh"
#include "streams.cuh"
#include "graphs.cuh"
#include "failures.cuh"
// clang-format on

#define GROUP(name) \
    {               \
#name, name \
    }

int main(int count, char **words)
{
    const struct {
        const char *name;
        void (*run)();
    } groups[] = {GROUP(attributes), GROUP(limits),  GROUP(settings),       GROUP(functions),
                  GROUP(occupancy),  GROUP(gpcs),    GROUP(clusters),       GROUP(memory),
                  GROUP(pools),      GROUP(streams), GROUP(host_functions), GROUP(waits),
                  GROUP(captures),   GROUP(graphs),  GROUP(assertion),      GROUP(trap)};
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (count > 2)
        sleep_milliseconds = atoi(words[2]);
    for (auto group : groups) {
        if (count == 1)
            puts(group.name);
        else if (strcmp(words[1], group.name) == 0)
            printf("# %s\n", group.name), group.run();
    }
}
