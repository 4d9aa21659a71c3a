/* Finds the command, parses its arguments, runs it and reports its failure. */
#include "cli/command.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/version.h"

#include <errno.h>
#include <string.h>

/* In the order of --help. COMMAND(info) stands for `const struct command info_command`, in cli/info.c. */
// clang-format off
#define EACH_COMMAND(COMMAND) \
    COMMAND(capture) \
    COMMAND(emulate) \
    COMMAND(measure) \
    COMMAND(import) \
    COMMAND(export) \
    COMMAND(sim) \
    COMMAND(model) \
    COMMAND(sweep) \
    COMMAND(diff) \
    COMMAND(validate) \
    COMMAND(info) \
    COMMAND(trim) \
    COMMAND(archs) \
    COMMAND(calibrate) \
    /* end */
// clang-format on

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
EACH_COMMAND(DECLARE)
static const struct command *const commands[] = {EACH_COMMAND(ADDRESS)};

static void print_overview(FILE *stream)
{
    fputs("warpclock tells you how long a CUDA kernel takes on a GPU that you don't have, and why.\n\n"
          "Usage: warpclock COMMAND [OPTIONS]\n\n",
          stream);
    struct table table = {.alignment = "ll", .indent = 2};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        table_cell(&table, "%s", commands[i]->name);
        table_cell(&table, "%s", commands[i]->summary);
    }
    table_print(&table, stream);
    fputs("\n'warpclock COMMAND --help' describes a command; 'warpclock --version' prints the version.\n", stream);
}

static void print_help(const struct command *command)
{
    printf("Usage: warpclock %s %s\n\n", command->name, command->usage);
    if (command->description)
        printf("%s\n", command->description);
    struct table table = {.alignment = "lll", .indent = 2};
    for (const struct option_row *row = command->syntax.options; row && row->name; row++) {
        table_cell(&table, "%s%.1s", row->letter ? "-" : "", &row->letter);
        table_cell(&table, "--%s %s", row->name, row->value ? row->value : "");
        table_cell(&table, "%s", row->help);
    }
    table_cell(&table, "-h");
    table_cell(&table, "--help");
    table_cell(&table, "print this text");
    table_print(&table, stdout);
}

static const struct command *find_command(const char *name, struct error *error)
{
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(commands[i]->name, name))
            return commands[i];
        nearest_consider(&nearest, commands[i]->name);
        /* "simulate" means "sim", though "emulate" is fewer edits away. */
        if (text_starts_with(name, commands[i]->name))
            nearest = (struct nearest){.word = name, .best = commands[i]->name};
    }
    if (nearest.best)
        error_set(error, "unknown command '%s'; did you mean '%s'?", name, nearest.best);
    else
        error_set(error, "unknown command '%s'; 'warpclock --help' lists the commands", name);
    return NULL;
}

static enum status run_command(const struct command *command, int argc, char **argv, struct error *error)
{
    struct arguments arguments = {0};
    enum status status = STATUS_DONE;
    if (!arguments_parse(&command->syntax, argc, argv, &arguments, error)) {
        status = STATUS_WRONG_USAGE;
        text_append(error->message, sizeof error->message, " (usage: warpclock %s %s)", command->name, command->usage);
    } else if (arguments.wants_help) {
        print_help(command);
    } else {
        status = command->run(&arguments, error);
    }
    arguments_free(&arguments);
    return status;
}

static enum status dispatch(int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_WRONG_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("warpclock " WARPCLOCK_VERSION);
        return STATUS_DONE;
    }
    bool wants_help = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    const struct command *command = find_command(argv[wants_help ? 2 : 1], error);
    if (!command)
        return STATUS_WRONG_USAGE;
    if (!wants_help)
        return run_command(command, argc - 1, argv + 1, error);
    print_help(command);
    return STATUS_DONE;
}

int main(int argc, char **argv)
{
    struct error error = {""};
    enum status status = dispatch(argc, argv, &error);
    errno = 0;
    if ((fflush(stdout) || ferror(stdout)) && status == STATUS_DONE) {
        error_set(&error, "cannot write the results%s%s; check where the output goes", errno ? ": " : "",
                  errno ? strerror(errno) : "");
        status = STATUS_FAILED;
    }
    if (status != STATUS_DONE && *error.message)
        print_message("%s", error.message);
    return (int)status;
}
