#include "frontend/emulate/core/chosen_blocks.h"

#include "decode/slice.h"
#include "frontend/emulate/core/residency.h"

#include <math.h>

#define SAMPLE_INSTRUCTIONS 5e5
/* Neighbouring blocks share data, so they are taken in stretches. Far ones may have other work, so there are several.
 */
enum { STRETCHES = 8 };

uint64_t launch_cluster_count(const struct launch_request *request)
{
    return dimensions_volume(request->grid) / dimensions_volume(request->cluster);
}

uint64_t sample_size(const struct launch_request *request, double cluster_instructions)
{
    struct error cause;
    uint64_t all = launch_cluster_count(request), blocks_per_sm = max_u64(1, launch_blocks_per_sm(request, &cause));
    uint64_t all_sms = max_u64(1, core.settings.arch.sm.count / dimensions_volume(request->cluster));
    uint64_t affordable = (uint64_t)(SAMPLE_INSTRUCTIONS / fmax(1, cluster_instructions));
    uint64_t sms = max_u64(LEAST_SLICE_SMS, affordable * all_sms / all);
    uint64_t wave = sms * blocks_per_sm;
    uint64_t count = min_u64(divide_up(all * sms, all_sms), max_u64(affordable / wave, LEAST_SLICE_WAVES) * wave);
    return count > all / 2 ? all : max_u64(count, 2);
}

/* The work of a block often follows its x, as in causal attention. So where the sample can hold whole rows, each
 * stretch goes on at the x where the one before stopped. */
void choose_clusters(const struct launch_request *request, uint64_t count, cluster_list *chosen)
{
    uint64_t all = launch_cluster_count(request), row = request->grid.x / request->cluster.x;
    uint64_t stretches = machine_kernel_polls_memory(request->function->kernel) ? 1 : min_u64(count, STRETCHES);
    chosen->count = 0;
    for (uint64_t i = 0; i < stretches; i++) {
        uint64_t skipped = i ? (uint64_t)((double)(all - count) * (double)i / (double)(stretches - 1)) : 0;
        skipped -= row <= count && count > STRETCHES ? skipped % row : 0;
        while (chosen->count < count * (i + 1) / stretches) {
            uint64_t cluster = chosen->count + skipped;
            must_push(chosen, cluster);
        }
    }
}
