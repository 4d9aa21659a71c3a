/* Both kinds split a list of launches into runs that share a name. For modules that is the next part of the path, and
 * each run is split again. */
#include "results/breakdown.h"

#include "common/names.h"
#include "common/numbers.h"
#include "common/order.h"
#include "common/text.h"
#include "results/caveats.h"

#include <stdio.h>

enum { MAX_DIGITS = 9, NUMBERS_BYTES = 24, KERNEL_NAME_BYTES = 120 };

const char *const breakdown_names[] = {"operator", "module", NULL};
static const char NO_MODULE[] = "(outside any module)";

struct member {
    const struct kernel_result *kernel;
    const char *name;  /* the operator; or the rest of the module's path, which is "" for a module's own launch */
    size_t length;     /* of the part of `name` that counts now */
    uint64_t likeness; /* equal for numbered modules that are alike; else 0 */
};

struct run {
    struct member *first, *end;
    double time_us;
};

static bool is_numbered(const struct member *member)
{
    return member->length && member->length <= MAX_DIGITS && strspn(member->name, "0123456789") == member->length;
}

/* A path ends at an empty name. */
static bool has_inner_name(const struct member *member)
{
    const char *rest = member->name + member->length;
    return *rest && strcspn(rest + 1, ".") > 0;
}

/* Shorter names come first, so that numbers are in order. */
static int compare_names(const struct member *a, const struct member *b)
{
    return a->length != b->length ? ORDER(a->length, b->length) : memcmp(a->name, b->name, a->length);
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first, *b = second;
    int order = a->likeness != b->likeness ? ORDER(a->likeness, b->likeness) : compare_names(a, b);
    return order ? order : ORDER(a->kernel, b->kernel);
}

static int compare_runs(const void *first, const void *second)
{
    const struct run *a = first, *b = second;
    return a->time_us != b->time_us ? ORDER(b->time_us, a->time_us) : ORDER(a->first, b->first);
}

static void sort_members(struct run all)
{
    qsort(all.first, (size_t)(all.end - all.first), sizeof *all.first, compare_members);
}

/* The members must be sorted. */
static struct run run_at(struct member *first, const struct member *end)
{
    struct run run = {first, first, 0};
    for (; run.end < end && run.end->likeness == first->likeness && (first->likeness || !compare_names(run.end, first));
         run.end++)
        run.time_us += run.end->kernel->time_us;
    return run;
}

/* The longest first, for free(). NULL when memory ran out. */
static struct run *split(struct run all, size_t *count)
{
    struct run *runs = malloc((size_t)(all.end - all.first + 1) * sizeof *runs);
    sort_members(all);
    *count = 0;
    for (struct member *at = all.first; runs && at < all.end; at = runs[(*count)++].end)
        runs[*count] = run_at(at, all.end);
    if (runs)
        qsort(runs, *count, sizeof *runs, compare_runs);
    return runs;
}

/* Takes the row's name, which is NULL if memory ran out. */
static bool add_row(struct breakdown *breakdown, struct breakdown_row row, struct run run)
{
    double us_by_limiter[LIMITER_COUNT] = {0};
    for (const struct member *member = run.first; member < run.end; member++) {
        const struct kernel_result *kernel = member->kernel;
        row.launches++;
        row.untraced_launches += kernel_is_untraced(kernel);
        row.time_us += kernel->time_us;
        row.backward_us += kernel->is_backward ? kernel->time_us : 0;
        row.own_us += has_inner_name(member) ? 0 : kernel->time_us;
        row.energy_j += kernel->energy_j;
        row.dram_bytes += kernel->counters[COUNTER_DRAM_READ_BYTES] + kernel->counters[COUNTER_DRAM_WRITE_BYTES];
        us_by_limiter[kernel->limiter] += kernel->time_us;
    }
    for (enum limiter limiter = 0; limiter < LIMITER_COUNT; limiter++)
        row.limiter = us_by_limiter[limiter] > us_by_limiter[row.limiter] ? limiter : row.limiter;
    if (row.name && array_push(&breakdown->rows, row))
        return true;
    free(row.name);
    return false;
}

static bool add_operators(struct breakdown *breakdown, struct run all)
{
    size_t count;
    struct run *runs = split(all, &count);
    bool ok = runs;
    for (size_t i = 0; ok && i < count; i++) {
        const struct member *first = runs[i].first;
        char *name =
            first->kernel->operator_name ? strdup(first->name) : name_shortened(first->name, KERNEL_NAME_BYTES);
        ok = add_row(breakdown, (struct breakdown_row){.name = name}, runs[i]);
    }
    free(runs);
    return ok;
}

static uint64_t hash_of_name(const char *name, size_t length)
{
    uint64_t hash = 1;
    for (size_t i = 0; i < length; i++)
        hash = mix_bits(hash + (uint8_t)name[i]);
    return hash;
}

/* Modules are alike if they have inner modules of the same names, or have none and start with the same operator. So
 * a transformer's layers stand together, and the unlike steps of an nn.Sequential apart. Each name sets a few bits,
 * which makes a set that needs no memory. */
