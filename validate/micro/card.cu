/* What the card says about itself, its clock at rest, and how its SMs are grouped into GPCs. */
#include "validate/micro/device.cuh"

#include <algorithm>
#include <map>
#include <numeric>

EXPERIMENT(card, properties)
{
    const cudaDeviceProp &card = gpu().properties;
    int memory_khz;
    check(cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, 0));
    report_text("name", card.name);
    report("generation", gpu().generation, "");
    report("sms", gpu().sms, "");
    report("l2", card.l2CacheSize, "B");
    report("memory", card.totalGlobalMem, "B");
    report("shared_per_sm", card.sharedMemPerMultiprocessor, "B");
    report("warps_per_sm", card.maxThreadsPerMultiProcessor / WARP, "");
    report("blocks_per_sm", card.maxBlocksPerMultiProcessor, "");
    report("memory_bus", card.memoryBusWidth, "bits");
    report("memory_clock", memory_khz / 1e3, "MHz");
    for (int i = 0; i < 50; i++) /* an idle card takes a moment to raise its clock */
        sm_clock_mhz();
    report("sm_clock", sm_clock_mhz(), "MHz");
}

static __global__ void note_sm(unsigned *out)
{
    out[blockIdx.x] = sm_id();
    spin(cycles(), 2000 + scramble(blockIdx.x) % 4000);
}

/* The blocks of a cluster share a GPC, so SMs that ever hold one cluster belong together. */
std::vector<std::vector<unsigned>> find_gpcs()
{
    std::vector<unsigned> group(gpu().sms);
    std::iota(group.begin(), group.end(), 0);
    for (unsigned cluster : {2, 3, 5, 8}) {
        const unsigned blocks = cluster * 1000;
        launch(note_sm, {blocks, WARP, 60 * KIB, cluster}, gpu().out);
        Series sms = readings(blocks);
        for (unsigned block = 0; block < blocks; block++) {
            unsigned from = group[(size_t)sms[block]], to = group[(size_t)sms[block - block % cluster]];
            std::replace(group.begin(), group.end(), from, to);
        }
    }
    std::map<unsigned, std::vector<unsigned>> members;
    for (unsigned sm = 0; sm < gpu().sms; sm++)
        members[group[sm]].push_back(sm);
    std::vector<std::vector<unsigned>> gpcs;
    for (auto &entry : members)
        gpcs.push_back(entry.second);
    std::stable_sort(gpcs.begin(), gpcs.end(), [](auto &a, auto &b) { return a.size() > b.size(); });
    return gpcs;
}

EXPERIMENT_FOR(HOPPER, card, gpcs)
{
    Series sizes;
    for (auto &sms : find_gpcs()) {
        report(label("gpc=%zu", sizes.size()), Series(sms.begin(), sms.end()), "sm");
        sizes.push_back(sms.size());
    }
    report("sizes", sizes, "sms");
}
