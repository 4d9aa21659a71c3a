#include "cli/output/format.h"

#include "cli/output/terminal.h"
#include "common/array.h"
#include "common/names.h"
#include "common/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct short_text format_percent(double percent)
{
    struct short_text text = {""};
    text_append(text.text, sizeof text.text, isnan(percent) ? "-" : "%.0f%%", percent);
    return text;
}

struct short_text format_energy(double joules)
{
    static const char *const units[] = {"J", "mJ", "uJ"};
    size_t unit = 0;
    for (; joules < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        joules *= 1000;
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.*f %s", joules < 9.995 ? 2 : joules < 99.95 ? 1 : 0, joules, units[unit]);
    return text;
}

struct short_text format_error(double predicted, double measured)
{
    struct short_text error;
    double percent = percent_of(predicted - measured, measured);
    snprintf(error.text, sizeof error.text, "%+.1f%%", fabs(percent) < 0.05 ? 0 : percent);
    return error;
}

/* Namespaces go first, since the word that tells PyTorch's kernels apart lies behind several of them. */
char *shown_name(const char *mangled, size_t max_bytes)
{
    static const char anonymous[] = "(anonymous namespace)";
    char *name = allocated(name_shortened(mangled, INT_MAX));
    if (strlen(name) <= max_bytes)
        return name;
    char *end = name;
    for (const char *at = name; *at; at++) {
        if (text_starts_with(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (text_starts_with(at, "::") && (end == name || !strchr(">)", end[-1]))) {
            while (end > name && (isalnum((unsigned char)end[-1]) || end[-1] == '_'))
                end--;
            at++;
        } else {
            *end++ = *at;
        }
    }
    *end = '\0';
    char *shortened = allocated(name_shortened(name, max_bytes));
    free(name);
    return shortened;
}

struct short_text format_dimensions(struct dimensions size)
{
    struct short_text text = {""};
    text_append(text.text, sizeof text.text, "%u", size.x);
    if (size.y > 1 || size.z > 1)
        text_append(text.text, sizeof text.text, "x%u", size.y);
    if (size.z > 1)
        text_append(text.text, sizeof text.text, "x%u", size.z);
    return text;
}
