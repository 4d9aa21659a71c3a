#include "cli/operators.h"

#include "cli/output/terminal.h"
#include "common/text.h"
#include "model/workload_file.h"

#include <string.h>
#include <unistd.h>

static enum status open_operator(const struct arguments *arguments, struct workload *workload, struct error *error)
{
    size_t count = arguments->operands.count - 1;
    struct op_setting *settings = allocated(calloc(count + 1, sizeof *settings));
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const char *word = arguments->operands.items[i + 1], *equals = strchr(word, '=');
        if (equals)
            settings[i] = (struct op_setting){allocated(strndup(word, (size_t)(equals - word))), equals + 1};
        else
            ok = fail(error, "'%s' is not a setting; write KEY=VALUE with no spaces, as in m=4096", word);
    }
    struct step step = {0};
    ok = ok && op_parse(arguments->operands.items[0], settings, count, false, &step.op, error);
    if (ok)
        push_or_exit(&workload->steps, step);
    for (size_t i = 0; i < count; i++)
        free((char *)settings[i].key);
    free(settings);
    return ok ? STATUS_DONE : STATUS_WRONG_USAGE;
}

static enum status open_list(const struct arguments *arguments, struct workload *workload, struct error *error)
{
    static const char prefix[] = "dtype=";
    const char *path = arguments->operands.items[0],
               *setting = arguments->operands.count > 1 ? arguments->operands.items[1] : NULL;
    enum data_type dtype;
    if (arguments->operands.count > 2 || (setting && !text_starts_with(setting, prefix)))
        return wrong_usage(error, "only dtype=TYPE can follow %s; give one file at a time", path);
    if (setting && !type_parse(setting + strlen(prefix), &dtype, error))
        return STATUS_WRONG_USAGE;
    return status_of(workload_file_read(path, setting ? &dtype : NULL, workload, error));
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
    input->operators = allocated(calloc(1, sizeof *input->operators));
    if (!names_file(arguments))
        return open_operator(arguments, input->operators, error);
    input->path = allocated(strdup(first));
    return open_list(arguments, input->operators, error);
}
