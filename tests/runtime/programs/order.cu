// Elapsed times show which launches overlap. It prints each pattern's time as a multiple of one launch's.
#include "expect.cuh"

#include <initializer_list>
#include <unistd.h>

__global__ void slow(float *value)
{
    float x = *value;
    for (int i = 0; i < 20000; i++)
        x = x * x + 0.25f;
    *value = x;
}

static float *value, one_ms;
static cudaEvent_t start, stop, between;

static void launch(cudaStream_t stream) { slow<<<1, 1, 0, stream>>>(value); }

static void follow(cudaStream_t later, cudaStream_t earlier)
{
    CHECK(cudaEventRecord(between, earlier));
    CHECK(cudaStreamWaitEvent(later, between));
}

template <typename Pattern> static void show(const char *name, Pattern pattern)
{
    float milliseconds;
    CHECK(cudaEventRecord(start));
    pattern();
    CHECK(cudaEventRecord(stop));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    one_ms = one_ms ? one_ms : milliseconds;
    printf("%s %.0f\n", name, milliseconds / one_ms);
}

static void expect_times_to_add_up()
{
    float first, second, both;
    CHECK(cudaEventRecord(start));
    launch(0);
    CHECK(cudaEventRecord(between));
    launch(0);
    CHECK(cudaEventRecord(stop));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaEventElapsedTime(&both, start, stop));
    CHECK(cudaEventElapsedTime(&first, start, between));
    CHECK(cudaEventElapsedTime(&second, between, stop));
    EXPECT(fabsf(first + second - both) < 1e-5f);
}

int main()
{
    cudaStream_t a, b, loose;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    value = zeros<float>(1);
    CHECK(cudaStreamCreate(&a));
    CHECK(cudaStreamCreate(&b));
    CHECK(cudaStreamCreateWithFlags(&loose, cudaStreamNonBlocking));
    for (cudaEvent_t *event : {&start, &stop, &between})
        CHECK(cudaEventCreate(event));
    CHECK(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    launch(a), follow(b, a), launch(a), launch(b), follow(a, b), launch(a);
    CHECK(cudaStreamEndCapture(a, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));

    show("one", [] { launch(0); });
    show("same-stream", [&] { launch(a), launch(a); });
    show("two-streams", [&] { launch(a), launch(b); });
    show("event", [&] { launch(a), follow(b, a), launch(b); });
    show("default-between", [&] { launch(a), launch(0), launch(b); });
    show("non-blocking", [&] { launch(loose), launch(0); });
    show("host-wait", [&] { launch(a), cudaStreamSynchronize(a), launch(b); });
    show("diamond", [&] { cudaGraphLaunch(executable, a); });
    show("two-diamonds", [&] { cudaGraphLaunch(executable, a), cudaGraphLaunch(executable, b); });
    expect_times_to_add_up();
    one_ms = 1;
    show("host-milliseconds", [] { usleep(20000); });
}
