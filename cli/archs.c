/* warpclock archs: lists, shows and compares GPUs, and prints their configs and the parameters' reference page. */
#include "archs/engines.h"
#include "archs/power.h"
#include "archs/values.h"
#include "cli/cards.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/numbers.h"
#include "common/units.h"
#include "model/planners.h"

#include <string.h>

enum { MAX_SHOWN_VALUE_BYTES = 32, CONFIG_COMMENT_COLUMN = 44 };

static void print_catalog(const struct card_list *list)
{
    struct table table = {.alignment = "lllrrrrrrrrl"};
    table_cells(&table, "Name|GPU|Generation|Target|SMs|MHz|FP32 TFLOP/s|FP16 tensor|L2|DRAM|GB/s|Trust");
    for (size_t i = 0; i < list->cards.count; i++) {
        const struct arch *arch = &list->cards.items[i].arch;
        double tflops_per_lane = 2e-12 * arch->sm.count * arch->sm.clock_hz;
        table_cell(&table, "%s", arch->name);
        table_cell(&table, "%s", arch->title);
        table_cell(&table, "%s", arch->generation);
        table_cell(&table, "sm_%u", arch->target_sm);
        table_cell(&table, "%u", arch->sm.count);
        table_cell(&table, "%.0f", arch->sm.clock_hz / 1e6);
        table_cell(&table, "%.1f", tflops_per_lane * arch->pipes.fp32.lanes);
        table_cell(&table, "%.0f", tflops_per_lane * arch->tensor.fp16_fp32_sum);
        table_cell(&table, "%s", format_quantity((double)arch->l2.cache.size_bytes, DIMENSION_BYTES).text);
        table_cell(&table, "%s", format_quantity((double)arch->dram.size_bytes, DIMENSION_BYTES).text);
        table_cell(&table, "%.0f", arch->dram.bandwidth_bytes_per_s / 1e9);
        table_cell(&table, "%s", trust_in(&list->cards.items[i]));
    }
    table_print(&table, stdout);
    puts("\nPeaks are dense, at the clock shown. --arch also takes a short form (a100), a generation or a .cfg file.\n"
         "'warpclock archs baselines' shows the CPUs, TPUs and other GPUs that only 'warpclock model' predicts.");
}

static void print_baselines(const struct card_list *list)
{
    struct table table = {.alignment = "llrrrrrrrrl"};
    table_cells(&table, "Name|Processor|Cores|MHz|FP32 TFLOP/s|BF16|Cache|DRAM|GB/s|W|Trust");
    for (size_t i = 0; i < list->cards.count; i++) {
        const struct arch *arch = &list->cards.items[i].arch;
        double tflops_per_lane = 2e-12 * arch->sm.count * arch->sm.clock_hz;
        table_cell(&table, "%s", arch->name);
        table_cell(&table, "%s", arch->title);
        table_cell(&table, "%u", arch->sm.count);
        table_cell(&table, "%.0f", arch->sm.clock_hz / 1e6);
        table_cell(&table, "%.1f", tflops_per_lane * multiplier_for(arch, TYPE_FP32).per_cycle);
        table_cell(&table, "%.0f", tflops_per_lane * multiplier_for(arch, TYPE_BF16).per_cycle);
        table_cell(&table, "%s", format_quantity((double)arch->l2.cache.size_bytes, DIMENSION_BYTES).text);
        table_cell(&table, "%s", format_quantity((double)arch->dram.size_bytes, DIMENSION_BYTES).text);
        table_cell(&table, "%.0f", arch->dram.bandwidth_bytes_per_s / 1e9);
        table_cell(&table, "%.0f", arch->power.limit_w);
        table_cell(&table, "%s", trust_in(&list->cards.items[i]));
    }
    table_print(&table, stdout);
    puts("\nPeaks are those of matrix products, at the clock shown. Only 'warpclock model' predicts these.");
}

/* A long list goes on over several rows, so that it does not widen the whole table. */
static int first_row_bytes(const char *value)
{
    const char *comma = strlen(value) > MAX_SHOWN_VALUE_BYTES ? memrchr(value, ',', MAX_SHOWN_VALUE_BYTES) : NULL;
    return (int)(comma ? (size_t)(comma + 1 - value) : strlen(value));
}

/* Adds as much of `*value` as one row holds, and moves past it. */
static void add_value_cell(struct table *table, const char **value)
{
    int bytes = first_row_bytes(*value);
    table_cell(table, "%.*s", bytes, *value);
    *value += bytes + ((*value)[bytes] == ' ');
}

