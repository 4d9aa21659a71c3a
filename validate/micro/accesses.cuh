/* The cost of a warp's access to L1 or shared memory, for any layout of its lanes. */
#ifndef VALIDATE_MICRO_ACCESSES_CUH
#define VALIDATE_MICRO_ACCESSES_CUH

#include "validate/micro/device.cuh"

struct Lanes {
    unsigned offsets[WARP]; /* in bytes */
    unsigned active;
};

template <typename Offset> static Lanes lay_out(Offset offset_of_lane, unsigned active = ALL_LANES)
{
    Lanes lanes = {{}, active};
    for (unsigned lane = 0; lane < WARP; lane++)
        lanes.offsets[lane] = offset_of_lane(lane);
    return lanes;
}

static inline Lanes strided(unsigned stride_bytes, unsigned active = ALL_LANES)
{
    return lay_out([=](unsigned lane) { return lane * stride_bytes; }, active);
}

/* An access is a type whose `run` returns what it read.
 * In `text`, %0 to %3 are the words read, %4 the global address, %5 the shared one and %6 to %9 words to write. */
#define ACCESS(Name, words_read, text)                                                                  \
    struct Name {                                                                                       \
        DEVICE unsigned run(char *global, unsigned shared, uint4 data)                                  \
        {                                                                                               \
            unsigned words[4], sum = 0;                                                                 \
            asm volatile(text                                                                           \
                         : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])               \
                         : "l"(global), "r"(shared), "r"(data.x), "r"(data.y), "r"(data.z), "r"(data.w) \
                         : "memory");                                                                   \
            for (int i = 0; i < (words_read); i++)                                                      \
                sum ^= words[i];                                                                        \
            return sum;                                                                                 \
        }                                                                                               \
    }

/* Relaxed loads at block scope hit in L1 like plain ones, but stay in their loop. */
ACCESS(LoadGlobal4, 1, "ld.relaxed.cta.global.u32 %0, [%4];");
ACCESS(LoadGlobal8, 2, "ld.relaxed.cta.global.v2.u32 {%0, %1}, [%4];");
ACCESS(LoadGlobal16, 4, "ld.relaxed.cta.global.v4.u32 {%0, %1, %2, %3}, [%4];");
ACCESS(LoadShared4, 1, "ld.volatile.shared.u32 %0, [%5];");
ACCESS(LoadShared8, 2, "ld.volatile.shared.v2.u32 {%0, %1}, [%5];");
ACCESS(LoadShared16, 4, "ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%5];");
ACCESS(Shuffle, 1, "shfl.sync.bfly.b32 %0, %5, 1, 31, 0xffffffff;");

constexpr unsigned ACCESS_TURNS = 128, ACCESS_UNROLL = 8;

/* `zero` hides from the compiler that every access is to the same place. */
template <typename Even, typename Odd>
static __global__ void repeat_access(char *data, Lanes lanes, unsigned zero, unsigned *out)
{
    unsigned offset = lanes.offsets[lane_id()], sum = 0;
    char *globals[ACCESS_UNROLL];
    unsigned shareds[ACCESS_UNROLL];
    for (unsigned i = 0; i < ACCESS_UNROLL; i++)
        globals[i] = data + offset + i * zero, shareds[i] = shared_address(shared_data) + offset + i * zero;
    uint4 words = ((uint4 *)out)[OUT_WORDS / 8 + threadIdx.x];
    await(fold(words) ^ load_l1(data + offset / 4 * 4));
    if (!(lanes.active >> lane_id() & 1))
        return;
    unsigned start = start_block();
#pragma unroll 1
    for (unsigned turn = 0; turn < ACCESS_TURNS; turn++) {
#pragma unroll
        for (unsigned i = 0; i < ACCESS_UNROLL; i += 2) {
            sum ^= Even::run(globals[i], shareds[i], words) ^ Odd::run(globals[i + 1], shareds[i + 1], words);
        }
    }
    keep(sum, out);
    finish_block(start, out);
}

/* Cycles of the SM per warp instruction. */
template <typename Even, typename Odd = Even>
static double access_cycles(const Lanes &lanes, unsigned warps = 16, size_t shared_bytes = KIB)
{
    Shape shape = {1, warps * WARP, shared_bytes};
    return warm_readings([&] { launch(repeat_access<Even, Odd>, shape, gpu().arena, lanes, 0U, gpu().out); }, 1)[0] /
           (ACCESS_TURNS * ACCESS_UNROLL * warps);
}

/* The memory holds zeros, so what a load returns can be added to the next address. */
template <typename Access> static __global__ void chain_access(char *data, Lanes lanes, unsigned *out)
{
    unsigned offset = lanes.offsets[lane_id()], start = 0;
    for (unsigned i = threadIdx.x; i < 32 * KIB / 4; i += WARP)
        ((unsigned *)shared_data)[i] = 0;
#pragma unroll 1
    for (int lap = 0; lap < 2; lap++) {
        start = start_block();
#pragma unroll 8
        for (unsigned i = 0; i < ACCESS_TURNS; i++)
            offset ^= Access::run(data + offset, offset + shared_address(shared_data), {});
    }
    keep(offset, out);
    finish_block(start, out);
}

/* It includes the arithmetic that makes the next address. */
template <typename Access> static double access_latency(const Lanes &lanes)
{
    char *zeros = (char *)gpu().out + MIB;
    return warm_readings(
               [&] {
                   launch(chain_access<Access>, {1, WARP, 32 * KIB}, zeros, lanes, gpu().out);
               },
               1)[0] /
           ACCESS_TURNS;
}

#endif
