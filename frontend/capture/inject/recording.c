/* Operations are written as they come, so nothing is left to do when the process ends, however it does. */
#include "frontend/capture/inject/recording.h"

#include "common/numbers.h"
#include "frontend/capture/inject/process.h"
#include "frontend/capture/settings.h"
#include "frontend/host/ranges.h"

#include <pthread.h>
#include <stdatomic.h>

static struct {
    atomic_bool is_open, has_failed;
    pthread_mutex_t lock;
    CUstreamCaptureMode mode; /* of the thread that holds the lock, from before it did */
    struct trace_writer *writer;
    struct streams streams;
    uint32_t first_device; /* 0 until one is used */
} recording = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool recording_start(struct error *error)
{
    char path[PATH_MAX];
    process_path(SUFFIX_PART, path);
    recording.is_open = !process_setting_is_on(SETTING_WAIT_FOR_START);
    recording.writer = trace_writer_create_part(path, error);
    return recording.writer;
}

void recording_set_open(bool is_open)
{
    recording.is_open = is_open;
}

bool recording_is_open(void)
{
    return recording.is_open && !recording.has_failed && process_is_original();
}

void recording_fail(const struct error *error)
{
    recording.has_failed = true;
    process_report(error);
}

void recording_lock(void)
{
    pthread_mutex_lock(&recording.lock);
    recording.streams.order.thread = process_thread();
    recording.mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuda.cuThreadExchangeStreamCaptureMode(&recording.mode);
}

void recording_unlock(void)
{
    if (recording.streams.order.lacked_memory) {
        struct error error;
        (void)fail_out_of_memory(&error);
        recording_fail(&error);
    }
    cuda.cuThreadExchangeStreamCaptureMode(&recording.mode);
    pthread_mutex_unlock(&recording.lock);
}

struct trace_writer *recording_writer(void)
{
    return recording.writer;
}

struct streams *recording_streams(void)
{
    return &recording.streams;
}

void recording_join(frontier *into, const frontier *other)
{
    order_join(&recording.streams.order, into, other);
}

frontier *recording_awaited(const struct target *target)
{
    return &streams_queue(&recording.streams, target->ordered)->awaited;
}

uint64_t recording_context(CUcontext context)
{
    unsigned long long id = 0;
    cuda.cuCtxGetId(context, &id);
    return id;
}

/* CUDA_VISIBLE_DEVICES gives each process its own ordinals, so the name is a hash of the GPU's UUID. It is never 0. */
uint32_t recording_device(CUdevice device)
{
    CUuuid uuid = {0};
    uint64_t halves[2];
    cuda.cuDeviceGetUuid_v2(&uuid, device);
    memcpy(halves, uuid.bytes, sizeof halves);
    return (uint32_t)mix_bits(mix_bits(halves[0]) + halves[1]) | 1;
}

/* The first GPU gives the trace its name and its count of SMs. */
static void note_device(CUdevice device)
{
    char name[NAME_MAX] = "";
    int sm_count = 0;
    struct error error;
    if (recording.first_device) {
        recording.streams.order.has_several_devices |= recording_device(device) != recording.first_device;
        return;
    }
    recording.first_device = recording_device(device);
    cuda.cuDeviceGetName(name, sizeof name, device);
    cuda.cuDeviceGetAttribute(&sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    if (!trace_writer_set_device(recording.writer, name, &error) ||
        !trace_writer_set_sm_count(recording.writer, (uint32_t)sm_count, &error))
        recording_fail(&error);
}

static CUdevice device_of(CUcontext context)
{
    CUdevice device = 0;
    bool is_pushed = context && cuda.cuCtxPushCurrent(context) == CUDA_SUCCESS;
    cuda.cuCtxGetDevice(&device);
    if (is_pushed)
        cuda.cuCtxPopCurrent(&context);
    return device;
}

bool stream_is_green(CUstream stream)
{
    CUgreenCtx green = NULL;
    return cuda.cuStreamGetGreenCtx(stream, &green) == CUDA_SUCCESS && green;
}

/* The driver's numbers for streams, unlike their handles, are never used again. A stream may be of another context than
 * the thread's; that of a green context counts as the thread's. */
static struct ordered_stream *ordered_stream_of(CUstream handle)
{
    unsigned long long id = 0;
    unsigned flags = 0;
    CUcontext context = NULL;
    if (cuda.cuStreamGetId(handle, &id) != CUDA_SUCCESS)
        return NULL;
    if (!stream_is_green(handle))
        cuda.cuStreamGetCtx(handle, &context);
    cuda.cuStreamGetFlags(handle, &flags);
    enum stream_kind kind = flags & CU_STREAM_NON_BLOCKING ? STREAM_NON_BLOCKING : STREAM_BLOCKING;
    struct ordered_stream *stream = streams_find(&recording.streams, id, recording_context(context),
                                                 handle == CU_STREAM_LEGACY ? STREAM_LEGACY : kind);
    if (stream && !stream->device) {
        CUdevice device = device_of(context);
        stream->device = recording_device(device);
        note_device(device);
    }
    return stream;
}

bool recording_enter(CUstream stream, struct target *target)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!recording_is_open() || cuda.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
        status != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    recording_lock();
    *target = (struct target){stream, .ordered = ordered_stream_of(stream)};
    if (!target->ordered)
        recording_unlock();
    return target->ordered;
}

void recording_place(const struct target *target, struct operation *operation)
{
    struct queue *queue = streams_queue(&recording.streams, target->ordered);
    queue->graph_launch = target->graph_launch;
    order_place(&recording.streams.order, queue, trace_writer_operation_count(recording.writer), operation);
    operation->device = target->ordered->device;
    operation->range = ranges_now_open();
}

void recording_add(const struct operation *operation)
{
    struct error error;
    if (!recording.has_failed && !trace_writer_add_operation(recording.writer, operation, &error))
        recording_fail(&error);
}

static uint32_t device_awaited_last(const struct operation *wait)
{
    uint64_t last = 0;
    for (uint32_t i = 0; i < wait->dependence_count; i++)
        last = max_u64(last, wait->dependences[i]);
    return trace_writer_operation(recording.writer, (uint32_t)last)->device;
}

void recording_add_wait(const frontier *set)
{
    struct operation wait;
    if (!recording.has_failed && order_place_wait(&recording.streams.order, set, &wait)) {
        wait.device = device_awaited_last(&wait);
        wait.range = ranges_now_open();
        recording_add(&wait);
    }
}
