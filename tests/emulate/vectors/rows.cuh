// What a family of test vectors is written with. Every thread gets one set of inputs, and each row is one operation's
// results for all threads.
#ifndef TESTS_EMULATE_VECTORS_ROWS_CUH
#define TESTS_EMULATE_VECTORS_ROWS_CUH

#include <cstdint>

constexpr unsigned THREADS = 1024, BLOCK_THREADS = 128, MAX_ROWS = 512, NAME_BYTES = 96, FULL_WARP = 0xffffffffU;

// Bit patterns: pairs of edge cases first, then random ones.
struct Inputs {
    uint64_t longs[3], doubles[3];
    uint32_t words[3], floats[3], halves[3], brains[3];
};

// How a row is compared. The bounds are in main.cu.
enum Match { EXACT, NEAR_F32, NEAR_F32_OR_ZERO, COARSE_F32, NEAR_F64, COARSE_F64, NEAR_F16, NEAR_BF16 };

struct Table {
    uint64_t values[MAX_ROWS][THREADS];
    const char *name_addresses[MAX_ROWS];
    char names[MAX_ROWS][NAME_BYTES];
    Match matches[MAX_ROWS];
    unsigned row_count;
};

__device__ inline unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct Rows {
    Table *table;
    Match match = EXACT;
    unsigned count = 0;

    __device__ ~Rows() { table->row_count = count; }

    __device__ void put(const char *name, uint64_t value)
    {
        table->name_addresses[count] = name;
        table->matches[count] = match;
        table->values[count++][thread_index()] = value;
    }
    __device__ void put_real(const char *name, float value) { put(name, __float_as_uint(value)); }
    __device__ void put_real(const char *name, double value) { put(name, __double_as_longlong(value)); }
};

// Named after the constraints of inline PTX.
using bits_h = uint16_t;
using bits_r = uint32_t;
using bits_l = uint64_t;

// Operands, for families that call their inputs a, b and c, or x, y and z.
#define WORD_A "r"(a)
#define AB "r"(a), "r"(b)
#define ABC "r"(a), "r"(b), "r"(c)
#define LONG_X "l"(x)
#define XY "l"(x), "l"(y)
#define XYZ "l"(x), "l"(y), "l"(z)

#define PTX(name, text, size, ...)                            \
    {                                                         \
        bits_##size result;                                   \
        asm volatile(text : "=" #size(result) : __VA_ARGS__); \
        rows.put(name, result);                               \
    }
#define ONE(op, size, ...) PTX(op, op " %0, %1;", size, __VA_ARGS__)
#define TWO(op, size, ...) PTX(op, op " %0, %1, %2;", size, __VA_ARGS__)
#define THREE(op, size, ...) PTX(op, op " %0, %1, %2, %3;", size, __VA_ARGS__)
#define TEST_TWO(op, ...) PTX(op, "{.reg .pred p; " op " p, %1, %2; selp.b32 %0, 1, 0, p;}", r, __VA_ARGS__)
#define VALUE(...) rows.put(#__VA_ARGS__, (__VA_ARGS__));
#define REAL(...) rows.put_real(#__VA_ARGS__, (__VA_ARGS__));

#define ROUNDED(FORM, op, rest, ...)                                        \
    FORM(op ".rn" rest, __VA_ARGS__) FORM(op ".rz" rest, __VA_ARGS__)       \
    FORM(op ".rm" rest, __VA_ARGS__) FORM(op ".rp" rest, __VA_ARGS__)
#define INTEGRAL(rest, ...)                                                 \
    ONE("cvt.rni" rest, __VA_ARGS__) ONE("cvt.rzi" rest, __VA_ARGS__)       \
    ONE("cvt.rmi" rest, __VA_ARGS__) ONE("cvt.rpi" rest, __VA_ARGS__)
#define ORDERED(type, ...)                                                        \
    TEST_TWO("setp.lt" type, __VA_ARGS__) TEST_TWO("setp.le" type, __VA_ARGS__)   \
    TEST_TWO("setp.gt" type, __VA_ARGS__) TEST_TWO("setp.ge" type, __VA_ARGS__)   \
    TEST_TWO("setp.eq" type, __VA_ARGS__) TEST_TWO("setp.ne" type, __VA_ARGS__)
#define UNORDERED(type, ...)                                                      \
    TEST_TWO("setp.ltu" type, __VA_ARGS__) TEST_TWO("setp.geu" type, __VA_ARGS__) \
    TEST_TWO("setp.equ" type, __VA_ARGS__) TEST_TWO("setp.neu" type, __VA_ARGS__) \
    TEST_TWO("setp.num" type, __VA_ARGS__) TEST_TWO("setp.nan" type, __VA_ARGS__)

// `FAMILY(name) { ... }` sees `rows` and this thread's inputs, `in`.
#define FAMILY(name)                                                 \
    __device__ __forceinline__ void name##_rows(Rows &, Inputs);     \
    __global__ void name##_family(Table *table, const Inputs *all)   \
    {                                                                \
        Rows rows{table};                                            \
        name##_rows(rows, all[thread_index()]);                      \
    }                                                                \
    __device__ __forceinline__ void name##_rows(Rows &rows, Inputs in)

#endif
