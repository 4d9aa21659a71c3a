/* Makes a copy of a cubin in which one kernel has probes. It needs nvdisasm and no GPU. */
#ifndef FRONTEND_CAPTURE_INSTRUMENT_H
#define FRONTEND_CAPTURE_INSTRUMENT_H

#include "frontend/capture/ring.h"
#include "frontend/capture/sites.h"
#include "frontend/waits/loops.h"

/* It points into itself, so it must not be moved. */
struct instrumented_kernel {
    uint8_t *image; /* the new cubin, which may be freed once it is loaded */
    size_t image_bytes;
    char *name;
    struct sass_listing listing;
    struct sass_lines lines;
    struct sass_code code; /* of the original */
    struct wait_plan waits;
    site_list sites;
};

/* The copy has variables of its own. `variable_addresses` has, for each symbol, the address that the copy must use
 * instead, or 0. The error says why the kernel cannot be traced. Free the kernel after a failure too. */
bool instrument_kernel(struct instrumented_kernel *kernel, const struct cubin *cubin, const char *name,
                       const uint64_t *variable_addresses, const struct ring_layout *layout, struct error *error);
void instrumented_kernel_free(struct instrumented_kernel *kernel);

#endif
