/* warpclock import and export: to and from Accel-Sim's text traces. */
#include "frontend/accelsim/accelsim.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output/files.h"
#include "cli/output/terminal.h"

static void print_notes(const struct accelsim_notes *notes)
{
    for (size_t i = 0; i < COUNT_OF(notes->texts); i++)
        if (*notes->texts[i])
            print_message("note: %s", notes->texts[i]);
}

static bool convert(const struct arguments *arguments, const struct arch *arch, const char *trace_path,
                    struct error *error)
{
    (void)arch;
    struct accelsim_notes notes = {0};
    progress_show("Importing", -1);
    bool is_done = accelsim_import(arguments->operands.items[0], trace_path, &notes, error);
    progress_clear();
    if (is_done)
        print_notes(&notes);
    return is_done;
}

const struct converter accelsim_converter = {.takes = accelsim_takes, .convert = convert};

static enum status run_import(const struct arguments *arguments, struct error *error)
{
    if (!check_apart("output", option_value(arguments, "output"), arguments->operands.items[0], error))
        return STATUS_WRONG_USAGE;
    return status_of(convert(arguments, NULL, option_value(arguments, "output"), error));
}

static enum status run_export(const struct arguments *arguments, struct error *error)
{
    struct accelsim_notes notes = {0};
    struct trace *trace = trace_open(arguments->operands.items[0], error);
    bool is_done = trace && accelsim_export(trace, option_value(arguments, "output"), &notes, error);
    trace_close(trace);
    if (is_done)
        print_notes(&notes);
    return status_of(is_done);
}

static const struct option_row import_options[] = {
    {"output", "FILE", "the trace to write", .letter = 'o', .is_required = true},
    {0},
};

const struct command import_command = {
    .name = "import",
    .summary = "turn Accel-Sim traces into a .wct trace",
    .usage = "kernelslist.g -o T.wct",
    .description = "Reads a list, a folder that has one, or one kernel's file: grouped or raw, plain, gzip, xz or\n"
                   ".tracez, of any version of Accel-Sim's tracer. sim and sweep also take these as they are.\n",
    .syntax = {import_options, .min_operands = 1, .max_operands = 1},
    .run = run_import,
};

static const struct option_row export_options[] = {
    {"output", "DIR", "the folder to write in, which is made if need be", .letter = 'o', .is_required = true},
    {0},
};

const struct command export_command = {
    .name = "export",
    .summary = "write a trace in Accel-Sim's format",
    .usage = "T.wct -o DIR",
    .description =
        "Writes kernelslist.g and a .traceg file for each launch, about 40 bytes for each warp instruction.\n",
    .syntax = {export_options, .min_operands = 1, .max_operands = 1},
    .run = run_export,
};
