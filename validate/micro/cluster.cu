/* Clusters: how many fit, their barrier, and access to another block's shared memory. */
#include "validate/micro/mbarrier.cuh"

constexpr unsigned TURNS = 256;

enum Step { BARRIER, RELAXED_BARRIER, HANDOFF, DEPENDENT_LOAD, LOADS, STORES };

template <Step STEP> static __global__ void repeat_step(unsigned size, unsigned *out)
{
    unsigned rank = blockIdx.x % size, own = shared_address(shared_data), other = in_block(own, (rank + 1) % size);
    uint4 values[4] = {};
    unsigned sum = 0;
    ((uint4 *)shared_data)[threadIdx.x] = {};
    if (STEP == HANDOFF)
        init_mbarrier(own, 1);
    sync_cluster();
    unsigned start = cycles();
#pragma unroll 4
    for (unsigned turn = 0; turn < TURNS; turn++) {
        uint4 &v = values[turn % 4];
        [[maybe_unused]] unsigned mine = other + threadIdx.x * sizeof v + turn % 4 * 16 * KIB;
        if (STEP == BARRIER)
            sync_cluster();
        if (STEP == RELAXED_BARRIER)
            HOPPER_ASM("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
        if (STEP == HANDOFF && rank == turn % 2)
            HOPPER_ASM("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(other) : "memory");
        else if (STEP == HANDOFF)
            wait_parity(own, turn / 2 % 2);
        if (STEP == DEPENDENT_LOAD)
            HOPPER_ASM("ld.volatile.shared::cluster.u32 %0, [%1];" : "=r"(sum) : "r"(other + sum) : "memory");
        if (STEP == LOADS) {
            sum += fold(v);
            HOPPER_ASM("ld.volatile.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                       : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                       : "r"(mine)
                       : "memory");
        }
        if (STEP == STORES)
            HOPPER_ASM("st.volatile.shared::cluster.v4.u32 [%0], {%1, %1, %1, %1};" ::"r"(mine), "r"(turn) : "memory");
    }
    keep(sum, out);
    finish_block(start, out);
    sync_cluster();
}

template <Step STEP> static double step_cycles(unsigned size, unsigned threads, unsigned clusters = 1)
{
    Shape shape = {size * clusters, threads, gpu().block_shared_bytes, size};
    return mean(warm_readings([&] { launch(repeat_step<STEP>, shape, size, gpu().out); }, shape.blocks)) / TURNS;
}

/* With one block to an SM. */
static unsigned resident_clusters(unsigned size)
{
    int clusters;
    step_cycles<BARRIER>(size, WARP);
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {size, 1, 1};
    cudaLaunchConfig_t config = {size, WARP, gpu().block_shared_bytes, nullptr, &attribute, 1};
    check(cudaOccupancyMaxActiveClusters(&clusters, repeat_step<BARRIER>, &config));
    return clusters;
}

EXPERIMENT_FOR(HOPPER, cluster, steps)
{
    const double turn_bytes = 1024 * sizeof(uint4);
    report("handoff", step_cycles<HANDOFF>(2, 1), "cycles");
    for (unsigned size : {1, 2, 4, 8, 16}) {
        unsigned most = resident_clusters(size);
        std::string name = label("size=%u/", size);
        report(name + "resident", most, "clusters");
        report(name + "barrier_by_warps_1_12",
               {step_cycles<BARRIER>(size, WARP), step_cycles<BARRIER>(size, 12 * WARP)}, "cycles");
        report(name + "relaxed_barrier_by_warps_1_12",
               {step_cycles<RELAXED_BARRIER>(size, WARP), step_cycles<RELAXED_BARRIER>(size, 12 * WARP)}, "cycles");
        report(name + "load_latency", step_cycles<DEPENDENT_LOAD>(size, 1), "cycles");
        report(name + "loads_alone_and_all",
               {turn_bytes / step_cycles<LOADS>(size, 1024), turn_bytes / step_cycles<LOADS>(size, 1024, most)},
               "B/cycle");
        report(name + "stores_alone_and_all",
               {turn_bytes / step_cycles<STORES>(size, 1024), turn_bytes / step_cycles<STORES>(size, 1024, most)},
               "B/cycle");
    }
}
