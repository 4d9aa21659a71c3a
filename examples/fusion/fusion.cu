// What follows a linear layer: a bias, an activation and a normalization. First as three kernels, then as one.
#include "../lesson.cuh"

#ifndef ROWS
#define ROWS 2048
#endif

constexpr int COLUMNS = 768, PER_LANE = COLUMNS / 32, BLOCK = 256;
constexpr float EPSILON = 1e-5f;
static_assert(ROWS * 32 % BLOCK == 0, "a block takes 8 rows, so ROWS must be a multiple of that");

__host__ __device__ inline float leaky_relu(float x) { return x > 0 ? x : x / 8; }

__global__ void add_bias(float *out, const float *in, const float *bias)
{
    out[thread_index()] = in[thread_index()] + bias[thread_index() % COLUMNS];
}

__global__ void activate(float *out, const float *in) { out[thread_index()] = leaky_relu(in[thread_index()]); }

// A warp keeps one row in its registers. `read` gives the value at an index and a column.
template <typename Read> __device__ void normalize_row(float *out, Read read)
{
    int lane = threadIdx.x % 32, first = thread_index() / 32 * COLUMNS + lane;
    float values[PER_LANE], sum = 0, squares = 0;
    for (int i = 0; i < PER_LANE; i++)
        sum += values[i] = read(first + 32 * i, lane + 32 * i);
    float mean = warp_sum(sum) / COLUMNS;
    for (float value : values)
        squares += (value - mean) * (value - mean);
    float scale = rsqrtf(warp_sum(squares) / COLUMNS + EPSILON);
    for (int i = 0; i < PER_LANE; i++)
        out[first + 32 * i] = (values[i] - mean) * scale;
}

__global__ void normalize(float *out, const float *in)
{
    normalize_row(out, [=](int index, int) { return in[index]; });
}

__global__ void fused(float *out, const float *in, const float *bias)
{
    normalize_row(out, [=](int index, int column) { return leaky_relu(in[index] + bias[column]); });
}

static std::vector<float> on_cpu(std::vector<float> values, const std::vector<float> &bias)
{
    for (float *row = values.data(); row < values.data() + values.size(); row += COLUMNS) {
        double mean = 0, variance = 0;
        for (int i = 0; i < COLUMNS; i++)
            mean += (row[i] = leaky_relu(row[i] + bias[i])) / double(COLUMNS);
        for (int i = 0; i < COLUMNS; i++)
            variance += (row[i] - mean) * (row[i] - mean) / COLUMNS;
        for (int i = 0; i < COLUMNS; i++)
            row[i] = (row[i] - mean) / std::sqrt(variance + EPSILON);
    }
    return values;
}

int main()
{
    constexpr int SIZE = ROWS * COLUMNS;
    Random random;
    std::vector<float> values = random.eighths(SIZE), biases = random.eighths(COLUMNS);
    std::vector<float> expected = on_cpu(values, biases);
    DeviceArray<float> in(values), bias(biases), biased(SIZE), activated(SIZE), out(SIZE);

    add_bias<<<SIZE / BLOCK, BLOCK>>>(biased, in, bias);
    activate<<<SIZE / BLOCK, BLOCK>>>(activated, biased);
    normalize<<<ROWS * 32 / BLOCK, BLOCK>>>(out, activated);
    verify("apart", out.download(), expected, 1e-4);

    out.clear();
    fused<<<ROWS * 32 / BLOCK, BLOCK>>>(out, in, bias);
    verify("fused", out.download(), expected, 1e-4);
}
