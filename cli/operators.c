#include "cli/operators.h"

#include "cli/output/terminal.h"
#include "common/text.h"
#include "frontend/workloads/workload_file.h"

#include <string.h>
#include <unistd.h>

static enum status open_operator(const struct arguments *arguments, struct input *input, struct error *error)
{
    wc_error cause;
    const char *const *words = (const char *const *)arguments->operands.items;
    input->operators = wc_workload_create(words[0], words + 1, arguments->operands.count - 1, &cause);
    return input->operators ? STATUS_DONE : wrong_usage(error, "%s", cause.message);
}

static enum status open_list(const struct arguments *arguments, struct input *input, struct error *error)
{
    static const char prefix[] = "dtype=";
    const char *path = arguments->operands.items[0],
               *setting = arguments->operands.count > 1 ? arguments->operands.items[1] : NULL;
    enum data_type dtype;
    if (arguments->operands.count > 2 || (setting && !text_starts_with(setting, prefix)))
        return wrong_usage(error, "only dtype=TYPE can follow %s; give one file at a time", path);
    if (setting && !type_parse(setting + strlen(prefix), &dtype, error))
        return STATUS_WRONG_USAGE;
    wc_error cause;
    input->operators = wc_workload_open(path, setting ? setting + strlen(prefix) : NULL, &cause);
    return status_of(input->operators || fail(error, "%s", cause.message));
}

static bool names_file(const struct arguments *arguments)
{
    const char *first = arguments->operands.items[0];
    return strpbrk(first, "./") || (arguments->operands.count == 1 && access(first, F_OK) == 0);
}

bool operands_are_operators(const struct arguments *arguments)
{
    const char *first = arguments->operands.items[0];
    return !names_file(arguments) || workload_file_takes(first);
}

enum status operators_load(const struct arguments *arguments, struct input *input, struct error *error)
{
    const char *first = arguments->operands.items[0];
    if (option_is_given(arguments, "kernel") || option_is_given(arguments, "ops"))
        return wrong_usage(error, "--kernel and --ops are for a .wct trace; leave them out");
    if (!names_file(arguments))
        return open_operator(arguments, input, error);
    input->path = allocated(strdup(first));
    return open_list(arguments, input, error);
}
