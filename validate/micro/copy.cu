/* Copies and memsets: their durations, and what they leave in L2. */
#include "validate/micro/streams.cuh"

#include <cstring>

constexpr size_t MOST_BYTES = 64 * MIB;

struct Transfer {
    const char *name;
    std::function<void(size_t)> run; /* to or from the start of the arena */
};

static void for_each_transfer(const std::function<void(const Transfer &)> &measure)
{
    char *pinned, *device = gpu().arena;
    std::vector<char> pageable(MOST_BYTES, 1);
    check(cudaMallocHost(&pinned, MOST_BYTES));
    memset(pinned, 1, MOST_BYTES);
    auto copy = [](void *to, const void *from) {
        return [=](size_t bytes) { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault)); };
    };
    const Transfer transfers[] = {
        {"pinned_to_device", copy(device, pinned)},
        {"device_to_pinned", copy(pinned, device)},
        {"pageable_to_device", copy(device, pageable.data())},
        {"device_to_pageable", copy(pageable.data(), device)},
        {"device_to_device", copy(device, device + GIB)},
        {"device_from_device", copy(device + GIB, device)},
        {"memset", [=](size_t bytes) { check(cudaMemsetAsync(device, 1, bytes)); }},
    };
    for (const Transfer &transfer : transfers)
        measure(transfer);
    check(cudaFreeHost(pinned));
}

EXPERIMENT(copy, duration)
{
    const Series sizes = {4, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, MOST_BYTES};
    report("bytes", sizes, "axis");
    for_each_transfer([&](const Transfer &transfer) {
        Series durations;
        for (double bytes : sizes)
            durations.push_back(time_us([&] { transfer.run((size_t)bytes); }, 3));
        report(transfer.name, durations, "us");
    });
    report("device_to_device_gib",
           time_us([] { check(cudaMemcpyAsync(gpu().arena, gpu().arena + GIB, GIB, cudaMemcpyDefault)); }, 3), "us");
    report("memset_gib", time_us([] { check(cudaMemsetAsync(gpu().arena, 1, GIB)); }, 3), "us");
}

/* The median load latency in each eighth of the transferred data. */
EXPERIMENT(copy, residue)
{
    for_each_transfer([](const Transfer &transfer) {
        for (size_t bytes : {MIB, 16 * MIB, MOST_BYTES}) {
            flush_l2();
            transfer.run(bytes);
            Series latencies = load_latencies(0, 0, bytes / 512 - LINE_BYTES, 512), row;
            for (size_t part = 0; part < 8; part++)
                row.push_back(median(slice(latencies, part * 64, 64)));
            report(label("%s/mib=%zu", transfer.name, bytes / MIB), row, "cycles");
        }
    });
}
