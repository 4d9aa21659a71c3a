#include "sim/fast/left_out.h"

#include "sim/fast/functional.h"

static struct kernel *take_kernel(struct gpu *gpu, uint64_t serial)
{
    struct kernel *taken = NULL;
    for (uint32_t i = 0; i < gpu->kernel_count; i++) {
        if (taken)
            gpu->kernels[i - 1] = gpu->kernels[i];
        else if (gpu->kernels[i]->grid.serial == serial)
            taken = gpu->kernels[i];
    }
    gpu->kernel_count -= taken != NULL;
    return taken;
}

/* The kernel is launched only so that it has all that a pass needs, and never starts. */
static bool pass_program(struct gpu *gpu, struct trace *trace, uint32_t operation, const struct program *program)
{
    struct error ignored;
    struct demands demands = {0};
    uint64_t serial = gpu->launches + 1;
    bool is_launched = gpu_launch(gpu, (struct kernel_start){trace, operation, program, 0}, &ignored);
    struct kernel *kernel = take_kernel(gpu, serial);
    gpu->last_program = NULL;
    if (!kernel)
        return false;
    bool is_done = is_launched &&
                   functional_pass(gpu, kernel, (struct pass_plan){.end_block = kernel->block_count}, &demands) &&
                   cut_grid_pass_rest(gpu, kernel, &demands);
    kernel_free(gpu, kernel);
    return is_done;
}

/* Within a functional trial. The result gets no notes about a launch that it does not show. */
static bool pass_launch(struct gpu *gpu, struct trace *trace, uint32_t operation)
{
    uint32_t code_id = trace_summary(trace)->operations[operation].launch.code_id;
    struct error ignored;
    struct result unshown = {0}, *result = gpu->result;
    struct program program = {0};
    const struct code *code = trace_code(trace, code_id, &ignored);
    gpu->result = &unshown;
    bool is_done = code && program_decode(&program, code, code_id, gpu->arch, &unshown, &ignored) &&
                   pass_program(gpu, trace, operation, &program);
    gpu->result = result;
    program_free(&program);
    result_free(&unshown);
    return is_done;
}

/* Goes back from the latest launch, in a trial that is not kept, until the launches from there on turn L2 over. */
static size_t first_that_shows(const struct left_out *left_out, struct trace *trace, struct gpu *gpu, uint32_t device)
{
    size_t first = left_out->waiting.count;
    if (!functional_begin(gpu))
        return 0;
    while (--first) {
        uint32_t index = left_out->waiting.items[first].launch;
        if (index != NO_OPERATION && trace_summary(trace)->operations[index].device == device &&
            pass_launch(gpu, trace, index) && functional_has_turned_l2_over(gpu))
            break;
    }
    functional_end(gpu, false);
    return first;
}

void left_out_leave_lines(struct left_out *left_out, struct trace *trace, struct devices *devices)
{
    size_t first = left_out->waiting.count;
    for (uint32_t device = 0; first && device < devices->count; device++)
        first = min_u64(first, first_that_shows(left_out, trace, &devices->gpus[device], device));
    for (size_t i = first; i < left_out->waiting.count; i++) {
        struct left_out_work work = left_out->waiting.items[i];
        if (work.launch == NO_OPERATION) {
            devices_leave_lines(devices, work.copy);
            continue;
        }
        struct gpu *gpu = &devices->gpus[trace_summary(trace)->operations[work.launch].device];
        if (functional_begin(gpu)) {
            left_out->lacks_some |= !pass_launch(gpu, trace, work.launch);
            functional_end(gpu, true);
        } else {
            left_out->lacks_some = true;
        }
    }
    left_out->waiting.count = 0;
}
