/* Matrix operands with a normal distribution, as ML inputs have. Power, and so the clock, depends on the data. */
#ifndef VALIDATE_MICRO_OPERANDS_CUH
#define VALIDATE_MICRO_OPERANDS_CUH

#include "validate/micro/device.cuh"

enum Format { ZEROS, FP16, BF16, FP32, FP64, FP8, INT8, INDICES };

/* Fills the start of the arena. */
const uint4 *fill_operands(Format format, size_t bytes);

/* Keeps the whole GPU at one kind of work, for the clock and energy topics. */
struct Load {
    std::string name;
    Format format;
    size_t data_bytes;
    double units_per_turn; /* over the whole GPU */
    const char *unit;
    std::function<void(unsigned turns)> start;
};
std::vector<Load> core_loads(), memory_loads(), mma_loads(), rare_mma_loads(), wgmma_loads();
std::vector<Load> all_loads();
/* Fills the load's operands, and finds how many turns last that long. */
unsigned prepare(const Load &load, double duration_us);
/* Waits for the GPU. The mean SM clock during the last load. */
double load_clock_mhz();

/* A load's first thread notes both clocks at turns 0, 1, 2, 4 and so on, and at its end. */
constexpr unsigned MARKS_AT = 1024, LAST_MARK = 33;

DEVICE void write_mark(unsigned mark, unsigned *out)
{
    ((uint2 *)(out + MARKS_AT))[mark] = {cycles(), nanoseconds()};
}

DEVICE void mark_turn(unsigned turn, unsigned turns, unsigned *out)
{
    if (((turn & (turn - 1)) == 0 || turn == turns - 1) && thread_id() == 0)
        write_mark(turn == turns - 1 ? LAST_MARK : WARP - __clz(turn), out);
}

#endif
