// Which side of a branch runs first, and where lanes meet again. Each line lists the groups of lanes that passed the
// marks of one kernel, in the order of the clock.
#include <cstdio>
#include <map>

constexpr int LANES = 32, MAX_MARKS = 64;

struct Mark {
    long long time;
    unsigned place, lanes;
};

struct Log {
    Mark marks[LANES][MAX_MARKS];
    unsigned word;
};

#define MARK(place) *next++ = {clock64(), place, __activemask()}
#define KERNEL(name) __global__ void name(Log *log, unsigned chosen)
#define START                             \
    Mark *next = log->marks[threadIdx.x]; \
    bool is_chosen = chosen >> threadIdx.x & 1

// Too long for the compiler to predicate.
__device__ __forceinline__ void work(Log *log, unsigned factor)
{
    unsigned value = threadIdx.x;
    for (int i = 0; i < 12; i++)
        value = (value ^ value >> factor) * (2 * factor + 1);
    log->word = value;
}

KERNEL(two_sides)
{
    START;
    if (is_chosen) {
        MARK(1);
        work(log, 3);
    } else {
        work(log, 5);
        MARK(2);
    }
    MARK(3);
}

KERNEL(early_return)
{
    START;
    if (is_chosen) {
        MARK(1);
        work(log, 3);
        return;
    }
    if (threadIdx.x % 3 == 0) {
        work(log, 7);
        MARK(2);
        MARK(4);
        return;
    }
    work(log, 5);
    MARK(3);
    MARK(5);
    MARK(6);
}

KERNEL(nested)
{
    START;
    if (is_chosen) {
        work(log, 3);
        if (threadIdx.x % 3) {
            MARK(1);
            work(log, 9);
        } else {
            work(log, 11);
            MARK(2);
        }
        MARK(3);
    } else {
        work(log, 5);
        MARK(4);
    }
    MARK(5);
}

KERNEL(jump_table)
{
    START;
    switch ((threadIdx.x * 5 + 3 * is_chosen) % 7) {
#define WAY(n)            \
    case n:               \
        work(log, n + 2); \
        MARK(n);          \
        work(log, n + 9); \
        break;
        WAY(0) WAY(1) WAY(2) WAY(3) WAY(4) WAY(5) WAY(6)
    }
    MARK(9);
}

KERNEL(uneven_loop)
{
    START;
#pragma unroll 1
    for (unsigned turn = 0; turn <= threadIdx.x % 3 + is_chosen; turn++)
        MARK(1);
    MARK(2);
}

// The compiler makes a loop with a volatile load yield.
KERNEL(yielding_loop)
{
    START;
#pragma unroll 1
    for (unsigned turn = 0; turn <= threadIdx.x % 2 + 5 * is_chosen + *(volatile unsigned *)&log->word; turn++)
        MARK(1);
    MARK(2);
}

KERNEL(yielding_sides)
{
    START;
    if (is_chosen) {
#pragma unroll 1
        for (unsigned turn = 0; turn < 4 + *(volatile unsigned *)&log->word; turn++)
            MARK(1);
    } else {
#pragma unroll 1
        for (unsigned turn = 0; turn < 3 + atomicAdd(&log->word, 0); turn++)
            MARK(2);
    }
    MARK(3);
}

KERNEL(spin_lock)
{
    START;
    if (is_chosen && threadIdx.x < 6) {
        while (atomicCAS(&log->word, 0, 1))
            ;
        MARK(1);
        atomicExch(&log->word, 0);
    }
    MARK(2);
}

int main()
{
#define NAMED(kernel)   \
    {                   \
#kernel, kernel \
    }
    const std::pair<const char *, void (*)(Log *, unsigned)> kernels[] = {
        NAMED(two_sides),   NAMED(early_return),  NAMED(nested),         NAMED(jump_table),
        NAMED(uneven_loop), NAMED(yielding_loop), NAMED(yielding_sides), NAMED(spin_lock)};
    static Log log;
    Log *device_log;
    cudaMalloc(&device_log, sizeof log);
    for (const auto &[name, kernel] : kernels) {
        for (unsigned chosen : {0x1U, 0xfffffffeU, 0x80000000U, 0x7fffffffU, 0xffffU, 0xffff0000U, 0xaaaaaaaaU}) {
            cudaMemset(device_log, 0, sizeof log);
            kernel<<<1, LANES>>>(device_log, chosen);
            cudaMemcpy(&log, device_log, sizeof log, cudaMemcpyDeviceToHost);
            std::map<long long, Mark> in_order;
            for (const auto &lane : log.marks)
                for (const Mark &mark : lane)
                    if (mark.lanes)
                        in_order[mark.time] = mark;
            printf("%s %08x:", name, chosen);
            for (const auto &[time, mark] : in_order)
                printf(" %u:%x", mark.place, mark.lanes);
            printf("\n");
        }
    }
    return cudaGetLastError() != cudaSuccess;
}
