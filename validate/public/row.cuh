// How one row of a public table is run. A launch that is too long is replaced by two excerpts of different length,
// whose times give the whole one's by a straight line. Each launch prints its row and its weight in that sum.
#ifndef VALIDATE_PUBLIC_ROW_CUH
#define VALIDATE_PUBLIC_ROW_CUH

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <functional>
#include <string>
#include <vector>

inline void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

inline size_t divide_up(size_t amount, size_t unit) { return (amount + unit - 1) / unit; }

class Row
{
  public:
    std::string text; // kernel,dtype,size,grid,block
    size_t n;
    dim3 grid, block;
    bool is_warm;  // otherwise L2 holds what copying the inputs left
    bool is_exact; // no excerpts, however long it takes
    cudaDeviceProp card;

    ~Row()
    {
        for (void *buffer : buffers)
            check(cudaFree(buffer));
    }

    size_t blocks() const { return size_t(grid.x) * grid.y; }

    size_t block_threads() const { return block.x * block.y; }

    size_t resident_threads() const { return size_t(card.multiProcessorCount) * card.maxThreadsPerMultiProcessor; }

    template <typename T> T *array(size_t count)
    {
        buffers.push_back(nullptr);
        check(cudaMalloc(&buffers.back(), count * sizeof(T)));
        return static_cast<T *>(buffers.back());
    }

    template <typename T> static void copy_zeros(const T *input, size_t count)
    {
        void *zeros = calloc(count, sizeof(T));
        check(cudaMemcpy(const_cast<T *>(input), zeros, count * sizeof(T), cudaMemcpyHostToDevice));
        free(zeros);
    }

    void weigh_launch(double weight) const
    {
        check(cudaGetLastError());
        check(cudaDeviceSynchronize());
        printf("%s,%.9g\n", text.c_str(), weight);
    }

    void run_whole(const std::function<void()> &copy_inputs, const std::function<void()> &launch) const
    {
        copy_inputs();
        if (is_warm) {
            launch();
            weigh_launch(0);
        }
        launch();
        weigh_launch(1);
    }

    void run_excerpts(size_t shorter, size_t longer, size_t whole, double repeats,
                      const std::function<void(size_t length)> &launch) const
    {
        double slopes = double(whole - shorter) / double(longer - shorter);
        launch(shorter);
        weigh_launch(repeats * (1 - slopes));
        launch(longer);
        weigh_launch(repeats * slopes);
    }

  private:
    std::vector<void *> buffers;
};

// A kernel that passes over its data once, in equal pieces: blocks, rows of blocks or turns of a grid-stride loop.
// A first excerpt fills L2 as the steady state does, and each later one goes on to data that is not in it.
struct Pass {
    static constexpr size_t LEAST_PIECES = 2, LEAST_THREADS = 1 << 17; // or the tail's noise would set the slope
    size_t pieces, settling, shorter, longer;
    bool is_whole;

    Pass(const Row &row, size_t pieces, size_t piece_threads, size_t piece_bytes, size_t least_waves = 2)
        : pieces(pieces), settling(divide_up(row.card.l2CacheSize / 4 * 5, piece_bytes)),
          shorter(std::max(LEAST_PIECES,
                           divide_up(std::max(least_waves * row.resident_threads(), LEAST_THREADS), piece_threads))),
          longer(4 * shorter), is_whole(row.is_exact || pieces <= 2 * (settling + shorter + longer))
    {
    }

    size_t pieces_run() const { return is_whole ? pieces : settling + shorter + longer; }

    void run(const Row &row, const std::function<void()> &copy_inputs,
             const std::function<void(size_t first, size_t count)> &launch) const
    {
        if (is_whole)
            return row.run_whole(copy_inputs, [&] { launch(0, pieces); });
        launch(0, settling);
        row.weigh_launch(0);
        size_t first = settling;
        row.run_excerpts(shorter, longer, pieces, 1, [&](size_t count) {
            launch(first, count);
            first += count;
        });
    }
};

// A kernel whose threads all loop for `turns`. An excerpt is one wave of blocks, with a few steps of the loop.
template <typename Kernel>
void run_loop(const Row &row, Kernel kernel, size_t turns, size_t step_turns, const std::function<void()> &copy_inputs,
              const std::function<void(size_t blocks, size_t turns)> &launch)
{
    int per_sm = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, row.block_threads(), 0));
    size_t sms = row.card.multiProcessorCount, wave = std::min(row.blocks(), sms * per_sm);
    size_t shorter = 2 * step_turns, longer = 6 * step_turns;
    if (row.is_exact || turns <= longer || row.blocks() * turns <= 3 * wave * (shorter + longer))
        return row.run_whole(copy_inputs, [&] { launch(row.blocks(), turns); });
    double waves = double(divide_up(row.blocks(), sms)) / double(divide_up(wave, sms));
    row.run_excerpts(shorter, longer, turns, waves, [&](size_t length) {
        copy_inputs();
        launch(wave, length);
    });
}

#endif
