#include "cli/arguments.h"

#include "api/bundled.h"
#include "common/text.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FOUND_OPERAND = 1, FIRST_LONG_OPTION = 256 };

struct getopt_tables {
    struct option options[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + 4];
};

static int code_of(const struct syntax *syntax, const struct option_row *row)
{
    return row->letter ? row->letter : FIRST_LONG_OPTION + (int)(row - syntax->options);
}

static const struct option_row *row_with_code(const struct syntax *syntax, int code)
{
    for (const struct option_row *row = syntax->options; row && row->name; row++)
        if (code_of(syntax, row) == code)
            return row;
    return NULL;
}

/* "-" keeps operands in their place, so that `--` is still found; ":" tells a missing value from an unknown option. */
static struct getopt_tables make_tables(const struct syntax *syntax)
{
    struct getopt_tables tables = {.options = {{"help", no_argument, NULL, 'h'}}, .letters = "-:h"};
    size_t count = 1;
    for (const struct option_row *row = syntax->options; row && row->name && count <= MAX_OPTIONS; row++) {
        int has_value = row->value ? required_argument : no_argument;
        tables.options[count++] = (struct option){row->name, has_value, NULL, code_of(syntax, row)};
        if (row->letter)
            text_append(tables.letters, sizeof tables.letters, "%c%s", row->letter, row->value ? ":" : "");
    }
    return tables;
}

static bool refuse_unknown_option(const struct syntax *syntax, const char *word, struct error *error)
{
    char name[64] = "";
    const char *start = word + strspn(word, "-");
    text_append(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct nearest nearest = {.word = name};
    for (const struct option_row *row = syntax->options; row && row->name; row++)
        nearest_consider(&nearest, row->name);
    if (nearest.best)
        return fail(error, "unknown option '%s'; did you mean --%s?", word, nearest.best);
    return fail(error, "unknown option '%s'%s", word,
                syntax->takes_program ? "; the program's own options go after --" : "");
}

/* As in `--html --json`. With `--html=--json`, the value lies within the word, and is meant. */
static bool is_next_option(const struct syntax *syntax, const char *word, const char *value)
{
    if (strchr(word, '=') || !text_starts_with(value, "--"))
        return false;
    for (const struct option_row *row = syntax->options; row->name; row++)
        if (!strcmp(value + 2, row->name))
            return true;
    return false;
}

static bool take_option(const struct syntax *syntax, int code, const char *word, struct arguments *arguments,
                        struct error *error)
{
    bool is_misused = code == '?' || code == ':';
    const struct option_row *row = row_with_code(syntax, is_misused ? optopt : code);
    if (!row)
        return refuse_unknown_option(syntax, word, error);
    if (is_misused && !row->value)
        return fail(error, "--%s takes no value", row->name);
    if (row->value && (is_misused || !*optarg || is_next_option(syntax, word, optarg)))
        return fail(error, "--%s needs a value: --%s %s", row->name, row->name, row->value);
    if (row->value && !row->can_repeat && option_is_given(arguments, row->name))
        return fail(error, "--%s is given twice; give it once", row->name);
    return array_push(&arguments->options, (struct given_option){row->name, row->value ? optarg : ""}) ||
           fail_out_of_memory(error);
}

static bool check_complete(const struct syntax *syntax, const struct arguments *arguments, struct error *error)
{
    if (arguments->operands.count > (size_t)syntax->max_operands)
        return fail(error, "unexpected argument '%s'%s", arguments->operands.items[syntax->max_operands],
                    syntax->takes_program ? "; the program's own words go after --" : "");
    if (arguments->operands.count < (size_t)syntax->min_operands)
        return fail(error, "an input is missing");
    for (const struct option_row *row = syntax->options; row && row->name; row++)
        if (row->is_required && !option_is_given(arguments, row->name))
            return fail(error, "--%s %s is missing", row->name, row->value);
    return true;
}

static bool take_forwarded(const struct forwarding *forwarding, char **argv, struct arguments *arguments,
                           struct error *error)
{
    while (forwarding && argv[optind] && argv[optind][0] == '-' && forwarding->count_words(argv[optind])) {
        for (int left = forwarding->count_words(argv[optind]); left > 0; left--, optind++) {
            if (!argv[optind])
                return fail(error, "%s needs a value", argv[optind - 1]);
            if (!array_push(&arguments->options, (struct given_option){forwarding->option, argv[optind]}))
                return fail_out_of_memory(error);
        }
    }
    return true;
}

bool arguments_parse(const struct syntax *syntax, int argc, char **argv, struct arguments *arguments,
                     struct error *error)
{
    struct getopt_tables tables = make_tables(syntax);
    optind = 1;
    for (;;) {
        if (!take_forwarded(syntax->forwards, argv, arguments, error))
            return false;
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, tables.letters, tables.options, NULL);
        if (code == -1)
            break;
        arguments->wants_help = code == 'h';
        if (arguments->wants_help)
            return true;
        if (code == FOUND_OPERAND && !array_push(&arguments->operands, optarg))
            return fail_out_of_memory(error);
        if (code != FOUND_OPERAND && !take_option(syntax, code, word, arguments, error))
            return false;
    }
    for (; !syntax->takes_program && optind < argc; optind++)
        if (!array_push(&arguments->operands, argv[optind]))
            return fail_out_of_memory(error);
    arguments->program = argv + optind;
    return check_complete(syntax, arguments, error);
}

