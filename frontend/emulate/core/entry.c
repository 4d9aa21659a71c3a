#include "frontend/emulate/core/entry.h"

#include "frontend/emulate/core/capture.h"
#include "frontend/emulate/core/device.h"
#include "frontend/emulate/core/failure.h"
#include "frontend/emulate/core/limits.h"
#include "frontend/emulate/core/memory.h"
#include "frontend/emulate/core/modules.h"
#include "frontend/emulate/core/progress.h"
#include "frontend/emulate/core/system_calls.h"
#include "frontend/emulate/folder.h"

#include <inttypes.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

static double left_at_us;

static bool is_on_device_only(uint64_t address)
{
    const struct machine_region *region = machine_find_region(core.machine, address);
    return region && (uintptr_t)region->data != region->address;
}

/* Adds the cause to a crash that students meet often. Any other crash happens again, unhandled. */
static void explain_crash(int signal_number, siginfo_t *details, void *context)
{
    (void)context;
    uint64_t address = (uintptr_t)details->si_addr;
    if (is_on_device_only(address))
        core_stop("host code touched device memory at 0x%" PRIx64
                  "; copy it with cudaMemcpy, or allocate it with cudaMallocManaged",
                  address);
    if (is_on_device_only(address + sizeof(size_t))) /* the C library looks for a block's size just before it */
        core_stop("host code gave device memory to free() or delete; release it with cudaFree");
    raise(signal_number);
}

static void watch_for_crashes(void)
{
    struct sigaction before, action = {.sa_sigaction = explain_crash, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    if (sigaction(SIGSEGV, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGSEGV, &action, NULL);
}

/* A child of fork() needs a channel of its own. As on a GPU, it cannot use a device that its parent has used. */
static void forget_in_child(void)
{
    close(core.channel);
    core.channel = -1;
    core.is_forked = core.writer;
    core.lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    current_call.name = NULL;
    device_output_discard();
}

static void greet(void)
{
    const char *folder = getenv(CHANNEL_VARIABLE);
    core.channel = folder ? channel_connect(folder) : -1;
    core_send(MESSAGE_HELLO, "", 0);
    core_receive(&core.settings, sizeof core.settings);
}

static void start(void)
{
    struct error error;
    struct machine_options options = {.sm_count = core.settings.arch.sm.count,
                                      .instruction_limit = core.settings.instruction_limit,
                                      .on_system_call = answer_system_call,
                                      .is_sparse = core.settings.samples,
                                      .threads = core.settings.threads,
                                      .on_progress = progress_of_launch};
    if (!(core.machine = machine_create(&options, &error)))
        core_stop("%s", error.message);
    pthread_atfork(NULL, NULL, forget_in_child);
}

static void claim_trace(void)
{
    struct path part;
    struct error error;
    core_send(MESSAGE_CLAIM, "", 0);
    core_receive(&part, sizeof part);
    if (!part.text[0])
        core_stop("the program uses the GPU in a second process, which is not emulated; do all GPU work in one");
    if (!(core.writer = part_create(part.text, &core.settings.arch, &error)))
        core_stop("%s", error.message);
    watch_for_crashes();
    atexit(device_output_flush);
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

bool core_enter(struct api_call call)
{
    core_lock();
    bool is_nested = current_call.name;
    if (!is_nested)
        core.host_time_us += now_us() - left_at_us;
    if (core.channel < 0)
        greet();
    if (!core.machine)
        start();
    if (!is_nested)
        current_call = call;
    return is_nested;
}

enum status core_admit(bool needs_device)
{
    if (core.is_in_host_function)
        return refuse(STATUS_NOT_PERMITTED, "a host function or a stream's callback must not call CUDA");
    RETURN_IF_REFUSED(check_not_forked());
    if (needs_device && !core.writer)
        claim_trace();
    return needs_device ? failure_if_revealed() : STATUS_OK;
}

void core_leave(const bool *is_nested)
{
    if (!*is_nested) {
        current_call.name = NULL;
        left_at_us = now_us();
    }
    core_unlock();
}

/* What the program has set for its kernels stays, as it does on a GPU. */
enum status core_reset(void)
{
    host_wait_for_all();
    failure_after_reset();
    capture_abandon_all();
    limits_reset();
    device_settings = (struct device_settings){0};
    memory_release_all(&primary_context);
    primary_context.is_active = false;
    variables_reset();
    return STATUS_OK;
}
