/* What the public handles hold. The command line looks inside, since its reports show more than the API gives out. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include "archs/card.h"
#include "common/names.h"
#include "include/warpclock.h"
#include "model/trace/trace_model.h"

enum { MAX_THREADS = 1024 };

struct wc_gpu {
    struct card card;
};

struct wc_trace {
    struct trace *trace;
};

struct wc_options {
    struct sim_options simulation; /* with a filter, its context is these options */
    struct trace_methods methods;
    struct name_filter filter;
};

struct wc_result {
    struct result result;
};

/* Passes an inner error on. Always false. */
bool api_fail(wc_error *error, const struct error *cause);

/* Zeroed memory, or NULL with the error set. */
void *api_allocate(size_t bytes, wc_error *error);

#endif
