// What lanes and warps do together, and atomics.
#include "rows.cuh"

#define SHUFFLE(mode)                                                                                             \
    PTX("shfl." mode, "{.reg .pred p; shfl.sync." mode ".b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0;}", r, ABC)
#define REDUCE(op) PTX("redux." op, "redux.sync." op " %0, %1, -1;", r, WORD_A)
#define REGISTER(name) PTX(name, "mov.u32 %0, %%" name ";", r, WORD_A)

FAMILY(warp)
{
    uint32_t a = in.words[0], b = in.words[1], c = in.words[2], lane = threadIdx.x % 32;
    uint32_t quarter = 0xffU << (lane & 24);
    int same = 0;
    SHUFFLE("idx") SHUFFLE("up") SHUFFLE("down") SHUFFLE("bfly")
    VALUE(__shfl_up_sync(FULL_WARP, a, 3, 8)) VALUE(__shfl_xor_sync(quarter, a, 5)) VALUE(__ballot_sync(quarter, a & 1))
    VALUE(__ballot_sync(FULL_WARP, a < b)) VALUE(__any_sync(FULL_WARP, b == 1)) VALUE(__all_sync(FULL_WARP, b < 64))
    VALUE(__uni_sync(FULL_WARP, b & 1)) VALUE(__all_sync(quarter, b & 1)) VALUE(__match_any_sync(FULL_WARP, a & 7))
    VALUE(__match_any_sync(FULL_WARP, in.longs[1])) VALUE(__match_all_sync(FULL_WARP, b, &same)) VALUE(same)
    VALUE(__syncthreads_count(a & 1)) VALUE(__syncthreads_and(b != 1)) VALUE(__syncthreads_or(b == 1))
    REGISTER("laneid") REGISTER("lanemask_lt") REGISTER("lanemask_le") REGISTER("lanemask_gt") REGISTER("lanemask_ge")
    REGISTER("lanemask_eq") REGISTER("dynamic_smem_size")
    uint32_t odd = __ballot_sync(FULL_WARP, a & 1), got = 0;
    if (a & 1)
        got = __shfl_sync(odd, b, __ffs(odd) - 1) + __ballot_sync(odd, c & 1);
    rows.put("collectives of some lanes", got);
    if (lane < 11)
        got = __shfl_sync(FULL_WARP, a * 3, 20);
    else
        got = __shfl_sync(FULL_WARP, b + 1, 2) ^ c;
    rows.put("a shuffle from two branches", got);
#if __CUDA_ARCH__ >= 900
    PTX("elect", "{.reg .pred p; elect.sync %0|p, %1; @p add.u32 %0, %0, 100;}", r, "r"(quarter))
#endif
#if __CUDA_ARCH__ >= 800
    __shared__ uint64_t barriers[BLOCK_THREADS];
    PTX("mbarrier", "{.reg .b64 state; .reg .pred p; mbarrier.init.shared.b64 [%1], %2;"
        "mbarrier.arrive_drop.shared.b64 state, [%1]; mbarrier.arrive.noComplete.shared.b64 state, [%1], 2;"
        "mbarrier.pending_count.b64 %0, state; mbarrier.arrive.shared.b64 state, [%1];"
        "mbarrier.test_wait.shared.b64 p, [%1], state; @p add.u32 %0, %0, 100;"
        "mbarrier.arrive.shared.b64 state, [%1]; mbarrier.arrive.shared.b64 state, [%1];"
        "mbarrier.arrive.shared.b64 state, [%1]; mbarrier.test_wait.shared.b64 p, [%1], state; @p add.u32 %0, %0, 200;}",
        r, "r"(uint32_t(__cvta_generic_to_shared(&barriers[threadIdx.x]))), "r"(4 + a % 5))
    REDUCE("add.s32") REDUCE("min.s32") REDUCE("max.s32") REDUCE("min.u32") REDUCE("max.u32")
    REDUCE("and.b32") REDUCE("or.b32") REDUCE("xor.b32") VALUE(__reduce_add_sync(quarter, a))
#endif
}

