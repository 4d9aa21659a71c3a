/* L2 capacity and replacement, and the bandwidth between SMs and L2. */
#include "validate/micro/streams.cuh"

#include <numeric>

static const Series FOOTPRINTS_MIB = {2,  4,  8,  12, 16, 20, 22, 24, 26, 28, 30,
                                      32, 36, 40, 44, 48, 52, 56, 64, 80, 96, 128};

enum Use { READS, WRITES, COPIES };
static const char *const USE_NAMES[] = {"read", "write", "copy"};
constexpr unsigned PIECE_ELEMENTS = 4096, SWEEP_THREADS = 1024;

/* Blocks take pieces of 64 KiB in turn. With `rotation`, a piece goes to another block in each pass; `readers` blocks
 * take each piece at the same time. */
template <Use USE>
static __global__ void sweep(uint4 *data, unsigned pieces, unsigned passes, unsigned rotation, unsigned readers,
                             unsigned *out)
{
    unsigned sum = 0, teams = gridDim.x / readers;
    for (unsigned pass = 0; pass < passes; pass++)
        for (unsigned piece = (blockIdx.x / readers + pass * rotation) % teams; piece < pieces; piece += teams) {
            uint4 *at = data + (size_t)piece * PIECE_ELEMENTS + threadIdx.x, values[4];
#pragma unroll
            for (int i = 0; i < (USE == COPIES ? 2 : 4); i++)
                values[i] = USE == WRITES ? filled<uint4>(pass + piece) : __ldcg(at + i * SWEEP_THREADS);
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (USE == READS)
                    sum += fold(values[i]);
                else if (USE == WRITES || i >= 2)
                    at[i * SWEEP_THREADS] = values[USE == COPIES ? i - 2 : i];
        }
    keep(sum, out);
}

template <Use USE> static void report_sweeps(const char *sharing, unsigned rotation, unsigned readers)
{
    Series rates;
    for (double mib : FOOTPRINTS_MIB) {
        unsigned teams = gpu().sms / readers, piece_bytes = PIECE_ELEMENTS * sizeof(uint4);
        unsigned pieces = unsigned(mib * MIB / piece_bytes), passes = 8 + unsigned(600 / mib / readers);
        Shape shape = {teams * readers, SWEEP_THREADS};
        double us = time_us(
            [&] { launch(sweep<USE>, shape, (uint4 *)gpu().arena, pieces, passes, rotation, readers, gpu().out); }, 3);
        rates.push_back(gb_per_s(mib * MIB * passes * readers, us));
    }
    report(label("%s/%s", USE_NAMES[USE], sharing), rates, "GB/s");
}

EXPERIMENT(l2, footprint)
{
    report("mib", FOOTPRINTS_MIB, "axis");
    report_sweeps<READS>("private", 0, 1);
    report_sweeps<READS>("rotating", 37, 1);
    report_sweeps<READS>("common", 0, 12);
    report_sweeps<WRITES>("private", 0, 1);
    report_sweeps<WRITES>("rotating", 37, 1);
    report_sweeps<COPIES>("private", 0, 1);
    report_sweeps<COPIES>("rotating", 37, 1);
}

EXPERIMENT(l2, relaunch)
{
    report("mib", FOOTPRINTS_MIB, "axis");
    for (const StreamKind &kind : STREAM_KINDS) {
        Series durations;
        for (double mib : FOOTPRINTS_MIB)
            durations.push_back(time_us([&] { kind.run(size_t(mib * MIB)); }, 9));
        report(kind.name, durations, "us");
    }
}

/* After streaming over a footprint: the share of each sixteenth of it that still hits, and what the next kernel, which
 * reads other data, pays for the dirty lines. */
EXPERIMENT(l2, survivors)
{
    const unsigned probes = 2048;
    flush_l2();
    double miss_cycles = deciles(load_latencies(0, 0, 8 * KIB + LINE_BYTES, probes))[0] - 10;
    report("flush_when_clean", cold_time_us(flush_l2), "us");
    for (const StreamKind &kind : {STREAM_KINDS[0], STREAM_KINDS[1]})
        for (size_t mib : {8, 16, 24, 32, 40, 48, 64, 128}) {
            for (int passes : {1, 4}) {
                flush_l2();
                for (int pass = 0; pass < passes; pass++)
                    kind.run(mib * MIB);
                Series latencies = load_latencies(0, 0, mib * MIB / probes - LINE_BYTES, probes), hits(16);
                for (unsigned i = 0; i < probes; i++)
                    hits[i * 16 / probes] += latencies[i] < miss_cycles;
                for (double &share : hits)
                    share = int(share * 100 / (probes / 16));
                report(label("%s/mib=%zu/passes=%d", kind.name, mib, passes), hits, "%");
            }
            report(label("%s/mib=%zu/flush", kind.name, mib), cold_time_us([&] { kind.run(mib * MIB), flush_l2(); }),
                   "us");
        }
}

