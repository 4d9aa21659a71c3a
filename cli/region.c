/* Reads the options that `capture` and `measure` share. */
#include "cli/region.h"

#include "common/names.h"

bool region_options(const struct arguments *arguments, struct session_options *options, struct error *error)
{
    static const char *const choices[] = {"on", "off", NULL};
    int choice = 0;
    struct name_filter filter = {0};
    *options = (struct session_options){arguments->program, .kernel_pattern = option_value(arguments, "kernel")};
    if (!arguments->program[0])
        return fail(error, "no program to run; name it after --");
    if (!option_choice(arguments, "profile-from-start", choices, &choice, error) ||
        !name_filter_compile(&filter, options->kernel_pattern, error))
        return false;
    name_filter_free(&filter);
    options->waits_for_start = choice == 1;
    return true;
}
