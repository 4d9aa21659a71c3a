// One camera frame through a small CNN: three strided convolutions, a mean over each channel, and a classifier.
#include "../lesson.cuh"

#include "../layer.cuh"

#ifndef FRAME_SIDE
#define FRAME_SIDE 128
#endif

constexpr int FEATURES = 64, CLASSES = 10, BLOCK = 128;
using First = Layer<3, 16, FRAME_SIDE, 2>;
using Second = Layer<16, 32, First::SIDE, 2>;
using Third = Layer<32, FEATURES, Second::SIDE, 2>;
static_assert(FRAME_SIDE % 16 == 0, "FRAME_SIDE must be a multiple of 16, so that the outputs fill whole blocks");

__global__ void conv1(float *out, const float *in, const float *w) { First::compute<1>(out, in, w, thread_index()); }
__global__ void conv2(float *out, const float *in, const float *w) { Second::compute<1>(out, in, w, thread_index()); }
__global__ void conv3(float *out, const float *in, const float *w) { Third::compute<1>(out, in, w, thread_index()); }

// A block is one warp, and makes one result of each of these two.
__global__ void pool(float *features, const float *maps)
{
    float sum = 0;
    for (int pixel = threadIdx.x; pixel < Third::PIXELS; pixel += warpSize)
        sum += maps[blockIdx.x * Third::PIXELS + pixel];
    features[blockIdx.x] = warp_sum(sum) / Third::PIXELS;
}

__global__ void classify(float *scores, const float *features, const float *weights)
{
    float sum = 0;
    for (int feature = threadIdx.x; feature < FEATURES; feature += warpSize)
        sum += features[feature] * weights[blockIdx.x * FEATURES + feature];
    scores[blockIdx.x] = warp_sum(sum);
}

static std::vector<float> classify_on_cpu(const std::vector<float> &maps, const std::vector<float> &weights)
{
    std::vector<double> scores(CLASSES);
    for (int label = 0; label < CLASSES; label++)
        for (int i = 0; i < Third::OUTPUT_SIZE; i++)
            scores[label] += double(maps[i]) / Third::PIXELS * weights[label * FEATURES + i / Third::PIXELS];
    return {scores.begin(), scores.end()};
}

int main()
{
    Random random;
    std::vector<float> frame = random.eighths(First::INPUT_SIZE), w1 = random.eighths(First::WEIGHT_SIZE),
                       w2 = random.eighths(Second::WEIGHT_SIZE), w3 = random.eighths(Third::WEIGHT_SIZE),
                       w4 = random.eighths(CLASSES * FEATURES);
    std::vector<float> expected = classify_on_cpu(Third::on_cpu(Second::on_cpu(First::on_cpu(frame, w1), w2), w3), w4);

    DeviceArray<float> maps1(First::OUTPUT_SIZE), maps2(Second::OUTPUT_SIZE), maps3(Third::OUTPUT_SIZE);
    DeviceArray<float> features(FEATURES), scores(CLASSES);
    DeviceArray<float> weights1(w1), weights2(w2), weights3(w3), weights4(w4), image(frame.size());
    std::vector<float> found(CLASSES);
    size_t frame_bytes = frame.size() * sizeof(float);
    check(cudaHostRegister(frame.data(), frame_bytes, cudaHostRegisterDefault));
    float time_us = microseconds_of([&] {
        check(cudaMemcpyAsync(image, frame.data(), frame_bytes, cudaMemcpyHostToDevice));
        conv1<<<First::OUTPUT_SIZE / BLOCK, BLOCK>>>(maps1, image, weights1);
        conv2<<<Second::OUTPUT_SIZE / BLOCK, BLOCK>>>(maps2, maps1, weights2);
        conv3<<<Third::OUTPUT_SIZE / BLOCK, BLOCK>>>(maps3, maps2, weights3);
        pool<<<FEATURES, 32>>>(features, maps3);
        classify<<<CLASSES, 32>>>(scores, features, weights4);
        check(cudaMemcpy(found.data(), scores, CLASSES * sizeof(float), cudaMemcpyDeviceToHost));
    });
    check(cudaHostUnregister(frame.data()));
    verify("scores", found, expected, 0.01);
    printf("frame: %.1f us\n", time_us);
}
