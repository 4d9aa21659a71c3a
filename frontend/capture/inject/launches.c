/* The recording's lock is held from before the driver sees a launch until its kernel has ended. */
#include "frontend/capture/inject/launches.h"

#include "frontend/capture/drain.h"
#include "frontend/capture/inject/cache_config.h"
#include "frontend/capture/inject/kernels.h"
#include "frontend/capture/inject/modules.h"
#include "frontend/capture/inject/omissions.h"
#include "frontend/capture/inject/process.h"
#include "frontend/capture/inject/waits.h"
#include "frontend/capture/sampling.h"
#include "frontend/capture/settings.h"

static struct {
    struct target target;
    struct operation operation;
    struct context *context;
    struct decoder *decoder; /* NULL if it runs untouched */
    struct drain drain;
    struct error reason; /* why it does */
    uint64_t work;       /* under --sample */
} current;

static traced_shapes traced;

/* CUDA counts priorities down from 0, and a trace counts them up. */
static uint32_t priority_of(CUstream stream, const CUlaunchConfig *config)
{
    int priority = 0;
    cuda.cuStreamGetPriority(stream, &priority);
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PRIORITY)
            priority = config->attrs[i].value.priority;
    return priority < 0 ? 0U - (uint32_t)priority : 0;
}

static void apply_attribute(struct launch *launch, const CUlaunchAttribute *attribute)
{
    const CUlaunchAttributeValue *value = &attribute->value;
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && value->cooperative)
        launch->flags |= LAUNCH_COOPERATIVE;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
             value->programmaticStreamSerializationAllowed)
        launch->flags |= LAUNCH_PROGRAMMATIC;
    else if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value->clusterDim.x)
        launch->cluster = (struct dimensions){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    else if ((int)attribute->id == LAUNCH_ATTRIBUTE_CARVEOUT)
        memcpy(&launch->carveout_percent, value, sizeof launch->carveout_percent);
}

static struct operation describe(const struct target *target, const struct kernel *kernel, const CUlaunchConfig *config)
{
    struct launch launch = {
        .name = kernel->name,
        .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
        .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
        .cluster = {kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                    kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                    kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)},
        .registers_per_thread = kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .shared_bytes = kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + config->sharedMemBytes,
        .local_bytes_per_thread = kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .carveout_percent = cache_config_carveout_percent(kernel),
        .parent = NO_OPERATION,
        .weight = 1,
        .priority = priority_of(target->stream, config),
    };
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        apply_attribute(&launch, &config->attrs[i]);
    if (!dimensions_volume(launch.cluster))
        launch.cluster = (struct dimensions){1, 1, 1};
    return (struct operation){OPERATION_LAUNCH, .launch = launch};
}

/* Blocks that poll may wait for any other, so all of them are kept. */
static struct dimensions kept_grid(const struct kernel *kernel, const CUlaunchConfig *config)
{
    const struct launch *launch = &current.operation.launch;
    int sm_count = 0, sm_blocks = 0;
    CUdevice device = 0;
    if (!process_setting_is_on(SETTING_SAMPLE) || kernel->instrumented.waits.polls_memory)
        return launch->grid;
    cuda.cuCtxGetDevice(&device);
    cuda.cuDeviceGetAttribute(&sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&sm_blocks, kernel->original,
                                                     (int)dimensions_volume(launch->block), config->sharedMemBytes);
    return sampling_kept_grid(launch, (uint64_t)sm_count * sm_blocks);
}

static bool start_reading(const struct kernel *kernel, const CUlaunchConfig *config, struct error *error)
{
    struct rings *rings = &current.context->rings;
    current.operation.launch.code_id = kernel->code_id;
    current.operation.launch.barrier_count = kernel->barrier_count;
    current.decoder = decoder_create(&kernel->instrumented, &current.operation.launch, kept_grid(kernel, config), rings,
                                     recording_writer(), error);
    if (current.decoder && !drain_start(&current.drain, current.decoder, rings, error)) {
        decoder_discard(current.decoder);
        current.decoder = NULL;
    }
    return current.decoder;
}

CUfunction launch_begin(const struct target *target, CUfunction handle, const CUlaunchConfig *config,
                        struct launch_arguments arguments)
{
    struct kernel *kernel = kernel_of(handle);
    if (!kernel || !kernel->is_wanted)
        return NULL;
    omissions_check_launch(target, config);
    current.target = *target;
    current.operation = describe(target, kernel, config);
    current.decoder = NULL;
    current.work = process_setting_is_on(SETTING_SAMPLE) ? arguments_digest(kernel->original, arguments) : 0;
    if (current.work && sampling_is_repeat(&traced, &current.operation.launch, current.work)) {
        error_set(&current.reason, REPEATED_LAUNCH);
        return handle;
    }
    current.context = context_current(target->stream, &current.reason);
    bool is_traced = current.context && kernel_ready_copy(kernel, current.context, target->stream, &current.reason) &&
                     start_reading(kernel, config, &current.reason);
    return is_traced ? kernel->copy : handle;
}

