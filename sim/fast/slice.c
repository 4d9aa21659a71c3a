#include "decode/slice.h"

#include "sim/footprints.h"
#include "sim/gpu/gpu.h"
#include "traces/launch_buffers.h"

#include <math.h>

enum { WANTED_SMS = 8 };    /* fewer leave a slice so few channels that chance counts */
#define SHARED_TRAFFIC 0.05 /* the share of all traffic from which the sharing of a buffer matters */
#define MOST_TURNOVERS 16   /* of L2 in one launch, which bounds the host's time */
#define TURNOVERS 1.5       /* of L2, after which it holds nothing from before the launch */
/* The other blocks' lines are numbered like those of an address range that no GPU gives out. */
enum { FIRST_OTHER_LINE = 1 << 28, OTHER_LINES = 1 << 28, LINES_PER_LAUNCH = 1 << 24 };

static bool has_reductions(const struct program *program)
{
    for (uint32_t i = 0; i < program->code->instruction_count; i++)
        if (program->ops[i].class == CLASS_REDUCTION)
            return true;
    return false;
}

/* The slice has as many SMs as give each the blocks that it has in the whole grid. A sample that lacks some waves gets
 * more SMs than that, and the missing waves take its pace. */
struct sizing slice_sizing(const struct gpu *gpu, const struct kernel *kernel)
{
    const struct arch *arch = gpu->arch;
    uint32_t step = kernel->cluster_blocks, largest_gpc = largest_gpc_size(&gpu->own_gpcs) / step * step;
    double weight = kernel->grid.launch->weight;
    uint32_t all_steps = arch->sm.count / step; /* a step is the SMs of one cluster */
    uint64_t wave_steps = kernel->block_count / step / LEAST_SLICE_WAVES / kernel->grid.occupancy.blocks_per_sm;
    uint64_t steps = max_u64((uint64_t)(all_steps / weight + 1e-9), min_u64(wave_steps, WANTED_SMS / step));
    uint32_t sms = (uint32_t)min_u64(max_u64(steps, 1), all_steps) * step;
    double share = fmax(1 / weight, (double)sms / (all_steps * step));
    /* Each partition of L2 gets a GPC, if there are SMs enough. */
    uint32_t gpc_sms = (uint32_t)min_u64(largest_gpc, round_up(divide_up(sms, arch->l2.partitions), step));
    struct gpc_layout layout = even_gpc_layout(sms, gpc_sms, step);
    return (struct sizing){.needs_stand_in = true,
                           .must_fit = true,
                           .stand_in = layout,
                           .work_ratio = 1,
                           .port_ratio = share * ((double)largest_gpc_size(&layout) / sms) /
                                         ((double)largest_gpc / arch->sm.count),
                           .gpu_share = share,
                           .keeps_l2_slices = has_reductions(kernel->grid.program)};
}

/* If all blocks together touch more sectors of a buffer than it has, they share it. */
static void survey_buffers(const struct launch *launch, struct slice *slice)
{
    const struct launch_buffer *end = launch->buffers + launch->buffer_count;
    double all_bytes = 0, used_bytes = 0, written_bytes = 0;
    for (const struct launch_buffer *buffer = launch->buffers; buffer < end; buffer++) {
        all_bytes += (double)buffer->sampled_bytes * launch->weight;
        used_bytes += launch_used_bytes(launch, buffer);
        written_bytes += buffer->is_written ? launch_used_bytes(launch, buffer) : 0;
    }
    slice->sampled_lines = all_bytes / launch->weight / LINE_BYTES;
    slice->written_share = written_bytes / fmax(used_bytes, 1);
    for (const struct launch_buffer *buffer = launch->buffers; buffer < end; buffer++) {
        double touched_bytes = (double)buffer->sampled_bytes * launch->weight;
        if (buffer->is_read && !buffer->is_partial &&
            touched_bytes - (double)buffer->bytes > SHARED_TRAFFIC * all_bytes &&
            slice->shared_count < MAX_SHARED_BUFFERS)
            slice->shared[slice->shared_count++] =
                (struct shared_buffer){line_number(buffer->address), (uint32_t)divide_up(buffer->bytes, LINE_BYTES),
                                       (double)buffer->bytes / touched_bytes};
    }
}

void slice_mark(struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    struct slice *slice = &kernel->sampling.slice;
    struct slice_mark now = {now_ns, kernel_tally(gpu, kernel).counts[COUNTER_INSTRUCTIONS]};
    uint64_t last_cluster = kernel->block_count - kernel->cluster_blocks;
    if (!kernel->started_blocks) {
        survey_buffers(kernel->grid.launch, slice);
        slice->seen_allocations = l2_allocations(&gpu->interconnect.l2);
        kernel->sampling.next_mark_blocks = kernel->wave_blocks;
    } else if (!slice->full.instructions && kernel->started_blocks < last_cluster) {
        slice->full = now;
        kernel->sampling.next_mark_blocks = last_cluster;
    } else {
        slice->last = now;
    }
}

