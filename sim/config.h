/* What the simulator has to say about a config: the policies that it knows, and the sizes that it rounds. */
#ifndef SIM_CONFIG_H
#define SIM_CONFIG_H

#include "archs/card.h"
#include "common/result.h"

/* card_check, and that each policy's name is one. */
bool sim_check_card(const struct card *card, struct error *error);

/* Notes each cache whose size is no whole number of sets. */
bool sim_note_config(const struct arch *arch, struct result *result, struct error *error);

#endif
