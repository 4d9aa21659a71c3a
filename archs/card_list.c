/* Lists of cards, as --arch gives them. */
#include "archs/card.h"

#include "archs/catalog.h"

#include <string.h>

static bool append_card(const char *name, struct card_list *list, struct error *error)
{
    if (!list->builtin_cards)
        list->builtin_cards = calloc(builtin_config_count, sizeof *list->builtin_cards);
    if (!list->builtin_cards || !array_push(&list->cards, (struct card){0}))
        return fail_out_of_memory(error);
    return card_load_among(name, list->builtin_cards, &list->cards.items[list->cards.count - 1], error);
}

static int compare_age(const void *a, const void *b)
{
    const struct arch *first = &((const struct card *)a)->arch, *second = &((const struct card *)b)->arch;
    if (first->target_sm != second->target_sm)
        return first->target_sm < second->target_sm ? -1 : 1;
    return strcmp(first->name, second->name);
}

static bool append_builtin_cards(bool wants_baselines, struct card_list *list, struct error *error)
{
    size_t first = list->cards.count;
    for (size_t i = 0; i < builtin_config_count; i++) {
        if (!builtin_configs[i].is_card)
            continue;
        if (!append_card(builtin_configs[i].name, list, error))
            return false;
        if (list->cards.items[list->cards.count - 1].arch.baseline.is_analytic_only != wants_baselines)
            card_free(&list->cards.items[--list->cards.count]);
    }
    qsort(list->cards.items + first, list->cards.count - first, sizeof(struct card), compare_age);
    return true;
}

static bool append_named(const char *text, size_t length, struct card_list *list, struct error *error)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    if (!length)
        return fail(error, "a GPU's name is empty; separate names by single commas, as in a100,h100");
    char *name = strndup(text, length);
    if (!name)
        return fail_out_of_memory(error);
    bool wants_baselines = !strcasecmp(name, "baselines");
    bool is_appended = wants_baselines || !strcasecmp(name, "all") ? append_builtin_cards(wants_baselines, list, error)
                                                                   : append_card(name, list, error);
    free(name);
    return is_appended;
}

bool card_list_load(const char *names, struct card_list *list, struct error *error)
{
    do {
        size_t length = strcspn(names, ",");
        if (!append_named(names, length, list, error))
            return false;
        names += length;
    } while (*names++);
    return true;
}

void card_list_free(struct card_list *list)
{
    for (size_t i = 0; i < list->cards.count; i++)
        card_free(&list->cards.items[i]);
    array_free(&list->cards);
    for (size_t i = 0; list->builtin_cards && i < builtin_config_count; i++)
        card_free(&list->builtin_cards[i]);
    free(list->builtin_cards);
    list->builtin_cards = NULL;
}
