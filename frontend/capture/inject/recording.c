/* Operations are written as they come, so nothing is left to do when the process ends, however it does. */
#include "frontend/capture/inject/recording.h"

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
    bool names_device;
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

uint64_t recording_context(void)
{
    unsigned long long id = 0;
    cuda.cuCtxGetId(NULL, &id);
    return id;
}

/* The driver's numbers for streams, unlike their handles, are never used again. */
static struct ordered_stream *ordered_stream_of(CUstream stream)
{
    unsigned long long id = 0;
    unsigned flags = 0;
    if (cuda.cuStreamGetId(stream, &id) != CUDA_SUCCESS)
        return NULL;
    cuda.cuStreamGetFlags(stream, &flags);
    enum stream_kind kind = flags & CU_STREAM_NON_BLOCKING ? STREAM_NON_BLOCKING : STREAM_BLOCKING;
    return streams_find(&recording.streams, id, recording_context(), stream == CU_STREAM_LEGACY ? STREAM_LEGACY : kind);
}

static void name_device(void)
{
    char name[NAME_MAX];
    CUdevice device = 0;
    struct error error;
    recording.names_device =
        cuda.cuCtxGetDevice(&device) == CUDA_SUCCESS && cuda.cuDeviceGetName(name, sizeof name, device) == CUDA_SUCCESS;
    if (recording.names_device && !trace_writer_set_device(recording.writer, name, &error))
        recording_fail(&error);
}

bool recording_enter(CUstream stream, struct target *target)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!recording_is_open() || cuda.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
        status != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    recording_lock();
    if (!recording.names_device)
        name_device();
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
    operation->range = ranges_now_open();
}

void recording_add(const struct operation *operation)
{
    struct error error;
    if (!recording.has_failed && !trace_writer_add_operation(recording.writer, operation, &error))
        recording_fail(&error);
}

void recording_add_wait(const frontier *set)
{
    struct operation wait;
    if (order_place_wait(&recording.streams.order, set, &wait)) {
        wait.range = ranges_now_open();
        recording_add(&wait);
    }
}
