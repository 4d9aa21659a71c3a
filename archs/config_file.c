/* libconfig 1.5 wraps large integers, drops what follows an unclosed comment, exits on some @include lines and leaks a
 * misplaced string, all without a word. So the text is first copied token by token, mending or refusing those. */
#include "archs/config_file.h"

#include "common/numbers.h"
#include "common/text.h"
#include "common/whole_text.h"

#include <ctype.h>
#include <libconfig.h>
#include <locale.h>
#include <string.h>

/* libconfig searches a group for each name that it adds, and recurses into each bracket. */
enum { MAX_FILE_BYTES = 128 * KIB, MAX_SETTINGS = 2000, MAX_DEPTH = 32 };
enum { MAX_KEY_BYTES = 128, MAX_VALUE_BYTES = 1024, SAFE_INTEGER_DIGITS = 9 };

/* libconfig allows no dot in a name, but users write `l2.size = ...` as they see it everywhere else. */
static const char DOT_STAND_IN = '*';

struct parser {
    const char *label;
    ARRAY(const char *) comments; /* for each line, where its comment starts, or NULL */
    int setting_count, depth;
    char brackets[MAX_DEPTH + 2]; /* that are open, from index 1 */
    bool awaits_value;
    struct config_file *file;
    struct error *error;
};

static bool is_line_comment(const char *token)
{
    return *token == '#' || text_starts_with(token, "//");
}

static size_t string_bytes(const char *quote)
{
    for (size_t i = 1; quote[i] && quote[i] != '\n'; i++) {
        if (quote[i] == '"')
            return i + 1;
        i += quote[i] == '\\' && quote[i + 1];
    }
    return 0;
}

/* 0 for a string or a comment that is never closed. */
static size_t token_bytes(const char *token)
{
    if (is_line_comment(token))
        return strcspn(token, "\n");
    if (*token == '"')
        return string_bytes(token);
    if (token[0] == '/' && token[1] == '*') {
        const char *end = strstr(token + 2, "*/");
        return end ? (size_t)(end + 2 - token) : 0;
    }
    size_t bytes = 0;
    while (isalnum((unsigned char)token[bytes]) || token[bytes] == '_' || token[bytes] == '.')
        bytes++;
    return bytes ? bytes : 1;
}

static char *copy_token(const char *token, size_t bytes, char *copy)
{
    for (size_t i = 0; i < bytes; i++)
        *copy++ = token[i] == '.' && isalpha((unsigned char)*token) ? DOT_STAND_IN : token[i];
    if (bytes > SAFE_INTEGER_DIGITS && strspn(token, "0123456789") == bytes)
        *copy++ = '.'; /* read as a real, which does not wrap */
    else if (bytes > SAFE_INTEGER_DIGITS && !strncasecmp(token, "0x", 2) && token[bytes - 1] != 'L')
        *copy++ = 'L';
    return copy;
}

static void follow_structure(struct parser *parser, const char *token)
{
    bool is_assignment = *token == '=' || *token == ':';
    parser->setting_count += is_assignment;
    if (strchr("{([", *token))
        parser->brackets[++parser->depth] = *token;
    else if (strchr("})]", *token) && parser->depth)
        parser->depth--;
    bool is_in_list = parser->depth && parser->brackets[parser->depth] != '{';
    if (!isspace((unsigned char)*token) && !strchr("\"#/", *token))
        parser->awaits_value = is_assignment || (is_in_list && strchr("([,", *token));
}

static bool check_token(struct parser *parser, const char *token, size_t bytes)
{
    struct error *error = parser->error;
    follow_structure(parser, token);
    if (!bytes)
        return fail(error, "this %s is never closed; add %s", *token == '"' ? "string" : "comment",
                    *token == '"' ? "a straight \" on its line" : "*/");
    if (*token == '"' && !parser->awaits_value)
        return fail(error, "quotes stand where no value can; write KEY = \"VALUE\"; with the key unquoted");
    if (text_starts_with(token, "@include"))
        return fail(error, "@include is not supported; write base = \"FILE\"; instead");
    if (!isascii(*token))
        return fail(error, "a character that is not ASCII, such as a curly quote, stands outside quotes; retype it");
    if (parser->setting_count > MAX_SETTINGS)
        return fail(error, "over %d settings, more than there are keys; give each key once", MAX_SETTINGS);
    return parser->depth <= MAX_DEPTH || fail(error, "brackets are nested over %d deep; close some", MAX_DEPTH);
}

/* `copy` has room for twice the text, and a last newline. */
static bool prepare_text(struct parser *parser, const char *text, char *copy)
{
    bool has_memory = array_push(&parser->comments, NULL);
    for (size_t bytes; has_memory && *text; text += bytes) {
        size_t line = parser->comments.count;
        bytes = token_bytes(text);
        if (!check_token(parser, text, bytes))
            return fail_within(parser->error, "%s:%zu", parser->label, line);
        if (is_line_comment(text))
            parser->comments.items[line - 1] = text + strspn(text, "#/ \t");
        for (size_t i = 0; i < bytes; i++)
            has_memory = has_memory && (text[i] != '\n' || array_push(&parser->comments, NULL));
        copy = copy_token(text, bytes, copy);
    }
    memcpy(copy, "\n", 2);
    return has_memory || fail_out_of_memory(parser->error);
}

