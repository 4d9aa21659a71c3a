/* Kernel names: demangling, shortening and matching. Users link the C++ runtime's demangler. */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

#include "common/error.h"

#include <regex.h>

/* Both give a new string, or NULL when memory ran out. A name that is not mangled stays as it is. */
char *name_demangled(const char *mangled);

/* For tables: without the return type and the parameters, and with the middle of a long name cut out. */
char *name_shortened(const char *mangled, size_t max_bytes);

/* What --kernel selects. Zeroed, or compiled from NULL, it keeps every kernel. */
struct name_filter {
    bool is_set;
    regex_t regex;
};

bool name_filter_compile(struct name_filter *filter, const char *extended_regex, struct error *error);

/* True if the pattern occurs in the mangled or the demangled name. */
bool name_filter_keeps(const struct name_filter *filter, const char *mangled);
void name_filter_free(struct name_filter *filter);

#endif
