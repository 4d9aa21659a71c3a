/* Puts a piece of a kernel's probed code into a copy of its cubin. */
#ifndef FRONTEND_CAPTURE_RELINK_H
#define FRONTEND_CAPTURE_RELINK_H

#include "frontend/capture/probes.h"

/* Returns a new image, to be freed. For `variable_addresses` see instrument_kernel; NULL leaves the variables for a
 * later call. */
uint8_t *relink(const struct cubin *cubin, const struct code_piece *piece, const struct probed_code *probed,
                const uint64_t *variable_addresses, size_t *image_bytes, struct error *error);

#endif
