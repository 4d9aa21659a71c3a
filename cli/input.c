#include "cli/input.h"

#include "cli/output/terminal.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const struct converter accelsim_converter;

static const struct converter *const converters[] = {
    &accelsim_converter,
    NULL,
};

static const struct converter *converter_for(const struct arguments *arguments)
{
    const struct converter *const *converter = converters;
    while (*converter && !(*converter)->takes(arguments->operands.items[0]))
        converter++;
    return *converter;
}

bool input_check_usage(const struct arguments *arguments, struct error *error)
{
    const struct converter *converter = converter_for(arguments);
    const char *extra = arguments->operands.count > 1 ? arguments->operands.items[1] : arguments->program[0];
    return !extra || (converter && converter->takes_more) ||
           fail(error, "unexpected argument '%s'; give one trace at a time", extra);
}

bool input_is_per_gpu(const struct arguments *arguments)
{
    const struct converter *converter = converter_for(arguments);
    return converter && converter->is_per_gpu;
}

/* The file is removed as soon as it is open. */
static struct trace *open_converted(const struct converter *converter, const struct arguments *arguments,
                                    const struct arch *arch, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : P_tmpdir;
    char *path = allocated(text_format("%s/warpclock-XXXXXX.wct", temporary));
    int descriptor = mkstemps(path, (int)strlen(".wct"));
    struct trace *trace = NULL;
    if (descriptor < 0) {
        error_set(error, "cannot write in %s: %s; set TMPDIR to a folder with room", temporary, strerror(errno));
    } else {
        close(descriptor);
        trace = converter->convert(arguments, arch, path, error) ? trace_open(path, error) : NULL;
        unlink(path);
    }
    free(path);
    return trace;
}

struct trace *input_open(const struct arguments *arguments, const struct arch *arch, struct error *error)
{
    const struct converter *converter = converter_for(arguments);
    return converter ? open_converted(converter, arguments, arch, error)
                     : trace_open(arguments->operands.items[0], error);
}