void arguments_free(struct arguments *arguments)
{
    array_free(&arguments->options);
    array_free(&arguments->operands);
}

const char *option_next(const struct arguments *arguments, const char *name, size_t *position)
{
    while (*position < arguments->options.count) {
        const struct given_option *option = &arguments->options.items[(*position)++];
        if (!strcmp(option->name, name))
            return option->value;
    }
    return NULL;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    size_t position = 0;
    return option_next(arguments, name, &position);
}

bool option_is_given(const struct arguments *arguments, const char *name)
{
    return option_value(arguments, name) != NULL;
}

static bool parse_number_within(const char *text, double min, double max, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && *number >= min && *number <= max;
}

bool option_number(const struct arguments *arguments, const char *name, double min, double max, double *number,
                   struct error *error)
{
    const char *text = option_value(arguments, name);
    if (text && !parse_number_within(text, min, max, number))
        return fail(error, "--%s is '%s'; give a number from %g to %g", name, text, min, max);
    return true;
}

bool option_count(const struct arguments *arguments, const char *name, uint64_t min, uint64_t max, uint64_t *count,
                  struct error *error)
{
    const char *text = option_value(arguments, name);
    double number;
    if (!text)
        return true;
    if (!parse_number_within(text, (double)min, (double)max, &number) || number != floor(number))
        return fail(error, "--%s is '%s'; give a whole number from %" PRIu64 " to %" PRIu64, name, text, min, max);
    *count = number < (double)max ? (uint64_t)number : max;
    return true;
}

bool option_choice(const struct arguments *arguments, const char *name, const char *const *choices, int *index,
                   struct error *error)
{
    const char *text = option_value(arguments, name);
    char list[256] = "";
    if (!text)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (!strcasecmp(text, choices[i])) {
            *index = i;
            return true;
        }
        const char *separator = choices[i + 1] ? ", " : " or ";
        text_append(list, sizeof list, "%s%s", i ? separator : "", choices[i]);
    }
    return fail(error, "--%s is '%s'; choose %s", name, text, list);
}

bool option_threads(const struct arguments *arguments, uint64_t *threads, struct error *error)
{
    cpu_set_t cores;
    *threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
    return option_count(arguments, "threads", 1, MAX_THREADS, threads, error);
}

bool option_format(const struct arguments *arguments, enum output_format *format, struct error *error)
{
    bool wants_json = option_is_given(arguments, "json"), wants_csv = option_is_given(arguments, "csv");
    if (wants_json && wants_csv)
        return fail(error, "--json and --csv exclude each other; choose one");
    *format = FORMAT_TABLE;
    if (wants_json || wants_csv)
        *format = wants_json ? FORMAT_JSON : FORMAT_CSV;
    return true;
}
