#include "common/names.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* From the Itanium C++ ABI, whose header is C++ only. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *buffer_bytes, int *status);

char *name_demangled(const char *mangled)
{
    /* Without the prefix test, a C kernel called "f" would become the type "float". */
    char *demangled = text_starts_with(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    return demangled ? demangled : strdup(mangled);
}

static size_t length_without_parameters(const char *name)
{
    size_t length = strlen(name), depth = 0;
    if (!text_ends_with(name, ")"))
        return length;
    for (size_t i = length - 1; i > 0; i--) {
        depth += name[i] == ')';
        if (name[i] == '(' && --depth == 0)
            return i;
    }
    return length;
}

char *name_shortened(const char *mangled, size_t max_bytes)
{
    static const char return_type[] = "void ", gap[] = "...";
    char *demangled = name_demangled(mangled);
    if (!demangled)
        return NULL;
    const char *name = demangled + (text_starts_with(demangled, return_type) ? strlen(return_type) : 0);
    int length = (int)length_without_parameters(name);
    int kept = (int)(max_bytes - strlen(gap)), tail = kept / 3;
    char *shortened = (size_t)length <= max_bytes
                          ? text_format("%.*s", length, name)
                          : text_format("%.*s%s%.*s", kept - tail, name, gap, tail, name + length - tail);
    free(demangled);
    return shortened;
}

bool name_filter_compile(struct name_filter *filter, const char *extended_regex, struct error *error)
{
    int status = extended_regex ? regcomp(&filter->regex, extended_regex, REG_EXTENDED | REG_NOSUB) : 0;
    filter->is_set = extended_regex && !status;
    if (!status)
        return true;
    char reason[128];
    regerror(status, &filter->regex, reason, sizeof reason);
    return fail(error, "'%s' is not a regular expression (%s); put a backslash before ( [ { * + ? to match them",
                extended_regex, reason);
}

bool name_filter_keeps(const struct name_filter *filter, const char *mangled)
{
    if (!filter->is_set || !regexec(&filter->regex, mangled, 0, NULL, 0))
        return true;
    char *demangled = name_demangled(mangled);
    bool matches = demangled && !regexec(&filter->regex, demangled, 0, NULL, 0);
    free(demangled);
    return matches;
}

void name_filter_free(struct name_filter *filter)
{
    if (filter->is_set)
        regfree(&filter->regex);
    filter->is_set = false;
}
