#include "frontend/accelsim/spool.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <string.h>

enum { WARPS = 37, EXECUTIONS = 20000 };

static uint32_t warp_of(uint32_t turn)
{
    return (uint32_t)(mix_bits(turn) % WARPS) * 2; /* odd warps have no lines */
}

static struct execution execution_of(uint32_t turn)
{
    struct execution execution = {.id = turn, .mask = ~turn, .address_count = turn % 33, .value_count = turn % 5};
    for (unsigned i = 0; i < execution.value_count; i++)
        execution.values[i] = turn + i;
    for (unsigned lane = 0; lane < execution.address_count; lane++)
        execution.addresses[lane] = turn % 2 ? mix_bits(turn + lane) : (uint64_t)turn - 8 * lane;
    return execution;
}

static void check_warp(struct spool *spool, uint32_t warp)
{
    struct error error;
    struct execution got;
    bool is_found;
    for (uint32_t turn = 0; turn < EXECUTIONS; turn++) {
        if (warp_of(turn) != warp)
            continue;
        struct execution wanted = execution_of(turn);
        got = (struct execution){0};
        CU_ASSERT(spool_next(spool, warp, &got, &is_found, &error) && is_found &&
                  !memcmp(&got, &wanted, offsetof(struct execution, addresses) + 8 * wanted.address_count));
    }
    CU_ASSERT(spool_next(spool, warp, &got, &is_found, &error) && !is_found);
}

TEST(mixed_warps_come_back_in_order_however_little_memory_there_is)
{
    static const size_t memories_bytes[] = {4 << 10, 100 << 10, 16 << 20};
    for (size_t i = 0; i < 3; i++) {
        struct error error;
        struct spool *spool = spool_create(scratch_path("spooled.wct"), memories_bytes[i]);
        for (uint32_t turn = 0; turn < EXECUTIONS; turn++) {
            struct execution execution = execution_of(turn);
            CU_ASSERT(spool_add(spool, warp_of(turn), &execution, &error));
        }
        CU_ASSERT(spool_rewind(spool, &error));
        for (uint32_t warp = 0; warp < 2 * WARPS; warp++)
            check_warp(spool, warp);
        spool_free(spool);
    }
}
