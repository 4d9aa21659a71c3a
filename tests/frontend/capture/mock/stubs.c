/* Every function that the capture library needs, and that driver.c does not define, fails. */
#include "frontend/capture/inject/libraries.h"

#define QUOTE(name) #name
#define STUB(name)                                                    \
    __attribute__((weak)) int stub_##name(void) __asm__(QUOTE(name)); \
    int stub_##name(void)                                             \
    {                                                                 \
        return CUDA_ERROR_NOT_SUPPORTED;                              \
    }

/* NOLINTBEGIN(readability-identifier-naming) */
DRIVER_FUNCTIONS(STUB)
CUPTI_FUNCTIONS(STUB)
/* NOLINTEND(readability-identifier-naming) */
