/* The hook in python/warpclock_guest/hooks/marks.py makes PyTorch open an NVTX range around each operator, and names
 * each module as it is entered. Autograd numbers its nodes as the forward pass makes them, and the range of a backward
 * node has that number. So the module that was running at that number is the node's module. */
#include "frontend/host/marks.h"

#include "common/array.h"
#include "common/text.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define NODE_PREFIX "autograd::engine::evaluate_function: "
#define OPTIMIZER_PREFIX "Optimizer."

enum { NAME_BYTES = 512, REMEMBERED_NODES = 1 << 20 };

struct mark {
    const char *name;
    int depth; /* of the range that set it */
};

static atomic_bool takes_ranges;
static _Thread_local const char *running_module;
static _Thread_local struct mark forward_operator, node, node_module, optimizer;

/* By node number, modulo their count. Only the pages that are written take memory. */
static const char *_Atomic forward_modules[REMEMBERED_NODES];

static int compare_names(const void *first, const void *second)
{
    return strcmp(first, second);
}

/* The one lasting copy of a name, or NULL if memory ran out. */
static const char *interned(const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *names;
    pthread_mutex_lock(&lock);
    char **entry = tfind(name, &names, compare_names);
    char *copy = entry ? NULL : strdup(name);
    if (copy && !(entry = tsearch(copy, &names, compare_names)))
        free(copy);
    const char *lasting = entry ? *entry : NULL;
    pthread_mutex_unlock(&lock);
    return lasting;
}

static const char *interned_pair(const char *first, size_t first_bytes, const char *second)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.*s%s", (int)first_bytes, first, second);
    return interned(name);
}

/* Python calls these two. */
EXPORTED void warpclock_mark_operators(bool is_on)
{
    takes_ranges = is_on;
}

EXPORTED void warpclock_mark_module(const char *name)
{
    running_module = name ? interned(name) : NULL;
}

const char *marks_operator(void)
{
    return node.name ? node.name : forward_operator.name;
}

const char *marks_module(void)
{
    if (running_module)
        return running_module;
    return node_module.name ? node_module.name : optimizer.name;
}

/* NULL if the range has no node. */
static const char *_Atomic *forward_module_of(const char *range)
{
    static const char lead[] = ", seq = ";
    const char *number = strstr(range, lead);
    return number ? &forward_modules[strtoull(number + strlen(lead), NULL, 10) % REMEMBERED_NODES] : NULL;
}

/* Autograd's engine opens a range for the node. Its first range inside that has the node's name again, and its number.
 */
static void find_node_module(const char *range)
{
    const char *_Atomic *entry = text_starts_with(range, node.name) ? forward_module_of(range) : NULL;
    const char *module = entry ? *entry : NULL;
    if (module)
        node_module = (struct mark){interned_pair(module, strlen(module), " (backward)"), node.depth};
}

/* A range's name goes on with ", seq = 12" and the like. */
static struct mark mark_named(const char *range, int depth)
{
    return (struct mark){interned_pair(range, strcspn(range, ","), ""), depth};
}

/* Of what PyTorch names, only operators have a "::". The rest are regions, such as those of record_function. */
static bool is_operator(const char *name)
{
    const char *colons = strstr(name, "::");
    return colons && colons < name + strcspn(name, ",");
}

bool marks_take_range(const char *name, int depth)
{
    if (!takes_ranges || !name || !strstr(name, ", op_id = "))
        return false;
    if (text_starts_with(name, NODE_PREFIX)) {
        node = mark_named(name + strlen(NODE_PREFIX), depth);
    } else if (text_starts_with(name, OPTIMIZER_PREFIX) && strchr(name, '#')) {
        optimizer = mark_named(strchr(name, '#') + 1, depth); /* from "Optimizer.step#AdamW.step" */
    } else if (node.name) {
        find_node_module(name);
    } else {
        const char *_Atomic *entry = forward_module_of(name);
        if (entry)
            *entry = running_module;
        if (!forward_operator.name && is_operator(name))
            forward_operator = mark_named(name, depth);
    }
    return true;
}

void marks_end_range(int depth)
{
    struct mark *const marks[] = {&forward_operator, &node, &node_module, &optimizer};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i]->depth >= depth)
            *marks[i] = (struct mark){0};
}