static void print_scaled_prices(const struct arch *arch)
{
    struct arch scaled = arch_with_scaled_prices(arch);
    const char *before = "\nScaled to this card's size and clock: ";
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++)
        if (parameter->type == PARAMETER_REAL &&
            parameter_number(parameter, &scaled) != parameter_number(parameter, arch)) {
            printf("%s%s %.4g", before, parameter->key, parameter_number(parameter, &scaled));
            before = ", ";
        }
    if (*before == ',')
        puts(".");
}

static void print_card(const struct card *card)
{
    struct table table = {.alignment = "llll"};
    table_cells(&table, "Key|Value|Set in|Origin");
    for (size_t i = 0; i < parameter_count; i++) {
        struct value_text value = parameter_format(&parameters[i], &card->arch);
        const char *rest = value.text;
        table_cell(&table, "%s", parameters[i].key);
        add_value_cell(&table, &rest);
        table_cell(&table, "%s", card->origins[i].place);
        table_cell(&table, "%s", card->origins[i].comment);
        while (*rest) {
            table_cells(&table, "");
            add_value_cell(&table, &rest);
            table_end_row(&table);
        }
    }
    table_print(&table, stdout);
    print_scaled_prices(&card->arch);
}

static void print_comparison(const struct card_list *list)
{
    size_t count = list->cards.count, equal_count = 0;
    char *alignment = memset(allocated(calloc(count + 2, 1)), 'l', count + 1);
    struct value_text *values = allocated(calloc(count, sizeof *values));
    const char **rests = allocated(calloc(count, sizeof *rests));
    struct table table = {.alignment = alignment};
    for (const struct parameter *parameter = parameters; parameter < parameters + parameter_count; parameter++) {
        bool needs_row = false;
        for (size_t i = 0; i < count; i++) {
            values[i] = parameter_format(parameter, &list->cards.items[i].arch);
            rests[i] = values[i].text;
            needs_row |= strcmp(values[i].text, values[0].text) != 0;
        }
        equal_count += !needs_row;
        for (const char *key = parameter->key; needs_row; key = "") {
            table_cell(&table, "%s", key);
            needs_row = false;
            for (size_t i = 0; i < count; i++) {
                add_value_cell(&table, &rests[i]);
                needs_row |= *rests[i] != '\0';
            }
        }
    }
    table_print(&table, stdout);
    printf("\n%zu parameters are equal, and left out.\n", equal_count);
    free(rests);
    free(values);
    free(alignment);
}

