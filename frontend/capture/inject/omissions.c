#include "frontend/capture/inject/omissions.h"

#include "frontend/capture/inject/unseen_calls.h"

static ARRAY(const char *) marked; /* literals, and CUPTI's names of calls */

void omissions_mark(const struct target *target, const char *name, const char *reason)
{
    const struct dimensions one = {1, 1, 1};
    struct operation operation = {OPERATION_LAUNCH, .launch = {name, reason, .grid = one, .block = one, .cluster = one,
                                                               .carveout_percent = CARVEOUT_DEFAULT,
                                                               .parent = NO_OPERATION, .weight = 1}};
    recording_place(target, &operation);
    recording_add(&operation);
}

void omissions_mark_once(const struct target *target, const char *name, const char *reason)
{
    for (size_t i = 0; i < marked.count; i++)
        if (strcmp(marked.items[i], name) == 0)
            return;
    recording_streams()->order.lacked_memory |= !array_push(&marked, name);
    omissions_mark(target, name, reason);
}

static const char *reason_for(const char *name)
{
    if (strstr(name, "Prefetch"))
        return "the driver does not tell which managed pages move";
    return strstr(name, "Semaphores") ? "it waits for work outside CUDA" : "the decompression engine is not modelled";
}

/* These calls name their stream in different places, so the mark goes on the thread's own, which orders little. */
void omissions_on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    (void)id;
    struct target target;
    if (call_has_succeeded(call) && recording_enter(CU_STREAM_PER_THREAD, &target)) {
        omissions_mark_once(&target, call->functionName, reason_for(call->functionName));
        recording_unlock();
    }
}

/* A launch's own window goes before its stream's. */
static bool has_l2_window(CUstream stream, const CUlaunchConfig *config)
{
    CUstreamAttrValue value = {0};
    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
            return config->attrs[i].value.accessPolicyWindow.num_bytes > 0;
    return cuda.cuStreamGetAttribute(stream, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value) == CUDA_SUCCESS &&
           value.accessPolicyWindow.num_bytes > 0;
}

void omissions_check_launch(const struct target *target, const CUlaunchConfig *config)
{
    static bool has_looked_for_unseen_calls;
    if (has_l2_window(target->stream, config))
        omissions_mark_once(target, "an L2 access policy window", "its lines are replayed like any others");
    if (stream_is_green(target->stream))
        omissions_mark_once(target, "a green context", "its kernels are replayed on all SMs");
    if (!has_looked_for_unseen_calls && program_may_make_unseen_calls())
        omissions_mark(target, "any call that is newer than CUPTI",
                       "CUPTI is older than the program's CUDA; set CUDA_HOME to the program's toolkit");
    has_looked_for_unseen_calls = true;
}
