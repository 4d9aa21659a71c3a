/* One kernel's file: read in one pass, then recorded warp by warp. */
#ifndef FRONTEND_ACCELSIM_KERNEL_H
#define FRONTEND_ACCELSIM_KERNEL_H

#include "frontend/accelsim/code_table.h"
#include "frontend/accelsim/notes.h"
#include "frontend/accelsim/spool.h"
#include "traces/writer.h"

struct imported_kernel {
    const char *path;
    struct kernel_header header;
    struct code_table table;
    struct spool *spool;
    uint64_t line_count; /* of instructions */
    bool is_grouped;     /* by block and warp, and not raw */
    struct accelsim_notes *notes;
};

/* Set the path, the spool and the notes first. */
bool kernel_read(struct imported_kernel *kernel, struct error *error);

/* Adds the launch. `operation` gives its stream and dependences. */
bool kernel_record(struct imported_kernel *kernel, struct trace_writer *writer, struct operation operation,
                   struct error *error);

#endif
