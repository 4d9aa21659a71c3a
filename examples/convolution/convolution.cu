// One layer of a CNN, in plain FP32 code that every GPU since Fermi can run.
#include "../lesson.cuh"

#include "../layer.cuh"

#ifndef CHANNELS_PER_THREAD
#define CHANNELS_PER_THREAD 4
#endif

using Convolution = Layer<16, 32, 56, 1>;
constexpr int BLOCK = 64;
static_assert(32 % CHANNELS_PER_THREAD == 0, "CHANNELS_PER_THREAD must divide the 32 output channels");

__global__ void convolve(float *out, const float *in, const float *weights)
{
    Convolution::compute<CHANNELS_PER_THREAD>(out, in, weights, thread_index());
}

int main()
{
    Random random;
    std::vector<float> image = random.eighths(Convolution::INPUT_SIZE),
                       filters = random.eighths(Convolution::WEIGHT_SIZE);
    DeviceArray<float> in(image), weights(filters), out(Convolution::OUTPUT_SIZE);
    convolve<<<Convolution::OUTPUT_SIZE / CHANNELS_PER_THREAD / BLOCK, BLOCK>>>(out, in, weights);
    verify("convolve", out.download(), Convolution::on_cpu(image, filters));
}
