/* How blocks are placed on SMs, how fast, and when their resources come free. */
#include "validate/micro/device.cuh"

#include <algorithm>

enum Note { NOTE_SM, NOTE_SLOT, NOTE_START_NS, NOTE_START, NOTE_END, NOTES };

static __global__ void note_warps(unsigned duration_cycles, unsigned *out)
{
    unsigned start = cycles(), start_ns = nanoseconds();
    unsigned *notes = out + thread_id() / WARP * NOTES;
    notes[NOTE_SM] = sm_id();
    notes[NOTE_SLOT] = warp_slot();
    notes[NOTE_START_NS] = start_ns % (1U << 30);
    notes[NOTE_START] = start;
    spin(start, duration_cycles);
    notes[NOTE_END] = cycles();
}

static Series run_noting(Shape shape, unsigned duration_cycles)
{
    return warm_readings([&] { launch(note_warps, shape, duration_cycles, gpu().out); },
                         shape.blocks * shape.threads / WARP * NOTES);
}

static Series from_least(Series values)
{
    double least = deciles(values)[0];
    for (double &value : values)
        value -= least;
    return values;
}

static Series notes_on_sm(const Series &notes, unsigned sm, Note note)
{
    Series found;
    for (size_t at = 0; at < notes.size(); at += NOTES)
        if (notes[at + NOTE_SM] == sm)
            found.push_back(notes[at + note]);
    return found;
}

EXPERIMENT(blocks, order)
{
    for (Shape shape : {Shape{gpu().sms * 2, 1024}, Shape{gpu().sms * 3, 128}, Shape{40, 256}}) {
        Series notes = run_noting(shape, 20000);
        size_t step = shape.threads / WARP * NOTES;
        report(label("threads=%u/sm", shape.threads), slice(notes, NOTE_SM, shape.blocks, step), "sm");
        report(label("threads=%u/start", shape.threads),
               deciles(from_least(slice(notes, NOTE_START_NS, shape.blocks, step))), "ns");
    }
}

/* The slots and start times of the warps of a full first wave, on one SM. */
EXPERIMENT(blocks, warps)
{
    for (unsigned warps : {1, 2, 3, 5, 8, 32}) {
        Shape shape = {gpu().sms * std::min(32U, 64 / warps), warps * WARP};
        Series notes = run_noting(shape, 30000);
        report(label("warps=%u/slot", warps), notes_on_sm(notes, 0, NOTE_SLOT), "slot");
        report(label("warps=%u/start", warps), from_least(notes_on_sm(notes, 0, NOTE_START)), "cycles");
        report(label("warps=%u/gpu_start", warps), deciles(from_least(slice(notes, NOTE_START_NS, SIZE_MAX, NOTES))),
               "ns");
    }
}

enum Ending { END_PLAIN, END_STORE, END_REDUCTION, END_SCATTER };

template <Ending ENDING> static __global__ void spin_then_end(unsigned duration_cycles, unsigned *data)
{
    spin(cycles(), duration_cycles);
    if (ENDING == END_STORE)
        data[thread_id() % MIB] = 1;
    if (ENDING == END_REDUCTION)
        atomicAdd(data + thread_id() % MIB, 1);
    if (ENDING == END_SCATTER && threadIdx.x < WARP)
        data[thread_id() * WARP % MIB] = 1;
}

/* What a wave takes beyond the cycles that its blocks spin for. */
template <Ending ENDING> static double turnover_cycles(Shape shape, unsigned duration_cycles, double mhz)
{
    auto kernel = spin_then_end<ENDING>;
    unsigned *data = (unsigned *)gpu().arena;
    int resident;
    launch(kernel, shape, 0U, data);
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, shape.threads, shape.shared_bytes));
    auto waves_us = [&](unsigned waves) {
        shape.blocks = waves * resident * gpu().sms;
        return time_us([&] { launch(kernel, shape, duration_cycles, data); }, 3);
    };
    return (waves_us(44) - waves_us(4)) / 40 * mhz - duration_cycles;
}

EXPERIMENT(blocks, turnover)
{
    double mhz = sm_clock_mhz();
    for (unsigned duration : {1000, 8000})
        for (unsigned share : {1, 2, 4, 0})
            for (unsigned threads : {32, 128, 256, 512, 1024}) {
                Shape shape = {1, threads, share ? gpu().block_shared_bytes / share - 2 * KIB : 0};
                report(label("spin=%u/shared_share=%u/threads=%u", duration, share, threads),
                       {turnover_cycles<END_PLAIN>(shape, duration, mhz),
                        turnover_cycles<END_STORE>(shape, duration, mhz),
                        turnover_cycles<END_REDUCTION>(shape, duration, mhz),
                        turnover_cycles<END_SCATTER>(shape, duration, mhz)},
                       "cycles");
            }
}

/* With one block to an SM: from the last clock read of a block, which a store follows, to the first of the next. */
EXPERIMENT(blocks, successor)
{
    for (unsigned threads : {32, 256, 1024}) {
        Shape shape = whole_gpu(threads);
        shape.blocks *= 12;
        Series notes = run_noting(shape, 5000), gaps;
        Series starts = notes_on_sm(notes, 0, NOTE_START), ends = notes_on_sm(notes, 0, NOTE_END);
        size_t warps = threads / WARP;
        for (size_t at = warps; at < starts.size(); at += warps)
            gaps.push_back(deciles(slice(starts, at, warps))[0] - largest(slice(ends, at - warps, warps)));
        report(label("threads=%u", threads), gaps, "cycles");
    }
}

template <int VALUES> static __global__ void one_warp_lingers(unsigned duration_cycles, volatile unsigned *never)
{
    if (warp_id() == 0)
        spin(cycles(), duration_cycles);
    claim_registers<VALUES>(never);
}

/* 32 blocks an SM, in which all warps but one exit at once. Few waves mean that warps free their own resources. */
EXPERIMENT(blocks, release)
{
    const unsigned duration = 100000;
    double wave_us = duration / sm_clock_mhz();
    auto waves = [&](auto kernel, unsigned threads) {
        return time_us([&] { launch(kernel, {gpu().sms * 32, threads}, duration, gpu().out); }, 1) / wave_us;
    };
    for (unsigned threads : {256, 512, 1024})
        report(label("threads=%u", threads), waves(one_warp_lingers<1>, threads), "waves");
    report("threads=256/registers=128", waves(one_warp_lingers<118>, 256), "waves");
}
