/* Reads measured times and counters: a row per launch, and a case's launches in order. */
#include "validate/cases.h"

#include "common/text.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char TIMES_SUFFIX[] = ".times.csv";

struct loading {
    struct validation_case key; /* the card and suite, and the case of the row being read */
    const struct case_choice *choice;
    struct case_list *list;
};

bool case_is_chosen(const struct validation_case *one, const struct case_choice *choice)
{
    return (!choice->suite || !strcmp(choice->suite, one->suite)) &&
           (!choice->labels || regexec(choice->labels, one->label, 0, NULL, 0) == 0);
}

bool case_add_launch(struct validation_case *one, const char *kernel, struct measured_launch launch)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        launch.counters[counter] = NAN;
    launch.kernel = strdup(kernel);
    if (launch.kernel && array_push(&one->launches, launch))
        return true;
    free(launch.kernel);
    return false;
}

void case_set_failure(struct validation_case *one, const struct error *error)
{
    one->outcome = CASE_FAILED;
    one->failure = strdup(error->message);
}

struct validation_case *cases_find(const struct case_list *list, const struct arch *arch, const char *suite,
                                   const char *label)
{
    for (size_t i = list->cases.count; i-- > 0;) {
        struct validation_case *one = &list->cases.items[i];
        if (one->arch == arch && !strcmp(one->label, label) && !strcmp(one->suite, suite))
            return one;
    }
    return NULL;
}

static bool read_dimensions(const struct table_row *row, const char *heading, struct dimensions *size)
{
    char extra;
    return sscanf(row_field(row, heading), "%10ux%10ux%10u%c", &size->x, &size->y, &size->z, &extra) == 3 ||
           row_refuse(row, heading, "a shape like 32x8x1");
}

static bool read_key(const struct table_row *row, struct validation_case *key)
{
    const char *cache = row_field(row, "cache");
    if (!row_name(row, "case", key->name))
        return false;
    if (strcmp(cache, "warm") != 0 && strcmp(cache, "cold") != 0)
        return row_refuse(row, "cache", "warm or cold");
    key->cache = strcmp(cache, "warm") == 0 ? CACHE_WARM : CACHE_COLD;
    snprintf(key->label, sizeof key->label, "%s:%s", row_field(row, "case"), cache);
    return true;
}

static bool take_time(const struct table_row *row, void *context)
{
    struct loading *loading = context;
    struct case_list *list = loading->list;
    struct validation_case *key = &loading->key;
    struct measured_launch launch;
    double index;
    if (!read_key(row, key) || !row_number(row, "launch", &index) || !row_time_us(row, &launch.time_us) ||
        !read_dimensions(row, "grid", &launch.grid) || !read_dimensions(row, "block", &launch.block))
        return false;
    if (!case_is_chosen(key, loading->choice))
        return true;
    struct validation_case *one = cases_find(list, key->arch, key->suite, key->label);
    if (!one && !array_push(&list->cases, *key))
        return fail_out_of_memory(row->error);
    one = one ? one : &list->cases.items[list->cases.count - 1];
    if (index != (double)one->launches.count)
        return row_refuse(row, "launch", "the case's next, counting from 0");
    return case_add_launch(one, row_field(row, "kernel"), launch) || fail_out_of_memory(row->error);
}

static bool take_counters(const struct table_row *row, void *context)
{
    struct loading *loading = context;
    double index;
    if (!read_key(row, &loading->key) || !row_number(row, "launch", &index))
        return false;
    if (!case_is_chosen(&loading->key, loading->choice))
        return true;
    struct validation_case *one = cases_find(loading->list, loading->key.arch, loading->key.suite, loading->key.label);
    if (!one || index < 0 || index >= (double)one->launches.count)
        return row_refuse(row, "launch", "one that was timed");
    double *counters = one->launches.items[(size_t)index].counters;
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *heading = counter_rows[counter].name;
        if (*row_field(row, heading) && !row_number(row, heading, &counters[counter]))
            return false;
    }
    return true;
}

