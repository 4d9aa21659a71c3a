/* warpclock predicts how long CUDA kernels take on a GPU, and why. docs/api.md is the manual.
 *
 * The library has no global state, never prints or exits, and reads numbers alike in any locale. A function that can
 * fail returns NULL or false and fills in `error`, which may be NULL. Any number of threads may share a GPU, a
 * workload, options or a result while none changes it; a trace serves one thread at a time. Functions that free take
 * NULL too. */
#ifndef WARPCLOCK_H
#define WARPCLOCK_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct wc_gpu wc_gpu;
typedef struct wc_trace wc_trace;
typedef struct wc_workload wc_workload;
typedef struct wc_options wc_options;
typedef struct wc_result wc_result;
typedef struct wc_token wc_token;

typedef struct wc_error {
    char message[2048]; /* the place, the cause and the remedy */
} wc_error;

const char *wc_version(void);

/* `name` is a built-in card, such as "h100", or the path of a .cfg file. */
wc_gpu *wc_gpu_load(const char *name, wc_error *error);
void wc_gpu_free(wc_gpu *gpu);

/* The names of the built-in cards; NULL past the last. */
const char *wc_gpu_builtin(size_t index);

/* What the card's predictions were checked against, such as "measured"; "what-if" once a value has changed. The text
 * lasts until the GPU is changed or freed. */
const char *wc_gpu_trust(const wc_gpu *gpu);

/* Keys and values are those of --set: "l2.size", "25 MiB". Rules between keys are checked by the next prediction,
 * which also fails if its engine does not read a key that was changed: see docs/parameters.md. */
bool wc_gpu_set(wc_gpu *gpu, const char *key, const char *value, wc_error *error);
bool wc_gpu_get(const wc_gpu *gpu, const char *key, char *value, size_t value_bytes, wc_error *error);

wc_trace *wc_trace_open(const char *path, wc_error *error);
void wc_trace_close(wc_trace *trace);

/* Operators, from a table of shapes (.csv) or a PyTorch profile (.json, .json.gz). `dtype` is NULL to keep the file's
 * types, or one such as "bf16". */
wc_workload *wc_workload_open(const char *path, const char *dtype, wc_error *error);
/* One operator: a name such as "gemm", and settings such as "m=4096". */
wc_workload *wc_workload_create(const char *name, const char *const *settings, size_t count, wc_error *error);
void wc_workload_close(wc_workload *workload);

/* The GPU that a profile was recorded on, or "". */
const char *wc_workload_device(const wc_workload *workload);

/* As on the command line: "cache" is "program", "warm" or "cold"; "kernel" is a pattern; "fast" and "ops" are "true" or
 * "false"; "threads" is a count, 1 unless set. */
wc_options *wc_options_create(wc_error *error);
bool wc_options_set(wc_options *options, const char *name, const char *value, wc_error *error);
void wc_options_free(wc_options *options);

/* A replay calls `report` now and then, one call at a time, with the share that is done, 0 to 1. NULL stops that. */
void wc_options_set_progress(wc_options *options, void (*report)(void *context, double done), void *context);

/* Once its token is cancelled, a replay ends early with the launches that have ended, and wc_result_was_cancelled says
 * so; one that is still warming its caches fails. Formulas run to their end. Any thread, the progress callback or a
 * signal handler may cancel, and a token stays cancelled. It must outlive the predictions that use it. */
wc_token *wc_token_create(wc_error *error);
void wc_token_cancel(wc_token *token);
void wc_token_free(wc_token *token);
void wc_options_set_token(wc_options *options, const wc_token *token);

/* `options` may be NULL. A result needs neither its input nor the GPU afterwards. */
wc_result *wc_simulate(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error);

/* These predict by formula. `description` is as on the command line: "gemm m=4096 n=4096 k=4096 dtype=bf16". */
wc_result *wc_model(wc_trace *trace, const wc_gpu *gpu, const wc_options *options, wc_error *error);
wc_result *wc_model_operator(const char *description, const wc_gpu *gpu, const wc_options *options, wc_error *error);
wc_result *wc_model_workload(const wc_workload *workload, const wc_gpu *gpu, const wc_options *options,
                             wc_error *error);
void wc_result_free(wc_result *result);

/* The time during which at least one kernel ran, and the kernels' energy. */
double wc_result_time_us(const wc_result *result);
double wc_result_energy_j(const wc_result *result);