// Each thread has a cell of its own, so no order of lanes matters. The row mixes what was there with what is left.
#define ATOMIC_IN(space, cell, address, op, size, first, text, ...)                                    \
    {                                                                                                  \
        bits_##size old;                                                                               \
        *(volatile uint64_t *)(cell) = first;                                                          \
        asm volatile("atom" space op " %0, [%1], " text ";" : "=" #size(old) : address, __VA_ARGS__ : "memory"); \
        rows.put("atom" space op, *(volatile uint64_t *)(cell) + 3 * uint64_t(old));                   \
    }
#define GLOBAL_ATOMIC(...) ATOMIC_IN(".global", global, "l"(__cvta_generic_to_global(global)), __VA_ARGS__)
#define ATOMIC(...)                                                                                    \
    GLOBAL_ATOMIC(__VA_ARGS__)                                                                         \
    ATOMIC_IN(".shared", shared, "r"(uint32_t(__cvta_generic_to_shared(shared))), __VA_ARGS__)         \
    ATOMIC_IN("", either, "l"(either), __VA_ARGS__)

FAMILY(atomic)
{
    __shared__ uint64_t cells[BLOCK_THREADS];
    uint64_t *shared = &cells[threadIdx.x], *global = &rows.table->values[MAX_ROWS - 1][thread_index()];
    uint32_t a = in.words[0], b = in.words[1], c = in.words[2];
    uint64_t x = in.longs[0], y = in.longs[1], *either = c & 1 ? shared : global;
    uint64_t addend = isnan(__longlong_as_double(in.doubles[0])) ? 0 : in.doubles[1];
    ATOMIC(".add.u32", r, a, "%2", "r"(b)) ATOMIC(".min.s32", r, a, "%2", "r"(b)) ATOMIC(".max.u32", r, a, "%2", "r"(b))
    ATOMIC(".inc.u32", r, a, "%2", "r"(b)) ATOMIC(".dec.u32", r, a, "%2", "r"(b)) ATOMIC(".and.b32", r, a, "%2", "r"(b))
    ATOMIC(".or.b32", r, a, "%2", "r"(b)) ATOMIC(".xor.b64", l, x, "%2", "l"(y)) ATOMIC(".exch.b32", r, a, "%2", "r"(b))
    ATOMIC(".cas.b32", r, a, "%2, %3", "r"(b), "r"(c)) ATOMIC(".cas.b64", l, x, "%2, %3", "l"(y), "l"(in.longs[2]))
    ATOMIC(".cas.b16", h, a, "%2, %3", "h"(uint16_t(b)), "h"(uint16_t(c)))
    ATOMIC(".add.u64", l, x, "%2", "l"(y)) ATOMIC(".min.s64", l, x, "%2", "l"(y)) ATOMIC(".max.u64", l, x, "%2", "l"(y))
    ATOMIC(".exch.b64", l, x, "%2", "l"(y)) ATOMIC(".add.f32", r, in.floats[0], "%2", "r"(in.floats[1]))
    ATOMIC(".add.f64", l, in.doubles[0], "%2", "l"(addend))
    ATOMIC(".add.noftz.f16x2", r, in.halves[0], "%2", "r"(in.halves[1]))
    ATOMIC(".add.noftz.f16", h, in.halves[0], "%2", "h"(uint16_t(in.halves[1])))
#if __CUDA_ARCH__ >= 900
    ATOMIC(".add.noftz.bf16x2", r, in.brains[0], "%2", "r"(in.brains[1]))
    __shared__ ulonglong2 quads[BLOCK_THREADS];
    quads[threadIdx.x] = {x, a};
    ulonglong2 old = atomicCAS(&quads[threadIdx.x], ulonglong2{y, a & ~(c & 1)}, ulonglong2{b, c});
    rows.put("atomicCAS of 128 bits", old.x + 3 * old.y + 5 * quads[threadIdx.x].x + 7 * quads[threadIdx.x].y);
    *global = in.floats[0] | uint64_t(in.floats[1]) << 32;
    atomicAdd((float2 *)global, make_float2(__uint_as_float(in.floats[2]), 1));
    rows.put("atomicAdd float2", *(volatile uint64_t *)global);
#endif
}
