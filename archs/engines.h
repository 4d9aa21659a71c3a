/* A changed key that no engine of a run reads would look like a change that gains nothing. An option that makes such a
 * change is refused. A config file serves every engine, so it only gets a note. */
#ifndef ARCHS_ENGINES_H
#define ARCHS_ENGINES_H

#include "archs/card.h"
#include "archs/values.h"
#include "common/result.h"

/* The engines that time a trace. */
static inline unsigned trace_engines(bool is_modelled, bool models_operators)
{
    return (is_modelled ? ENGINE_TRACE_MODEL : ENGINE_REPLAY) | (models_operators ? ENGINE_OPERATOR_MODEL : 0);
}

/* `engines` is a set of enum key_reader. This gives "replay, trace model". */
struct value_text describe_engines(unsigned engines);

/* `place` says in the message who changed the key. */
bool check_key_is_read(const struct parameter *parameter, unsigned engines, const char *place, struct error *error);

/* These two add the card's run_engines to `engines`. */
bool check_options_are_read(const struct card *card, unsigned engines, struct error *error);
bool note_ignored_keys(const struct card *card, unsigned engines, struct result *result, struct error *error);

#endif
