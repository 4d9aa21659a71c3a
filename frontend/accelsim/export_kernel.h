/* Writes one launch as a grouped trace of tracer version 5, which Accel-Sim 1.x and 2.0 both read. */
#ifndef FRONTEND_ACCELSIM_EXPORT_KERNEL_H
#define FRONTEND_ACCELSIM_EXPORT_KERNEL_H

#include "frontend/accelsim/notes.h"
#include "traces/reader.h"

#include <stdio.h>

/* Write errors stay on the stream. */
bool export_kernel(struct trace *trace, uint32_t operation_index, uint32_t kernel_id, FILE *stream,
                   struct accelsim_notes *notes, struct error *error);

#endif
