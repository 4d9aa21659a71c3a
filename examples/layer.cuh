// A 3 x 3 convolution with a ReLU, which two lessons use. Channels are planes, and the border counts as zeros.
#pragma once

#include <vector>

template <int INPUTS, int OUTPUTS, int INPUT_SIDE, int STRIDE> struct Layer {
    static constexpr int SIDE = INPUT_SIDE / STRIDE, PIXELS = SIDE * SIDE;
    static constexpr int INPUT_SIZE = INPUTS * INPUT_SIDE * INPUT_SIDE, OUTPUT_SIZE = OUTPUTS * PIXELS;
    static constexpr int WEIGHT_SIZE = INPUTS * 9 * OUTPUTS;

    // Item i is one pixel of GROUP output channels, which share each input value that is loaded.
    template <int GROUP>
    __host__ __device__ static void compute(float *out, const float *in, const float *weights, int item)
    {
        int pixel = item % PIXELS, first = item / PIXELS * GROUP;
        float sums[GROUP] = {};
        for (int channel = 0; channel < INPUTS; channel++) {
            for (int tap = 0; tap < 9; tap++) {
                unsigned x = pixel % SIDE * STRIDE + tap % 3 - 1, y = pixel / SIDE * STRIDE + tap / 3 - 1;
                float value = x < INPUT_SIDE && y < INPUT_SIDE ? in[(channel * INPUT_SIDE + y) * INPUT_SIDE + x] : 0;
                for (int i = 0; i < GROUP; i++)
                    sums[i] += value * weights[(channel * 9 + tap) * OUTPUTS + first + i];
            }
        }
        for (int i = 0; i < GROUP; i++)
            out[(first + i) * PIXELS + pixel] = sums[i] > 0 ? sums[i] : 0;
    }

    static std::vector<float> on_cpu(const std::vector<float> &in, const std::vector<float> &weights)
    {
        std::vector<float> out(OUTPUT_SIZE);
        for (int pixel = 0; pixel < PIXELS; pixel++)
            compute<OUTPUTS>(out.data(), in.data(), weights.data(), pixel);
        return out;
    }
};
