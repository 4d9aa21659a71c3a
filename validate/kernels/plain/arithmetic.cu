// Kernels bound by one kind of arithmetic: FP32, FP64, FP16, special functions, integers or conversions.
#include "../case.cuh"

#include <cuda_fp16.h>

template <typename T> static void run_map(Case &c, void (*kernel)(const T *, T *), int count, float low, float high)
{
    T *in = c.uniform<T>(count, low, high), *out = c.zeros<T>(count);
    c.run([&] { kernel<<<count / 256, 256>>>(in, out); });
    c.result(out, count);
}

template <typename T, int DEGREE> __global__ void polynomial(const T *in, T *out)
{
    T x = in[global_thread()], sum = 0;
#pragma unroll
    for (int k = DEGREE; k > 0; k--)
        sum = sum * x + T(1) / T(k);
    out[global_thread()] = sum;
}

CASE(polynomial_fp32, WARM) { run_map<float>(c, polynomial<float, 256>, MI, -1, 1); }
CASE(polynomial_fp64, WARM) { run_map<double>(c, polynomial<double, 96>, MI, -1, 1); }

__global__ void option_price(const float *spots, float *prices)
{
    float spot = spots[global_thread()], strike = 30, rate = 0.02F, volatility = 0.3F, years = 0.25F + spot / 50;
    float spread = volatility * sqrtf(years);
    float d = (logf(spot / strike) + (rate + volatility * volatility / 2) * years) / spread;
    prices[global_thread()] = spot * normcdff(d) - strike * expf(-rate * years) * normcdff(d - spread);
}

CASE(option_prices, WARM_AND_COLD) { run_map<float>(c, option_price, MI, 5, 60); }

__global__ void fast_waves(const float *in, float *out)
{
    float x = in[global_thread()], sum = 0;
    for (int k = 1; k <= 24; k++)
        sum += __sinf(k * x) * __expf(-x * k) + __log2f(x + k);
    out[global_thread()] = sum;
}

CASE(special_functions_fast, WARM) { run_map<float>(c, fast_waves, 768 * KI, 0, 2); }

__global__ void precise_waves(const double *in, double *out)
{
    double x = in[global_thread()];
    out[global_thread()] = sin(x) * exp(-x) + log(x + 2) / sqrt(x + 1);
}

CASE(special_functions_fp64, WARM) { run_map<double>(c, precise_waves, MI, 0, 3); }

__global__ void newton_cube_root(const double *in, double *out)
{
    double target = in[global_thread()], root = target;
#pragma unroll 1
    for (int k = 0; k < 20; k++)
        root = (2 * root + target / (root * root)) / 3;
    out[global_thread()] = root;
}

CASE(divide_fp64, WARM) { run_map<double>(c, newton_cube_root, 256 * KI, 1, 100); }

__global__ void hash_rounds(const unsigned *in, unsigned *out)
{
    unsigned a = in[global_thread()], b = global_thread();
    for (int round = 0; round < 40; round++) {
        a = scramble(a + b);
        b = __funnelshift_l(b, b, 7) ^ a;
    }
    out[global_thread()] = a + __popc(b);
}

CASE(integer_hash, WARM) { run_map<unsigned>(c, hash_rounds, 768 * KI, 0, 1e9F); }

__global__ void digit_sums(const unsigned *in, unsigned *out)
{
    unsigned value = in[global_thread()], sum = 0;
#pragma unroll 1
    for (unsigned base = 3; base < 19; base++)
        sum += value / (base + threadIdx.x) + value % (base + blockIdx.x);
    out[global_thread()] = sum;
}

CASE(integer_division, WARM) { run_map<unsigned>(c, digit_sums, 384 * KI, 0, 1e9F); }

__global__ void monte_carlo_circle(const unsigned *seeds, unsigned *hits)
{
    uint64_t state = seeds[global_thread()];
    unsigned inside = 0;
    for (int sample = 0; sample < 300; sample++) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        double x = unsigned(state >> 32) * 0x1p-32, y = unsigned(state >> 8) * 0x1p-32;
        inside += x * x + y * y < 1;
    }
    hits[global_thread()] = inside;
}

CASE(monte_carlo_conversions, WARM) { run_map<unsigned>(c, monte_carlo_circle, 64 * KI, 0, 1e9F); }

__global__ void logistic_half2(const float *in, float *out)
{
    __half2 x = __floats2half2_rn(in[global_thread()], 0.5F * in[global_thread()]);
    const __half2 rate = __float2half2_rn(3.2F), one = __float2half2_rn(1);
    for (int k = 0; k < 100; k++)
        x = __hmul2(__hmul2(rate, x), __hsub2(one, x));
    out[global_thread()] = __low2float(x) + __high2float(x);
}

CASE(logistic_map_fp16, WARM) { run_map<float>(c, logistic_half2, 768 * KI, 0.1F, 0.9F); }

__global__ void attract(const float4 *bodies, float4 *forces, int count)
{
    __shared__ float4 tile[128];
    float4 me = bodies[global_thread()], force = {};
    for (int first = 0; first < count; first += 128) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int k = 0; k < 128; k++) {
            float dx = tile[k].x - me.x, dy = tile[k].y - me.y, dz = tile[k].z - me.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3F);
            float pull = tile[k].w * inverse * inverse * inverse;
            force = make_float4(force.x + dx * pull, force.y + dy * pull, force.z + dz * pull, 0);
        }
        __syncthreads();
    }
    forces[global_thread()] = force;
}

CASE(n_body_4096, WARM)
{
    int count = 4096;
    float *bodies = c.uniform<float>(4 * count), *forces = c.zeros<float>(4 * count);
    c.run([&] { attract<<<count / 128, 128>>>((float4 *)bodies, (float4 *)forces, count); });
    c.result(forces, 4 * count);
}
