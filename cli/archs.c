/* warpclock archs: lists, shows and compares the GPU configs. */
#include "archs/parameters.h"
#include "cli/command.h"

#include <stdio.h>

static enum status run(const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    (void)error;
    for (size_t i = 0; i < parameter_count; i++)
        printf("%s: %s\n", parameters[i].key, parameters[i].help);
    return STATUS_DONE;
}

const struct command archs_command = {.name = "archs", .summary = "list the parameters", .usage = "", .run = run};
