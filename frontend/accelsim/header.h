/* The "-KEY = VALUE" lines that start a kernel's file. */
#ifndef FRONTEND_ACCELSIM_HEADER_H
#define FRONTEND_ACCELSIM_HEADER_H

#include "frontend/accelsim/text_file.h"
#include "traces/operation.h"

/* A number that the file lacks is 0. */
struct kernel_header {
    char *name;
    struct dimensions grid, block;
    uint64_t shared_bytes, registers_per_thread, target_sm, stream;
    uint64_t shared_base, local_base; /* of the generic windows */
    uint64_t tracer_version, has_line_numbers;
};

/* `header` starts zeroed. The caller frees its name, even after a failure. */
bool kernel_header_read(struct text_file *file, struct kernel_header *header, struct error *error);

#endif
