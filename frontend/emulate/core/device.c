#include "frontend/emulate/core/device.h"

#include "frontend/emulate/core/order.h"

struct device_settings device_settings;

enum status device_check(int device)
{
    return device ? refuse(STATUS_INVALID_DEVICE, "there is no device %d; one GPU is emulated", device) : STATUS_OK;
}

uint32_t device_max_grid_x(void)
{
    return device_is_at_least(SM_KEPLER) ? INT32_MAX : MAX_GRID_YZ;
}

uint64_t device_max_persisting_bytes(void)
{
    const struct arch_l2 *l2 = &core.settings.arch.l2;
    return (uint64_t)(l2->persisting_share * (double)l2->cache.size_bytes);
}

bool device_migrates_pages(void)
{
    return device_is_at_least(SM_PASCAL) && !core.settings.arch.host.is_integrated;
}

enum status device_set_flags(unsigned flags)
{
    bool changes_transfers = (flags ^ device_settings.flags) & DEVICE_SYNC_MEMOPS;
    device_settings.flags = flags;
    return changes_transfers ? host_wait_for_all() : STATUS_OK;
}
