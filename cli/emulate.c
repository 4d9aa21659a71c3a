/* `warpclock emulate`: traces a program with no GPU. The same steps turn sources or a script into a trace for `sim`. */
#include "cli/emulate.h"

#include "api/bundled.h"
#include "cli/batch.h"
#include "cli/cards.h"
#include "cli/output/emulation_progress.h"
#include "cli/output/progress.h"
#include "cli/output/terminal.h"
#include "common/text.h"
#include "common/units.h"
#include "frontend/emulate/emulation.h"
#include "traces/writer.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_INSTRUCTION_LIMIT UINT64_C(300000000)
#define MOST_EXACT_INSTRUCTIONS UINT64_C(50000000)

typedef ARRAY(char *) word_list;

struct build {
    const char *first_file;
    struct compiler_target target;
    struct program program;
    struct error failure; /* empty if there is a program */
};

/* `sim` asks for a trace for each card. Cards of one target share a program, and an interruption ends them all. */
static struct {
    ARRAY(struct build) builds;
    unsigned run_count;
    off_t input_start;
    bool had_piped_input;
    bool was_interrupted;
} so_far;

/* 1 for a flag that stands alone, 2 for one whose value is the next word, 0 if it is not one of nvcc's. */
static int count_nvcc_words(const char *word)
{
    static const char *const with_value[] = {"D",
                                             "I",
                                             "L",
                                             "U",
                                             "l",
                                             "Xcompiler",
                                             "Xptxas",
                                             "Xlinker",
                                             "std",
                                             "rdc",
                                             "maxrregcount",
                                             "ccbin",
                                             "gencode",
                                             "include",
                                             "isystem",
                                             "default-stream",
                                             "fmad",
                                             "ftz",
                                             "prec-div",
                                             "prec-sqrt"};
    static const char *const alone[] = {"G",
                                        "g",
                                        "w",
                                        "lineinfo",
                                        "use_fast_math",
                                        "extended-lambda",
                                        "expt-extended-lambda",
                                        "expt-relaxed-constexpr"};
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(with_value); i++)
        if (strlen(with_value[i]) == length && strncmp(name, with_value[i], length) == 0)
            return name[length] ? 1 : 2;
    for (size_t i = 0; i < COUNT_OF(alone); i++)
        if (strcmp(name, alone[i]) == 0)
            return 1;
    return (word[1] && strchr("DILUOl", word[1])) || text_starts_with(word, "-arch=");
}

const struct forwarding nvcc_forwarding = {"nvcc flag", count_nvcc_words};

static void add_word(word_list *words, char *word)
{
    if (!array_push(words, word))
        allocated(NULL);
}

/* Splits at spaces outside quotes, and expands nothing. */
static void split_words(const char *text, word_list *words)
{
    while (*(text += strspn(text, " \t\n"))) {
        char *word = allocated(calloc(strlen(text) + 1, 1)), *end = word, quote = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                *end++ = *text;
        }
        add_word(words, word);
    }
}

static void compile(const struct arguments *arguments, struct build *build)
{
    word_list flags = {0};
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *option = &arguments->options.items[i];
        if (strcmp(option->name, "nvcc") == 0)
            split_words(option->value, &flags);
        else if (strcmp(option->name, nvcc_forwarding.option) == 0)
            add_word(&flags, allocated(strdup(option->value)));
    }
    struct program_inputs inputs = {arguments->operands.items, arguments->operands.count, flags.items, flags.count};
    if (program_build(&inputs, build->target, STDERR_FILENO, &build->program, &so_far.was_interrupted, &build->failure))
        build->failure.message[0] = '\0';
    for (size_t i = 0; i < flags.count; i++)
        free(flags.items[i]);
    array_free(&flags);
}

