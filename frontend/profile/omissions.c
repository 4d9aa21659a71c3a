/* Keeps count of what was scaled, bounded or left out, and says so in notes. */
#include "frontend/profile/walk.h"

#include "archs/catalog.h"
#include "common/order.h"
#include "common/text.h"
#include "common/units.h"

#include <math.h>
#include <string.h>

enum { MAX_OMISSIONS = 1024, LISTED_OMISSIONS = 8, LISTED_NAME_BYTES = 60 };

/* Below this share of their summed time, kernels that ran side by side are not worth a note. */
static const double LEAST_OVERLAP = 0.02;

/* Past MAX_OMISSIONS, a kind's last name takes the rest. Only a few are ever listed. */
void omit(struct walk *walk, struct omission omission)
{
    struct omission *items = walk->omissions.items, *found = NULL;
    for (size_t i = 0; i < walk->omissions.count && !(found && found->name == omission.name); i++)
        if (items[i].kind == omission.kind &&
            (items[i].name == omission.name || walk->omissions.count >= MAX_OMISSIONS))
            found = &items[i];
    if (!found) {
        walk->failed |= !array_push(&walk->omissions, omission);
        return;
    }
    found->count += omission.count;
    found->size += omission.size;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct omission *a = left, *b = right;
    return a->size != b->size ? ORDER(b->size, a->size) : strcmp(a->name, b->name);
}

struct omission_list {
    char text[ERROR_MESSAGE_BYTES];
    size_t names;
    double size, count;
};

static struct omission_list list_of(const struct walk *walk, enum omission_kind kind)
{
    struct omission_list list = {0};
    FOR_EACH (one, &walk->omissions) {
        if (one->kind != kind)
            continue;
        list.size += one->size;
        list.count += (double)one->count;
        if (list.names++ >= LISTED_OMISSIONS)
            continue;
        text_append(list.text, sizeof list.text, "%s%.*s%s (%zu %s%s", *list.text ? "; " : "", LISTED_NAME_BYTES,
                    one->name, strlen(one->name) > LISTED_NAME_BYTES ? "..." : "", one->count,
                    kind == OMISSION_SCALED ? "kernel" : "call", one->count == 1 ? "" : "s");
        if (kind != OMISSION_MISSING)
            text_append(list.text, sizeof list.text, ", %s",
                        (kind == OMISSION_SCALED ? format_time : format_bytes)(one->size).text);
        text_append(list.text, sizeof list.text, "%s%s)", one->reason ? ": " : "", one->reason ? one->reason : "");
    }
    if (list.names > LISTED_OMISSIONS)
        text_append(list.text, sizeof list.text, "; and %zu more", list.names - LISTED_OMISSIONS);
    return list;
}

static char *describe_scaling(const struct walk *walk, const struct omission_list *list)
{
    const struct workload *workload = walk->workload;
    struct error unknown;
    char how[4 * ARCH_TEXT_BYTES + 128] = "";
    if (!workload->recorded_on)
        text_append(how, sizeof how, "keep their recorded times on every card, since the profile's GPU is %s%s",
                    *workload->device ? "like none that is built in: " : "not named", workload->device);
    else if (!catalog_card(workload->device, &unknown))
        text_append(how, sizeof how, "are scaled from their recorded times, taking the %s for the nearest card, %s",
                    workload->device, workload->recorded_on->name);
    else
        text_append(how, sizeof how, "are scaled from their recorded times by the two cards' rates");
    return text_format("Kernels that could not be modelled %s. They took %s%s: %s.%s", how,
                       format_time(list->size).text, walk->dtype ? ", in the types that they ran in" : "", list->text,
                       walk->lacks_shapes ? " Record with record_shapes=True to have operators modelled." : "");
}

/* Only the recorded time says how large work without shapes is. A lost kernel is taken to be an average one. */
static double missing_share(const struct walk *walk, const struct omission_list *missing)
{
    if (walk->is_of_gpu)
        return missing->count / (double)walk->list->activities.count;
    double recorded_us = 0;
    for (size_t i = 0; i < walk->list->events.count; i = walk->events[i].end)
        recorded_us += walk->events[i].end_us - walk->events[i].start_us;
    return recorded_us > 0 ? fmin(1, missing->size / recorded_us) : 0;
}

static int compare_starts(const void *a, const void *b)
{
    double of_a = ((const struct gpu_activity *)a)->start_us, of_b = ((const struct gpu_activity *)b)->start_us;
    return ORDER(of_a, of_b);
}

/* The steps run one after another on one card, which the recorded kernels may not have done. */
static bool note_concurrency(const struct walk *walk)
{
    ARRAY(struct gpu_activity) kernels = {0};
    FOR_EACH (activity, &walk->list->activities) {
        if ((activity->kind == ACTIVITY_KERNEL || activity->kind == ACTIVITY_COLLECTIVE) &&
            !array_push(&kernels, *activity)) {
            array_free(&kernels);
            return false;
        }
    }
    array_sort(&kernels, compare_starts);
    double sum_us = 0, busy_us = 0, until_us = -INFINITY;
    bool has_several_gpus = false;
    FOR_EACH (kernel, &kernels) {
        sum_us += kernel->time_us;
        busy_us += fmax(0, kernel->start_us + kernel->time_us - fmax(until_us, kernel->start_us));
        until_us = fmax(until_us, kernel->start_us + kernel->time_us);
        has_several_gpus |= kernel->device != kernels.items->device;
    }
    array_free(&kernels);
    if (!has_several_gpus && busy_us >= (1 - LEAST_OVERLAP) * sum_us)
        return true;
    return workload_add_note(walk->workload,
                             text_format("The recorded kernels ran %s: their %s took %s. The total runs them one after "
                                         "another, on one card.",
                                         has_several_gpus ? "on several GPUs" : "side by side",
                                         format_time(sum_us).text, format_time(busy_us).text));
}

bool note_omissions(struct walk *walk)
{
    struct workload *workload = walk->workload;
    if (!walk->omissions.count)
        return note_concurrency(walk);
    array_sort(&walk->omissions, compare_sizes);
    struct omission_list scaled = list_of(walk, OMISSION_SCALED), bounded = list_of(walk, OMISSION_BOUNDED),
                         missing = list_of(walk, OMISSION_MISSING);
    workload->missing_share = missing_share(walk, &missing);
    workload->lacks_work = missing.names && !walk->is_of_gpu;
    return (!scaled.names || workload_add_note(workload, describe_scaling(walk, &scaled))) &&
           (!bounded.names ||
            workload_add_note(workload,
                              text_format("Operators that could not be modelled count only the least time for "
                                          "their tensors and products: %s.",
                                          bounded.text))) &&
           (!missing.names ||
            workload_add_note(workload,
                              text_format("Work of unknown size is left out: %s.%s", missing.text,
                                          walk->is_of_gpu ? "" : " A GPU's profile would hold its kernels."))) &&
           note_concurrency(walk);
}
