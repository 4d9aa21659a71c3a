/* What the public handles hold. The command line looks inside, since its reports show more than the API gives out. */
#ifndef API_HANDLES_H
#define API_HANDLES_H

#include "archs/card.h"
#include "common/names.h"
#include "include/warpclock.h"
#include "predict/predict.h"

#include <locale.h>

enum { MAX_THREADS = 1024 };

struct wc_gpu {
    struct card card;
};

struct wc_trace {
    struct trace *trace;
};

struct wc_workload {
    struct workload workload;
};

struct wc_options {
    struct prediction_options prediction; /* with a filter, its context is these options */
    struct name_filter filter;
};

struct wc_result {
    struct result result;
};

/* Until the end of the block, so that "3.35 TB/s" means the same in a program that has a decimal comma. */
#define USE_C_LOCALE __attribute__((cleanup(api_leave_locale), unused)) locale_t callers_locale = api_enter_locale()
locale_t api_enter_locale(void);
void api_leave_locale(const locale_t *callers);

/* Passes an inner error on. Always false. */
bool api_fail(wc_error *error, const struct error *cause);

/* Zeroed memory, or NULL with the error set. */
void *api_allocate(size_t bytes, wc_error *error);

#endif