static const struct build *build_for(const struct arguments *arguments, struct compiler_target target)
{
    for (size_t i = 0; i < so_far.builds.count; i++) {
        const struct build *build = &so_far.builds.items[i];
        if (build->first_file == arguments->operands.items[0] && !memcmp(&build->target, &target, sizeof target))
            return build;
    }
    if (!array_push(&so_far.builds, (struct build){arguments->operands.items[0], .target = target}))
        allocated(NULL);
    struct build *build = &so_far.builds.items[so_far.builds.count - 1];
    compile(arguments, build);
    return build;
}

/* A script, or the command after `--` where there is no operand. */
static bool is_run_as_it_is(const struct arguments *arguments)
{
    return !arguments->operands.count || is_python_script(arguments->operands.items[0]);
}

static bool check_script(const char *path, struct error *error)
{
    return access(path, R_OK) == 0 || fail(error, "cannot read %s: %s; check its name and path", path, strerror(errno));
}

static const struct program *program_for(const struct arguments *arguments, const struct arch *arch,
                                         struct error *error)
{
    static const struct program command = {.is_command = true};
    if (is_run_as_it_is(arguments))
        return !arguments->operands.count || check_script(arguments->operands.items[0], error) ? &command : NULL;
    struct compiler_target target = compiler_target_for(arch);
    const struct build *build = build_for(arguments, target);
    *error = build->failure;
    if (error->message[0])
        return NULL;
    if (target.sm != arch->target_sm)
        print_message("%s is sm_%u, which %s; the program runs as sm_%u code", arch->name, arch->target_sm,
                      arch->target_sm < target.sm ? "nvcc 13 cannot compile for" : "is not emulated", target.sm);
    return &build->program;
}

/* The program waits for this, so a long stretch between its events is sampled. */
static bool predict(void *options, struct trace *trace, const struct arch *arch, uint32_t first_timed,
                    struct result *result, struct error *error)
{
    const struct trace_summary *summary = trace_summary(trace);
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < summary->operation_count; i++)
        if (summary->operations[i].kind == OPERATION_LAUNCH)
            instructions += summary->operations[i].launch.warp_instructions;
    wc_error cause;
    wc_gpu *gpu = allocated(api_gpu_of(&(struct card){.arch = *arch}, NULL));
    wc_trace *handle = allocated(api_trace_borrow(trace, NULL));
    allocated(api_options_time_from(options, first_timed) ? options : NULL);
    bool is_set = wc_options_set(options, "fast", instructions > MOST_EXACT_INSTRUCTIONS ? "true" : "false", &cause);
    wc_result *predicted = is_set ? wc_simulate(handle, gpu, options, &cause) : NULL;
    wc_trace_close(handle);
    wc_gpu_free(gpu);
    return api_take_result(predicted, &cause, result, error);
}

static void show_note(const char *note)
{
    print_message("%s", note);
}

static bool check_nothing_to_compile(const struct arguments *arguments, struct error *error)
{
    const char *flag = option_is_given(arguments, "nvcc") ? "--nvcc" : option_value(arguments, nvcc_forwarding.option);
    if (flag)
        return fail(error, "%s is for nvcc, and nothing is compiled here; the program's own options go after --", flag);
    if (arguments->operands.count > 1)
        return fail(error, "unexpected argument '%s'; give one script, and its own arguments after --",
                    arguments->operands.items[1]);
    return arguments->operands.count || arguments->program[0] ||
           fail(error, "an input is missing; give a .py or .cu file, or a command after --");
}

/* A failure is wrong usage. */
static bool read_options(const struct arguments *arguments, struct emulation *emulation, struct error *error)
{
    static const char *const choices[] = {"on", "off", NULL};
    int choice = 0;
    emulation->instruction_limit = DEFAULT_INSTRUCTION_LIMIT;
    if (!option_threads(arguments, &emulation->threads, error) ||
        !option_choice(arguments, "profile-from-start", choices, &choice, error) ||
        !option_count(arguments, "max-instructions", 0, UINT64_C(1) << 53, &emulation->instruction_limit, error))
        return false;
    emulation->waits_for_start = choice == 1;
    emulation->samples = option_is_given(arguments, "sample");
    return !is_run_as_it_is(arguments) || check_nothing_to_compile(arguments, error);
}

