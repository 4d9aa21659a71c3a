/* Every call of the driver API, by name. The build lists them from the toolkit's header. */
#ifndef FRONTEND_EMULATE_DRIVER_SYMBOLS_H
#define FRONTEND_EMULATE_DRIVER_SYMBOLS_H

#include <stdbool.h>

typedef void driver_function(void);

/* The newest version of a call such as "cuMemAlloc" that a CUDA release has, or NULL. `is_known` says whether any
 * release has it. */
driver_function *driver_call_of_release(const char *name, int release, bool *is_known);

/* By a symbol such as "cuMemAlloc_v2". libcuda.so.1 finds its functions with this. */
__attribute__((visibility("default"))) driver_function *warpclock_driver_symbol(const char *symbol);

#endif