static void append_value(const config_setting_t *setting, char value[MAX_VALUE_BYTES])
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_STRING:
        text_append(value, MAX_VALUE_BYTES, "%s", config_setting_get_string(setting));
        break;
    case CONFIG_TYPE_BOOL:
        text_append(value, MAX_VALUE_BYTES, "%s", config_setting_get_bool(setting) ? "true" : "false");
        break;
    case CONFIG_TYPE_FLOAT:
        text_append(value, MAX_VALUE_BYTES, "%.15g", config_setting_get_float(setting));
        break;
    case CONFIG_TYPE_INT:
    case CONFIG_TYPE_INT64:
        text_append(value, MAX_VALUE_BYTES, "%lld", config_setting_get_int64(setting));
        break;
    default:
        for (int i = 0; i < config_setting_length(setting) && strlen(value) + 1 < MAX_VALUE_BYTES; i++) {
            text_append(value, MAX_VALUE_BYTES, "%s", i ? "," : "");
            append_value(config_setting_get_elem(setting, (unsigned)i), value);
        }
    }
}

static bool add_setting(struct parser *parser, const char *key, const config_setting_t *source)
{
    unsigned line = config_setting_source_line(source);
    const struct setting *earlier = config_file_find(parser->file, key);
    if (earlier)
        return fail(parser->error, "%s:%u: %s is also on line %u; keep one", parser->label, line, key, earlier->line);
    char value[MAX_VALUE_BYTES] = "";
    append_value(source, value);
    if (strlen(value) + 1 == sizeof value)
        return fail(parser->error, "%s:%u: the value of %s has over %zu bytes; shorten it", parser->label, line, key,
                    sizeof value - 2);
    const char *comment = line && line <= parser->comments.count ? parser->comments.items[line - 1] : NULL;
    comment = comment ? comment : "";
    struct setting setting = {strdup(key), strdup(value), strndup(comment, strcspn(comment, "\r\n")), line};
    if (setting.key && setting.value && setting.comment && array_push(&parser->file->settings, setting))
        return true;
    free(setting.key);
    free(setting.value);
    free(setting.comment);
    return fail_out_of_memory(parser->error);
}

static bool add_group(struct parser *parser, const char *prefix, const config_setting_t *group)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, (unsigned)i);
        char key[MAX_KEY_BYTES] = "";
        text_append(key, sizeof key, "%s%s%s", prefix, *prefix ? "." : "", config_setting_name(member));
        for (char *dot = key; (dot = strchr(dot, DOT_STAND_IN));)
            *dot = '.';
        if (!(config_setting_is_group(member) ? add_group(parser, key, member) : add_setting(parser, key, member)))
            return false;
    }
    return true;
}

static bool refuse_syntax(const struct parser *parser, const config_t *config)
{
    const char *reason = config_error_text(config);
    const char *remedy = strstr(reason, "duplicate")
                             ? "give each key and each group once"
                             : "write l2 = { size = \"50 MiB\"; ways = 16; }; with straight double quotes around "
                               "a text or a value that has a unit";
    size_t line = min_u64((uint64_t)config_error_line(config), parser->comments.count);
    return fail(parser->error, "%s:%zu: %s; %s", parser->label, line, reason, remedy);
}

/* libconfig leaves the thread in the process's locale, whichever it was in. */
static bool parse_prepared(const struct parser *parser, const char *text, config_t *config)
{
    locale_t own = uselocale(NULL);
    bool is_parsed = config_read_string(config, text);
    uselocale(own);
    return is_parsed || refuse_syntax(parser, config);
}

bool config_file_parse(const char *label, const char *text, struct config_file *file, struct error *error)
{
    struct parser parser = {.label = label, .file = file, .error = error};
    char *prepared = malloc(2 * strlen(text) + 2);
    if (!prepared)
        return fail_out_of_memory(error);
    config_t config;
    config_init(&config);
    bool is_parsed = prepare_text(&parser, text, prepared) && parse_prepared(&parser, prepared, &config) &&
                     add_group(&parser, "", config_root_setting(&config));
    config_destroy(&config);
    array_free(&parser.comments);
    free(prepared);
    return is_parsed;
}

/* Old Macs end a line with a lone CR, and text pasted from a page has no-break spaces. */
static void normalize_spaces(char *text)
{
    for (; *text; text++)
        if (text[0] == '\r' && text[1] != '\n')
            text[0] = '\n';
        else if (text_starts_with(text, "\u00a0"))
            text[0] = text[1] = ' ';
}

bool config_file_read(const char *path, struct config_file *file, struct error *error)
{
    char *text;
    if (!whole_text_read(path, MAX_FILE_BYTES, "a config", &text, error))
        return false;
    normalize_spaces(text);
    bool is_read = config_file_parse(path, text, file, error);
    free(text);
    return is_read;
}

void config_file_free(struct config_file *file)
{
    for (size_t i = 0; i < file->settings.count; i++) {
        free(file->settings.items[i].key);
        free(file->settings.items[i].value);
        free(file->settings.items[i].comment);
    }
    array_free(&file->settings);
}

const struct setting *config_file_find(const struct config_file *file, const char *key)
{
    for (size_t i = 0; i < file->settings.count; i++)
        if (!strcasecmp(file->settings.items[i].key, key))
            return &file->settings.items[i];
    return NULL;
}
