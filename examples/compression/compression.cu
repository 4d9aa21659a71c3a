// Sums each tile of a 16-bit image that arrives from the host: raw, or as DPCM differences in Golomb-Rice codes.
#include "../lesson.cuh"

#ifndef NOISE
#define NOISE 8 // the most that a pixel differs from the one before
#endif

constexpr int TILES = 32768, TILE_PIXELS = 64, BLOCK = 256;

// A thread takes a tile. Tiles are interleaved, so that a warp's loads are neighbours.
__global__ void read_raw(unsigned *sums, const uint16_t *pixels)
{
    unsigned sum = 0;
    for (int i = 0; i < TILE_PIXELS; i++)
        sum += pixels[i * TILES + thread_index()];
    sums[thread_index()] = sum;
}

// The stream starts with each tile's first word's index. That word holds the first pixel and k. A code is the
// difference's high part in unary, as zeros and a one, then its low k bits.
__global__ void read_packed(unsigned *sums, const uint32_t *stream)
{
    const uint32_t *word = stream + stream[thread_index()];
    unsigned pixel = *word & 0xffff, k = *word >> 16, sum = pixel, available = 0;
    uint64_t bits = 0;
    for (int i = 1; i < TILE_PIXELS; i++) {
        if (available < 32) {
            bits |= uint64_t(*++word) << available;
            available += 32;
        }
        unsigned high = __ffs(unsigned(bits)) - 1, length = high + 1 + k;
        unsigned folded = high << k | (unsigned(bits) >> (high + 1) & ((1 << k) - 1));
        bits >>= length;
        available -= length;
        pixel += folded >> 1 ^ -(folded & 1);
        sum += pixel;
    }
    sums[thread_index()] = sum;
}

static void encode_tile(const uint16_t *first, std::vector<uint32_t> &stream)
{
    unsigned folded[TILE_PIXELS] = {}, largest = 0, k = 0, used = 0;
    for (int i = 1; i < TILE_PIXELS; i++) {
        int difference = first[i * TILES] - first[(i - 1) * TILES];
        folded[i] = difference < 0 ? -2 * difference - 1 : 2 * difference;
        largest = std::max(largest, folded[i]);
    }
    while (largest >> k > 4) // which keeps every code within a word
        k++;
    stream.push_back(*first | k << 16);
    uint64_t bits = 0;
    for (int i = 1; i < TILE_PIXELS; i++) {
        unsigned high = folded[i] >> k;
        bits |= uint64_t(1 | (folded[i] & ((1 << k) - 1)) << 1) << (used + high);
        for (used += high + 1 + k; used >= 32; used -= 32, bits >>= 32)
            stream.push_back(bits);
    }
    if (used)
        stream.push_back(bits);
}

template <typename T>
static void run(const char *name, void (*kernel)(unsigned *, const T *), std::vector<T> &data,
                const std::vector<unsigned> &expected)
{
    size_t bytes = data.size() * sizeof(T);
    DeviceArray<T> arrived(data.size());
    DeviceArray<unsigned> sums(TILES);
    check(cudaHostRegister(data.data(), bytes, cudaHostRegisterDefault));
    float time_us = microseconds_of([&] {
        check(cudaMemcpyAsync(arrived, data.data(), bytes, cudaMemcpyHostToDevice));
        kernel<<<TILES / BLOCK, BLOCK>>>(sums, arrived);
    });
    check(cudaHostUnregister(data.data()));
    verify(name, sums.download(), expected);
    printf("%s: %zu KiB, %.1f us with the copy\n", name, bytes / 1024, time_us);
}

int main()
{
    Random random;
    std::vector<uint16_t> pixels(TILES * TILE_PIXELS);
    std::vector<unsigned> expected(TILES);
    std::vector<uint32_t> stream(TILES);
    for (int tile = 0; tile < TILES; tile++) {
        uint16_t pixel = 16384 + random.below(32768);
        for (int i = 0; i < TILE_PIXELS; i++, pixel += random.below(2 * NOISE + 1) - NOISE)
            expected[tile] += pixels[i * TILES + tile] = pixel;
        stream[tile] = stream.size();
        encode_tile(&pixels[tile], stream);
    }
    stream.push_back(0); // the decoder reads a word ahead
    run("read_raw", read_raw, pixels, expected);
    run("read_packed", read_packed, stream, expected);
}
