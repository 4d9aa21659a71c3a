/* Finds the card that a profile was recorded on, from which its kernels' times are scaled. */
#include "frontend/profile/walk.h"

#include "archs/card.h"
#include "archs/catalog.h"
#include "common/text.h"

#include <math.h>

/* A GPU that is not built in stands in as the card of its compute capability that is nearest in SMs and memory. */
static bool find_nearest_card(const struct profiled_device *device, struct arch *nearest)
{
    struct card_list list = {0};
    struct error ignored;
    double least_distance = INFINITY;
    const struct arch *best = NULL;
    bool can_match = device->sms >= 1 && device->memory_bytes >= 1 && card_list_load("all", &list, &ignored);
    for (size_t i = 0; can_match && i < list.cards.count; i++) {
        const struct arch *arch = &list.cards.items[i].arch;
        double distance = fabs(log(arch->sm.count / device->sms)) +
                          fabs(log((double)arch->dram.size_bytes / device->memory_bytes)) / 2 -
                          1e-3 * log(arch->dram.bandwidth_bytes_per_s); /* of two variants, the faster is commoner */
        if (arch->target_sm == 10 * device->major + device->minor && distance < least_distance) {
            least_distance = distance;
            best = arch;
        }
    }
    bool is_found = best != NULL;
    if (is_found) {
        *nearest = *best;
        nearest->sm.count = (uint32_t)fmin(device->sms, 4.0 * best->sm.count);
    }
    card_list_free(&list);
    return is_found;
}

/* The one that ran the first kernel, or else the first that is listed. */
static const struct profiled_device *device_of(const struct event_list *list)
{
    for (size_t i = 0; i < list->devices.count; i++)
        if (list->devices.items[i].id == list->activities.items->device)
            return &list->devices.items[i];
    return list->devices.items;
}

double identify_device(struct walk *walk)
{
    struct workload *workload = walk->workload;
    const struct profiled_device *device = walk->is_of_gpu ? device_of(walk->list) : NULL;
    if (!device)
        return 0;
    text_append(workload->device, sizeof workload->device, "%s", device->name);
    struct error unknown;
    struct arch card;
    const struct builtin_config *config = catalog_card(device->name, &unknown);
    if (config ? !arch_load(config->name, &card, &unknown) : !find_nearest_card(device, &card))
        return device->memory_bytes;
    workload->recorded_on = malloc(sizeof card);
    walk->failed |= !workload->recorded_on;
    if (workload->recorded_on)
        *workload->recorded_on = card;
    return device->memory_bytes > 0 ? device->memory_bytes : (double)card.dram.size_bytes;
}
