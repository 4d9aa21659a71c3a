// FP32 and FP64 arithmetic, the special function unit and the math library.
#include "rows.cuh"

FAMILY(fp32)
{
    uint32_t a = in.floats[0], b = in.floats[1], c = in.floats[2];
    float f = __uint_as_float(a), g = __uint_as_float(b), h = __uint_as_float(c);
    ROUNDED(TWO, "add", ".f32", r, AB) ROUNDED(TWO, "mul", ".f32", r, AB) ROUNDED(THREE, "fma", ".f32", r, ABC)
    ROUNDED(TWO, "sub", ".ftz.f32", r, AB) ROUNDED(TWO, "mul", ".ftz.f32", r, AB)
    ROUNDED(THREE, "fma", ".ftz.f32", r, ABC) ROUNDED(TWO, "div", ".f32", r, AB) ROUNDED(ONE, "rcp", ".f32", r, WORD_A)
    ROUNDED(ONE, "sqrt", ".f32", r, WORD_A) TWO("div.rn.ftz.f32", r, AB) ONE("sqrt.rn.ftz.f32", r, WORD_A)
    TWO("add.sat.f32", r, AB) TWO("mul.sat.f32", r, AB) THREE("fma.rn.sat.f32", r, ABC)
    TWO("min.f32", r, AB) TWO("max.f32", r, AB) TWO("min.ftz.f32", r, AB) TWO("copysign.f32", r, AB)
    ONE("abs.f32", r, WORD_A) ONE("neg.ftz.f32", r, WORD_A) ORDERED(".f32", AB) UNORDERED(".f32", AB)
    TEST_TWO("setp.lt.ftz.f32", AB) TWO("set.lt.f32.f32", r, AB) TWO("set.geu.u32.f32", r, AB)
    THREE("slct.f32.f32", r, ABC) REAL(fmaf(-fabsf(f), g, -h)) REAL(f * g * 0.5F) REAL(f * 4 * g) REAL(f + 1.5F)
    REAL(f < g ? -h : fabsf(g)) REAL(fmodf(f, g)) REAL(remainderf(f, g)) REAL(roundf(f)) REAL(ldexpf(f, int(b) >> 23))
    PTX("fma to a tiny product", "fma.rn.ftz.f32 %0, %1, %2, %3;", r, AB, "r"(a & 1)) REAL(float(__saturatef(f) * 2)) VALUE(isnan(f) + 2 * isinf(g))
#if __CUDA_ARCH__ >= 800
    TWO("min.NaN.f32", r, AB) TWO("max.NaN.f32", r, AB)
#endif
#if __CUDA_ARCH__ >= 860
    TWO("min.xorsign.abs.f32", r, AB) TWO("max.NaN.xorsign.abs.f32", r, AB)
#endif
}

FAMILY(fp64)
{
    uint64_t x = in.doubles[0], y = in.doubles[1], z = in.doubles[2];
    double f = __longlong_as_double(x), g = __longlong_as_double(y), h = __longlong_as_double(z);
    // Which of two NaNs is passed on depends on the order that the compiler gives the operands.
    y = isnan(f) && isnan(g) ? x : y;
    z = isnan(h) && (isnan(f) || isnan(g)) ? 0 : z;
    g = __longlong_as_double(y), h = __longlong_as_double(z);
    ROUNDED(TWO, "add", ".f64", l, XY) ROUNDED(TWO, "mul", ".f64", l, XY) ROUNDED(THREE, "fma", ".f64", l, XYZ)
    ROUNDED(TWO, "div", ".f64", l, XY) ROUNDED(ONE, "rcp", ".f64", l, LONG_X) ROUNDED(ONE, "sqrt", ".f64", l, LONG_X)
    TWO("min.f64", l, XY) TWO("max.f64", l, XY) ONE("abs.f64", l, LONG_X) ONE("neg.f64", l, LONG_X)
    ORDERED(".f64", XY) UNORDERED(".f64", XY)
    REAL(fma(-fabs(f), g, -h)) REAL(f * 1.5 + 0.1) REAL(fmod(f, g)) REAL(round(f))
}

FAMILY(special)
{
    uint32_t a = in.floats[0], b = in.floats[1];
    uint64_t x = in.doubles[0];
    float f = __uint_as_float(a), angle = fabsf(f) > 3.2F ? 1 / f : f;
    rows.match = NEAR_F32;
    ONE("rcp.approx.f32", r, WORD_A) ONE("rcp.approx.ftz.f32", r, WORD_A) ONE("sqrt.approx.f32", r, WORD_A)
    ONE("sqrt.approx.ftz.f32", r, WORD_A) ONE("rsqrt.approx.f32", r, WORD_A) ONE("rsqrt.approx.ftz.f32", r, WORD_A)
    ONE("ex2.approx.f32", r, WORD_A) ONE("ex2.approx.ftz.f32", r, WORD_A) TWO("div.approx.f32", r, AB) TWO("div.full.f32", r, AB)
    rows.match = NEAR_F32_OR_ZERO;
    ONE("lg2.approx.f32", r, WORD_A) ONE("lg2.approx.ftz.f32", r, WORD_A) REAL(__sinf(angle)) REAL(__cosf(angle))
    rows.match = COARSE_F32;
    ONE("tanh.approx.f32", r, WORD_A)
    rows.match = COARSE_F64;
    ONE("rcp.approx.ftz.f64", l, LONG_X) ONE("rsqrt.approx.ftz.f64", l, LONG_X)
    rows.match = NEAR_F64;
    ONE("rsqrt.approx.f64", l, LONG_X)
}

FAMILY(library)
{
    float f = __uint_as_float(in.floats[0]), g = __uint_as_float(in.floats[1]);
    double u = __longlong_as_double(in.doubles[0]), v = __longlong_as_double(in.doubles[1]);
    rows.match = NEAR_F32;
    REAL(sinf(f)) REAL(tanf(f)) REAL(expf(f)) REAL(logf(f)) REAL(powf(f, g)) REAL(atan2f(f, g)) REAL(tanhf(f))
    REAL(erff(f)) REAL(cbrtf(f)) REAL(asinf(f)) REAL(hypotf(f, g)) REAL(log1pf(f)) REAL(sinpif(f)) REAL(coshf(f))
    rows.match = NEAR_F64;
    REAL(cos(u)) REAL(exp(u)) REAL(log(u)) REAL(pow(u, v)) REAL(atan2(u, v)) REAL(erfc(u)) REAL(cbrt(u)) REAL(tanh(u))
}
