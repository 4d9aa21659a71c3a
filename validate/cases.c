/* Reads measured times and counters: a row per launch, and a case's launches in order. */
#include "validate/cases.h"

#include "common/csv_table.h"
#include "common/text.h"
#include "common/units.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char TIMES_SUFFIX[] = ".times.csv", COUNTERS_SUFFIX[] = ".counters.csv";
static const char NAME_LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";

struct row {
    const char *path;
    struct csv_table table;
    size_t index;
    struct error *error;
};

typedef bool take_row(const struct row *row, const struct validation_case *key, struct case_list *list);

static const char *field(const struct row *row, const char *heading)
{
    const char *text = csv_table_field(&row->table, row->index, heading);
    return text ? text : "";
}

static bool refuse(const struct row *row, const char *heading, const char *wanted)
{
    return fail(row->error, "%s:%zu: %s is '%s', not %s; mend the file or measure again", row->path, row->index + 2,
                heading, field(row, heading), wanted);
}

static bool read_number(const struct row *row, const char *heading, double *number)
{
    return (parse_quantity(field(row, heading), DIMENSION_NONE, number) && *number >= 0) ||
           refuse(row, heading, "a number");
}

static bool read_dimensions(const struct row *row, const char *heading, struct dimensions *size)
{
    char extra;
    return sscanf(field(row, heading), "%10ux%10ux%10u%c", &size->x, &size->y, &size->z, &extra) == 3 ||
           refuse(row, heading, "a shape like 32x8x1");
}

/* The name becomes part of a path. */
static bool read_key(const struct row *row, struct validation_case *key)
{
    const char *name = field(row, "case"), *cache = field(row, "cache");
    if (!*name || strlen(name) >= sizeof key->name || name[strspn(name, NAME_LETTERS)])
        return refuse(row, "case", "a short name of letters, digits, '_' and '-'");
    if (strcmp(cache, "warm") != 0 && strcmp(cache, "cold") != 0)
        return refuse(row, "cache", "warm or cold");
    key->cache = strcmp(cache, "warm") == 0 ? CACHE_WARM : CACHE_COLD;
    snprintf(key->name, sizeof key->name, "%s", name);
    snprintf(key->label, sizeof key->label, "%s:%s", name, cache);
    return true;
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

static bool take_time(const struct row *row, const struct validation_case *key, struct case_list *list)
{
    struct validation_case *one = cases_find(list, key->arch, key->suite, key->label);
    if (!one && !array_push(&list->cases, *key))
        return fail_out_of_memory(row->error);
    one = one ? one : &list->cases.items[list->cases.count - 1];

    struct measured_launch launch;
    double index;
    if (!read_number(row, "launch", &index) || !read_number(row, "time_us", &launch.time_us) ||
        !read_dimensions(row, "grid", &launch.grid) || !read_dimensions(row, "block", &launch.block))
        return false;
    if (index != (double)one->launches.count)
        return refuse(row, "launch", "the case's next, counting from 0");
    if (launch.time_us == 0)
        return refuse(row, "time_us", "above 0");
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        launch.counters[counter] = NAN;
    launch.kernel = strdup(field(row, "kernel"));
    if (launch.kernel && array_push(&one->launches, launch))
        return true;
    free(launch.kernel);
    return fail_out_of_memory(row->error);
}

static bool take_counters(const struct row *row, const struct validation_case *key, struct case_list *list)
{
    struct validation_case *one = cases_find(list, key->arch, key->suite, key->label);
    double index;
    if (!read_number(row, "launch", &index))
        return false;
    if (!one || index >= (double)one->launches.count)
        return refuse(row, "launch", "one that was timed");
    double *counters = one->launches.items[(size_t)index].counters;
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *heading = counter_rows[counter].name;
        if (*field(row, heading) && !read_number(row, heading, &counters[counter]))
            return false;
    }
    return true;
}

/* `key` comes with its card and suite. */
static bool take_rows(const char *path, take_row *take, struct validation_case key, const regex_t *labels,
                      struct case_list *list, struct error *error)
{
    struct row row = {.path = path, .error = error};
    bool is_good = csv_table_read(path, &row.table, error);
    for (; is_good && row.index < row.table.row_count; row.index++) {
        is_good = read_key(&row, &key);
        if (is_good && (!labels || regexec(labels, key.label, 0, NULL, 0) == 0))
            is_good = take(&row, &key, list);
    }
    csv_table_free(&row.table);
    return is_good;
}

static bool load_suite(const char *folder, const char *times_file, const struct arch *arch,
                       const struct case_choice *choice, struct case_list *list, struct error *error)
{
    struct validation_case key = {.arch = arch};
    snprintf(key.suite, sizeof key.suite, "%.*s", (int)(strlen(times_file) - strlen(TIMES_SUFFIX)), times_file);
    if (choice->suite && strcmp(choice->suite, key.suite) != 0)
        return true;
    char times[PATH_MAX] = "", counters[PATH_MAX] = "";
    text_append(times, sizeof times, "%s/%s", folder, times_file);
    text_append(counters, sizeof counters, "%s/%s%s", folder, key.suite, COUNTERS_SUFFIX);
    return take_rows(times, take_time, key, choice->labels, list, error) &&
           (access(counters, F_OK) != 0 || take_rows(counters, take_counters, key, choice->labels, list, error));
}

static int is_times_file(const struct dirent *entry)
{
    return text_ends_with(entry->d_name, TIMES_SUFFIX);
}

static bool is_folder(const char *parent, const char *name)
{
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/%s/.", parent, name);
    return access(path, F_OK) == 0;
}

bool measured_cards(const char *folder, char *names, size_t names_bytes, struct error *error)
{
    struct dirent **entries = NULL;
    int entry_count = scandir(folder, &entries, NULL, alphasort);
    *names = '\0';
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        if (*name != '.' && is_folder(folder, name))
            text_append(names, names_bytes, "%s%s", *names ? "," : "", name);
        free(entries[i]);
    }
    free(entries);
    return *names || fail(error, "%s has no folder for any card; 'make measurements' makes one", folder);
}

bool cases_load(const char *folder, const struct arch *arch, const struct case_choice *choice, struct case_list *list,
                struct error *error)
{
    char card_folder[PATH_MAX] = "";
    text_append(card_folder, sizeof card_folder, "%s/%s", folder, arch->name);
    struct dirent **files;
    int file_count = scandir(card_folder, &files, is_times_file, alphasort);
    if (file_count < 0)
        return fail(error, "no measurements of %s (%s: %s); choose a measured card, or run 'make measurements' on one",
                    arch->name, card_folder, strerror(errno));
    bool is_good = true;
    for (int i = 0; i < file_count; i++) {
        is_good = is_good && load_suite(card_folder, files[i]->d_name, arch, choice, list, error);
        free(files[i]);
    }
    free(files);
    return is_good;
}

void cases_free(struct case_list *list)
{
    for (size_t i = 0; i < list->cases.count; i++) {
        struct validation_case *one = &list->cases.items[i];
        for (size_t launch = 0; launch < one->launches.count; launch++)
            free(one->launches.items[launch].kernel);
        array_free(&one->launches);
        free(one->trace_path);
        free(one->failure);
        result_free(&one->result);
    }
    array_free(&list->cases);
}
