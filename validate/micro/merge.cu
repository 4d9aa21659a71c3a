/* Reads of the same line by several SMs are merged on their way to L2. Between which SMs, and how far apart in time? */
#include "validate/micro/mbarrier.cuh"

#include <algorithm>
#include <cstring>
#include <tuple>

constexpr unsigned MOST_SMS = 256, IDLE = 255, TURNS = 192, TILE_BYTES = 16 * KIB, TILES = 1024;

/* The SMs of a team read the same tiles, each some turns behind. */
struct Teams {
    unsigned char team[MOST_SMS], lag[MOST_SMS];
};

DEVICE const char *tile_of(const Teams &teams, const char *data, unsigned turn)
{
    return data + (teams.team[sm_id()] * 151 + turn + TILES - teams.lag[sm_id()]) % TILES * TILE_BYTES;
}

/* All blocks start together. `out` must be zero. */
DEVICE unsigned start_together(unsigned *out)
{
    if (threadIdx.x == 0) {
        atomicAdd(out + MOST_SMS, 1);
        while (*(volatile unsigned *)(out + MOST_SMS) < gridDim.x) {
        }
    }
    return start_block();
}

static __global__ void copy_tiles(const __grid_constant__ Teams teams, const char *data, unsigned *out)
{
    const unsigned stages = 4, barriers = shared_address(shared_data), tiles = barriers + 2 * KIB;
    for (unsigned turn = 0; turn < TURNS; turn++)
        init_mbarrier(barriers + turn * MBARRIER_BYTES, 1),
            arrive_expecting(barriers + turn * MBARRIER_BYTES, TILE_BYTES);
    fence_async();
    const char *first = tile_of(teams, data, 0);
    unsigned start = start_together(out), offset = unsigned(first - data);
    if (teams.team[sm_id()] == IDLE)
        return;
    for (unsigned turn = 0; turn < TURNS + stages; turn++, offset = (offset + TILE_BYTES) % (TILES * TILE_BYTES)) {
        if (turn >= stages)
            wait_parity(barriers + (turn - stages) * MBARRIER_BYTES, 0);
        if (turn < TURNS)
            bulk_load(tiles + turn % stages * TILE_BYTES, data + offset, TILE_BYTES, barriers + turn * MBARRIER_BYTES);
    }
    out[sm_id()] = cycles() - start;
}

/* Reads SECTORS of each line. With one, the slices' rate of requests binds and the GPC's port does not. */
template <unsigned SECTORS>
static __global__ void load_tiles(const __grid_constant__ Teams teams, const char *data, unsigned *out)
{
    unsigned offset = unsigned(tile_of(teams, data, 0) - data) + threadIdx.x / (2 * SECTORS) * LINE_BYTES +
                      threadIdx.x % (2 * SECTORS) * 16;
    unsigned start = start_together(out), sum = 0;
    if (teams.team[sm_id()] == IDLE)
        return;
#pragma unroll 4
    for (unsigned turn = 0; turn < TURNS; turn++)
        sum += fold(__ldcg((const uint4 *)(data + (offset + turn * TILE_BYTES * 4 / SECTORS) % (TILES * TILE_BYTES))));
    keep(sum, out);
    out[sm_id()] = start_block() - start;
}

/* Bytes a cycle for each SM. Columns: bulk copies, loads of whole lines, loads of one sector a line. */
template <typename Assign>
static void report_teams(const std::string &detail, const std::vector<std::vector<unsigned>> &gpcs, Assign assign)
{
    Teams teams = {};
    memset(teams.team, IDLE, sizeof teams.team);
    for (unsigned gpc = 0; gpc < gpcs.size(); gpc++)
        for (unsigned i = 0; i < gpcs[gpc].size(); i++)
            std::tie(teams.team[gpcs[gpc][i]], teams.lag[gpcs[gpc][i]]) = assign(gpc, i);
    auto rate = [&](auto kernel, unsigned threads) {
        Series times = warm_readings(
            [&] { clear_readings(), launch(kernel, whole_gpu(threads), teams, gpu().arena, gpu().out); }, gpu().sms);
        times.erase(std::remove(times.begin(), times.end(), 0.0), times.end());
        return TURNS * TILE_BYTES / mean(times);
    };
    report(detail, {rate(copy_tiles, 1), rate(load_tiles<4>, 1024), rate(load_tiles<1>, 1024)}, "B/cycle");
}

/* The first 16 SMs of each GPC that has so many. Neighbours in the list share a TPC. */
EXPERIMENT_FOR(HOPPER, l2, merging)
{
    const unsigned width = 16;
    std::vector<std::vector<unsigned>> all;
    for (auto &sms : find_gpcs())
        if (sms.size() >= width)
            all.push_back({sms.begin(), sms.begin() + width});
    for (size_t count : {size_t(1), all.size()}) {
        std::vector<std::vector<unsigned>> gpcs(all.begin(), all.begin() + count);
        std::string scope = count > 1 ? "gpcs=all/" : "gpcs=1/";
        for (unsigned mask : {0, 1, 2, 4, 8, 3, 6, 12, 7, 14, 15}) /* SMs whose places differ only in these bits */
            report_teams(scope + label("team_mask=%u", mask), gpcs,
                         [=](unsigned gpc, unsigned i) { return std::pair(gpc * width + (i & ~mask), 0U); });
        for (unsigned lag : {1, 2, 4, 8, 32})
            report_teams(scope + label("team_mask=2/lag=%u", lag), gpcs,
                         [=](unsigned gpc, unsigned i) { return std::pair(gpc * width + (i & ~2), i & 2 ? lag : 0); });
    }
    report_teams("team_across_gpcs", all, [](unsigned, unsigned i) { return std::pair(i, 0U); });
}