struct SmSet {
    bool has[256];
};
struct Requests {
    unsigned sectors_per_line, line_mask, sm_lines;
};
constexpr unsigned PORT_TURNS = 128, PORT_UNROLL = 8;

/* Each access takes `sectors_per_line` whole sectors from each of as many lines as it needs. */
template <typename Element, Use USE>
static __global__ void use_port(SmSet active, char *data, Requests requests, unsigned *out)
{
    if (!active.has[sm_id()])
        return;
    unsigned per_line = requests.sectors_per_line * SECTOR_BYTES / sizeof(Element), lines = blockDim.x / per_line;
    unsigned line = sm_id() * requests.sm_lines + threadIdx.x / per_line, sum = 0;
    data +=
        (threadIdx.x % per_line * sizeof(Element) + threadIdx.x / per_line * requests.sectors_per_line * SECTOR_BYTES) %
        LINE_BYTES;
    unsigned start = start_block();
#pragma unroll 1
    for (unsigned turn = 0; turn < PORT_TURNS; turn++) {
        Element values[PORT_UNROLL];
#pragma unroll
        for (unsigned i = 0; i < PORT_UNROLL; i++, line += lines) {
            Element *at = (Element *)(data + (line & requests.line_mask) * LINE_BYTES);
            values[i] = USE == WRITES || (USE == COPIES && i % 2) ? filled<Element>(turn) : __ldcg(at);
            if (USE == WRITES || (USE == COPIES && i % 2))
                *at = values[i];
        }
#pragma unroll
        for (unsigned i = 0; i < PORT_UNROLL; i++)
            sum += fold(values[i]);
    }
    keep(sum, out);
    finish_block(start, out);
}

/* Bytes a cycle, summed over the SMs. */
template <typename Element, Use USE> static double port_rate(const std::vector<unsigned> &sms, Requests requests)
{
    SmSet active = {};
    for (unsigned sm : sms)
        active.has[sm] = true;
    clear_readings();
    Series times = warm_readings(
        [&] { launch(use_port<Element, USE>, whole_gpu(1024), active, gpu().arena, requests, gpu().out); }, gpu().sms);
    return sms.size() * 1024.0 * sizeof(Element) * PORT_TURNS * PORT_UNROLL / largest(times);
}

constexpr unsigned RESIDENT_LINES = 8 * MIB / LINE_BYTES, SM_LINES = 499;

static void report_ports(const std::string &detail, const std::vector<unsigned> &sms)
{
    for (unsigned sectors : {4, 2, 1}) {
        Requests requests = {sectors, RESIDENT_LINES - 1, SM_LINES};
        report(detail + label("/sectors=%u", sectors),
               {port_rate<uint4, READS>(sms, requests), port_rate<uint4, WRITES>(sms, requests),
                port_rate<uint4, COPIES>(sms, requests), port_rate<unsigned, READS>(sms, requests),
                port_rate<unsigned, WRITES>(sms, requests)},
               "B/cycle");
    }
}

static std::vector<unsigned> first_sms(unsigned count)
{
    std::vector<unsigned> sms(count);
    std::iota(sms.begin(), sms.end(), 0);
    return sms;
}

EXPERIMENT(l2, ports)
{
    for (unsigned count : {1, 2, 16, 32, 64, 96})
        if (count < gpu().sms)
            report_ports(label("sms=%u", count), first_sms(count));
    report_ports("sms=all", first_sms(gpu().sms));
}

EXPERIMENT_FOR(HOPPER, l2, gpc_ports)
{
    auto gpcs = find_gpcs();
    for (size_t count = 4; count <= gpcs[0].size(); count += count < 12 ? 2 : 6)
        report_ports(label("sms=%zu", count), {gpcs[0].begin(), gpcs[0].begin() + count});
    std::vector<unsigned> sms;
    for (size_t gpc = 0; gpc < gpcs.size(); gpc++) {
        sms.insert(sms.end(), gpcs[gpc].begin(), gpcs[gpc].end());
        report_ports(label("gpcs=%zu", gpc + 1), sms);
    }
}

/* All SMs on the same few lines. */
EXPERIMENT(l2, hot_lines)
{
    for (unsigned lines : {1, 2, 4, 8, 32, 128, 1024, 8192}) {
        std::vector<unsigned> all = first_sms(gpu().sms);
        report(label("lines=%u", lines),
               {port_rate<unsigned, READS>(all, {4, lines - 1, SM_LINES}),
                port_rate<unsigned, READS>(all, {4, lines - 1, 0}),
                port_rate<unsigned, WRITES>(all, {4, lines - 1, SM_LINES})},
               "B/cycle");
    }
}
