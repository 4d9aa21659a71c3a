/* printf in device code. */
#ifndef FRONTEND_EMULATE_CORE_DEVICE_PRINTF_H
#define FRONTEND_EMULATE_CORE_DEVICE_PRINTF_H

#include "common/error.h"

#include <stdint.h>

/* `format` and `arguments` are generic addresses. The result is the number of arguments that it took. */
bool device_printf(uint64_t format, uint64_t arguments, uint64_t *result, struct error *error);

/* NULL unless a whole string lies there. */
const char *device_string(uint64_t address);

#endif
