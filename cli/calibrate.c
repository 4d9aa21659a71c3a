/* warpclock calibrate: runs the microbenchmarks on the GPU at hand, and writes a config with what they measured. */
#include "calibrate/calibrate.h"
#include "archs/catalog.h"
#include "archs/stock.h"
#include "archs/values.h"
#include "cli/command.h"
#include "cli/data_folders.h"
#include "cli/output/files.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/child.h"
#include "common/new_file.h"
#include "common/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COMMENT_COLUMN = 44 };

/* An experiment that fails is named on stderr, and costs only its own parameters. */
static bool run_microbenchmarks(int output, bool measures_energy, struct error *error)
{
    char runner[PATH_MAX];
    if (!find_data_folder("validate/micro", runner))
        return fail(error, "the microbenchmarks are not beside the program; run 'make install' again");
    text_append(runner, sizeof runner, "/run.sh");
    char *const words[] = {"bash", runner, "all", measures_energy ? "energy" : NULL, NULL};
    struct child child = {.arguments = words, .output = output};
    if (!child_run(&child, error))
        return false;
    if (child.was_interrupted)
        return fail(error, "interrupted; nothing was written");
    if (lseek(output, 0, SEEK_END) > 0)
        return true;
    *error->message = '\0'; /* the runner has said why */
    return false;
}

static bool measure(const struct arguments *arguments, struct readings *readings, struct error *error)
{
    const char *save_path = option_value(arguments, "save");
    int results = memfd_create("results", MFD_CLOEXEC);
    if (results < 0)
        return fail(error, "cannot make a file for the results: %s; close other programs", strerror(errno));
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "/proc/self/fd/%d", results);
    struct new_file saved = {0};
    bool is_measured = (!save_path || new_file_begin(&saved, save_path, error)) &&
                       run_microbenchmarks(results, !option_is_given(arguments, "no-energy"), error) &&
                       (!save_path || copy_file(path, &saved, error)) && readings_load(path, readings, error);
    new_file_free(&saved);
    close(results);
    return is_measured;
}

static void write_text(FILE *stream, const char *key, const char *text)
{
    fprintf(stream, "%s = \"", key);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(stream, *at == '"' || *at == '\\' ? "\\%c" : *at < ' ' ? "\\x%02x" : "%c", *at);
    fputs("\";\n", stream);
}

static uint32_t checksum_of(const struct calibration *calibration)
{
    uint32_t sum = 0;
    FOR_EACH (one, &calibration->derivations) {
        sum += one->outcome == DERIVED ? value_digest(one->parameter, &calibration->card.arch) : 0;
    }
    return sum;
}

static void write_config(FILE *stream, const struct calibration *calibration, const char *base)
{
    char title[ARCH_TEXT_BYTES] = "", *device = escape_text(calibration->device);
    text_append(title, sizeof title, "%s", device);
    free(device);
    fputs("# Made by warpclock calibrate. Each comment names the microbenchmark behind its value.\n", stream);
    write_text(stream, "base", base);
    write_text(stream, "title", title);
    fprintf(stream, "evidence = \"%s\"; # " CHECKSUM_COMMENT ": if a value changes, the card is a what-if\n\n",
            CALIBRATED_EVIDENCE, checksum_of(calibration));
    FOR_EACH (one, &calibration->derivations) {
        if (one->outcome != DERIVED)
            continue;
        int width = fprintf(stream, "%s = %s;", one->parameter->key,
                            parameter_format_for_file(one->parameter, &calibration->card.arch).text);
        fprintf(stream, "%*s # measured: %s\n", width < COMMENT_COLUMN ? COMMENT_COLUMN - width : 0, "", one->row);
    }
}

static void print_summary(const struct calibration *calibration, const char *path)
{
    static const char *const remarks[] = {[NOT_MEASURED] = "not measured", [IMPLAUSIBLE] = "implausible; not used"};
    struct table table = {.alignment = "lrr"};
    size_t derived = 0;
    table_cell(&table, "Key");
    table_cell(&table, "%s", calibration->base.name);
    table_cell(&table, "Measured");
    FOR_EACH (one, &calibration->derivations) {
        struct value_text measured = parameter_format(one->parameter, &calibration->card.arch);
        derived += one->outcome == DERIVED;
        table_cell(&table, "%s", one->parameter->key);
        table_cell(&table, "%s", parameter_format(one->parameter, &calibration->base).text);
        table_cell(&table, "%s", one->outcome == DERIVED ? measured.text : remarks[one->outcome]);
    }
    table_print(&table, stdout);
    print_text("\nWrote %s for the %s: %zu values are measured, and the rest are those of %s.\n", path,
               calibration->device, derived, calibration->base.name);
}

/* A config finds its base from its own folder, so a user's file is named by its whole path. */
static bool save_config(const struct calibration *calibration, const char *base, struct new_file *file,
                        struct error *error)
{
    char path[PATH_MAX];
    struct error unknown;
    bool is_file = base && !catalog_card(base, &unknown) && realpath(base, path);
    write_config(file->stream, calibration, is_file ? path : calibration->base.name);
    return new_file_commit(file, error);
}

/* What can be refused is refused before the minutes of measuring. */
static enum status run(const struct arguments *arguments, struct error *error)
{
    const char *from = option_value(arguments, "from"), *base = option_value(arguments, "base");
    const char *output = option_is_given(arguments, "output") ? option_value(arguments, "output") : "calibrated.cfg";
    if (from && (option_is_given(arguments, "save") || option_is_given(arguments, "no-energy")))
        return wrong_usage(error, "--from measures nothing; leave out --save and --no-energy");
    const char *save = option_value(arguments, "save");
    if (!check_apart("output", output, from, error) || !check_apart("output", output, base, error) ||
        !check_apart("output", output, save, error) || !check_apart("save", save, base, error))
        return STATUS_WRONG_USAGE;
    struct arch base_arch;
    struct new_file file = {0};
    struct readings readings = {0};
    struct calibration calibration = {0};
    bool is_done = (!base || arch_load(base, &base_arch, error)) && new_file_begin(&file, output, error) &&
                   (from ? readings_load(from, &readings, error) : measure(arguments, &readings, error)) &&
                   calibrate(&readings, base, &calibration, error) && save_config(&calibration, base, &file, error);
    if (is_done)
        print_summary(&calibration, output);
    calibration_free(&calibration);
    readings_free(&readings);
    new_file_free(&file);
    return status_of(is_done);
}

static const struct option_row options[] = {
    {"output", "FILE", "write the config here; by default calibrated.cfg", 'o', false, false},
    {.name = "base", .value = "ARCH", .help = "take what is not measured from this GPU; by default the nearest"},
    {.name = "save", .value = "FILE", .help = "keep the raw results, as CSV"},
    {.name = "from", .value = "FILE", .help = "use results that were saved; this needs no GPU"},
    {.name = "no-energy", .help = "skip the half minute at full power that prices energy"},
    {0},
};

const struct command calibrate_command = {
    .name = "calibrate",
    .summary = "measure the GPU at hand and write its config",
    .usage = "[-o FILE.cfg] [OPTIONS]",
    .description =
        "Runs microbenchmarks on the first visible GPU (Volta or later), derives latencies, rates and energies\n"
        "from them, and writes a config for --arch. The first run compiles them, with nvcc. Leave the GPU\n"
        "otherwise idle.\n",
    .syntax = {.options = options},
    .run = run,
};
