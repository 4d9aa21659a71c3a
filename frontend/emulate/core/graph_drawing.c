#include "frontend/emulate/core/graph_drawing.h"

#include <errno.h>
#include <string.h>

/* A kernel's mangled name has no character that DOT treats specially. */
static const char *label_of(const struct work *work)
{
    static const char *const kinds[] = {[WORK_COPY] = "MEMCPY",        [WORK_MEMSET] = "MEMSET",
                                        [WORK_HOST] = "HOST",          [WORK_GRAPH] = "GRAPH",
                                        [WORK_EMPTY] = "EMPTY",        [WORK_WAIT_EVENT] = "EVENT_WAIT",
                                        [WORK_ALLOCATE] = "MEM_ALLOC", [WORK_RECORD_EVENT] = "EVENT_RECORD",
                                        [WORK_FREE] = "MEM_FREE"};
    return work->kind == WORK_KERNEL ? work->launch.function->name
           : work->kind == WORK_CALL ? "LIBRARY_CALL"
                                     : kinds[work->kind];
}

enum status graph_draw(graph_handle graph, const char *path)
{
    if (!graph || !path)
        return refuse_null();
    FILE *file = fopen(path, "we");
    if (!file)
        return refuse(STATUS_OPERATING_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    fputs("digraph dot {\n", file);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        node_handle node = graph->nodes.items[i];
        fprintf(file, "node_%zu [label=\"%zu\\n%s\"];\n", i, i, label_of(&node->work));
        for (size_t j = 0; j < node->dependences.count; j++)
            fprintf(file, "node_%zu -> node_%zu;\n", node->dependences.items[j]->index, i);
    }
    fputs("}\n", file);
    return fclose(file) ? refuse(STATUS_OPERATING_SYSTEM, "cannot write %s: %s", path, strerror(errno)) : STATUS_OK;
}
