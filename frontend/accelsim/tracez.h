/* Turns Accel-Sim 2.0's .tracez into the grouped text that it stands for. The file is a text header, a zstd dictionary,
 * each warp's lines as zstd frames, and an index of the blocks and their warps. */
#ifndef FRONTEND_ACCELSIM_TRACEZ_H
#define FRONTEND_ACCELSIM_TRACEZ_H

#include "common/error.h"

#include <stddef.h>

struct tracez;

/* `path` must outlive it. */
struct tracez *tracez_open(const char *path, struct error *error);
void tracez_close(struct tracez *file);

/* Gives the next piece of text. `*bytes` is 0 only at the end. */
bool tracez_read(struct tracez *file, char *text, size_t room, size_t *bytes, struct error *error);

#endif
