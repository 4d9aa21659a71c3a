/* The GPUs that --arch, --set and --clock describe, for every command that takes them. */
#ifndef CLI_CARDS_H
#define CLI_CARDS_H

#include "archs/card.h"
#include "archs/values.h"
#include "cli/command.h"

// clang-format off
#define SET_OPTION \
    {.name = "set", .value = "KEY=VALUE", .help = "change a parameter, as in l2.size=25MiB or l2.size=0.5x", \
     .can_repeat = true}
#define CLOCK_OPTION {.name = "clock", .value = "MHZ", .help = "hold the SM clock there, whatever the load"}
// clang-format on

/* Loads `names` and applies the options to each card. `list` starts zeroed, and always needs card_list_free. */
enum status load_cards(const char *names, const struct arguments *arguments, struct card_list *list,
                       struct error *error);

/* The same for every --arch. */
enum status load_arch_option(const struct arguments *arguments, struct card_list *list, struct error *error);

#define VARY_PLACE "--vary"

/* Reads "0.5x". */
bool read_factor(const char *text, double *factor);

/* `text`, or if that is a factor, so many times the value that `arch` has. */
struct value_text value_on(const struct arch *arch, const struct parameter *parameter, const char *text);

/* "l2.size=25 MiB; sm.count=66", or "": what all options changed, what --set and --clock did, and what a sweep did. */
struct value_text describe_changes(const struct card *card);
struct value_text describe_settings(const struct card *card);
struct value_text describe_varied(const struct card *card);

/* What a card's predictions were checked against; "what-if" if a file or an option has changed it. */
const char *trust_in(const struct card *card);

#endif
