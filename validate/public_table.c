/* Reads the public tables: a file for each source, and a row for each card, kernel and size. */
#include "validate/public.h"

#include "common/text.h"

#include <string.h>

static const double LEAST_LONG_US = 20;

/* What each way of timing adds to a kernel's own duration. */
static const struct {
    const char *name;
    double overhead_us;
} timing_methods[] = {{"nvprof", 0}, {"events", 3}, {"host", 10}};

struct loading {
    const struct arch *arch;
    const struct case_choice *choice;
    struct case_list *list;
};

static bool read_overhead(const struct table_row *row, double *overhead_us)
{
    for (size_t i = 0; i < COUNT_OF(timing_methods); i++)
        if (!strcmp(row_field(row, "timing"), timing_methods[i].name)) {
            *overhead_us = timing_methods[i].overhead_us;
            return true;
        }
    return row_refuse(row, "timing", "nvprof, events or host");
}

bool public_row_name(const struct table_row *row, char name[CASE_NAME_BYTES])
{
    static const char *const headings[] = {"kernel", "dtype", "size", "grid", "block"};
    *name = '\0';
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        char part[CASE_NAME_BYTES];
        if (!row_name(row, headings[i], part))
            return false;
        text_append(name, CASE_NAME_BYTES, "%s%s", i ? "/" : "", part);
    }
    return true;
}

static bool take_row(const struct table_row *row, void *context)
{
    const struct loading *loading = context;
    struct validation_case one = {.arch = loading->arch, .cache = CACHE_PROGRAM};
    struct measured_launch launch = {0};
    char card[CASE_NAME_BYTES];
    if (!row_name(row, "gpu", card) || !row_name(row, "source", one.source) || !public_row_name(row, one.name) ||
        !row_time_us(row, &launch.time_us) || !read_overhead(row, &one.overhead_us))
        return false;
    text_append(one.suite, sizeof one.suite, "public%s", launch.time_us < LEAST_LONG_US ? "-short" : "");
    text_append(one.label, sizeof one.label, "%s:%s", one.source, one.name);
    if (strcmp(card, loading->arch->name) != 0 || !case_is_chosen(&one, loading->choice))
        return true;
    struct case_list *list = loading->list;
    return (array_push(&list->cases, one) &&
            case_add_launch(&list->cases.items[list->cases.count - 1], row_field(row, "kernel"), launch)) ||
           fail_out_of_memory(row->error);
}

bool public_load(const char *folder, const struct arch *arch, const struct case_choice *choice, struct case_list *list,
                 struct error *error)
{
    glob_t files;
    bool is_good = find_files(folder, "*.csv", &files) ||
                   fail(error, "%s has no .csv file; docs/validation.md describes the public tables", folder);
    for (size_t i = 0; is_good && i < files.gl_pathc; i++)
        is_good = table_for_each_row(files.gl_pathv[i], take_row, &(struct loading){arch, choice, list}, error);
    globfree(&files);
    return is_good;
}
