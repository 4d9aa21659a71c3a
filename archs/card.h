/* Loads a GPU from its chain of config files, and remembers where each value came from. */
#ifndef ARCHS_CARD_H
#define ARCHS_CARD_H

#include "archs/arch.h"
#include "archs/parameters.h"
#include "common/array.h"
#include "common/error.h"

/* A card's own file has a remoteness of 0, and its generation's file has 1. */
enum { REMOTENESS_OF_ANOTHER_CARD = 2 };

struct origin {
    char *place;   /* "my.cfg:7", "hopper.cfg:12" or "--set" */
    char *comment; /* the comment on that line, or ""; from card_set, the value as it was typed */
    unsigned turn; /* later ones override earlier ones */
    unsigned remoteness;
    bool is_builtin;
    bool is_factor;       /* an option gave a multiple of the value before */
    bool is_option;       /* --set, --vary or wc_gpu_set gave it, and not a file */
    uint32_t base_digest; /* value_digest of the built-in value that a user's file or an option replaced; or 0 */
    uint32_t own_digest;  /* with an option: that of the value which the files gave */
};

struct card {
    struct arch arch;
    struct origin *origins; /* one for each row of the parameter table */
    unsigned run_engines;   /* of a run that gives the card to several engines in turn, all of them; or 0 */
};

struct card_list {
    ARRAY(struct card) cards;
    struct card *builtin_cards; /* see card_load_among */
};

/* `name` is a built-in card, by any of its names, or the path of a file. */
bool arch_load(const char *name, struct arch *arch, struct error *error);

/* The same, with origins. `card` starts zeroed, and needs card_free even after a failure. */
bool card_load(const char *name, struct card *card, struct error *error);
void card_free(struct card *card);

/* Cards share a few built-in files. `builtin_cards` has room for all, starts zeroed, and keeps those that were read. */
bool card_load_among(const char *name, struct card *builtin_cards, struct card *card, struct error *error);

/* `place` says in messages who asked. After the last change, call card_check, which tests keys against each other.
 * card_set_multiple is for a value that was worked out from the one that it replaces. */
bool card_set(struct card *card, const char *key, const char *value, const char *place, struct error *error);
bool card_set_multiple(struct card *card, const char *key, const char *value, const char *place, struct error *error);
bool card_check(const struct card *card, struct error *error);

/* The origin of a value that an option is about to give, without its texts and turn. */
struct origin card_option_origin(const struct card *card, const struct parameter *parameter);

/* Where a field, or the last of some fields, was set. They point into card->arch. */
const struct origin *card_origin_of(const struct card *card, const void *field);
#define PLACE_OF(card, ...) card_latest_place((card), (const void *const[]){__VA_ARGS__, NULL})
const char *card_latest_place(const struct card *card, const void *const *fields);

/* Appends the cards of "A,B,my.cfg". "all" stands for every built-in NVIDIA GPU, oldest first, and "baselines" for the
 * processors that only the analytic model knows. */
bool card_list_load(const char *names, struct card_list *list, struct error *error);
void card_list_free(struct card_list *list);

#endif
