// Integer arithmetic, bit fields, packed integers and DPX.
#include "rows.cuh"

FAMILY(integer)
{
    uint32_t a = in.words[0], b = in.words[1], c = in.words[2], divisor = b ? b : 7;
    VALUE(a + b + c) VALUE(a - b - c) VALUE(a * b + c) VALUE(c - a * b) VALUE(a * 8 + b) VALUE((a >> 5) + b)
    VALUE(uint32_t(int(a) >> 5) + b) VALUE(a & b | ~c) VALUE(a ^ b ^ c) VALUE((a & b) != 0) VALUE(a < b ? c : 5)
    VALUE(a / divisor) VALUE(a % divisor) VALUE(a / 7) VALUE(uint32_t(int(a) / 7)) VALUE(uint32_t(int(a) % 10))
    VALUE((a < b) + 2 * (b < c) + 4 * (a == c)) VALUE(a < b ^ b < c ^ a > 77) VALUE(a < b || b < c && a > 77)
    TWO("div.s32", r, WORD_A, "r"(divisor)) TWO("rem.s32", r, WORD_A, "r"(divisor))
    TWO("mul.hi.u32", r, AB) TWO("mul.hi.s32", r, AB) THREE("mad.hi.u32", r, ABC) THREE("mad.hi.s32", r, ABC)
    THREE("mad.hi.sat.s32", r, ABC) TWO("add.sat.s32", r, AB) TWO("sub.sat.s32", r, AB)
    TWO("mul24.lo.s32", r, AB) TWO("mul24.hi.u32", r, AB) THREE("sad.u32", r, ABC) THREE("sad.s32", r, ABC)
    TWO("min.u32", r, AB) TWO("min.s32", r, AB) TWO("max.u32", r, AB) TWO("max.s32", r, AB)
    ONE("abs.s32", r, WORD_A) ONE("neg.s32", r, WORD_A) ONE("popc.b32", r, WORD_A) ONE("clz.b32", r, WORD_A) ONE("brev.b32", r, WORD_A)
    ONE("bfind.u32", r, WORD_A) ONE("bfind.s32", r, WORD_A) ONE("bfind.shiftamt.u32", r, WORD_A) ONE("bfind.shiftamt.s32", r, WORD_A)
    TWO("shl.b32", r, AB) TWO("shr.u32", r, AB) TWO("shr.s32", r, AB)
    THREE("shf.l.wrap.b32", r, ABC) THREE("shf.r.wrap.b32", r, ABC)
    THREE("shf.l.clamp.b32", r, ABC) THREE("shf.r.clamp.b32", r, ABC)
    THREE("bfe.u32", r, WORD_A, "r"(b & 63), "r"(c & 63)) THREE("bfe.s32", r, WORD_A, "r"(b & 63), "r"(c & 63))
    PTX("bfi.b32", "bfi.b32 %0, %1, %2, %3, %4;", r, AB, "r"(c & 63), "r"(c >> 8 & 63))
    TWO("bmsk.clamp.b32", r, AB) TWO("bmsk.wrap.b32", r, AB)
    TWO("szext.clamp.s32", r, AB) TWO("szext.wrap.s32", r, AB) TWO("szext.clamp.u32", r, AB)
    THREE("prmt.b32", r, ABC) THREE("prmt.b32.f4e", r, ABC) THREE("prmt.b32.b4e", r, ABC)
    THREE("prmt.b32.rc8", r, ABC) THREE("prmt.b32.ecl", r, ABC) THREE("prmt.b32.ecr", r, ABC)
    THREE("prmt.b32.rc16", r, ABC) VALUE(__fns(a, b & 31, int(c % 7) - 3)) VALUE(__ffs(a))
    THREE("dp4a.u32.u32", r, ABC) THREE("dp4a.s32.s32", r, ABC) THREE("dp4a.u32.s32", r, ABC)
    THREE("dp2a.lo.s32.s32", r, ABC) THREE("dp2a.hi.u32.u32", r, ABC) THREE("dp2a.hi.s32.u32", r, ABC)
    ORDERED(".s32", AB) ORDERED(".u32", AB)
    ONE("cvt.sat.s8.s32", r, WORD_A) ONE("cvt.sat.u8.s32", r, WORD_A) ONE("cvt.sat.s16.s32", r, WORD_A) ONE("cvt.sat.u16.u32", r, WORD_A)
    ONE("cvt.sat.u32.s32", r, WORD_A) ONE("cvt.s32.s8", r, WORD_A) ONE("cvt.s32.s16", r, WORD_A)
    TWO("cvt.pack.sat.s16.s32", r, AB) TWO("cvt.pack.sat.u16.s32", r, AB)
    THREE("cvt.pack.sat.s8.s32.b32", r, ABC) THREE("cvt.pack.sat.u8.s32.b32", r, ABC)
    THREE("cvt.pack.sat.s4.s32.b32", r, ABC) THREE("cvt.pack.sat.u2.s32.b32", r, ABC)
}

