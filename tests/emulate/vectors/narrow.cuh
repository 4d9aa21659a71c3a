// Conversions, and arithmetic on FP16 and BF16.
#include "rows.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define HALF "h"(uint16_t(in.halves[0]))
#define BRAIN "h"(uint16_t(in.brains[0]))

FAMILY(convert)
{
    uint32_t a = in.floats[0], b = in.floats[1], word = in.words[0];
    uint64_t x = in.doubles[0], wide = in.longs[0];
    INTEGRAL(".s32.f32", r, WORD_A) INTEGRAL(".u32.f32", r, WORD_A) INTEGRAL(".s64.f32", l, WORD_A) INTEGRAL(".u64.f32", l, WORD_A)
    INTEGRAL(".s32.f64", r, LONG_X) INTEGRAL(".u32.f64", r, LONG_X) INTEGRAL(".s64.f64", l, LONG_X) INTEGRAL(".u64.f64", l, LONG_X)
    INTEGRAL(".f32.f32", r, WORD_A) INTEGRAL(".f64.f64", l, LONG_X) INTEGRAL(".f16.f16", h, HALF) INTEGRAL(".s32.f16", r, HALF)
    ONE("cvt.rpi.ftz.s32.f32", r, WORD_A) ONE("cvt.rmi.ftz.f32.f32", r, WORD_A) ONE("cvt.rzi.s16.f32", h, WORD_A)
    ONE("cvt.rni.u16.f32", h, WORD_A) ONE("cvt.rni.s8.f32", r, WORD_A) ONE("cvt.rzi.u8.f32", r, WORD_A) ONE("cvt.rzi.s16.f64", h, LONG_X)
    ONE("cvt.rni.u16.f16", h, HALF) ONE("cvt.rzi.s64.f16", l, HALF) ONE("cvt.sat.f32.f32", r, WORD_A)
    ROUNDED(ONE, "cvt", ".f32.s32", r, "r"(word)) ROUNDED(ONE, "cvt", ".f32.u32", r, "r"(word))
    ROUNDED(ONE, "cvt", ".f32.s64", r, "l"(wide)) ROUNDED(ONE, "cvt", ".f32.u64", r, "l"(wide))
    ROUNDED(ONE, "cvt", ".f64.s64", l, "l"(wide)) ROUNDED(ONE, "cvt", ".f64.u64", l, "l"(wide))
    ROUNDED(ONE, "cvt", ".f16.s32", h, "r"(word)) ONE("cvt.rn.f16.u64", h, "l"(wide))
    ONE("cvt.rn.f64.s32", l, "r"(word)) ONE("cvt.rn.f64.u32", l, "r"(word))
    REAL(float(int8_t(word >> 8))) REAL(float(uint8_t(word >> 24))) REAL(float(int16_t(word >> 16)))
    REAL(float(uint16_t(word))) REAL(double(int16_t(word)))
    ROUNDED(ONE, "cvt", ".f32.f64", r, LONG_X) ROUNDED(ONE, "cvt", ".f16.f32", h, WORD_A) ROUNDED(ONE, "cvt", ".f16.f64", h, LONG_X)
    ONE("cvt.f64.f32", l, WORD_A) ONE("cvt.ftz.f64.f32", l, WORD_A) ONE("cvt.rn.ftz.f32.f64", r, LONG_X)
    ONE("cvt.f32.f16", r, HALF) ONE("cvt.f64.f16", l, HALF)
#if __CUDA_ARCH__ >= 800
    TWO("cvt.rn.f16x2.f32", r, AB) TWO("cvt.rz.f16x2.f32", r, AB) TWO("cvt.rn.relu.f16x2.f32", r, AB)
    TWO("cvt.rn.bf16x2.f32", r, AB) TWO("cvt.rz.relu.bf16x2.f32", r, AB) ONE("cvt.rn.bf16.f32", h, WORD_A)
    ONE("cvt.rz.bf16.f32", h, WORD_A) ONE("cvt.rna.tf32.f32", r, WORD_A) TWO("cvt.rn.satfinite.f16x2.f32", r, AB)
#endif
#if __CUDA_ARCH__ >= 890
    TWO("cvt.rn.satfinite.e4m3x2.f32", h, AB) TWO("cvt.rn.satfinite.relu.e5m2x2.f32", h, AB)
    ONE("cvt.rn.satfinite.e4m3x2.f16x2", h, "r"(in.halves[0])) ONE("cvt.rn.f16x2.e4m3x2", r, "h"(uint16_t(word)))
    ONE("cvt.rn.f16x2.e5m2x2", r, "h"(uint16_t(word)))
#endif
#if __CUDA_ARCH__ >= 900
    ONE("cvt.rn.tf32.f32", r, WORD_A) ONE("cvt.rz.relu.tf32.f32", r, WORD_A) ONE("cvt.rm.bf16.f32", h, WORD_A)
    ONE("cvt.rn.bf16.f64", h, LONG_X) ONE("cvt.rp.bf16.s32", h, "r"(word)) ONE("cvt.rni.s32.bf16", r, BRAIN)
    ONE("cvt.rmi.bf16.bf16", h, BRAIN) ONE("cvt.f32.bf16", r, BRAIN) ONE("cvt.f64.bf16", l, BRAIN)
    ONE("cvt.rn.bf16.f16", h, HALF) ONE("cvt.rn.f16.bf16", h, BRAIN)
#endif
}

