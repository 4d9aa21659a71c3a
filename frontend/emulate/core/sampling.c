#include "frontend/emulate/core/sampling.h"

#include "frontend/emulate/core/residency.h"
#include "frontend/grid_start.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A steady state needs some waves of blocks and, if that is cheap, enough data to turn L2 over. */
enum { LEAST_WAVES = 6, L2_TURNOVERS = 3, CHEAP_INSTRUCTIONS = 30000000 };

/* Of the allocations that the parameters point into. */
static double footprint_bytes(const struct launch_request *request)
{
    double bytes = 0;
    for (size_t at = 0; at + sizeof(uint64_t) <= launch_parameter_bytes(request); at += sizeof(uint64_t)) {
        uint64_t address;
        memcpy(&address, request->parameters + at, sizeof address);
        const struct machine_region *region = machine_find_region(core.machine, address);
        bytes += region ? (double)region->bytes : 0;
    }
    return bytes;
}

/* Runs the first cluster in a copy of this process, so that it changes nothing. 0 if that fails. */
static uint64_t first_cluster_instructions(struct machine_launch launch)
{
    struct machine *machine = core.machine;
    uint64_t instructions = 0;
    int ends[2];
    if (pipe(ends) != 0)
        return 0;
    pid_t child = fork();
    if (child == 0) {
        struct error error;
        core.machine = machine;
        core.channel = -1;
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        launch.writer = NULL;
        launch.operation.launch.grid = launch.operation.launch.cluster;
        machine_run(machine, &launch, &error);
        _exit(write(ends[1], &launch.executed_instructions, sizeof instructions) < 0);
    }
    close(ends[1]);
    while (read(ends[0], &instructions, sizeof instructions) < 0 && errno == EINTR)
        continue;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return instructions;
}

void sample_blocks(const struct launch_request *request, struct machine_launch *launch)
{
    struct error cause;
    const struct arch *arch = &core.settings.arch;
    uint64_t all = dimensions_volume(request->grid);
    uint64_t least = (uint64_t)LEAST_WAVES * arch->sm.count * launch_blocks_per_sm(request, &cause);
    if (least > all / 2)
        return;
    launch->whole_grid = request->grid;
    double share = fmin(1, L2_TURNOVERS * (double)arch->l2.cache.size_bytes / fmax(footprint_bytes(request), 1));
    uint64_t cheap =
        CHEAP_INSTRUCTIONS * dimensions_volume(request->cluster) / max_u64(first_cluster_instructions(*launch), 1);
    struct dimensions start =
        start_of_grid(request->grid, request->cluster, max_u64(least, min_u64((uint64_t)(share * (double)all), cheap)));
    if (dimensions_volume(start) > all / 2)
        return;
    launch->operation.launch.grid = start;
    core_send(MESSAGE_SKIPPED, "", 0);
}
