#include "predict/marks.h"

#include "common/text.h"

static const char BACKWARD_MARK[] = " (backward)", NODE_MARK[] = "autograd::engine::evaluate_function: ";

/* A capture inside torch.autograd.profiler.emit_nvtx has ranges such as "aten::mm, seq = 4, op_id = 9". This finds the
 * outermost, or gives NULL. */
static const char *operator_in_ranges(const char *ranges, size_t *length)
{
    for (const char *at = ranges; at && *at; at += strcspn(at, "/"), at += *at == '/') {
        *length = strcspn(at, ",/");
        if (!text_starts_with(at + *length, ", seq = ") && !text_starts_with(at + *length, ", op_id = "))
            continue;
        size_t skipped = text_starts_with(at, NODE_MARK) ? strlen(NODE_MARK) : 0;
        *length -= skipped;
        return at + skipped;
    }
    return NULL;
}

/* Autograd names its nodes "MulBackward0" or "MyFunctionBackward". */
static bool is_autograd_node(const char *name)
{
    return name && (strstr(name, "Backward") || text_ends_with(name, "AccumulateGrad"));
}

bool mark_entry(const struct operation *operation, struct kernel_result *entry)
{
    const char *name = operation->operator_name, *module = operation->module;
    size_t length = name ? strlen(name) : 0;
    name = name ? name : operator_in_ranges(operation->range, &length);
    bool is_marked_backward = module && text_ends_with(module, BACKWARD_MARK);
    entry->operator_name = name ? strndup(name, length) : NULL;
    entry->module = module ? strndup(module, strlen(module) - (is_marked_backward ? strlen(BACKWARD_MARK) : 0)) : NULL;
    entry->is_backward = is_marked_backward || is_autograd_node(entry->operator_name);
    return (entry->operator_name || !name) && (entry->module || !module);
}
