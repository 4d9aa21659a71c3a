/* Loads a GPU from its chain of config files, and remembers where each value came from. */
#ifndef ARCHS_CARD_H
#define ARCHS_CARD_H

#include "archs/arch.h"
#include "common/array.h"
#include "common/error.h"

struct origin {
    char *place;   /* "my.cfg:7", "hopper.cfg:12" or "--set" */
    char *comment; /* the comment on that line, or ""; from card_set, the value as it was typed */
    unsigned turn; /* later ones override earlier ones */
};

struct card {
    struct arch arch;
    struct origin *origins; /* one for each row of the parameter table */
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

/* `place` says in messages who asked. After the last change, call card_check, which tests keys against each other. */
bool card_set(struct card *card, const char *key, const char *value, const char *place, struct error *error);
bool card_check(const struct card *card, struct error *error);

/* Where the last of some fields was set. They point into card->arch. */
#define PLACE_OF(card, ...) card_latest_place((card), (const void *const[]){__VA_ARGS__, NULL})
const char *card_latest_place(const struct card *card, const void *const *fields);

/* Appends the cards of "A,B,my.cfg". "all" stands for every built-in NVIDIA GPU, oldest first, and "baselines" for the
 * processors that only the analytic model knows. */
bool card_list_load(const char *names, struct card_list *list, struct error *error);
void card_list_free(struct card_list *list);

#endif
