#include "sim/fast/unseen.h"

#include "sim/fast/functional.h"
#include "sim/gpu/gpu.h"

#include <math.h>

/* They are numbered like lines of an address range that no GPU gives out. */
enum { FIRST_LINE = 1 << 28, LINE_NUMBERS = 1 << 28 };

void unseen_add(struct unseen_lines *unseen, const struct kernel_result *repeat)
{
    unseen->read_bytes += repeat->counters[COUNTER_DRAM_READ_BYTES];
    unseen->written_bytes += repeat->counters[COUNTER_DRAM_WRITE_BYTES];
}

void unseen_leave_lines(struct unseen_lines *unseen, struct gpu *gpu)
{
    const struct arch_l2 *config = &gpu->arch->l2;
    /* A line that comes to an SM of another partition also leaves a clean copy there. */
    double bytes = (unseen->read_bytes + unseen->written_bytes) * (2 - 1.0 / config->partitions);
    uint64_t count = (uint64_t)(fmin(bytes, L2_TURNOVERS * (double)config->cache.size_bytes) / LINE_BYTES);
    for (uint64_t i = 0; i < count; i++) {
        uint32_t line = FIRST_LINE + unseen->left_lines++ % LINE_NUMBERS;
        bool is_written = (double)mix_bits(line) * 0x1p-64 * bytes < unseen->written_bytes;
        l2_leave_line(&gpu->interconnect.l2, line, is_written);
    }
    unseen->read_bytes = unseen->written_bytes = 0;
}