static bool take_loop(const struct table_row *row, void *context)
{
    struct loading *loading = context;
    struct validation_case *key = &loading->key;
    struct measured_loop loop;
    if (!row_name(row, "case", key->name) || !row_number(row, "idle_watts", &loop.idle_watts) ||
        !row_number(row, "watts", &loop.watts) || !row_number(row, "passes_per_s", &loop.passes_per_s))
        return false;
    if (loop.watts <= 0 || loop.passes_per_s <= 0)
        return row_refuse(row, loop.watts <= 0 ? "watts" : "passes_per_s", "above 0");
    snprintf(key->label, sizeof key->label, "%s:warm", row_field(row, "case"));
    struct validation_case *one = cases_find(loading->list, key->arch, key->suite, key->label);
    if (one)
        one->loop = loop;
    return true;
}

static bool load_if_present(const char *times_path, const char *suffix,
                            bool (*take)(const struct table_row *row, void *context), struct loading *loading,
                            struct error *error)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%.*s%s", (int)(strlen(times_path) - strlen(TIMES_SUFFIX)), times_path, suffix);
    return access(path, F_OK) != 0 || table_for_each_row(path, take, loading, error);
}

static bool load_suite(const char *times_path, struct loading loading, struct error *error)
{
    const char *file = strrchr(times_path, '/') + 1;
    text_append(loading.key.suite, sizeof loading.key.suite, "%.*s", (int)(strlen(file) - strlen(TIMES_SUFFIX)), file);
    return table_for_each_row(times_path, take_time, &loading, error) &&
           load_if_present(times_path, ".counters.csv", take_counters, &loading, error) &&
           load_if_present(times_path, ".power.csv", take_loop, &loading, error);
}

bool measured_cards(const char *folder, char *names, size_t names_bytes, struct error *error)
{
    glob_t folders;
    *names = '\0';
    find_files(folder, "*/.", &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        glob_t suites; /* a card may have only sampled operators or kernels, which are scored apart */
        *strrchr(folders.gl_pathv[i], '/') = '\0';
        if (find_files(folders.gl_pathv[i], "*.times.csv", &suites))
            text_append(names, names_bytes, "%s%s", *names ? "," : "", strrchr(folders.gl_pathv[i], '/') + 1);
        globfree(&suites);
    }
    globfree(&folders);
    return *names || fail(error, "%s has no folder for any card's times; 'make measurements' makes one", folder);
}

bool cases_load(const char *folder, const struct arch *arch, const struct case_choice *choice, struct case_list *list,
                struct error *error)
{
    char card_folder[PATH_MAX] = "";
    text_append(card_folder, sizeof card_folder, "%s/%s", folder, arch->name);
    glob_t files;
    bool is_good = find_files(card_folder, "*.times.csv", &files) ||
                   fail(error, "no measurements of %s in %s; try --public, or run 'make measurements' on such a card",
                        arch->name, folder);
    for (size_t i = 0; is_good && i < files.gl_pathc; i++)
        is_good = load_suite(files.gl_pathv[i], (struct loading){{.arch = arch}, choice, list}, error);
    globfree(&files);
    return is_good;
}

static void case_free(struct validation_case *one)
{
    for (size_t launch = 0; launch < one->launches.count; launch++)
        free(one->launches.items[launch].kernel);
    array_free(&one->launches);
    free(one->trace_path);
    free(one->failure);
    result_free(&one->result);
}

void cases_free(struct case_list *list)
{
    for (size_t i = 0; i < list->cases.count; i++)
        case_free(&list->cases.items[i]);
    array_free(&list->cases);
}

void cases_keep_looped(struct case_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->cases.count; i++) {
        if (list->cases.items[i].loop.watts > 0)
            list->cases.items[kept++] = list->cases.items[i];
        else
            case_free(&list->cases.items[i]);
    }
    list->cases.count = kept;
}
