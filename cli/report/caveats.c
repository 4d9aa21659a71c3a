#include "cli/report/caveats.h"

#include "common/text.h"
#include "common/units.h"

#include <math.h>

static const double LEAST_NAMED_SHARE = 0.005;

#define say(value, ...) text_append((value)->text, sizeof((value)->text), __VA_ARGS__)

enum fit fit_of(const struct prediction *prediction)
{
    return result_fit(&prediction->result, &prediction->card->arch);
}

bool ran_out_of_memory(const struct prediction *prediction)
{
    return prediction->trace && prediction->trace->memory.wanted_bytes && fit_of(prediction) == FIT_NO;
}

bool is_ranked(const struct prediction *prediction)
{
    return !prediction->failure && !prediction->result.was_interrupted && fit_of(prediction) != FIT_NO;
}

const struct prediction *first_ranked(const struct prediction *predictions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_ranked(&predictions[i]) && predictions[i].result.time_us > 0)
            return &predictions[i];
    return NULL;
}

struct value_text format_total(const struct prediction *prediction)
{
    struct value_text total = {""};
    const char *mark = total_mark(&prediction->result);
    bool is_too_large = fit_of(prediction) == FIT_NO;
    say(&total, "%s", format_time(prediction->result.time_us).text);
    if (*mark || is_too_large)
        say(&total, " (%s%s%s)", mark, *mark && is_too_large ? ", " : "", is_too_large ? "does not fit" : "");
    return total;
}

static void describe_shortfall(const struct result *result, struct value_text *text)
{
    const struct shortfall *shortfall = &result->shortfall;
    const char *joint = ": ";
    say(text, "%s total", total_mark(result));
    if (result->was_interrupted || shortfall->is_open) {
        say(text, "%s%s", joint,
            result->was_interrupted ? "the run was interrupted" : "work of unknown size is left out");
        joint = ", ";
    }
    const struct {
        double share;
        const char *words;
    } parts[] = {{shortfall->is_open ? 0 : shortfall->missing, "is left out"},
                 {shortfall->bounded, "is only a lower bound"},
                 {shortfall->scaled, "is scaled from recorded times"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].share >= LEAST_NAMED_SHARE) {
            say(text, parts[i].share > 0.99 && parts[i].share < 0.9995 ? "%s%.1f%% %s" : "%s%.0f%% %s", joint,
                100 * parts[i].share, parts[i].words);
            joint = ", ";
        }
}

struct value_text describe_caveats(const struct prediction *prediction)
{
    struct value_text text = {""};
    if (ran_out_of_memory(prediction))
        say(&text, "partial total: it ran out of memory");
    else if (!total_is_whole(&prediction->result))
        describe_shortfall(&prediction->result, &text);
    if (fit_of(prediction) == FIT_NO)
        say(&text, "%sdoes not fit: %s%s %s in %s", *text.text ? "; " : "",
            ran_out_of_memory(prediction) ? "at least " : "", format_bytes(prediction->result.peak_memory_bytes).text,
            prediction->result.memory_is_allocated ? "allocated" : "of tensors",
            format_quantity((double)prediction->card->arch.dram.size_bytes, DIMENSION_BYTES).text);
    return text;
}

bool check_caveats(const struct report *report, bool is_strict, struct error *error)
{
    const struct prediction *end = report->predictions + report->count;
    for (const struct prediction *one = report->predictions; one < end; one++)
        if (one->result.was_interrupted)
            return fail(error, "interrupted, so the results are partial");
    for (const struct prediction *one = report->predictions; is_strict && one < end; one++) {
        if (!total_is_whole(&one->result))
            return fail(error, "--strict: %s on %s has a %s", one->input->name, one->card->arch.name,
                        describe_caveats(one).text);
        if (one->result.unknown_opcodes)
            return fail(error, "--strict: %s has instructions with unknown opcodes, which the notes name",
                        one->input->name);
    }
    return true;
}
