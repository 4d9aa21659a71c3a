#include "archs/card.h"

#include "archs/catalog.h"
#include "archs/config_file.h"
#include "archs/defaults.h"
#include "archs/stock.h"
#include "archs/values.h"
#include "common/text.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_CHAIN_FILES = 32 };

/* One file of a chain of bases. */
struct link {
    char path[PATH_MAX];
    const struct builtin_config *builtin; /* NULL for a user's file */
    const struct link *user;              /* the file that has this one as its base, or NULL */
    struct card *builtin_cards;           /* see card_load_among */
};

static unsigned next_turn(const struct card *card)
{
    unsigned last = 0;
    for (size_t i = 0; i < parameter_count; i++)
        last = card->origins[i].turn > last ? card->origins[i].turn : last;
    return last + 1;
}

static uint32_t base_digest_of(const struct card *card, const struct parameter *parameter)
{
    const struct origin *origin = &card->origins[parameter - parameters];
    return origin->is_builtin && origin->place ? value_digest(parameter, &card->arch) : origin->base_digest;
}

struct origin card_option_origin(const struct card *card, const struct parameter *parameter)
{
    const struct origin *origin = &card->origins[parameter - parameters];
    return (struct origin){.is_option = true,
                           .base_digest = base_digest_of(card, parameter),
                           .own_digest = origin->is_option ? origin->own_digest : value_digest(parameter, &card->arch)};
}

/* A file gives a comment, which may be empty. An option gives NULL. */
static bool assign(struct card *card, const char *key, const char *value, const char *place, const char *comment,
                   struct error *error)
{
    const struct parameter *parameter = parameter_find(key, error);
    if (!parameter)
        return fail_within(error, "%s", place);
    struct origin *origin = &card->origins[parameter - parameters];
    struct origin next =
        comment ? (struct origin){.base_digest = base_digest_of(card, parameter)} : card_option_origin(card, parameter);
    if (!parameter_parse(parameter, value, &card->arch, error))
        return fail_within(error, "%s", place);
    next.place = strdup(place);
    next.comment = strdup(comment ? comment : value);
    next.turn = next_turn(card);
    free(origin->place);
    free(origin->comment);
    *origin = next;
    return (origin->place && origin->comment) || fail_out_of_memory(error);
}

bool card_set(struct card *card, const char *key, const char *value, const char *place, struct error *error)
{
    if (!assign(card, key, value, place, NULL, error))
        return false;
    stock_follow_option(card, place);
    return true;
}

bool card_set_multiple(struct card *card, const char *key, const char *value, const char *place, struct error *error)
{
    if (!assign(card, key, value, place, NULL, error))
        return false;
    card->origins[parameter_find(key, error) - parameters].is_factor = true;
    stock_follow_option(card, place);
    return true;
}

/* A built-in name wins over a file that happens to have it. A user's path is relative to the file that gives it. */
static bool resolve(const char *name, struct link *link, struct error *error)
{
    const struct link *user = link->user;
    bool is_path = strchr(name, '/') || strcasestr(name, ".cfg");
    if (user && user->builtin)
        link->builtin = catalog_file(name);
    if (!link->builtin && !is_path)
        link->builtin = catalog_card(name, error);
    if (link->builtin) {
        text_append(link->path, sizeof link->path, "%s.cfg", link->builtin->name);
        return true;
    }
    const char *slash = user && *name != '/' ? strrchr(user->path, '/') : NULL;
    if (slash)
        text_append(link->path, sizeof link->path, "%.*s/", (int)(slash - user->path), user->path);
    text_append(link->path, sizeof link->path, "%s", name);
    struct stat status;
    return is_path || (!stat(link->path, &status) && S_ISREG(status.st_mode));
}

static bool same_file(const struct link *a, const struct link *b)
{
    struct stat of_a, of_b;
    if (a->builtin || b->builtin)
        return a->builtin == b->builtin;
    return !stat(a->path, &of_a) && !stat(b->path, &of_b) && of_a.st_dev == of_b.st_dev && of_a.st_ino == of_b.st_ino;
}

static bool check_chain(const struct link *link, struct error *error)
{
    unsigned length = 1;
    for (const struct link *user = link->user; user; user = user->user, length++)
        if (same_file(link, user))
            return fail(error, "the bases go round in a circle, back to %s; end the chain at a built-in GPU",
                        user->path);
    return length <= MAX_CHAIN_FILES || fail(error, "over %d files in one chain of bases; join some", MAX_CHAIN_FILES);
}

/* A file that names no card must not pass for its base, so it is called after itself. */
static bool name_after_file(struct card *card, const struct link *link, const struct config_file *file,
                            struct error *error)
{
    const char *stem = path_base_name(link->path);
    const struct setting *given = config_file_find(file, "name");
    bool has_suffix = strlen(stem) > strlen(".cfg") && text_ends_with(stem, ".cfg");
    char name[ARCH_TEXT_BYTES] = "";
    text_append(name, sizeof name, "%.*s", (int)(strlen(stem) - (has_suffix ? strlen(".cfg") : 0)), stem);
    const char *title = given && *given->value && strlen(given->value) < sizeof name ? given->value : name;
    return assign(card, "name", name, link->path, "", error) && assign(card, "title", title, link->path, "", error) &&
           (*card->arch.evidence || assign(card, "evidence", "data sheets", link->path, "", error));
}

