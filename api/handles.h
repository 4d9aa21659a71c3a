/* What the public handles hold. Only api/ looks inside. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include "api/bundled.h"
#include "common/names.h"
#include "predict/predict.h"
#include "results/breakdown.h"

#include <locale.h>

struct wc_gpu {
    struct card card;
};

struct wc_trace {
    struct trace *trace;
    char *path; /* NULL if the trace is borrowed */
};

struct wc_workload {
    struct workload workload;
    char *name; /* of its file or its operator */
};

struct wc_token {
    atomic_bool is_cancelled;
};

struct wc_options {
    struct prediction_options prediction; /* without its callbacks, which each prediction adds */
    struct name_filter filter;
    void (*report_progress)(void *context, double done);
    void *progress_context;
    struct api_hooks hooks;
};

/* With copies of what its JSON tells of the GPU and the input, since it outlives them. */
struct wc_result {
    struct result result;
    struct breakdown breakdowns[BREAKDOWN_KIND_COUNT];
    wc_gpu *gpu;
    char *input;
    struct trace_summary trace; /* zeroed for operators; its operations have only their sizes and untraced reasons */
    ARRAY(char *) texts;        /* that `trace` points to */
};

/* Until the end of the block, so that "3.35 TB/s" means the same in a program that has a decimal comma. */
#define USE_C_LOCALE __attribute__((cleanup(api_leave_locale), unused)) locale_t callers_locale = api_enter_locale()
locale_t api_enter_locale(void);
void api_leave_locale(const locale_t *callers);

/* Passes an inner error on. Always false. */
bool api_fail(wc_error *error, const struct error *cause);

/* Sets the error if `pointer` is NULL, and returns it. */
void *api_allocated(void *pointer, wc_error *error);

/* Zeroed memory, or NULL with the error set. */
void *api_allocate(size_t bytes, wc_error *error);

#endif