FAMILY(wide)
{
    uint32_t a = in.words[0], b = in.words[1];
    uint64_t x = in.longs[0], y = in.longs[1], z = in.longs[2], divisor = y ? y : 7;
    VALUE(x + y) VALUE(x - y) VALUE(x + y + z) VALUE(x - y - z) VALUE(x * y + z) VALUE(z - x * y) VALUE(x * 16 + y)
    VALUE(x + 4 * int64_t(int(a))) VALUE(x - uint64_t(a) * b) VALUE(x / divisor) VALUE(x % divisor) VALUE(x / 1000)
    TWO("div.s64", l, LONG_X, "l"(divisor)) TWO("rem.s64", l, LONG_X, "l"(divisor))
    THREE("mad.wide.u32", l, AB, LONG_X) THREE("mad.wide.s32", l, AB, LONG_X) TWO("mul.hi.u64", l, XY) TWO("mul.hi.s64", l, XY)
    THREE("mad.hi.u64", l, XYZ) TWO("min.s64", l, XY) TWO("max.u64", l, XY) ONE("abs.s64", l, LONG_X)
    ONE("popc.b64", r, LONG_X) ONE("clz.b64", r, LONG_X) ONE("brev.b64", l, LONG_X) ONE("bfind.s64", r, LONG_X)
    TWO("shl.b64", l, LONG_X, "r"(b)) TWO("shr.u64", l, LONG_X, "r"(b)) TWO("shr.s64", l, LONG_X, "r"(b))
    VALUE(x << (a & 63)) VALUE(x >> (a & 63)) VALUE(int64_t(x) >> (a & 63)) VALUE(x << 7 | x >> 57)
    ORDERED(".s64", XY) ORDERED(".u64", XY)
    VALUE(uint64_t(((__uint128_t(x) << 64 | y) * (__uint128_t(z) << 64 | x) + y) >> 64))
    VALUE(uint64_t(((__uint128_t(x) << 64 | y) - (__uint128_t(z) << 64 | x)) >> 64))
    PTX("madc", "{.reg .b32 t; mad.lo.cc.u32 t, %1, %2, %2; madc.hi.cc.u32 t, %1, %2, t; addc.u32 %0, t, 0;}", r, AB)
}

// What is the same for a whole warp goes to the uniform data path.
FAMILY(uniform)
{
    uint32_t a = blockIdx.x * 0x9e3779b1U, b = a >> 7 ^ gridDim.x, c = a * b + blockDim.x;
    uint64_t x = uint64_t(a) * c, y = x * blockIdx.x + b;
    uint32_t mine = in.words[0];
#define UNIFORM(...) rows.put(#__VA_ARGS__, mine ^ (__VA_ARGS__));
    UNIFORM(a + b - c) UNIFORM(a < b ? c : a & ~b) UNIFORM(a << b % 32) UNIFORM(int(a) >> c % 32) UNIFORM(__popc(a))
    UNIFORM(__clz(b)) UNIFORM(__brev(c)) UNIFORM(__byte_perm(a, b, 0x5172)) UNIFORM(int16_t(c)) UNIFORM(x + y + a)
    UNIFORM(x - y) UNIFORM(x < y && b > c ? x : y) UNIFORM(x >> b % 64) UNIFORM(x * 8 + y) UNIFORM(a / (b | 1))
    // More conditions than there are predicates, so that they are packed into a register.
    bool holds[12];
    for (int i = 0; i < 12; i++)
        holds[i] = mine * (2 * i + 1) < in.words[1];
#pragma unroll 1
    for (unsigned turn = 0; turn < gridDim.x; turn++)
        for (int i = 0; i < 12; i++)
            if (holds[i])
                asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(mine) : "r"(i + 1));
    rows.put("many predicates", mine);
}

FAMILY(packed)
{
    uint32_t a = in.words[0], b = in.words[1], c = in.words[2];
    bool high = false, low = false;
    TWO("vadd.s32.u32.s32.sat", r, AB) THREE("vmad.s32.s32.u32.shr7", r, ABC) TWO("vshl.u32.u32.u32.clamp", r, AB)
    THREE("vabsdiff.s32.s32.s32.max", r, ABC) THREE("vabsdiff4.u32.u32.u32", r, ABC) THREE("vmin2.s32.u32.s32", r, ABC)
    VALUE(__vadd2(a, b)) VALUE(__vadd4(a, b)) VALUE(__vsub2(a, b)) VALUE(__vaddss2(a, b)) VALUE(__vsubus4(a, b))
    VALUE(__vabsdiffu4(a, b)) VALUE(__vabsdiffs4(a, b)) VALUE(__vabsdiffu2(a, b)) VALUE(__vabsdiffs2(a, b))
    VALUE(__vsadu4(a, b)) VALUE(__vsads4(a, b)) VALUE(__vsadu2(a, b)) VALUE(__vavgu4(a, b)) VALUE(__vcmpgts4(a, b))
    VALUE(__vmaxs2(a, b)) VALUE(__vminu2(a, b)) VALUE(__vmaxu4(a, b)) VALUE(__vneg2(a)) VALUE(__vabs2(a))
    VALUE(__vimax3_s32(a, b, c)) VALUE(__vimin3_u32(a, b, c)) VALUE(__vimax3_s16x2(a, b, c))
    VALUE(__vimin3_u16x2(a, b, c)) VALUE(__vimax_s32_relu(a, b)) VALUE(__vimin_s16x2_relu(a, b))
    VALUE(__vimax3_s32_relu(a, b, c)) VALUE(__vimin3_s16x2_relu(a, b, c))
    VALUE(__viaddmax_s32(a, b, c)) VALUE(__viaddmin_u32(a, b, c)) VALUE(__viaddmax_s16x2(a, b, c))
    VALUE(__viaddmin_u16x2(a, b, c)) VALUE(__viaddmax_s32_relu(a, b, c)) VALUE(__viaddmin_s16x2_relu(a, b, c))
    VALUE(__viaddmax_s32(a, -b, c)) VALUE(__vibmax_s32(a, b, &low)) rows.put("vibmax_s32 predicate", low);
    VALUE(__vibmin_u32(a, b, &low)) rows.put("vibmin_u32 predicate", low);
    VALUE(__vibmax_s16x2(a, b, &high, &low)) rows.put("vibmax_s16x2 predicates", 2 * high + low);
    VALUE(__vibmin_u16x2(a, b, &high, &low)) rows.put("vibmin_u16x2 predicates", 2 * high + low);
}