/* A line is read from DRAM once, and crosses to each partition once. Of the other reads, all find it near. */
static void bring_in_if_shared(struct l2 *l2, const struct slice *slice, const struct transfer *transfer)
{
    uint32_t line = transfer->request.line;
    for (const struct shared_buffer *buffer = slice->shared; buffer < slice->shared + slice->shared_count; buffer++) {
        if (line - buffer->first_line >= buffer->line_count)
            continue;
        double turn = (double)mix_bits(line) * 0x1p-64 / buffer->first_read_share;
        if (turn >= 1)
            leave_used_line(l2, line, false,
                            turn >= l2->partition_count.value ? transfer->route.near : transfer->route.home);
    }
}

/* As in the launch's buffers, unless the started blocks have brought in more than their part of those, by reading lines
 * again that they had lost. */
static double share_of_lines_written(const struct l2 *l2, const struct slice *slice, const struct kernel *kernel)
{
    double used_lines = slice->own_lines / (2 - 1.0 / l2->partition_count.value); /* without their copies */
    double started_lines = slice->sampled_lines * (double)kernel->started_blocks / (double)kernel->block_count;
    return slice->written_share * fmin(1, started_lines / fmax(used_lines, 1));
}

/* The other SMs bring in lines all along. Waves that the sample lacks run at other times than its blocks, so they only
 * push out what was there before the launch. */
static void push_lines_out(struct l2 *l2, struct slice *slice, const struct kernel *kernel, double l2_lines)
{
    double beside_lines = slice->own_lines * (1 / kernel->sizing.gpu_share - 1);
    double between_lines = slice->own_lines * (kernel->grid.launch->weight - 1) - beside_lines;
    double due_lines =
        fmin(beside_lines, MOST_TURNOVERS * l2_lines) + fmin(between_lines, TURNOVERS * l2_lines) - slice->other_lines;
    double written_share = share_of_lines_written(l2, slice, kernel);
    uint32_t before = l2_allocations(l2);
    uint64_t number = kernel->grid.serial * LINES_PER_LAUNCH + (uint64_t)slice->other_lines;
    for (uint32_t count = 0; count < due_lines && l2_allocations(l2) - before < due_lines; count++) {
        uint32_t line = FIRST_OTHER_LINE + (uint32_t)((number + count) % OTHER_LINES);
        uint64_t bits = mix_bits(line);
        leave_used_line(l2, line, (double)bits * 0x1p-64 < written_share, (uint32_t)bits % l2->partition_count.value);
    }
    slice->other_lines += fmax(0, ceil(due_lines));
}

void slice_run_others(struct gpu *gpu, struct kernel *kernel, const transfer_list *const *lists, size_t list_count)
{
    struct slice *slice = &kernel->sampling.slice;
    struct l2 *l2 = &gpu->interconnect.l2;
    slice->own_lines += l2_allocations(l2) - slice->seen_allocations;
    push_lines_out(l2, slice, kernel, (double)gpu->arch->l2.cache.size_bytes / LINE_BYTES);
    for (size_t i = 0; i < list_count && slice->shared_count; i++)
        FOR_EACH (transfer, lists[i])
            if (transfer->request.kind == REQUEST_READ)
                bring_in_if_shared(l2, slice, transfer);
    slice->seen_allocations = l2_allocations(l2);
}

/* The pace is that of the time in which the SMs were full. */
void slice_finish(const struct gpu *gpu, struct kernel *kernel)
{
    const struct slice *slice = &kernel->sampling.slice;
    double weight = kernel->grid.launch->weight, missing_share = weight * kernel->sizing.gpu_share - 1;
    double instructions = (double)kernel->tally.counts[COUNTER_INSTRUCTIONS];
    double paced_instructions = (double)slice->last.instructions - (double)slice->full.instructions;
    double sample_ns = slice->full.instructions && 4 * paced_instructions > instructions
                           ? (slice->last.ns - slice->full.ns) * instructions / paced_instructions
                           : kernel->end_ns - kernel->first_ns;
    kernel->sampling.skipped_ns = missing_share * sample_ns;
    struct demands replayed = demands_of_tally(gpu->arch, &kernel->tally);
    demands_add(&kernel->sampling.skipped, &replayed, weight - 1);
}
