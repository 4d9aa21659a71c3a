/* Writes CUPTI's activity records to the process's timing file. They are on from the start, so that opening the region
 * costs its first kernel nothing; the parent drops what lies outside. */
#include "frontend/capture/inject/timer.h"

#include "frontend/capture/inject/libraries.h"
#include "frontend/capture/inject/process.h"
#include "frontend/capture/settings.h"
#include "frontend/capture/timings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>

enum { BUFFER_BYTES = 4 << 20 };

static int file;

/* One write for each record: threads cannot interleave, and a forked child inherits no buffer. */
static void append(struct timing_record record, const char *name)
{
    record.name_bytes = strlen(name);
    struct iovec pieces[] = {{&record, sizeof record}, {(void *)name, record.name_bytes}};
    if (writev(file, pieces, COUNT_OF(pieces)) != (ssize_t)(sizeof record + record.name_bytes)) {
        struct error error;
        error_set(&error, "cannot write the timings; free some disk space");
        process_report(&error);
    }
}

/* The kinds of record share these names but not a layout. A later CUPTI only adds fields at a record's end, so the
 * layouts of CUDA 12.4 read them all. */
#define WHEN(activity)                                                                                \
    .call = (activity)->correlationId, .stream = (activity)->streamId, .start_ns = (activity)->start, \
    .duration_ns = (activity)->end - (activity)->start

static enum copy_kind kind_of(const CUpti_ActivityMemcpy5 *copy)
{
    switch (copy->copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COPY_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COPY_DEVICE_TO_HOST;
    default:
        return COPY_DEVICE_TO_DEVICE;
    }
}

static void report_untimed_kernel(void)
{
    struct error error;
    error_set(&error,
              "CUPTI has no time for a kernel; synchronize before the program exits, and leave some GPU memory free");
    process_report(&error);
}

/* Asking resets CUPTI's count. */
static void report_dropped(CUcontext context, uint32_t stream)
{
    size_t count = 0;
    struct error error;
    if (cuda.cuptiActivityGetNumDroppedRecords(context, stream, &count) != CUPTI_SUCCESS || !count)
        return;
    error_set(&error, "CUPTI dropped %zu or more activity records for lack of memory; free some, or time a shorter run",
              count);
    process_report(&error);
}

/* A record has no end if its work was still running when the program left, or if CUPTI had no room for its times. */
static void append_activity(const CUpti_Activity *activity)
{
    const CUpti_ActivityKernel9 *kernel = (const void *)activity;
    const CUpti_ActivityMemcpy5 *copy = (const void *)activity;
    const CUpti_ActivityMemcpyPtoP4 *peer = (const void *)activity;
    const CUpti_ActivityMemset4 *fill = (const void *)activity;
    if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->end)
        append((struct timing_record){.kind = TIMING_KERNEL,
                                      WHEN(kernel),
                                      .grid = {kernel->gridX, kernel->gridY, kernel->gridZ},
                                      .block = {kernel->blockX, kernel->blockY, kernel->blockZ}},
               kernel->name ? kernel->name : "");
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY && copy->end)
        append((struct timing_record){TIMING_COPY, WHEN(copy), .copy_kind = kind_of(copy), .bytes = copy->bytes}, "");
    else if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        report_untimed_kernel();
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY2 && peer->end)
        append(
            (struct timing_record){TIMING_COPY, WHEN(peer), .copy_kind = COPY_DEVICE_TO_DEVICE, .bytes = peer->bytes},
            "");
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET && fill->end)
        append((struct timing_record){TIMING_COPY, WHEN(fill), .copy_kind = COPY_MEMSET, .bytes = fill->bytes}, "");
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = calloc(BUFFER_BYTES, 1);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used_bytes)
{
    (void)bytes;
    CUpti_Activity *activity = NULL;
    while (cuda.cuptiActivityGetNextRecord(buffer, used_bytes, &activity) == CUPTI_SUCCESS)
        append_activity(activity);
    free(buffer);
    report_dropped(context, stream);
}

static void flush_at_exit(void)
{
    if (!process_is_original())
        return;
    cuda.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    report_dropped(NULL, 0);
}

static void CUPTIAPI on_profiler_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)unused, (void)domain;
    const CUpti_CallbackData *call = data;
    bool starts = id == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart;
    if (call->callbackSite != CUPTI_API_EXIT)
        return;
    append((struct timing_record){.kind = starts ? TIMING_START : TIMING_STOP, .call = call->correlationId}, "");
    if (!starts)
        cuda.cuptiActivityFlushAll(0); /* a worker process may leave without running exit handlers */
}

bool timer_start(struct error *error)
{
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                               CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};
    static const CUpti_CallbackId calls[] = {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart,
                                             CUPTI_DRIVER_TRACE_CBID_cuProfilerStop};
    char path[PATH_MAX];
    process_path(SUFFIX_TIMINGS, path);
    file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0)
        return fail(error, "cannot write %s: %s; choose another place", path, strerror(errno));
    CUpti_SubscriberHandle subscriber;
    bool done = cupti_did(cuda.cuptiSubscribe(&subscriber, on_profiler_call, NULL), error) &&
                cupti_did(cuda.cuptiActivityRegisterCallbacks(give_buffer, take_buffer), error);
    for (size_t i = 0; done && i < COUNT_OF(calls); i++)
        done = cupti_did(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, calls[i]), error);
    for (size_t i = 0; done && i < COUNT_OF(kinds); i++)
        done = cupti_did(cuda.cuptiActivityEnable(kinds[i]), error);
    return done && (atexit(flush_at_exit) == 0 || fail_out_of_memory(error));
}
