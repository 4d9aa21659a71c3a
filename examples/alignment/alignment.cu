// Smith-Waterman scores of DNA reads, with affine gaps. A warp sweeps a wavefront over each pair's table: a lane owns
// some rows, works one column behind the lane above it, and gets that lane's last row by a shuffle.
#include "../lesson.cuh"

#ifndef ROWS
#define ROWS 2 // of each lane
#endif

constexpr int PAIRS = 2048, LENGTH = 32 * ROWS, BLOCK = 128;
constexpr int MATCH = 2, MISMATCH = -3, GAP_OPEN = -5, GAP_EXTEND = -2;

struct Pair {
    uint8_t query[LENGTH], subject[LENGTH];
};

// nvcc turns integer max() into DPX by itself, so the version without uses floats, as aligners for older GPUs do.
struct Floats {
    using Score = float;
    static constexpr int WIDTH = 1;
    __device__ static float splat(int value) { return value; }
    __device__ static int letters(const uint8_t *first) { return *first; }
    __device__ static float substitution(int a, int b) { return a == b ? MATCH : MISMATCH; }
    __device__ static float add(float a, float b) { return a + b; }
    __device__ static float max(float a, float b) { return fmaxf(a, b); }
    __device__ static float add_max(float a, float b, float c) { return fmaxf(a + b, c); }
    __device__ static float max3_relu(float a, float b, float c) { return fmaxf(fmaxf(a, b), fmaxf(c, 0)); }
};

struct Dpx {
    using Score = int;
    static constexpr int WIDTH = 1;
    __device__ static int splat(int value) { return value; }
    __device__ static int letters(const uint8_t *first) { return *first; }
    __device__ static int substitution(int a, int b) { return a == b ? MATCH : MISMATCH; }
    __device__ static int add(int a, int b) { return a + b; }
    __device__ static int max(int a, int b) { return ::max(a, b); }
    __device__ static int add_max(int a, int b, int c) { return __viaddmax_s32(a, b, c); }
    __device__ static int max3_relu(int a, int b, int c) { return __vimax3_s32_relu(a, b, c); }
};

// The scores of two pairs in a register's halves.
struct DpxHalves : Dpx {
    static constexpr int WIDTH = 2;
    __device__ static int splat(int value) { return (value & 0xffff) * 0x10001u; }
    __device__ static int letters(const uint8_t *first) { return first[0] | first[sizeof(Pair)] << 16; }
    __device__ static int add(int a, int b) { return __vadd2(a, b); }
    __device__ static int max(int a, int b) { return __vmaxs2(a, b); }
    __device__ static int add_max(int a, int b, int c) { return __viaddmax_s16x2(a, b, c); }
    __device__ static int max3_relu(int a, int b, int c) { return __vimax3_s16x2_relu(a, b, c); }

    // Letters are multiples of 8. Equal ones leave a half at -1, others at -9 or less, which is lifted to MISMATCH.
    __device__ static int substitution(int a, int b) { return add_max(~(a ^ b), splat(MATCH + 1), splat(MISMATCH)); }
};

template <typename Math> __device__ void align(int *scores, const Pair *pairs)
{
    int lane = threadIdx.x % 32, first_pair = thread_index() / 32 * Math::WIDTH;
    const Pair &pair = pairs[first_pair];
    using Score = typename Math::Score;
    int query[ROWS];
    Score left[ROWS] = {}, left_gap[ROWS] = {}, corner = 0, down_gap = 0, best = 0;
    for (int row = 0; row < ROWS; row++)
        query[row] = Math::letters(&pair.query[lane * ROWS + row]);
    for (int column = -lane; column < LENGTH + 31 - lane; column++) {
        Score up = __shfl_up_sync(0xffffffff, left[ROWS - 1], 1), up_gap = __shfl_up_sync(0xffffffff, down_gap, 1);
        if (column < 0 || column >= LENGTH)
            continue;
        if (lane == 0)
            up = up_gap = 0;
        int letter = Math::letters(&pair.subject[column]);
        Score diagonal = corner;
        corner = up;
        for (int row = 0; row < ROWS; row++) {
            up_gap = Math::add_max(up, Math::splat(GAP_OPEN), Math::add(up_gap, Math::splat(GAP_EXTEND)));
            left_gap[row] =
                Math::add_max(left[row], Math::splat(GAP_OPEN), Math::add(left_gap[row], Math::splat(GAP_EXTEND)));
            up = Math::max3_relu(Math::add(diagonal, Math::substitution(query[row], letter)), up_gap, left_gap[row]);
            diagonal = left[row];
            left[row] = up;
            best = Math::max(up, best);
        }
        down_gap = up_gap;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        best = Math::max(__shfl_xor_sync(0xffffffff, best, distance), best);
    if (lane < Math::WIDTH)
        scores[first_pair + lane] = int(best) >> 16 * lane & 0xffff;
}

__global__ void no_dpx(int *scores, const Pair *pairs) { align<Floats>(scores, pairs); }
__global__ void dpx(int *scores, const Pair *pairs) { align<Dpx>(scores, pairs); }
__global__ void dpx_halves(int *scores, const Pair *pairs) { align<DpxHalves>(scores, pairs); }

static int align_on_cpu(const Pair &pair)
{
    int above[LENGTH] = {}, above_gap[LENGTH] = {}, best = 0;
    for (uint8_t letter : pair.query) {
        for (int column = 0, diagonal = 0, left = 0, left_gap = 0; column < LENGTH; column++) {
            above_gap[column] = std::max(above[column] + GAP_OPEN, above_gap[column] + GAP_EXTEND);
            left_gap = std::max(left + GAP_OPEN, left_gap + GAP_EXTEND);
            left = diagonal + (letter == pair.subject[column] ? MATCH : MISMATCH);
            left = std::max(std::max(left, 0), std::max(left_gap, above_gap[column]));
            diagonal = above[column];
            above[column] = left;
            best = std::max(best, left);
        }
    }
    return best;
}

int main()
{
    Random random;
    std::vector<Pair> reads(PAIRS);
    std::vector<int> expected;
    for (Pair &pair : reads) {
        for (uint8_t &letter : pair.query)
            letter = 8 * random.below(4);
        for (int i = 0, from = 0; i < LENGTH; i++, from += 1 + (random.below(20) == 0)) // deletions and substitutions
            pair.subject[i] = random.below(10) ? pair.query[from % LENGTH] : 8 * random.below(4);
        expected.push_back(align_on_cpu(pair));
    }
    DeviceArray<Pair> pairs(reads);
    DeviceArray<int> scores(PAIRS);
    auto run = [&](const char *name, auto kernel, int width) {
        scores.clear();
        kernel<<<PAIRS / width * 32 / BLOCK, BLOCK>>>(scores, pairs);
        verify(name, scores.download(), expected);
    };
    run("no_dpx", no_dpx, Floats::WIDTH);
    run("dpx", dpx, Dpx::WIDTH);
    run("dpx_halves", dpx_halves, DpxHalves::WIDTH);
}