static uint64_t likeness_of(struct run module)
{
    uint64_t inner_names = 0;
    for (const struct member *member = module.first; member < module.end; member++) {
        const char *inner = member->name + member->length;
        uint64_t hash = has_inner_name(member) ? hash_of_name(inner + 1, strcspn(inner + 1, ".")) : 0;
        inner_names |= hash ? UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 6 & 63) : 0;
    }
    const struct kernel_result *first = module.first->kernel;
    const char *name = first->operator_name ? first->operator_name : first->name;
    return inner_names ? inner_names : hash_of_name(name, strlen(name)) | 1;
}

static void mark_alike_modules(struct run all)
{
    sort_members(all);
    for (struct member *at = all.first; at < all.end;) {
        struct run module = run_at(at, all.end);
        uint64_t likeness = is_numbered(at) ? likeness_of(module) : 0;
        for (; at < module.end; at++)
            at->likeness = likeness;
    }
}

/* "0-11" or "0,2". Where that gets long, the first, "..." and the last. The members are in order. */
static void list_numbers(struct run modules, char text[2 * NUMBERS_BYTES])
{
    unsigned long first = strtoul(modules.first->name, NULL, 10), start = first, last = first;
    *text = '\0';
    for (const struct member *member = modules.first; member <= modules.end; member++) {
        unsigned long number = member < modules.end ? strtoul(member->name, NULL, 10) : 0;
        if (member == modules.end || number > last + 1) {
            text_append(text, 2 * (size_t)NUMBERS_BYTES, start == last ? "%s%lu" : "%s%lu-%lu", *text ? "," : "", start,
                        last);
            start = number;
        }
        last = member < modules.end ? number : last;
    }
    if (strlen(text) > NUMBERS_BYTES)
        snprintf(text, 2 * (size_t)NUMBERS_BYTES, "%lu,...,%lu", first, last);
}

static char *path_of(const char *outer, struct run modules)
{
    char numbers[2 * NUMBERS_BYTES];
    if (!modules.first->likeness)
        return text_format("%s%s%.*s", outer, *outer ? "." : "", (int)modules.first->length, modules.first->name);
    list_numbers(modules, numbers);
    return text_format("%s%s%s", outer, *outer ? "." : "", numbers);
}

/* `all` has the launches of the module `outer`, with the rest of their paths. */
static bool add_modules(struct breakdown *breakdown, struct run all, const char *outer, unsigned depth)
{
    for (struct member *member = all.first; member < all.end; member++) {
        member->length = depth < MAX_MODULE_DEPTH ? strcspn(member->name, ".") : strlen(member->name);
        member->likeness = 0;
    }
    mark_alike_modules(all);
    size_t count;
    struct run *runs = split(all, &count);
    bool ok = runs;
    for (size_t i = 0; ok && i < count; i++) {
        if (!runs[i].first->length)
            continue;
        struct breakdown_row row = {path_of(outer, runs[i]), *outer ? strlen(outer) + 1 : 0, .depth = depth};
        ok = add_row(breakdown, row, runs[i]);
        for (struct member *member = runs[i].first; member < runs[i].end; member++)
            member->name += member->length + (member->name[member->length] == '.');
        ok = ok && add_modules(breakdown, runs[i], row.name, depth + 1);
    }
    free(runs);
    return ok;
}

static const char *mark_of(const struct kernel_result *kernel, enum breakdown_kind kind)
{
    const char *mark = kind == BY_OPERATOR ? kernel->operator_name : kernel->module;
    return mark && *mark && *mark != '.' ? mark : NULL;
}

bool result_has_marks(const struct result *result, enum breakdown_kind kind)
{
    for (size_t i = 0; i < result->kernels.count; i++)
        if (mark_of(&result->kernels.items[i], kind) || result->kernels.items[i].module)
            return true;
    return false;
}

bool breakdown_of(const struct result *result, enum breakdown_kind kind, struct breakdown *breakdown)
{
    if (!result_has_marks(result, kind))
        return true;
    struct member *members = calloc(result->kernels.count, sizeof *members);
    if (!members)
        return false;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        const char *name = mark_of(kernel, kind) ? mark_of(kernel, kind) : kind == BY_MODULE ? NO_MODULE : kernel->name;
        members[i] = (struct member){kernel, name, .length = strlen(name)};
    }
    struct run all = {members, members + result->kernels.count, 0};
    bool ok = kind == BY_OPERATOR ? add_operators(breakdown, all) : add_modules(breakdown, all, "", 0);
    free(members);
    return ok;
}

void breakdown_free(struct breakdown *breakdown)
{
    for (size_t i = 0; i < breakdown->rows.count; i++)
        free(breakdown->rows.items[i].name);
    array_free(&breakdown->rows);
}

const struct breakdown_row *breakdown_row_named(const struct breakdown *breakdown, const char *name)
{
    for (size_t i = 0; i < breakdown->rows.count; i++)
        if (!strcmp(breakdown->rows.items[i].name, name))
            return &breakdown->rows.items[i];
    return NULL;
}
