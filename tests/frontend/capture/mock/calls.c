/* Makes the calls of the scenario that its argument names. Then it runs the rest of its arguments, and waits for that.
 */
#include "common/array.h"
#include "tests/frontend/capture/mock/driver.h"

#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): handles are numbers */
#define MAKE(name, ...) mock_call(CALL(name), &(name##_params){__VA_ARGS__})

static const char first[] = "first", second[] = "second";

static void launch(const char *name, CUstream stream)
{
    MAKE(cuLaunchKernel, (CUfunction)name, 1, 1, 1, 32, 1, 1, .hStream = stream);
}

static void one_launch(void)
{
    launch(first, NULL);
    mock_call(CALL(cuCtxSynchronize), NULL);
}

static void newer_copies(void)
{
    const CUdeviceptr to[] = {ON_GPU(0, 0x100), PINNED_MEMORY}, from[] = {PINNED_MEMORY, ON_GPU(0, 0x200)};
    const size_t bytes[] = {10, 20};
    const struct box_copy boxes[] = {{{.address = from[0]}, {.address = to[0]}, 3, 4, .depth = 5},
                                     {{.type = BOX_END_IS_ARRAY}, {.address = PINNED_MEMORY}, 3, 4, .depth = 5}};
    CUstream stream = STREAM(0, 5);
    launch(first, stream);
    mock_call(CALL_COPY_BATCH, &(struct copy_batch_call){to, from, bytes, 2, .v1.stream = stream});
    mock_call(CALL_COPY_BATCH_V2 + 1, &(struct copy_batch_call){to, from, bytes, 1, .v2.stream = NULL});
    mock_call(CALL_BOX_BATCH_V2, &(struct box_batch_call){2, boxes, .v2.stream = stream});
    mock_call(CALL_COPY_WITH_ATTRIBUTES, &(struct copy_with_attributes_call){to[0], from[1], 30, .stream = stream});
    mock_call(CALL_BOX_WITH_ATTRIBUTES, &(struct box_with_attributes_call){boxes, .stream = stream});
}

/* Two streams of GPU 0, and then an old and a new stream of GPU 1. */
static void context_events(void)
{
    launch(first, STREAM(0, 5));
    launch(first, STREAM(0, 6));
    launch(first, STREAM(1, 7));
    mock_call(CALL_CONTEXT_RECORD_EVENT, &(struct context_event_call){CONTEXT(0), EVENT(1)});
    mock_call(CALL_CONTEXT_WAIT_EVENT, &(struct context_event_call){CONTEXT(1), EVENT(1)});
    launch(second, STREAM(1, 7));
    launch(second, STREAM(1, 8));
    mock_call(CALL_CONTEXT_SYNCHRONIZE_V2, &(struct context_event_call){.context = CONTEXT(1)});
}

static void peer_copies(void)
{
    launch(first, STREAM(0, 5));
    launch(first, STREAM(1, 6));
    MAKE(cuMemcpyPeer, ON_GPU(1, 0), CONTEXT(1), ON_GPU(0, 0), CONTEXT(0), 100);
    launch(second, STREAM(1, 6));
    MAKE(cuMemcpyAsync, ON_GPU(0, 0), ON_GPU(1, 0), 200, STREAM(0, 5));
    MAKE(cuMemcpyAsync, ON_GPU(1, 0), PINNED_MEMORY, 300, STREAM(0, 5));
}

static void *await_and_launch(void *stream)
{
    MAKE(cuStreamWaitEvent, stream, .hEvent = EVENT(1));
    launch(second, stream);
    return NULL;
}

/* That the first thread has waited for its kernel does not order the second thread's. */
static void threads(void)
{
    pthread_t thread;
    launch(first, STREAM(1, 6));
    launch(first, STREAM(0, 5));
    MAKE(cuStreamSynchronize, STREAM(0, 5));
    MAKE(cuEventRecord, EVENT(1), STREAM(0, 5));
    pthread_create(&thread, NULL, await_and_launch, STREAM(1, 6));
    pthread_join(thread, NULL);
}

/* The context of GPU 1 prefers an equal split. */
static void cache_configs(void)
{
    launch(first, NULL);
    MAKE(cuKernelSetCacheConfig, (CUkernel)first, CU_FUNC_CACHE_PREFER_SHARED, 0);
    launch(first, NULL);
    MAKE(cuFuncSetCacheConfig, (CUfunction)first, CU_FUNC_CACHE_PREFER_L1);
    launch(first, NULL);
    launch(second, NULL);
    cuCtxSetCurrent(CONTEXT(1));
    launch(first, NULL);
}

static void flags(void)
{
    launch(first, STREAM(0, 5));
    MAKE(cuStreamWriteValue32_v2, STREAM(0, 5), ON_GPU(0, 4), .value = 2);
    MAKE(cuStreamWaitValue32_v2, STREAM(0, 6), ON_GPU(0, 4), 1, CU_STREAM_WAIT_VALUE_GEQ);
    launch(second, STREAM(0, 6));
    MAKE(cuStreamWaitValue32_v2, STREAM(0, 7), ON_GPU(0, 4), 3, CU_STREAM_WAIT_VALUE_GEQ);
}

static void omissions(void)
{
    puts("cuMemcpyBatchAsync"); /* a CUDA runtime of 12.8 or later holds this name */
    launch(first, NULL);
    mock_call(CALL_OF_THE_FUTURE, NULL);
    MAKE(cuMemPrefetchAsync, ON_GPU(0, 0), .count = 100);
    MAKE(cuMemPrefetchAsync, ON_GPU(0, 0), .count = 100);
}
/* NOLINTEND(performance-no-int-to-ptr) */

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"one_launch", one_launch},
                     {"newer_copies", newer_copies},
                     {"context_events", context_events},
                     {"peer_copies", peer_copies},
                     {"threads", threads},
                     {"cache_configs", cache_configs},
                     {"flags", flags},
                     {"omissions", omissions}};
    pid_t child = 0;
    int status = 0;
    mock_start();
    for (size_t i = 0; count > 1 && i < COUNT_OF(scenarios); i++)
        if (strcmp(arguments[1], scenarios[i].name) == 0)
            scenarios[i].run();
    if (count > 2 && posix_spawnp(&child, arguments[2], NULL, NULL, arguments + 2, environ) == 0)
        waitpid(child, &status, 0);
    return status != 0;
}
