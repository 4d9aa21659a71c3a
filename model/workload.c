#include "model/workload.h"

#include <search.h>

bool workload_add_note(struct workload *workload, char *note)
{
    if (note && array_push(&workload->notes, note))
        return true;
    free(note);
    return false;
}

void workload_free(struct workload *workload)
{
    for (size_t i = 0; i < workload->notes.count; i++)
        free(workload->notes.items[i]);
    array_free(&workload->notes);
    free(workload->recorded_on);
    tdestroy(workload->names, free);
    array_free(&workload->steps);
}
