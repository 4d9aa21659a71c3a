/* Loads that keep one pipe or one level of memory busy on every SM. */
#include "validate/micro/operands.cuh"

/* Operands differ from one instruction to the next, so that the data path switches. */
namespace
{
OPERATION(Ffma, unsigned, "r", "fma.rn.f32 %0, %1, %2, %0;");
OPERATION(Imad, unsigned, "r", "mad.lo.u32 %0, %1, %0, %2;");
OPERATION(Shift, unsigned, "r", "shf.l.wrap.b32 %0, %0, %1, %2;");
OPERATION(Logic, unsigned, "r", "lop3.b32 %0, %0, %1, %2, 0x96;");
OPERATION(Hfma2, unsigned, "r", "fma.rn.f16x2 %0, %1, %2, %0;");
OPERATION(Dfma, uint64_t, "l", "fma.rn.f64 %0, %1, %2, %0;");
OPERATION(Log2, unsigned, "r", "{ .reg .f32 t; abs.f32 t, %0; lg2.approx.ftz.f32 %0, t; }");
} // namespace

constexpr unsigned CHAINS = 8, ROUNDS = 32, THREADS = 512;

template <typename Operation>
static __global__ void compute(const void *operands, unsigned lanes, unsigned turns, unsigned *out)
{
    typename Operation::Value sums[CHAINS], a[CHAINS], b[CHAINS], total = 0;
    auto *mine = (const typename Operation::Value *)operands + threadIdx.x;
    for (unsigned i = 0; i < CHAINS; i++)
        sums[i] = mine[i * THREADS], a[i] = mine[(i + CHAINS) * THREADS], b[i] = mine[(i + 2 * CHAINS) * THREADS];
    if (lane_id() >= lanes)
        return;
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        mark_turn(turn, turns, out);
#pragma unroll
        for (unsigned i = 0; i < CHAINS * ROUNDS; i++)
            Operation::run(sums[i % CHAINS], a[(i + i / CHAINS) % CHAINS], b[i / CHAINS % CHAINS]);
    }
    for (auto sum : sums)
        total ^= sum;
    keep((unsigned)total, out);
}

static __global__ void sleep_turns(unsigned turns, unsigned *out)
{
    for (unsigned turn = 0; turn < turns; turn++) {
        mark_turn(turn, turns, out);
        __nanosleep(1000);
    }
}

template <typename Operation>
static Load arithmetic(const char *name, Format format, unsigned lanes = WARP, unsigned sms = gpu().sms)
{
    Shape shape = whole_gpu(THREADS);
    shape.blocks = sms;
    return {name, format, MIB, 1.0 * sms * THREADS / WARP * CHAINS * ROUNDS, "instructions", [=](unsigned turns) {
                launch(compute<Operation>, shape, gpu().arena, lanes, turns, gpu().out);
            }};
}

std::vector<Load> core_loads()
{
    return {
        {"sleep_one_sm", ZEROS, MIB, 0, "instructions",
         [](unsigned turns) {
             launch(sleep_turns, {1, WARP}, turns, gpu().out);
         }},
        {"sleep", ZEROS, MIB, 0, "instructions",
         [](unsigned turns) { launch(sleep_turns, whole_gpu(4 * WARP), turns, gpu().out); }},
        arithmetic<Ffma>("fp32", FP32),
        arithmetic<Ffma>("fp32_half_of_the_sms", FP32, WARP, gpu().sms / 2),
        arithmetic<Ffma>("fp32_one_lane", FP32, 1),
        arithmetic<Imad>("imad", FP32),
        arithmetic<Shift>("alu", FP32),
        arithmetic<Logic>("alu_on_indices", INDICES),
        arithmetic<Hfma2>("fp16", FP16),
        arithmetic<Dfma>("fp64", FP64),
        arithmetic<Log2>("sfu", FP32),
    };
}

enum Place { FROM_SHARED, FROM_L1, FROM_L2, TO_L2 };
constexpr unsigned MOVES = 8, MOVER_THREADS = 512, PIECE_ELEMENTS = MOVES * MOVER_THREADS;

/* Each turn, a block moves one piece of 64 KiB. No two blocks take the same, since their reads would be merged. */
template <Place PLACE> static __global__ void move(uint4 *data, unsigned pieces_each, unsigned turns, unsigned *out)
{
    uint4 values[MOVES];
    unsigned sum = 0;
    for (unsigned i = 0; i < MOVES; i++) {
        values[i] = data[i * MOVER_THREADS + threadIdx.x];
        if (PLACE == FROM_SHARED)
            ((uint4 *)shared_data)[i % 4 * MOVER_THREADS + threadIdx.x] = values[i];
    }
#pragma unroll 1
    for (unsigned turn = 0; turn < turns; turn++) {
        mark_turn(turn, turns, out);
        uint4 *piece = data + size_t(turn % pieces_each * gridDim.x + blockIdx.x) * PIECE_ELEMENTS + threadIdx.x;
#pragma unroll
        for (unsigned i = 0; i < MOVES; i++) {
            uint4 &v = values[i];
            if (PLACE == FROM_SHARED)
                asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                             : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                             : "r"(shared_address((uint4 *)shared_data + i % 4 * MOVER_THREADS + threadIdx.x)));
            else if (PLACE == FROM_L1)
                asm volatile("ld.relaxed.cta.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                             : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                             : "l"(piece + i % 2 * MOVER_THREADS));
            else if (PLACE == FROM_L2)
                v = __ldcg(piece + i * MOVER_THREADS);
            else
                piece[i * MOVER_THREADS] = v;
        }
        for (unsigned i = 0; i < MOVES && PLACE != TO_L2; i++)
            sum += fold(values[i]);
    }
    keep(sum, out);
}

template <Place PLACE> static Load movement(const char *name, unsigned pieces_each = 1, Format format = FP32)
{
    const size_t piece_bytes = PIECE_ELEMENTS * sizeof(uint4);
    Shape shape = {gpu().sms, MOVER_THREADS, PLACE == FROM_SHARED ? piece_bytes / 2 : 0};
    return {name,
            format,
            gpu().sms * pieces_each * piece_bytes,
            1.0 * gpu().sms * piece_bytes,
            "bytes",
            [=](unsigned turns) { launch(move<PLACE>, shape, (uint4 *)gpu().arena, pieces_each, turns, gpu().out); }};
}

std::vector<Load> memory_loads()
{
    const unsigned beyond_l2 = 64;
    return {
        movement<FROM_SHARED>("shared"),
        movement<FROM_L1>("l1"),
        movement<FROM_L2>("l2_read"),
        movement<TO_L2>("l2_write"),
        movement<FROM_L2>("dram_read", beyond_l2),
        movement<FROM_L2>("dram_read_zeros", beyond_l2, ZEROS),
        movement<TO_L2>("dram_write", beyond_l2),
    };
}
