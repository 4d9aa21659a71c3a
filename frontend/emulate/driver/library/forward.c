/* libcuda.so.1. The driver's calls share the runtime's state, so they live in its library, and each symbol here is an
 * indirect function: the dynamic linker asks once where it really is. */
#include "frontend/emulate/driver/symbols.h"

#define PER_THREAD_SYMBOL(alias, symbol)         \
    static driver_function *find_##alias(void)   \
    {                                            \
        return warpclock_driver_symbol(#symbol); \
    }                                            \
    __attribute__((visibility("default"), ifunc("find_" #alias))) void alias(void);
#define DRIVER_SYMBOL(name, release, symbol) PER_THREAD_SYMBOL(symbol, symbol)
#include "driver/call_list.h"
