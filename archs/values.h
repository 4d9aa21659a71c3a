/* A parameter's value, to and from the text that configs and --set use. */
#ifndef ARCHS_VALUES_H
#define ARCHS_VALUES_H

#include "archs/arch.h"
#include "archs/parameters.h"
#include "common/error.h"

/* Fails with the nearest key. */
const struct parameter *parameter_find(const char *key, struct error *error);

/* Checks the form and the range. A list's items are separated by commas. */
bool parameter_parse(const struct parameter *parameter, const char *text, struct arch *arch, struct error *error);

struct value_text {
    char text[1024];
};

/* The value as --set takes it, and as a config file holds it. */
struct value_text parameter_format(const struct parameter *parameter, const struct arch *arch);
struct value_text parameter_format_for_file(const struct parameter *parameter, const struct arch *arch);

/* Whether it is one number, and that number in bytes, hertz or bytes a second; a duration is given in cycles. */
bool parameter_is_quantity(const struct parameter *parameter);
double parameter_number(const struct parameter *parameter, const struct arch *arch);

/* A weighted sum of a quantity's values in two GPUs, rounded for people, as --set takes it. */
struct value_text parameter_blend(const struct parameter *parameter, const struct arch *a, double weight_of_a,
                                  const struct arch *b, double weight_of_b);

/* "16 KiB to 2 GiB" */
struct value_text parameter_format_range(const struct parameter *parameter);

#endif
