/* Hopper's mbarriers, bulk copies and cluster addresses. On other cards these compile to nothing. */
#ifndef VALIDATE_MICRO_MBARRIER_CUH
#define VALIDATE_MICRO_MBARRIER_CUH

#include "validate/micro/device.cuh"

#if HAS_HOPPER
#define HOPPER_ASM(...) asm volatile(__VA_ARGS__)
#else
#define HOPPER_ASM(...) (void)0
#endif

constexpr unsigned MBARRIER_BYTES = 8;

DEVICE void init_mbarrier(unsigned barrier, unsigned arrivals)
{
    HOPPER_ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

DEVICE void arrive(unsigned barrier)
{
    HOPPER_ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

DEVICE void arrive_expecting(unsigned barrier, unsigned bytes)
{
    HOPPER_ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

DEVICE void wait_parity(unsigned barrier, unsigned parity)
{
    HOPPER_ASM(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            barrier),
        "r"(parity)
        : "memory");
}

DEVICE void fence_async()
{
    HOPPER_ASM("fence.proxy.async.shared::cta;" ::: "memory");
}

DEVICE void bulk_load(unsigned to, const void *from, unsigned bytes, unsigned barrier)
{
    HOPPER_ASM("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
               "l"(from), "r"(bytes), "r"(barrier)
               : "memory");
}

DEVICE void sync_cluster()
{
    HOPPER_ASM("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

DEVICE unsigned in_block(unsigned address, unsigned rank)
{
    HOPPER_ASM("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

#endif
