/* DRAM: streams, random and strided access, partial writes, and latency under load. */
#include "validate/micro/streams.cuh"

EXPERIMENT(dram, stream)
{
    const Series sizes_mib = {1.5, 3, 6, 12, 24, 36, 48, 72, 96, 192, 384, 1536};
    report("mib", sizes_mib, "axis");
    for (const StreamKind &kind : STREAM_KINDS) {
        Series cold, repeated;
        for (double mib : sizes_mib) {
            Action run = [&] { kind.run(size_t(mib * MIB)); };
            cold.push_back(cold_time_us(run));
            repeated.push_back(time_us(run, 5));
        }
        report(label("%s/cold", kind.name), cold, "us");
        report(label("%s/repeated", kind.name), repeated, "us");
    }
}

enum Access { READ, WRITE, UPDATE };
static const char *const ACCESS_NAMES[] = {"read", "write", "update"};
constexpr unsigned PER_THREAD = 4;

/* Neighbouring lanes share a piece of 2^piece_shift elements. Pieces are `stride` bytes apart, in order or at random.
 * When the strides have gone round the footprint, they start again `wrap_bytes` further on. */
struct Pattern {
    unsigned piece_shift;
    bool random;
    size_t stride, footprint, wrap_bytes;
};

template <typename Element, Access ACCESS>
static __global__ void touch_pieces(char *data, Pattern pattern, unsigned *out)
{
    Element *addresses[PER_THREAD];
    unsigned values[PER_THREAD], sum = 0, footprint_shift = __ffsll(pattern.footprint) - 1;
#pragma unroll
    for (unsigned i = 0; i < PER_THREAD; i++) {
        unsigned element = (blockIdx.x * PER_THREAD + i) * blockDim.x + threadIdx.x,
                 piece = element >> pattern.piece_shift;
        size_t offset = (pattern.random ? scramble(piece) : piece) * pattern.stride;
        offset = (offset + (offset >> footprint_shift) * pattern.wrap_bytes) & (pattern.footprint - 1);
        addresses[i] = (Element *)(data + offset) + (element - (piece << pattern.piece_shift));
        values[i] = ACCESS == WRITE ? element : fold(*addresses[i]);
    }
#pragma unroll
    for (unsigned i = 0; i < PER_THREAD; i++) {
        sum += values[i];
        if (ACCESS != READ)
            *addresses[i] = filled<Element>(values[i] + 1);
    }
    keep(sum, out);
}

/* Pieces of under 16 bytes are one word. */
static double pieces_per_ns(Access access, size_t piece_bytes, Pattern pattern, size_t pieces)
{
    void (*const narrow[])(char *, Pattern, unsigned *) = {touch_pieces<unsigned, READ>, touch_pieces<unsigned, WRITE>,
                                                           touch_pieces<unsigned, UPDATE>};
    void (*const wide[])(char *, Pattern, unsigned *) = {touch_pieces<uint4, READ>, touch_pieces<uint4, WRITE>,
                                                         touch_pieces<uint4, UPDATE>};
    pattern.piece_shift = piece_bytes < sizeof(uint4) ? 0 : __builtin_ctzl(piece_bytes / sizeof(uint4));
    Shape shape = {unsigned((pieces << pattern.piece_shift) / PER_THREAD / 256), 256};
    auto kernel = (piece_bytes < sizeof(uint4) ? narrow : wide)[access];
    return pieces / time_us([&] { launch(kernel, shape, gpu().arena, pattern, gpu().out); }, 3) / 1e3;
}

EXPERIMENT(dram, random)
{
    const Series footprints_mib = {8, 16, 32, 64, 128, 256, 1024, double(gpu().arena_bytes / MIB)};
    report("mib", footprints_mib, "axis");
    for (Access access : {READ, WRITE, UPDATE})
        for (size_t bytes : {4, 32, 64, 128, 256, 512, 1024, 4096}) {
            Series rates;
            for (double mib : footprints_mib)
                rates.push_back(pieces_per_ns(access, bytes, {0, true, bytes, size_t(mib) * MIB, 0},
                                              std::min(8 * MIB, 512 * MIB / bytes)));
            report(label("%s/bytes=%zu", ACCESS_NAMES[access], bytes), rates, "pieces/ns");
        }
}

