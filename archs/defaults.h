/* Values for the keys that came after the first config format, which a file with no base may lack. */
#ifndef ARCHS_DEFAULTS_H
#define ARCHS_DEFAULTS_H

#include "archs/values.h"

/* False for a key that every config must give. Reads only the keys that come before `parameter` in the table. */
bool default_value(const struct parameter *parameter, const struct arch *arch, struct value_text *value);

#endif