/* Each run reads the same standard input, if that is a file. A pipe can be read only once. */
static void rewind_input(void)
{
    if (so_far.run_count++ == 0) {
        int waiting_bytes = 0;
        so_far.input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        so_far.had_piped_input =
            so_far.input_start < 0 && !ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) && waiting_bytes;
    } else if (so_far.input_start >= 0) {
        lseek(STDIN_FILENO, so_far.input_start, SEEK_SET);
    } else if (so_far.had_piped_input) {
        so_far.had_piped_input = false;
        print_message("warning: only the first GPU's run gets the piped input; give it as a file, with < FILE");
    }
}

static word_list command_words(const struct arguments *arguments)
{
    word_list words = {0};
    if (arguments->operands.count && is_python_script(arguments->operands.items[0]))
        add_word(&words, "python3");
    if (arguments->operands.count)
        add_word(&words, arguments->operands.items[0]);
    for (char **word = arguments->program; *word; word++)
        add_word(&words, *word);
    add_word(&words, NULL);
    return words;
}

static bool emulate(const struct arguments *arguments, struct emulation *emulation, struct error *error)
{
    if (so_far.was_interrupted)
        return fail(error, "interrupted");
    emulation->program = program_for(arguments, emulation->arch, error);
    if (!emulation->program)
        return false;
    word_list words = command_words(arguments);
    emulation->name = arguments->operands.count ? arguments->operands.items[0] : words.items[0];
    emulation->arguments = words.items;
    emulation->predictor = (struct time_predictor){predict, allocated(wc_options_create(NULL))};
    emulation->show_note = show_note;
    emulation->show_progress = emulation_progress_show;
    rewind_input();
    fflush(stdout);
    bool is_done = emulation_run(emulation, error);
    wc_options_free(emulation->predictor.context);
    progress_clear();
    if (is_done && emulation->program->times_by_host_clock && so_far.run_count == 1)
        print_message("times that the program takes from the host's clock measure the emulator; CUDA events give "
                      "simulated time");
    so_far.was_interrupted = emulation->was_interrupted;
    array_free(&words);
    return is_done;
}

bool emulate_was_interrupted(void)
{
    return so_far.was_interrupted;
}

static bool takes(const char *path)
{
    return is_python_script(path) || is_source_file(path) || is_executable_file(path);
}

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    return read_options(arguments, &(struct emulation){0}, error);
}

bool emulate_check_unused(const struct arguments *arguments, struct error *error)
{
    static const struct option_row rows[] = {EMULATE_OPTIONS};
    const char *flag = option_value(arguments, nvcc_forwarding.option);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (option_is_given(arguments, rows[i].name))
            return fail(error, "--%s is only for CUDA sources and scripts; leave it out", rows[i].name);
    return !flag || fail(error, "%s is a flag for nvcc, but the input is not CUDA source; leave it out", flag);
}

/* JSON and CSV keep stdout to themselves. */
static bool convert(const struct arguments *arguments, const struct arch *arch, const char *trace_path,
                    struct error *error)
{
    bool is_for_scripts = option_is_given(arguments, "json") || option_is_given(arguments, "csv");
    struct emulation emulation = {.output = is_for_scripts ? STDERR_FILENO : STDOUT_FILENO,
                                  .arch = arch,
                                  .trace_path = trace_path,
                                  .filter = &(struct name_filter){0}};
    bool is_done = read_options(arguments, &emulation, error) && emulate(arguments, &emulation, error);
    if (is_done && !is_for_scripts)
        putchar('\n');
    return is_done;
}

const struct converter emulate_converter = {takes, .is_per_gpu = true, .takes_more = true, .check_usage = check_usage,
                                            .convert = convert};

