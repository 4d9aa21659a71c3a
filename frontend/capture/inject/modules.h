/* Keeps a copy of each cubin that the program loads, and knows which module it became. */
#ifndef FRONTEND_CAPTURE_INJECT_MODULES_H
#define FRONTEND_CAPTURE_INJECT_MODULES_H

#include "frontend/capture/inject/calls.h"
#include "frontend/sass/cubin.h"

void modules_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource);
void modules_begin_call(void);
call_handler modules_on_call;

/* The function that a launch's handle stands for, which may be a CUkernel. It is loaded if it was not. Or NULL. */
CUfunction modules_resolve(CUfunction handle);

/* After a launch that is not traced, which may have loaded its module. */
void modules_after_launch(CUfunction handle);

/* The cubin stays until the program unloads it. `serial` is never given twice. NULL if it is not known. */
const struct cubin *modules_cubin(CUmodule module, const char *kernel, uint64_t *serial);
bool modules_is_loaded(uint64_t serial);

/* Rises when a module goes, after which its handles may come to mean something else. */
uint64_t modules_unload_count(void);

/* While this is on, the modules that this thread loads are ours and are not kept. */
void modules_set_own(bool is_own);

#endif
