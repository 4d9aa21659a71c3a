#include "predict/keys.h"

#include "archs/engines.h"
#include "archs/stock.h"
#include "common/text.h"
#include "traces/library_call.h"

unsigned engines_of_trace(const struct trace_summary *program, struct trace_methods methods)
{
    return trace_engines(methods.models_the_rest, methods.models_operators || program_has_calls(program));
}

/* By an option, or by a user's config against its base. */
static bool is_changed(const struct card *card, size_t key)
{
    const struct origin *origin = &card->origins[key];
    uint32_t digest = value_digest(&parameters[key], &card->arch);
    return (origin->is_option && digest != origin->own_digest) ||
           (origin->base_digest && digest != origin->base_digest);
}

static bool note_keys(const struct card *card, unsigned readers, unsigned others, const char *unchanged,
                      double unchanged_us, struct result *result)
{
    struct value_text keys = {""};
    for (size_t i = 0; unchanged_us > 0 && i < parameter_count; i++)
        if (parameters[i].engines & readers && !(parameters[i].engines & others) && is_changed(card, i))
            text_append(keys.text, sizeof keys.text, "%s%s", *keys.text ? ", " : "", parameters[i].key);
    return !*keys.text || result_add_note(result, "The engine that times %s does not read %s.", unchanged, keys.text);
}

bool note_partly_read_keys(const struct card *card, unsigned engines, struct result *result)
{
    double calls_us = 0, kernels_us = 0;
    FOR_EACH (kernel, &result->kernels) {
        *(kernel->op.text ? &calls_us : &kernels_us) += kernel->time_us;
    }
    unsigned of_kernels = engines & ~(unsigned)ENGINE_OPERATOR_MODEL;
    return !(engines & ENGINE_OPERATOR_MODEL) ||
           (note_keys(card, of_kernels, ENGINE_OPERATOR_MODEL, "library calls", calls_us, result) &&
            note_keys(card, ENGINE_OPERATOR_MODEL, of_kernels, "the program's own kernels", kernels_us, result));
}