/* From the first kernel or copy to the last: if the host were never late, and when each call costs the host its time.
 */
double wc_result_span_us(const wc_result *result);
double wc_result_wall_us(const wc_result *result);

/* The share of the work, 0 to 1, that was simulated or modelled. Under 0.98, the time is partial or scaled. */
double wc_result_coverage(const wc_result *result);

/* "whole"; "partial" if work is left out or only bounded; "scaled" if some comes from recorded times. */
const char *wc_result_total(const wc_result *result);
bool wc_result_was_cancelled(const wc_result *result);

/* The most that a workload's or an emulated program's tensors hold at once, or NAN if that is unknown; and whether the
 * GPU has room for them. For a program without PyTorch it is the most that was allocated. */
typedef enum wc_fit { WC_FIT_UNKNOWN, WC_FIT_YES, WC_FIT_NO } wc_fit;
double wc_result_peak_memory_bytes(const wc_result *result);
wc_fit wc_result_fit(const wc_result *result);

/* What --json prints for this result, as a new string for wc_text_free. */
char *wc_result_json(const wc_result *result, wc_error *error);
void wc_text_free(char *text);

/* Every approximation and omission, as sentences; NULL past the last. Texts last as long as their result. */
const char *wc_result_note(const wc_result *result, size_t index);

/* There is a kernel for each launch. Past the last, these give NULL or NAN. So do all but the name and the method for a
 * launch that was not traced. */
size_t wc_kernel_count(const wc_result *result);
const char *wc_kernel_name(const wc_result *result, size_t kernel);    /* mangled */
const char *wc_kernel_method(const wc_result *result, size_t kernel);  /* such as "sim", "model" or "untraced" */
const char *wc_kernel_limiter(const wc_result *result, size_t kernel); /* such as "dram"; NULL for a "scaled" one */
double wc_kernel_time_us(const wc_result *result, size_t kernel);
double wc_kernel_start_us(const wc_result *result, size_t kernel);
double wc_kernel_energy_j(const wc_result *result, size_t kernel);

/* The parameter that sets the limiter's bound, such as "dram.bandwidth"; NULL if no single one does. */
const char *wc_kernel_limiter_key(const wc_result *result, size_t kernel);

/* The least time that one resource needs. `limiter` is one of wc_limiter_name's. NAN for any other name, for "latency",
 * which has no bound, and for a "scaled" kernel. */
double wc_kernel_bound_us(const wc_result *result, size_t kernel, const char *limiter);

/* `counter` is one of wc_counter_name's, such as "dram__bytes_read.sum". An operator has only a few. */
bool wc_kernel_counter(const wc_result *result, size_t kernel, const char *counter, double *value, wc_error *error);

/* NULL past the last. */
const char *wc_counter_name(size_t index);
const char *wc_limiter_name(size_t index);

/* What PyTorch was doing: its operator, such as "aten::linear", and the path of its module. NULL where there is none.
 */
const char *wc_kernel_torch_operator(const wc_result *result, size_t kernel);
const char *wc_kernel_module(const wc_result *result, size_t kernel);
bool wc_kernel_is_backward(const wc_result *result, size_t kernel);

/* A PyTorch program's launches, summed; the longest first. A module includes those within it, which follow it with a
 * greater depth. Past the last, these give NULL, 0 or NAN. */
typedef enum wc_grouping { WC_BY_OPERATOR, WC_BY_MODULE } wc_grouping;
size_t wc_group_count(const wc_result *result, wc_grouping grouping);
const char *wc_group_name(const wc_result *result, wc_grouping grouping, size_t group);
size_t wc_group_depth(const wc_result *result, wc_grouping grouping, size_t group);
size_t wc_group_launches(const wc_result *result, wc_grouping grouping, size_t group);
double wc_group_time_us(const wc_result *result, wc_grouping grouping, size_t group);
double wc_group_backward_us(const wc_result *result, wc_grouping grouping, size_t group); /* a part of the time */
double wc_group_energy_j(const wc_result *result, wc_grouping grouping, size_t group);

/* Copies and memsets. Past the last, these give NULL or NAN. */
size_t wc_copy_count(const wc_result *result);
const char *wc_copy_kind(const wc_result *result, size_t copy); /* such as "host_to_device" or "memset" */
double wc_copy_bytes(const wc_result *result, size_t copy);
double wc_copy_start_us(const wc_result *result, size_t copy);
double wc_copy_time_us(const wc_result *result, size_t copy);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