static bool load_link(struct card *card, const struct link *link, struct error *error);

static bool apply_setting(struct card *card, const struct link *link, const struct setting *setting,
                          struct error *error)
{
    char place[PATH_MAX + 16] = "";
    text_append(place, sizeof place, "%s:%u", link->path, setting->line);
    if (strcasecmp(setting->key, "base") != 0)
        return assign(card, setting->key, setting->value, place, setting->comment, error);
    struct link base = {.user = link, .builtin_cards = link->builtin_cards};
    if (!resolve(setting->value, &base, error) || !check_chain(&base, error))
        return fail_within(error, "%s", place);
    return load_link(card, &base, error);
}

/* What a built-in file leaves as it is, it inherits. */
static void finish_builtin(struct card *card, const struct link *link)
{
    bool base_is_card = *card->arch.stock.name;
    for (size_t i = 0; i < parameter_count; i++) {
        struct origin *origin = &card->origins[i];
        if (origin->is_builtin)
            origin->remoteness += base_is_card ? REMOTENESS_OF_ANOTHER_CARD : 1;
        origin->is_builtin = true;
        origin->base_digest = 0;
    }
    card->arch.stock = (struct arch_stock){0};
    if (link->builtin->is_card)
        arch_make_stock(&card->arch);
}

static bool read_link(struct card *card, const struct link *link, struct error *error)
{
    struct config_file file = {0};
    bool is_loaded = link->builtin ? config_file_parse(link->path, link->builtin->text, &file, error)
                                   : config_file_read(link->path, &file, error);
    const struct setting *base = config_file_find(&file, "base");
    is_loaded = is_loaded && (!base || apply_setting(card, link, base, error)) &&
                (link->builtin || name_after_file(card, link, &file, error));
    struct arch base_arch = card->arch;
    for (size_t i = 0; is_loaded && i < file.settings.count; i++)
        is_loaded = &file.settings.items[i] == base || apply_setting(card, link, &file.settings.items[i], error);
    if (is_loaded && link->builtin)
        finish_builtin(card, link);
    else if (is_loaded)
        stock_follow_file(card, &base_arch, &file);
    config_file_free(&file);
    return is_loaded;
}

/* Into a card that has no values yet. */
static bool copy_values(struct card *card, const struct card *source, struct error *error)
{
    card->arch = source->arch;
    for (size_t i = 0; i < parameter_count; i++) {
        const struct origin *origin = &source->origins[i];
        if (!origin->place)
            continue;
        card->origins[i] = *origin;
        card->origins[i].place = strdup(origin->place);
        card->origins[i].comment = strdup(origin->comment);
        if (!card->origins[i].place || !card->origins[i].comment)
            return fail_out_of_memory(error);
    }
    return true;
}

static bool allocate_origins(struct card *card, struct error *error)
{
    card->origins = calloc(parameter_count, sizeof *card->origins);
    return card->origins || fail_out_of_memory(error);
}

/* A base is applied first, so a built-in file always gives the same card. */
static bool load_link(struct card *card, const struct link *link, struct error *error)
{
    if (!link->builtin || !link->builtin_cards)
        return read_link(card, link, error);
    struct card *kept = &link->builtin_cards[link->builtin - builtin_configs];
    if (kept->origins || (allocate_origins(kept, error) && read_link(kept, link, error)))
        return copy_values(card, kept, error);
    card_free(kept);
    return false;
}

static bool complete(struct card *card, const char *path, struct error *error)
{
    for (size_t i = 0; i < parameter_count; i++) {
        struct value_text value = {""};
        if (card->origins[i].place)
            continue;
        if (!default_value(&parameters[i], &card->arch, &value))
            return fail(error, "%s gives no %s; add it, or inherit from a card with a line such as base = \"h100\";",
                        path, parameters[i].key);
        if (!assign(card, parameters[i].key, value.text, "default", "estimate: a default", error))
            return false;
    }
    return true;
}

bool card_load_among(const char *name, struct card *builtin_cards, struct card *card, struct error *error)
{
    struct link link = {.builtin_cards = builtin_cards};
    return allocate_origins(card, error) && resolve(name, &link, error) && load_link(card, &link, error) &&
           complete(card, link.path, error) && card_check(card, error);
}

bool card_load(const char *name, struct card *card, struct error *error)
{
    return card_load_among(name, NULL, card, error);
}

void card_free(struct card *card)
{
    for (size_t i = 0; card->origins && i < parameter_count; i++) {
        free(card->origins[i].place);
        free(card->origins[i].comment);
    }
    free(card->origins);
    card->origins = NULL;
}

bool arch_load(const char *name, struct arch *arch, struct error *error)
{
    struct card card = {0};
    bool is_loaded = card_load(name, &card, error);
    *arch = card.arch;
    card_free(&card);
    return is_loaded;
}
