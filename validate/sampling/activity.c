/* A library for the Python gatherers, which hands them CUPTI's record of each kernel, copy and memset as text. */
#include <cupti.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 256 << 10 };

CUptiResult activity_start(void);
const char *activity_take(void);

/* CUPTI may deliver a buffer from a thread of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *lines;
static char *text;
static size_t text_bytes;

/* A line is: start_ns, duration_ns, grid, block, cluster, registers, shared bytes, name. */
static void print_activity(const CUpti_Activity *activity)
{
    const CUpti_ActivityKernel10 *kernel = (const void *)activity;
    const CUpti_ActivityMemcpy6 *copy = (const void *)activity;
    const CUpti_ActivityMemset4 *fill = (const void *)activity;
    if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        fprintf(lines, "%" PRIu64 ",%" PRIu64 ",%dx%dx%d,%dx%dx%d,%ux%ux%u,%d,%d,%s\n", kernel->start,
                kernel->end - kernel->start, kernel->gridX, kernel->gridY, kernel->gridZ, kernel->blockX,
                kernel->blockY, kernel->blockZ, kernel->clusterX, kernel->clusterY, kernel->clusterZ,
                kernel->registersPerThread, kernel->staticSharedMemory + kernel->dynamicSharedMemory, kernel->name);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        fprintf(lines, "%" PRIu64 ",%" PRIu64 ",,,,,,memcpy\n", copy->start, copy->end - copy->start);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        fprintf(lines, "%" PRIu64 ",%" PRIu64 ",,,,,,memset\n", fill->start, fill->end - fill->start);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *bytes, size_t *max_records)
{
    *buffer = calloc(BUFFER_BYTES, 1);
    *bytes = *buffer ? BUFFER_BYTES : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes, size_t used_bytes)
{
    (void)context, (void)stream, (void)bytes;
    CUpti_Activity *activity = NULL;
    pthread_mutex_lock(&lock);
    while (cuptiActivityGetNextRecord(buffer, used_bytes, &activity) == CUPTI_SUCCESS)
        print_activity(activity);
    pthread_mutex_unlock(&lock);
    free(buffer);
}

CUptiResult activity_start(void)
{
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                               CUPTI_ACTIVITY_KIND_MEMSET};
    lines = open_memstream(&text, &text_bytes);
    CUptiResult result = lines ? cuptiActivityRegisterCallbacks(give_buffer, take_buffer) : CUPTI_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; result == CUPTI_SUCCESS && i < sizeof kinds / sizeof *kinds; i++)
        result = cuptiActivityEnable(kinds[i]);
    return result;
}

/* The lines since the last call, which last until the next. The GPU must be idle. */
const char *activity_take(void)
{
    static char *taken;
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_lock(&lock);
    fclose(lines);
    free(taken);
    taken = text;
    lines = open_memstream(&text, &text_bytes);
    pthread_mutex_unlock(&lock);
    return taken;
}
