#include "sim/devices.h"

#include <string.h>

enum { QUANTA_PER_REPORT = 64 };

bool devices_init(struct devices *devices, const struct trace_summary *summary, const struct arch *arch,
                  const struct sim_options *options, struct result *result, struct error *error)
{
    uint32_t count = summary->device_count;
    devices->gpus = aligned_alloc(alignof(struct gpu), count * sizeof *devices->gpus);
    if (!devices->gpus)
        return fail_out_of_memory(error);
    /* The threads of a GPU spin while another GPU has its turn, so the GPUs divide them. */
    struct sim_options divided = *options;
    divided.threads /= count;
    while (devices->count < count) {
        struct gpu *gpu = &devices->gpus[devices->count++];
        *gpu = (struct gpu){.arch = arch};
        if (!gpu_init(gpu, arch, &divided, result, error))
            return false;
        gpu->options = options;
        gpu->trace_ran_on_hardware = !strcmp(summary->producer, "capture") || !strcmp(summary->producer, "import");
    }
    return true;
}

void devices_free(struct devices *devices)
{
    for (uint32_t i = 0; i < devices->count; i++)
        gpu_free(&devices->gpus[i]);
    free(devices->gpus);
}

void devices_begin_warming(struct devices *devices, const struct sim_options *options)
{
    for (struct gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
        gpu->options = options;
        gpu->is_warming = true;
    }
}

void devices_end_warming(struct devices *devices, const struct sim_options *options, double end_ns)
{
    for (struct gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
        gpu->options = options;
        gpu->is_warming = false;
        gpu->clock_load = (struct clock_load){0};
        gpu->origin_ns += end_ns;
        l2_settle(&gpu->interconnect.l2);
    }
}

static uint32_t most_kernels(const struct devices *devices)
{
    uint64_t most = 0;
    for (uint32_t i = 0; i < devices->count; i++)
        most = max_u64(most, devices->gpus[i].kernel_count);
    return (uint32_t)most;
}

bool devices_are_idle(const struct devices *devices)
{
    return most_kernels(devices) == 0;
}

bool devices_have_room(const struct devices *devices)
{
    return most_kernels(devices) < MAX_RUNNING_KERNELS;
}

/* A kernel that ends on one GPU may start one on another, so the GPU that is furthest behind runs next. */
static struct gpu *furthest_behind(const struct devices *devices)
{
    struct gpu *found = NULL;
    for (struct gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++)
        if (gpu->kernel_count && (!found || gpu_next_busy_ns(gpu) < gpu_next_busy_ns(found)))
            found = gpu;
    return found;
}

static void report_progress(const struct devices *devices, const struct sim_options *options)
{
    uint64_t done = 0, all = 0;
    for (const struct gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
        all += gpu->all_instructions;
        done += gpu->done_instructions;
        for (uint32_t i = 0; i < gpu->kernel_count; i++)
            done += kernel_tally(gpu, gpu->kernels[i]).counts[COUNTER_INSTRUCTIONS];
    }
    options->report_progress(options->context, (double)done / (double)max_u64(1, all));
}

struct kernel *devices_run_to_next_end(struct devices *devices, struct error *error)
{
    for (;;) {
        for (struct gpu *gpu = devices->gpus; gpu < devices->gpus + devices->count; gpu++) {
            struct kernel *ended = gpu_take_ended_kernel(gpu);
            if (ended)
                return ended;
        }
        struct gpu *gpu = furthest_behind(devices);
        if (!gpu_advance(gpu, error))
            return NULL;
        if (gpu->options->report_progress && ++devices->quanta % QUANTA_PER_REPORT == 0)
            report_progress(devices, gpu->options);
    }
}

static void leave_line(struct devices *devices, struct residue_side side, uint64_t offset_bytes, bool is_written)
{
    if (side.address)
        l2_leave_line(&devices->gpus[side.device].interconnect.l2, line_number(side.address + offset_bytes),
                      is_written);
}

void devices_leave_lines(struct devices *devices, struct copy_residue residue)
{
    for (uint64_t offset_bytes = 0; offset_bytes < residue.bytes; offset_bytes += LINE_BYTES) {
        leave_line(devices, residue.source, offset_bytes, false);
        leave_line(devices, residue.destination, offset_bytes, true);
    }
}
