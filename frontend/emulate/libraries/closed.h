/* The real libraries stay loaded beside the stand-ins, so that every symbol that a program names is found. Their own
 * code needs a real driver, though, and would be given handles that it did not make. */
#ifndef FRONTEND_EMULATE_LIBRARIES_CLOSED_H
#define FRONTEND_EMULATE_LIBRARIES_CLOSED_H

#include "frontend/emulate/core/entry.h"

#define EXPORTED __attribute__((visibility("default")))

/* The first statement of an entry point. It enters the core, and leaves it when the function ends. */
#define LIBRARY_ENTRY(name_of_status)                             \
    __attribute__((cleanup(core_leave), unused)) bool is_nested = \
        core_enter((struct api_call){__func__, name_of_status})

/* From now on, a call that reaches the real library stops the program under its own name. A stand-in does this when it
 * makes a handle. `prefix` starts the names of the library's functions, and that of its file after "lib". */
void library_close(const char *prefix);

/* The function of the real library with this soname, or NULL if the program has not loaded it. */
void *real_function(const char *library, const char *name);

/* Ends the program, and tells the user what to do without `what`, such as "cufftExecC2C". */
_Noreturn void library_unsupported(const char *what);

#endif
