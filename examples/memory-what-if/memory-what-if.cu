// Two kernels that read much and compute little. Each runs twice, so the second run shows what L2 could keep.
#include "../lesson.cuh"

#include <numeric>

constexpr int HEADS = 128, KEYS = 128, HEAD_SIZE = 64; // 8 MiB of keys and values
constexpr int ROWS = 65536, PER_ROW = 32;              // 16 MiB of matrix
constexpr int BLOCK = 256, WARPS = BLOCK / 32;

// One new token's attention: a block for each head, a warp for each key in turn, two dimensions in a lane.
// The scores are small, so the softmax needs no running maximum.
__global__ void attention(float *out, const float *queries, const float *keys, const float *values)
{
    __shared__ float parts[WARPS][HEAD_SIZE], totals[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, head = blockIdx.x;
    float2 query = reinterpret_cast<const float2 *>(queries)[head * 32 + lane], sum = {0, 0};
    float total = 0;
#pragma unroll 8
    for (int i = 0; i < KEYS / WARPS; i++) {
        int at = (head * KEYS + i * WARPS + warp) * 32 + lane;
        float2 key = reinterpret_cast<const float2 *>(keys)[at], value = reinterpret_cast<const float2 *>(values)[at];
        float weight = __expf(warp_sum(query.x * key.x + query.y * key.y) / 8);
        total += weight, sum.x += weight * value.x, sum.y += weight * value.y;
    }
    parts[warp][2 * lane] = sum.x, parts[warp][2 * lane + 1] = sum.y, totals[warp] = total;
    __syncthreads();
    if (threadIdx.x >= HEAD_SIZE)
        return;
    float result = total = 0;
    for (int i = 0; i < WARPS; i++)
        result += parts[i][threadIdx.x], total += totals[i];
    out[head * HEAD_SIZE + threadIdx.x] = result / total;
}

// A thread for each row of a matrix in ELLPACK form, whose entries are stored column by column.
__global__ void spmv(float *y, const float *entries, const int *columns, const float *x)
{
    float sum = 0;
#pragma unroll 8
    for (int at = thread_index(); at < ROWS * PER_ROW; at += ROWS)
        sum += entries[at] * x[columns[at]];
    y[thread_index()] = sum;
}

static void run_attention(Random &random)
{
    std::vector<float> q = random.eighths(HEADS * HEAD_SIZE), expected(HEADS * HEAD_SIZE), totals(HEADS);
    std::vector<float> k = random.eighths(HEADS * KEYS * HEAD_SIZE), v = random.eighths(k.size());
    for (int key = 0; key < HEADS * KEYS; key++) {
        int head = key / KEYS;
        float weight = std::exp(
            std::inner_product(&k[key * HEAD_SIZE], &k[key * HEAD_SIZE] + HEAD_SIZE, &q[head * HEAD_SIZE], 0.0f) / 8);
        totals[head] += weight;
        for (int i = 0; i < HEAD_SIZE; i++)
            expected[head * HEAD_SIZE + i] += weight * v[key * HEAD_SIZE + i];
    }
    for (int i = 0; i < HEADS * HEAD_SIZE; i++)
        expected[i] /= totals[i / HEAD_SIZE];
    DeviceArray<float> queries(q), keys(k), values(v), out(expected.size());
    for (int pass = 0; pass < 2; pass++)
        attention<<<HEADS, BLOCK>>>(out, queries, keys, values);
    verify("attention", out.download(), expected, 1e-5);
}

static void run_spmv(Random &random)
{
    constexpr int BAND = 256; // how far from the diagonal a row's entries lie
    std::vector<float> a = random.eighths(ROWS * PER_ROW), vector = random.eighths(ROWS), expected(ROWS);
    std::vector<int> places(a.size());
    for (int at = 0; at < ROWS * PER_ROW; at++) {
        places[at] = (at + random.below(BAND)) % ROWS;
        expected[at % ROWS] += a[at] * vector[places[at]];
    }
    DeviceArray<float> entries(a), x(vector), y(ROWS);
    DeviceArray<int> columns(places);
    for (int pass = 0; pass < 2; pass++)
        spmv<<<ROWS / BLOCK, BLOCK>>>(y, entries, columns, x);
    verify("spmv", y.download(), expected);
}

int main()
{
    Random random;
    run_attention(random);
    run_spmv(random);
}