template <typename To, typename From> __device__ To same_bits(From from)
{
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

#define PAIR(...) rows.put(#__VA_ARGS__, same_bits<uint32_t>(__VA_ARGS__));
#define SINGLE(...) rows.put(#__VA_ARGS__, same_bits<uint16_t>(__VA_ARGS__));
#define TEST_PAIR(op) \
    PTX(op, "{.reg .pred p, q; " op " p|q, %1, %2; selp.b32 %0, 1, 0, p; @q add.u32 %0, %0, 2;}", r, AB)

FAMILY(fp16)
{
    uint32_t a = in.halves[0], b = in.halves[1], c = in.halves[2];
    half2 f = same_bits<half2>(a), g = same_bits<half2>(b), h = same_bits<half2>(c);
    TWO("add.f16x2", r, AB) TWO("sub.ftz.f16x2", r, AB) TWO("add.sat.f16x2", r, AB) TWO("mul.f16x2", r, AB)
    TWO("mul.ftz.sat.f16x2", r, AB) THREE("fma.rn.f16x2", r, ABC) THREE("fma.rn.ftz.f16x2", r, ABC)
    THREE("fma.rn.sat.f16x2", r, ABC) ONE("neg.f16x2", r, WORD_A) ONE("abs.f16x2", r, WORD_A)
    TWO("set.lt.f16x2.f16x2", r, AB) TWO("set.neu.u32.f16x2", r, AB) TWO("set.ge.ftz.f16x2.f16x2", r, AB)
    TEST_PAIR("setp.le.f16x2") TEST_PAIR("setp.gtu.f16x2") VALUE(__hbeq2(f, g)) VALUE(f.y < g.x)
    SINGLE(__hadd(f.y, g.x)) SINGLE(__hfma(f.x, __hneg(g.y), __habs(h.y))) PAIR(__hmul2(f, __low2half2(g)))
    PAIR(__hfma2(f, __floats2half2_rn(1.5F, -0.25F), h)) PAIR(__hadd2(__lowhigh2highlow(f), g)) REAL(__high2float(f))
    PAIR(__halves2half2(__hadd(f.x, g.y), __hmul(f.y, h.x))) PAIR(__hmax2(f, g)) PAIR(__hcmadd(f, g, h))
#if __CUDA_ARCH__ >= 800
    THREE("fma.rn.relu.f16x2", r, ABC) TWO("min.f16x2", r, AB) TWO("max.NaN.f16x2", r, AB) TWO("min.ftz.f16x2", r, AB)
#endif
#if __CUDA_ARCH__ >= 860
    TWO("max.xorsign.abs.f16x2", r, AB)
#endif
    rows.match = NEAR_F16;
    ONE("ex2.approx.f16", h, HALF) ONE("tanh.approx.f16x2", r, WORD_A) PAIR(__h2div(f, g)) PAIR(h2sqrt(f)) PAIR(h2exp(f))
    PAIR(h2log(f)) PAIR(h2rcp(f))
}

FAMILY(bf16)
{
    uint32_t a = in.brains[0], b = in.brains[1], c = in.brains[2];
    nv_bfloat162 f = same_bits<nv_bfloat162>(a), g = same_bits<nv_bfloat162>(b);
    PAIR(__hadd2(f, g)) PAIR(__hmul2(f, g)) SINGLE(__hsub(f.y, g.x)) VALUE(f.x < g.y) PAIR(__hgt2(f, g))
#if __CUDA_ARCH__ >= 800
    THREE("fma.rn.bf16x2", r, ABC) THREE("fma.rn.relu.bf16x2", r, ABC) TWO("min.bf16x2", r, AB)
    TWO("max.NaN.bf16x2", r, AB) ONE("neg.bf16x2", r, WORD_A) ONE("abs.bf16x2", r, WORD_A)
    PAIR(__hfma2(f, __floats2bfloat162_rn(1.5F, -0.25F), g))
#endif
#if __CUDA_ARCH__ >= 900
    TEST_PAIR("setp.ltu.bf16x2") TWO("set.eq.u32.bf16x2", r, AB)
    rows.match = NEAR_BF16;
    ONE("ex2.approx.ftz.bf16x2", r, WORD_A) ONE("tanh.approx.bf16x2", r, WORD_A)
#endif
}