EXPERIMENT(dram, strided)
{
    const Series strides = {32, 64, 128, 256, 512, 1024, 2048, 4096, 4224, 8192, 16384, 65536, 262144, MIB};
    report("stride", strides, "axis");
    for (Access access : {READ, WRITE})
        for (size_t bytes : {4, 16, 32, 64, 128}) {
            Series rates;
            for (double stride : strides)
                rates.push_back(
                    stride < bytes
                        ? 0
                        : pieces_per_ns(access, bytes, {0, false, size_t(stride), 2 * GIB, LINE_BYTES}, 8 * MIB));
            report(label("%s/bytes=%zu", ACCESS_NAMES[access], bytes), rates, "pieces/ns");
        }
}

/* Block 0 times dependent loads while each warp of the others keeps LOADS requests of 512 bytes in flight. */
template <int LOADS, bool COPY>
static __global__ void chase_beside_stream(uint4 *data, size_t count, unsigned turns, unsigned *out)
{
    volatile unsigned *finished = out + 2;
    if (blockIdx.x == 0) {
        unsigned total = 0, loads = 0;
        for (; threadIdx.x == 0 && loads < 100000 && (loads % 16 || !*finished); loads++)
            total += timed_load<load_l2>(data + 2 * count + scramble(loads) % (64 * MIB / LINE_BYTES) * 8);
        if (threadIdx.x == 0)
            out[0] = total, out[1] = loads;
        return;
    }
    unsigned sum = 0;
    size_t threads = (gridDim.x - 1) * blockDim.x, at = thread_id() - blockDim.x;
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++, at += LOADS * threads) {
        uint4 values[LOADS];
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            values[i] = __ldcg(data + at + i * threads);
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            sum += fold(values[i]);
            if (COPY)
                data[count + at + i * threads] = values[i];
        }
    }
    keep(sum, out);
    *finished = 1;
}

template <int LOADS, bool COPY> static void report_loaded(unsigned warps)
{
    size_t count = 768 * MIB / sizeof(uint4), per_turn = (gpu().sms - 1) * warps * WARP * LOADS;
    unsigned turns = (unsigned)std::min<size_t>(count / per_turn, 600);
    double us = time_us(
        [&] {
            clear_readings(), flush_l2();
            launch(chase_beside_stream<LOADS, COPY>, whole_gpu(warps * WARP), (uint4 *)gpu().arena, count, turns,
                   gpu().out);
        },
        3);
    Series chase = readings(2);
    std::string detail = label("%s/bytes_per_sm=%zu", COPY ? "copy" : "read", warps * WARP * LOADS * sizeof(uint4));
    report(detail, {gb_per_s((1.0 + COPY) * turns * per_turn * sizeof(uint4), us), chase[0] / chase[1]}, "GB/s cycles");
}

template <bool COPY> static void report_all_loads()
{
    for (unsigned warps : {1, 4, 8, 12, 16, 20, 24, 32})
        report_loaded<1, COPY>(warps);
    for (unsigned warps : {10, 12, 16, 24, 32})
        report_loaded<4, COPY>(warps);
    report_loaded<8, COPY>(24);
}

EXPERIMENT(dram, loaded)
{
    report_all_loads<false>();
    report_all_loads<true>();
}

/* After one sector of each line was read: the latency of the other sectors, and of the next line. */
EXPERIMENT(dram, fetch_size)
{
    Series medians;
    for (size_t offset : {0, 32, 64, 96, 128}) {
        flush_l2();
        load_latencies(0, 0, 4 * KIB, 256);
        medians.push_back(median(load_latencies(0, offset, 4 * KIB, 256)));
    }
    report("offset_0_32_64_96_128", medians, "cycles");
}
