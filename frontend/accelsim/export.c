/* Every file is written under a temporary name, and all are renamed once the last is whole. */
#include "frontend/accelsim/accelsim.h"

#include "common/array.h"
#include "common/new_file.h"
#include "common/text.h"
#include "frontend/accelsim/export_kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct exporting {
    struct trace *trace;
    const char *folder;
    struct accelsim_notes *notes;
    struct new_file list;
    ARRAY(struct new_file) kernels;
};

static bool begin_file(const struct exporting *exporting, const char *name, struct new_file *file, struct error *error)
{
    char *path = text_format("%s/%s", exporting->folder, name);
    bool is_begun = path ? new_file_begin(file, path, error) : fail_out_of_memory(error);
    free(path);
    return is_begun;
}

static bool export_launch(struct exporting *exporting, uint32_t operation_index, struct error *error)
{
    if (!array_push(&exporting->kernels, (struct new_file){0}))
        return fail_out_of_memory(error);
    uint32_t id = (uint32_t)exporting->kernels.count;
    struct new_file *file = &exporting->kernels.items[id - 1];
    char name[32] = "";
    text_append(name, sizeof name, "kernel-%u.traceg", id);
    fprintf(exporting->list.stream, "%s\n", name);
    return begin_file(exporting, name, file, error) &&
           export_kernel(exporting->trace, operation_index, id, file->stream, exporting->notes, error) &&
           new_file_close(file, error);
}

static bool export_operations(struct exporting *exporting, struct error *error)
{
    const struct trace_summary *summary = trace_summary(exporting->trace);
    if (summary->device_count > 1)
        accelsim_note(exporting->notes, NOTE_SEVERAL_GPUS, "the launches of %u GPUs are written as one GPU's, in order",
                      summary->device_count);
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (operation->kind == OPERATION_COPY && operation->copy.kind == COPY_HOST_TO_DEVICE)
            fprintf(exporting->list.stream, "MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64 "\n", operation->copy.destination,
                    operation->copy.bytes);
        else if (operation_is_call(operation))
            accelsim_note(exporting->notes, NOTE_LIBRARY_CALL,
                          "library calls have no instructions and are left out, such as %.200s",
                          operation->launch.name);
        else if (operation->kind == OPERATION_LAUNCH && operation->launch.untraced_reason)
            accelsim_note(exporting->notes, NOTE_UNTRACED, "launches that were not traced are left out, such as %.200s",
                          operation->launch.name);
        else if (operation->kind == OPERATION_LAUNCH && !export_launch(exporting, i, error))
            return false;
    }
    return new_file_close(&exporting->list, error);
}

/* An older list goes first, so that a kill among the renames leaves no list of old and new kernels mixed. */
static bool commit_all(struct exporting *exporting, struct error *error)
{
    if (exporting->list.temporary_path)
        unlink(exporting->list.path);
    for (size_t i = 0; i < exporting->kernels.count; i++)
        if (!new_file_commit(&exporting->kernels.items[i], error))
            return false;
    return new_file_commit(&exporting->list, error);
}

bool accelsim_export(struct trace *trace, const char *folder, struct accelsim_notes *notes, struct error *error)
{
    bool is_new_folder = mkdir(folder, 0777) == 0;
    if (!is_new_folder && errno != EEXIST)
        return fail(error, "cannot make the folder %s: %s; choose another", folder, strerror(errno));
    struct exporting exporting = {.trace = trace, .folder = folder, .notes = notes};
    bool is_done = begin_file(&exporting, "kernelslist.g", &exporting.list, error) &&
                   export_operations(&exporting, error) && commit_all(&exporting, error);
    for (size_t i = 0; i < exporting.kernels.count; i++)
        new_file_free(&exporting.kernels.items[i]);
    array_free(&exporting.kernels);
    new_file_free(&exporting.list);
    if (!is_done && is_new_folder)
        rmdir(folder);
    return is_done;
}
