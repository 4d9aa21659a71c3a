// Random loops of small launches, copies and memsets, against the same steps on the host. The values are few, so that
// memory often comes back to an earlier state, and the buffers are so close that they share blocks of the working set.
#include "../../runtime/programs/expect.cuh"

#include <cstring>
#include <random>
#include <vector>

constexpr int BUFFERS = 6, WORDS = 80, ALL_WORDS = BUFFERS * WORDS, VALUES = 3, KINDS = 7;

__host__ __device__ void act(int kind, int *to, const int *from, int i)
{
    if (kind == 0)
        to[i] = (from[i] + 1) % VALUES;
    else if (kind == 1)
        to[i] = (to[i] + from[i]) % VALUES;
    else if (kind == 2 && from[i]) // what is written depends on the data
        to[i] = from[i];
    else if (kind == 3 && i % 7 == 0)
        to[i] = 2;
}

__global__ void kernel(int kind, int *to, const int *from) { act(kind, to, from, threadIdx.x); }

int main(int, char **words)
{
    std::mt19937 random(atoi(words[1]));
    int expected[ALL_WORDS] = {}, found[ALL_WORDS], *device = zeros<int>(ALL_WORDS), *pinned,
        expected_pinned[WORDS] = {};
    CHECK(cudaMallocHost(&pinned, sizeof expected_pinned));
    memset(pinned, 0, sizeof expected_pinned);
    for (int loop = 0; loop < 150; loop++) {
        struct step {
            int kind, to, from;
        };
        std::vector<step> body(1 + random() % 5);
        for (step &each : body)
            each = {int(random() % KINDS), int(random() % BUFFERS * WORDS), int(random() % BUFFERS * WORDS)};
        for (int turns = random() % 16; turns--;) {
            for (auto [kind, to, from] : body) {
                if (kind == 4) {
                    CHECK(cudaMemset(device + to + 3, 0, 40)), memset(expected + to + 3, 0, 40);
                } else if (kind == 5) {
                    CHECK(cudaMemcpy(device + to, device + from + 40, 80, cudaMemcpyDefault));
                    memcpy(expected + to, expected + from + 40, 80);
                } else if (kind == 6) { // the host changes what a kernel reads, with no call of CUDA
                    CHECK(cudaDeviceSynchronize());
                    pinned[turns] = expected_pinned[turns] = random() % VALUES;
                }
                if (kind == 4 || kind == 5)
                    continue;
                kernel<<<1, WORDS>>>(kind % 6, device + to, kind == 6 ? pinned : device + from);
                for (int i = 0; i < WORDS; i++)
                    act(kind % 6, expected + to, kind == 6 ? expected_pinned : expected + from, i);
            }
            CHECK(cudaMemcpy(found, device, sizeof found, cudaMemcpyDefault));
            EXPECT(!memcmp(found, expected, sizeof found));
        }
    }
}
