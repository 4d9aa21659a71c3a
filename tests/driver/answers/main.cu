// Prints what CUDA's driver answers, for one group of calls: `answers GROUP`, in a folder where images.sh has run. Each
// group needs a process of its own. h200.txt is the output of a real GPU, which the stand-in driver must match.
// clang-format off
#include "common.cuh"
#include "contexts.cuh"
#include "modules.cuh"
#include "memory.cuh"
#include "graphs.cuh"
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
    } groups[] = {GROUP(starting), GROUP(contexts), GROUP(beside_runtime), GROUP(lookup),       GROUP(modules),
                  GROUP(linking),  GROUP(launches), GROUP(memory),         GROUP(pointers),     GROUP(mappings),
                  GROUP(pools),    GROUP(streams),  GROUP(graph_nodes),    GROUP(graph_memory), GROUP(user_objects)};
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (auto group : groups) {
        if (count == 1)
            puts(group.name);
        else if (strcmp(words[1], group.name) == 0)
            printf("# %s\n", group.name), group.run();
    }
}
