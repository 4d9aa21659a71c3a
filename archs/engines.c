#include "archs/engines.h"

#include "archs/stock.h"
#include "common/text.h"

enum { MAX_NOTED_KEYS = 20 };

static const struct {
    enum key_reader engine;
    const char *name, *use;
} engine_rows[] = {
    {ENGINE_REPLAY, "replay", "sim"},
    {ENGINE_TRACE_MODEL, "trace model", "model, with a trace"},
    {ENGINE_OPERATOR_MODEL, "operator model", "model, with an operator or a profile; --ops"},
    {ENGINE_EMULATOR, "emulator", "a .cu input, with --set"},
};

static struct value_text list_engines(unsigned engines, bool shows_use)
{
    struct value_text list = {""};
    for (size_t i = 0; i < COUNT_OF(engine_rows); i++) {
        if (!(engines & engine_rows[i].engine))
            continue;
        text_append(list.text, sizeof list.text, "%s%s", *list.text ? ", " : "", engine_rows[i].name);
        if (shows_use)
            text_append(list.text, sizeof list.text, " (%s)", engine_rows[i].use);
    }
    return list;
}

struct value_text describe_engines(unsigned engines)
{
    return list_engines(engines, false);
}

bool check_key_is_read(const struct parameter *parameter, unsigned engines, const char *place, struct error *error)
{
    return parameter->engines & engines ||
           fail(error, "%s: this run (%s) does not read %s; leave it out, or use an engine that does: %s", place,
                describe_engines(engines).text, parameter->key, list_engines(parameter->engines, true).text);
}

bool check_options_are_read(const struct card *card, unsigned engines, struct error *error)
{
    for (size_t i = 0; i < parameter_count; i++) {
        const struct origin *origin = &card->origins[i];
        if (origin->is_option && value_digest(&parameters[i], &card->arch) != origin->own_digest &&
            !check_key_is_read(&parameters[i], engines | card->run_engines, origin->place, error))
            return false;
    }
    return true;
}

bool note_ignored_keys(const struct card *card, unsigned engines, struct result *result, struct error *error)
{
    engines |= card->run_engines;
    struct value_text keys = {""};
    size_t count = 0;
    for (size_t i = 0; i < parameter_count; i++) {
        uint32_t base_digest = card->origins[i].base_digest;
        if (parameters[i].engines & engines || !base_digest || base_digest == value_digest(&parameters[i], &card->arch))
            continue;
        if (++count <= MAX_NOTED_KEYS)
            text_append(keys.text, sizeof keys.text, "%s%s", count > 1 ? ", " : "", parameters[i].key);
    }
    if (count > MAX_NOTED_KEYS)
        text_append(keys.text, sizeof keys.text, " and %zu more", count - MAX_NOTED_KEYS);
    return !count ||
           result_add_note(result, "This run (%s) ignores these changes of the config: %s.",
                           describe_engines(engines).text, keys.text) ||
           fail_out_of_memory(error);
}