static bool check_not_among(const char *path, char *const *inputs, size_t count, struct error *error)
{
    struct stat output, input;
    for (size_t i = 0; stat(path, &output) == 0 && i < count; i++)
        if (stat(inputs[i], &input) == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return fail(error, "the trace would overwrite %s; give -o another name", inputs[i]);
    return true;
}

/* Before the program runs, which may take minutes. */
static bool check_output(const struct arguments *arguments, const char *path, struct error *error)
{
    if (!check_not_among(path, arguments->operands.items, arguments->operands.count, error))
        return false;
    size_t word_count = 0;
    while (!arguments->operands.count && arguments->program[word_count])
        word_count++;
    if (!check_not_among(path, arguments->program, word_count, error))
        return false;
    struct trace_writer *writer = trace_writer_create(path, error);
    if (writer)
        trace_writer_discard(writer);
    return writer;
}

static bool emulate_and_tell(const struct arguments *arguments, struct emulation *emulation, struct error *error)
{
    if (!check_output(arguments, emulation->trace_path, error))
        return false;
    bool is_done = emulate(arguments, emulation, error);
    bool is_whole = is_done && !emulation->ran_out_of_memory;
    if (is_done || emulation->launch_count)
        print_message("wrote %s%s: %s launch%s for %s", emulation->trace_path, is_whole ? "" : ", which is incomplete",
                      format_count(emulation->launch_count).text, emulation->launch_count == 1 ? "" : "es",
                      emulation->arch->name);
    return is_done &&
           (is_whole || fail(error, "%s does not fit in the memory of %s", emulation->name, emulation->arch->name));
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct name_filter filter = {0};
    struct card_list list = {0};
    struct emulation emulation = {
        .output = STDOUT_FILENO, .trace_path = option_value(arguments, "output"), .filter = &filter};
    if (!read_options(arguments, &emulation, error) ||
        !name_filter_compile(&filter, option_value(arguments, "kernel"), error))
        return STATUS_WRONG_USAGE;
    enum status status = load_arch_option(arguments, &list, error);
    if (status == STATUS_DONE && list.cards.count > 1)
        status = wrong_usage(error, "a trace is for one GPU; give one --arch, or compare them with `warpclock sim`");
    if (status == STATUS_DONE) {
        emulation.arch = &list.cards.items[0].arch;
        status = status_of(emulate_and_tell(arguments, &emulation, error));
    }
    card_list_free(&list);
    name_filter_free(&filter);
    return status;
}

static const struct option_row options[] = {
    {"arch", "ARCH", "the GPU or .cfg file to compile for and to show the program", .is_required = true},
    {"output", "T.wct", "the trace to write", 'o', .is_required = true},
    SET_OPTION,
    CLOCK_OPTION,
    {.name = "kernel", .value = "REGEX", .help = "trace only the kernels whose mangled or demangled name has it"},
    EMULATE_OPTIONS,
    THREADS_OPTION,
    {0},
};

const struct command emulate_command = {
    .name = "emulate",
    .summary = "run a Python script or a CUDA program with no GPU, and trace it",
    .usage = "(SCRIPT.py | FILE.cu... [NVCC FLAGS]) --arch ARCH -o T.wct [-- ARGS] | --arch ARCH -o T.wct -- COMMAND",
    .description =
        "Runs the program on a virtual GPU: its host code as it is, and its kernels' SASS on the CPU. Its output\n"
        "passes through, and CUDA events give simulated times. A script runs under the python3 on PATH, with\n"
        "stock PyTorch and Triton for CUDA 13. Sources are compiled with nvcc, and a binary must be linked with\n"
        "`-cudart shared`. `warpclock sim` takes the same files, and also predicts the trace.\n",
    .syntax = {options, .max_operands = ANY_NUMBER, .takes_program = true, .forwards = &nvcc_forwarding},
    .run = run,
};
