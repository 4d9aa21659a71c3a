#include "cli/input.h"

#include "cli/emulate.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "frontend/workloads/workload_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const struct converter accelsim_converter;

static const struct converter *const converters[] = {
    &emulate_converter,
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

static bool is_for_model(const char *operand)
{
    return access(operand, F_OK) == 0 ? workload_file_takes(operand) : op_is_name(operand);
}

bool input_check_usage(const struct arguments *arguments, struct error *error)
{
    const struct converter *converter = converter_for(arguments);
    const char *extra = arguments->operands.count > 1 ? arguments->operands.items[1] : arguments->program[0];
    if (!converter && is_for_model(arguments->operands.items[0]))
        return fail(error, "%s is for the analytic model; use 'warpclock model', or --model with sweep and diff",
                    arguments->operands.items[0]);
    if (extra && !(converter && converter->takes_more))
        return fail(error, "unexpected argument '%s'; give one trace at a time", extra);
    if (converter != &emulate_converter && !emulate_check_unused(arguments, error))
        return false;
    return !converter || !converter->check_usage || converter->check_usage(arguments, error);
}

bool input_needs_converting(const struct arguments *arguments)
{
    return converter_for(arguments) != NULL;
}

bool input_is_per_gpu(const struct arguments *arguments)
{
    const struct converter *converter = converter_for(arguments);
    return converter && converter->is_per_gpu;
}

/* The file loses its name at once, and lives on through a descriptor. */
static bool convert(const struct converter *converter, const struct arguments *arguments, const struct arch *arch,
                    struct input *input, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : P_tmpdir;
    char *path = allocated(text_format("%s/warpclock-XXXXXX.wct", temporary));
    int descriptor = mkstemps(path, (int)strlen(".wct"));
    if (descriptor < 0) {
        error_set(error, "cannot write in %s: %s; set TMPDIR to a folder with room", temporary, strerror(errno));
    } else {
        close(descriptor);
        if (converter->convert(arguments, arch, path, error) && !(input->converted = fopen(path, "rbe")))
            error_set(error, "cannot read %s: %s; set TMPDIR to another folder", path, strerror(errno));
        unlink(path);
    }
    free(path);
    return input->converted != NULL;
}

bool input_load(const struct arguments *arguments, const struct arch *arch, struct input *input, struct error *error)
{
    const struct converter *converter = converter_for(arguments);
    input->name = arguments->operands.items[0];
    input->sources = allocated(calloc(1, sizeof *input->sources));
    if (!source_finder_init(input->sources, arguments, input->name, error))
        return false;
    if (converter && !convert(converter, arguments, arch, input, error))
        return false;
    char open_path[32] = "";
    if (converter)
        text_append(open_path, sizeof open_path, "/proc/self/fd/%d", fileno(input->converted));
    return input_load_from(converter ? open_path : input->name, input, error);
}

bool input_load_from(const char *trace_path, struct input *input, struct error *error)
{
    input->path = allocated(strdup(trace_path));
    stat(input->path, &input->status); /* trace_open tells of a failure */
    input->trace = trace_open(input->path, error);
    return input->trace != NULL;
}

bool input_is_unchanged(const struct input *input)
{
    struct stat now;
    return stat(input->path, &now) == 0 && now.st_ino == input->status.st_ino && now.st_size == input->status.st_size &&
           !memcmp(&now.st_mtim, &input->status.st_mtim, sizeof now.st_mtim);
}

void input_close(struct input *input)
{
    trace_close(input->trace);
    if (input->converted)
        fclose(input->converted);
    free(input->path);
    if (input->sources)
        source_finder_free(input->sources);
    free(input->sources);
    wc_workload_close(input->operators);
}

struct arguments input_arguments(const struct arguments *arguments, size_t operand)
{
    struct arguments single = *arguments;
    if (input_count(arguments) > 1) {
        single.operands.items += operand;
        single.operands.count = 1;
    }
    return single;
}

size_t input_count(const struct arguments *arguments)
{
    const struct converter *converter = converter_for(arguments);
    return converter && converter->takes_more && !arguments->has_separate_inputs ? 1 : arguments->operands.count;
}