static void add_untraced(struct operation *operation, const char *reason)
{
    operation->launch.untraced_reason = reason;
    operation->launch.code_id = 0;
    recording_add(operation);
}

/* A fault leaves the context unusable, so that nothing after it runs. */
static bool finish_reading(struct error *error)
{
    bool has_run = driver_did(cuda.cuStreamSynchronize(current.target.stream), "run it to its end", error);
    drain_stop(&current.drain);
    if (!has_run) {
        decoder_discard(current.decoder);
        return false;
    }
    if (decoder_finish(current.decoder, &current.operation, error))
        return true;
    struct error failure;
    if (!context_reset_rings(current.context, current.target.stream, &failure))
        recording_fail(&failure);
    return false;
}

/* A launch that the driver refuses is the program's own mistake, and never runs. */
void launch_end(CUresult result)
{
    if (result == CUDA_SUCCESS) {
        recording_place(&current.target, &current.operation);
        if (!current.decoder || !finish_reading(&current.reason))
            add_untraced(&current.operation, current.reason.message);
        else if (current.work)
            sampling_note_traced(&traced, &current.operation.launch, current.work);
    } else if (current.decoder) {
        drain_stop(&current.drain);
        decoder_discard(current.decoder);
    }
}

void launch_mark_untraced(const struct target *target, CUfunction handle, const CUlaunchConfig *config,
                          const char *reason)
{
    const struct kernel *kernel = kernel_of(handle);
    if (!kernel || !kernel->is_wanted)
        return;
    struct operation operation = describe(target, kernel, config);
    recording_place(target, &operation);
    add_untraced(&operation, reason);
}

/* ---- The program's calls. ---- */

static _Thread_local bool is_launching;

/* A launch may record an event while its kernel runs. In the trace, that happens at its end. */
static void record_events(const CUpti_CallbackData *call, const CUlaunchConfig *config)
{
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        struct target target;
        if ((attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
             attribute->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT) &&
            recording_enter(call_stream(call, config->hStream), &target)) {
            waits_record_event(&target, attribute->value.programmaticEvent.event);
            recording_unlock();
        }
    }
}

static void on_launch(const CUpti_CallbackData *call, CUfunction *function, const CUlaunchConfig *config,
                      struct launch_arguments arguments)
{
    struct target target;
    if (call_is_starting(call) && config && recording_enter(call_stream(call, config->hStream), &target)) {
        CUfunction substitute = launch_begin(&target, *function, config, arguments);
        is_launching = substitute;
        if (substitute)
            *function = substitute;
        else
            recording_unlock();
    } else if (is_launching) {
        is_launching = false;
        launch_end(call_result(call));
        recording_unlock();
    } else if (call_has_succeeded(call)) {
        modules_after_launch(*function);
    }
    if (config && call_has_succeeded(call))
        record_events(call, config);
}

/* A cooperative launch has the same parameters, but for the last. */
static void on_plain_launch(const CUpti_CallbackData *call, bool is_cooperative)
{
    cuLaunchCooperativeKernel_params *p = PARAMETERS(cuLaunchCooperativeKernel);
    CUlaunchAttribute attribute = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = is_cooperative};
    CUlaunchConfig config = {p->gridDimX,  p->gridDimY,       p->gridDimZ, p->blockDimX, p->blockDimY,
                             p->blockDimZ, p->sharedMemBytes, p->hStream,  &attribute,   1};
    on_launch(call, &p->f, &config,
              (struct launch_arguments){p->kernelParams, is_cooperative ? NULL : PARAMETERS(cuLaunchKernel)->extra});
}

void launches_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    struct error error;
    /* clang-format off */
    switch (id) {
    CASE_STREAMED(cuLaunchKernel):
        on_plain_launch(call, false);
        break;
    CASE_STREAMED(cuLaunchCooperativeKernel):
        on_plain_launch(call, true);
        break;
    CASE_STREAMED(cuLaunchKernelEx):
        on_launch(call, &PARAMETERS(cuLaunchKernelEx)->f, PARAMETERS(cuLaunchKernelEx)->config,
                  (struct launch_arguments){PARAMETERS(cuLaunchKernelEx)->kernelParams,
                                            PARAMETERS(cuLaunchKernelEx)->extra});
        break;
    default:
        error_set(&error, "the program launches by %s, which capture cannot follow; use cuLaunchKernel", call->functionName);
        if (recording_is_open())
            recording_fail(&error);
    }
    /* clang-format on */
}
