#include "decode/traced_card.h"

#include "archs/card.h"
#include "archs/catalog.h"
#include "common/text.h"

#include <string.h>

enum { MOST_SMS = 1024 }; /* as sm.count allows */

/* A captured trace has the driver's name for its GPU, and an emulated one has the config's title. */
static const struct builtin_config *config_of_device(const char *device)
{
    char title_line[2 * ARCH_TEXT_BYTES] = "";
    text_append(title_line, sizeof title_line, "title = \"%s\";", device);
    for (size_t i = 0; i < builtin_config_count; i++)
        if (builtin_configs[i].is_card && strstr(builtin_configs[i].text, title_line))
            return &builtin_configs[i];
    struct error unknown;
    return catalog_card(device, &unknown);
}

struct arch traced_card_of(const struct trace_summary *summary, const struct arch *target)
{
    if (summary->sm_count == target->sm.count && !strcmp(summary->device, target->title))
        return *target; /* it was emulated for this card, with whatever keys were changed */
    const struct builtin_config *config = config_of_device(summary->device);
    struct arch traced;
    struct error unknown;
    if (!config || !arch_load(config->name, &traced, &unknown))
        traced = *target;
    if (summary->sm_count && summary->sm_count <= MOST_SMS)
        traced.sm.count = summary->sm_count;
    return traced;
}
