/* One kernel's file: read in one pass, then recorded warp by warp. */
#ifndef FRONTEND_ACCELSIM_KERNEL_H
#define FRONTEND_ACCELSIM_KERNEL_H

#include "frontend/accelsim/bulk.h"
#include "frontend/accelsim/code_table.h"
#include "frontend/accelsim/notes.h"
#include "frontend/accelsim/spool.h"
#include "traces/writer.h"

enum { MBARRIER_BYTES_APART = 8, MBARRIER_PLACES = (256 << 10) / MBARRIER_BYTES_APART };

/* Tells a block's mbarriers apart. */
static inline size_t mbarrier_place(uint64_t shared_address)
{
    return shared_address / MBARRIER_BYTES_APART % MBARRIER_PLACES;
}

struct imported_kernel {
    const char *path;
    struct kernel_header header;
    struct code_table table;
    struct spool *spool;
    uint64_t line_count; /* of instructions */
    bool is_grouped;     /* by block and warp, and not raw */
    struct dimensions cluster;
    struct box_table boxes;
    uint32_t barrier_count;
    /* Otherwise the file lacks something that they need, and warps would wait for ever. */
    bool has_named_barriers, has_mbarrier_waits;
    /* A line of STAS or REDAS does not say on which mbarrier its bytes land. With any, bytes are awaited only where the
     * file shows some landing. */
    bool has_remote_stores, sees_bytes_land[MBARRIER_PLACES];
    struct accelsim_notes *notes;
};

/* Set the path, the spool and the notes first. */
bool kernel_read(struct imported_kernel *kernel, struct error *error);

/* Adds the launch. `operation` gives its stream and dependences. */
bool kernel_record(struct imported_kernel *kernel, struct trace_writer *writer, struct operation operation,
                   struct error *error);

#endif
