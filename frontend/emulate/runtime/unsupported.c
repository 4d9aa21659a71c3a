/* Every call of the real runtime that no other file defines stops the program under its own name. The build lists them
 * in call_list.h. No CUDA header is included, since these definitions ignore their arguments. */
#include "frontend/emulate/core/entry.h"

#define RUNTIME_SYMBOL(name)                                     \
    __attribute__((weak, visibility("default"))) void name(void) \
    {                                                            \
        core_enter((struct api_call){#name, NULL});              \
        core_unsupported(#name);                                 \
    }

#include "runtime/call_list.h"
