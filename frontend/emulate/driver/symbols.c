/* A call that no other file defines stops the program under its own name. No CUDA header is included, since these
 * definitions ignore their arguments. */
#include "frontend/emulate/driver/symbols.h"

#include "frontend/emulate/core/entry.h"

#include <string.h>

#define DRIVER_SYMBOL(name, release, symbol)                       \
    __attribute__((weak, visibility("default"))) void symbol(void) \
    {                                                              \
        core_enter((struct api_call){#symbol, NULL});              \
        core_unsupported(#symbol);                                 \
    }
#define PER_THREAD_SYMBOL(alias, symbol)
#include "driver/call_list.h"
#undef DRIVER_SYMBOL

/* The versions of a call stand together, oldest first. */
static const struct {
    const char *name, *symbol;
    int release;
    driver_function *function;
} calls[] = {
#define DRIVER_SYMBOL(name, release, symbol) {#name, #symbol, release, symbol},
#include "driver/call_list.h"
};

driver_function *driver_call_of_release(const char *name, int release, bool *is_known)
{
    driver_function *found = NULL;
    *is_known = false;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (strcmp(calls[i].name, name) != 0)
            continue;
        *is_known = true;
        found = calls[i].release <= release ? calls[i].function : found;
    }
    return found;
}

driver_function *warpclock_driver_symbol(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(calls[i].symbol, symbol) == 0)
            return calls[i].function;
    return NULL;
}