static void print_json(const struct card_list *list)
{
    struct json *json = json_begin(stdout);
    json_count(json, "schema", 1);
    json_begin_array(json, "archs");
    FOR_EACH (card, &list->cards) {
        json_begin_object(json, NULL);
        json_text(json, "name", card->arch.name);
        json_text(json, "trust", trust_in(card));
        json_begin_object(json, "parameters");
        for (size_t i = 0; i < parameter_count; i++) {
            json_begin_object(json, parameters[i].key);
            json_text(json, "value", parameter_format(&parameters[i], &card->arch).text);
            json_text(json, "set_in", card->origins[i].place);
            json_text(json, "origin", card->origins[i].comment);
            json_end_object(json);
        }
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end(json);
}

/* The bytes of a key's first part, or 0 for a key that is in no group. */
static int group_bytes(const char *key)
{
    const char *dot = strchr(key, '.');
    return dot ? (int)(dot - key) : 0;
}

static bool same_group(const char *a, const char *b)
{
    return group_bytes(a) == group_bytes(b) && !strncmp(a, b, (size_t)group_bytes(a));
}

/* The dot that ends the part of `key` at `from`, or NULL for its last part. */
static const char *part_end(const char *key, size_t from)
{
    return strchr(key + from, '.');
}

/* Prints the rows from `first` on whose keys share their first `prefix_bytes`, and returns the row after them. */
static size_t print_config_group(const struct card *card, size_t first, size_t prefix_bytes, int indent)
{
    size_t i = first;
    while (i < parameter_count && !strncmp(parameters[i].key, parameters[first].key, prefix_bytes)) {
        const char *key = parameters[i].key, *dot = part_end(key, prefix_bytes), *comment = card->origins[i].comment;
        if (dot) {
            printf("%s%*s%.*s = {\n", indent ? "" : "\n", indent, "", (int)(dot - key - prefix_bytes),
                   key + prefix_bytes);
            i = print_config_group(card, i, (size_t)(dot + 1 - key), indent + 4);
            printf("%*s};\n", indent, "");
            continue;
        }
        printf("%*s# %s\n", indent, "", parameters[i].help);
        int width = printf("%*s%s = %s;", indent, "", key + prefix_bytes,
                           parameter_format_for_file(&parameters[i], &card->arch).text);
        if (*comment)
            print_text("%*s # %s", width < CONFIG_COMMENT_COLUMN ? CONFIG_COMMENT_COLUMN - width : 0, "", comment);
        putchar('\n');
        i++;
    }
    return i;
}

/* A file's own prices hold for the card that it describes, so such prices are written as they are for this one. */
static void print_config(const struct card *original)
{
    struct card card = *original;
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (!card_origin_of(&card, price_field(&card.arch, price))->is_builtin)
            card.arch = arch_with_scaled_prices(&card.arch);
    printf("# Change the name and any values, and use this file with --arch FILE.cfg.\n\n"
           "# Gives the keys that you remove, and those that later releases add\nbase = \"%s\";\n",
           *card.arch.stock.name ? card.arch.stock.name : "h100");
    print_config_group(&card, 0, 0, 0);
}

static void print_reference(void)
{
    puts(
        "# Parameters\n\n"
        "Every key that a [config](configs.md) or `--set` can give. `warpclock archs NAME` shows a GPU's values.\n"
        "`make docs` makes this page from the table in `archs/parameters.c`.\n\n"
        "A key is read by replay (`sim`), the trace model (`model` with a trace), the operator model (`model` with an\n"
        "operator or a profile, and `--ops`), or the emulator of a `.cu` input. [What-if](what-if.md) says what\n"
        "happens to a changed key that a run does not read.");
    for (size_t i = 0; i < parameter_count; i++) {
        const char *key = parameters[i].key;
        if (i && !same_group(key, parameters[i - 1].key))
            printf("\n## %.*s\n", group_bytes(key), key);
        if (!i || !same_group(key, parameters[i - 1].key))
            puts("\n| Key | Range | Read by | Meaning |\n|---|---|---|---|");
        printf("| `%s` | %s | %s | %s |\n", key, parameter_format_range(&parameters[i]).text,
               describe_engines(parameters[i].engines).text, parameters[i].help);
    }
}

static bool names_only(const struct arguments *arguments, const char *group)
{
    return arguments->operands.count == 1 && !strcasecmp(arguments->operands.items[0], group);
}

static enum status print_cards(const struct card_list *list, const struct arguments *arguments, struct error *error)
{
    bool wants_config = option_is_given(arguments, "cfg");
    if (wants_config && list->cards.count != 1)
        return wrong_usage(error, "--cfg prints one GPU; name it, as in 'warpclock archs h100 --cfg'");
    if (wants_config)
        print_config(list->cards.items);
    else if (option_is_given(arguments, "json"))
        print_json(list);
    else if (!arguments->operands.count || names_only(arguments, "all"))
        print_catalog(list);
    else if (names_only(arguments, "baselines"))
        print_baselines(list);
    else if (list->cards.count == 1)
        print_card(list->cards.items);
    else
        print_comparison(list);
    return STATUS_DONE;
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    bool wants_reference = option_is_given(arguments, "parameters");
    if (wants_reference + option_is_given(arguments, "cfg") + option_is_given(arguments, "json") > 1)
        return wrong_usage(error, "--cfg, --json and --parameters exclude each other; choose one");
    if (wants_reference) {
        print_reference();
        return STATUS_DONE;
    }
    struct card_list list = {0};
    enum status status = arguments->operands.count ? STATUS_DONE : load_cards("all", arguments, &list, error);
    for (size_t i = 0; status == STATUS_DONE && i < arguments->operands.count; i++)
        status = load_cards(arguments->operands.items[i], arguments, &list, error);
    if (status == STATUS_DONE)
        status = print_cards(&list, arguments, error);
    card_list_free(&list);
    return status;
}

static const struct option_row options[] = {
    SET_OPTION,
    {.name = "cfg", .help = "print the GPU as a config file to edit"},
    {.name = "json", .help = "print every value and its origin as JSON"},
    {.name = "parameters", .help = "print every key with its range, engines and meaning, as Markdown"},
    {0},
};

const struct command archs_command = {
    .name = "archs",
    .summary = "list, show and compare the GPUs",
    .usage = "[ARCH[,ARCH...]] [OPTIONS]",
    .description =
        "Lists the built-in GPUs. With one GPU or .cfg file, shows each value and its origin; with several,\n"
        "shows where they differ.\n",
    .syntax = {options, .max_operands = ANY_NUMBER},
    .run = run,
};
