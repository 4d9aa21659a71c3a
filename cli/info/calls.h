/* A trace's library calls and its peaks of memory, as info shows them. */
#ifndef CLI_INFO_CALLS_H
#define CLI_INFO_CALLS_H

#include "cli/output/json.h"
#include "cli/output/table.h"
#include "traces/library_call.h"
#include "traces/operation.h"

/* "gemm: a bf16 128x64, b bf16 64x32 -> d bf16 128x32; math=tf32" */
void add_call_cell(struct table *table, const struct library_call *call);
void json_call(struct json *json, const struct library_call *call);

/* The first adds no row if nothing is known. */
void add_memory_peaks_row(struct table *table, const struct memory_peaks *peaks);
void json_memory_peaks(struct json *json, const struct memory_peaks *peaks);

#endif
