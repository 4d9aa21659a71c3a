/* libcuda.so.1. The driver's calls share the runtime's state, so they live in its library, which is preloaded. Each
 * symbol here is an indirect function: the dynamic linker asks once where it really is. */
#include "frontend/emulate/driver/symbols.h"

/* Programs are linked against this library and the real runtime, which lacks the symbol. */
#pragma weak warpclock_driver_symbol

enum { ERROR_STUB_LIBRARY = 34 };

static int outside_warpclock(void)
{
    return ERROR_STUB_LIBRARY;
}

static driver_function *find(const char *symbol)
{
    return warpclock_driver_symbol ? warpclock_driver_symbol(symbol) : (driver_function *)outside_warpclock;
}

#define PER_THREAD_SYMBOL(alias, symbol)       \
    static driver_function *find_##alias(void) \
    {                                          \
        return find(#symbol);                  \
    }                                          \
    __attribute__((visibility("default"), ifunc("find_" #alias))) void alias(void);
#define DRIVER_SYMBOL(name, release, symbol) PER_THREAD_SYMBOL(symbol, symbol)
#include "driver/call_list.h"
