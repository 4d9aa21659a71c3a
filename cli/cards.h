/* The GPUs that --arch, --set and --clock describe, for every command that takes them. */
#ifndef CLI_CARDS_H
#define CLI_CARDS_H

#include "archs/card.h"
#include "cli/command.h"

// clang-format off
#define SET_OPTION \
    {.name = "set", .value = "KEY=VALUE", .help = "change a parameter, as in l2.size=25MiB", .can_repeat = true}
#define CLOCK_OPTION {.name = "clock", .value = "MHZ", .help = "hold the SM clock there, whatever the load"}
// clang-format on

/* Loads `names` and applies the options to each card. `list` starts zeroed, and always needs card_list_free. */
enum status load_cards(const char *names, const struct arguments *arguments, struct card_list *list,
                       struct error *error);

/* The same for every --arch. */
enum status load_arch_option(const struct arguments *arguments, struct card_list *list, struct error *error);

#define VARY_PLACE "--vary"

/* Whether an option, and not a file, gave the value. */
bool origin_is_option(const struct origin *origin);
bool origin_is_sweep(const struct origin *origin);

#endif
