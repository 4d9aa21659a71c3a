#include "archs/catalog.h"

#include "common/array.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

/* Only names that fit several cards, or none by their letters, need a row. */
static const struct {
    const char *name, *card;
} short_names[] = {
    {"fermi", "gtx480"},
    {"kepler", "k40"},
    {"k20", "k20c"},
    {"k20m", "k20c"},
    {"k40c", "k40"},
    {"k40m", "k40"},
    {"maxwell", "gtx980"},
    {"pascal", "p100-pcie"},
    {"p100", "p100-pcie"},
    {"p100-pcie-16gb", "p100-pcie"},
    {"volta", "v100-sxm2"},
    {"v100", "v100-sxm2"},
    {"v100-sxm", "v100-sxm2"},
    {"v100-sxm2-16gb", "v100-sxm2"},
    {"v100-sxm2-32gb", "v100-sxm2"},
    {"v100-pcie-16gb", "v100-pcie"},
    {"v100-pcie-32gb", "v100-pcie"},
    {"turing", "t4"},
    {"ampere", "a100-sxm-80gb"},
    {"ada", "l40s"},
    {"ada-lovelace", "l40s"},
    {"hopper", "h100-sxm"},
    {"a100", "a100-sxm-80gb"},
    {"a100-sxm", "a100-sxm-80gb"},
    {"a100-80gb", "a100-sxm-80gb"},
    {"a100-40gb", "a100-sxm-40gb"},
    {"a100-sxm4-80gb", "a100-sxm-80gb"},
    {"a100-sxm4-40gb", "a100-sxm-40gb"},
    {"a100-pcie", "a100-pcie-80gb"},
    {"a100-80gb-pcie", "a100-pcie-80gb"},
    {"orin", "orin-agx"},
    {"h100", "h100-sxm"},
    {"h100-sxm5", "h100-sxm"},
    {"h100-80gb-hbm3", "h100-sxm"},
};

struct spelling {
    char text[64];
    const char *model; /* within `text` */
};

/* Reduces "NVIDIA GeForce RTX 4090" and "rtx4090" alike to "4090". */
static void simplify(const char *name, struct spelling *spelling)
{
    static const char *const brands[] = {"nvidia", "geforce", "tesla", "jetson", "rtx", "gtx"};
    *spelling = (struct spelling){.model = spelling->text};
    for (; *name; name++)
        if (!strchr(" -_()", *name))
            text_append(spelling->text, sizeof spelling->text, "%c", tolower((unsigned char)*name));
    for (size_t i = 0; i < COUNT_OF(brands); i++)
        if (text_starts_with(spelling->model, brands[i]))
            spelling->model += strlen(brands[i]);
}

static bool same_model(const char *a, const char *b)
{
    struct spelling of_a, of_b;
    simplify(a, &of_a);
    simplify(b, &of_b);
    return !strcmp(of_a.model, of_b.model);
}

const struct builtin_config *catalog_file(const char *name)
{
    for (size_t i = 0; i < builtin_config_count; i++)
        if (!strcmp(builtin_configs[i].name, name))
            return &builtin_configs[i];
    return NULL;
}

const struct builtin_config *catalog_card(const char *name, struct error *error)
{
    struct nearest nearest = {.word = name};
    for (const struct builtin_config *config = builtin_configs; config < builtin_configs + builtin_config_count;
         config++) {
        if (!config->is_card)
            continue;
        if (same_model(name, config->name))
            return config;
        nearest_consider(&nearest, config->name);
        for (size_t i = 0; i < COUNT_OF(short_names); i++) {
            if (strcmp(short_names[i].card, config->name) != 0)
                continue;
            if (same_model(name, short_names[i].name))
                return config;
            nearest_consider(&nearest, short_names[i].name);
        }
    }
    error_set(error, "unknown GPU '%.100s'; ", name);
    if (nearest.best)
        text_append(error->message, sizeof error->message, "the nearest name is %s, and ", nearest.best);
    text_append(error->message, sizeof error->message, "'warpclock archs' lists them all");
    return NULL;
}
