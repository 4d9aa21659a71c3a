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

struct export
{
    struct trace *trace;
    const char *folder;
    struct accelsim_notes *notes;
    struct new_file list;
    ARRAY(struct new_file) kernels;
};

static bool begin_file(const struct export *export, const char *name, struct new_file *file, struct error *error)
{
    char *path = text_format("%s/%s", export->folder, name);
    bool is_begun = path ? new_file_begin(file, path, error) : fail_out_of_memory(error);
    free(path);
    return is_begun;
}

static bool export_launch(struct export *export, uint32_t operation_index, struct error *error)
{
    if (!array_push(&export->kernels, (struct new_file){0}))
        return fail_out_of_memory(error);
    uint32_t id = (uint32_t) export->kernels.count;
    struct new_file *file = &export->kernels.items[id - 1];
    char name[32] = "";
    text_append(name, sizeof name, "kernel-%u.traceg", id);
    fprintf(export->list.stream, "%s\n", name);
    return begin_file(export, name, file, error) &&
           export_kernel(export->trace, operation_index, id, file->stream, export->notes, error) &&
           new_file_close(file, error);
}

static bool export_operations(struct export *export, struct error *error)
{
    const struct trace_summary *summary = trace_summary(export->trace);
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (operation->kind == OPERATION_COPY && operation->copy.kind == COPY_HOST_TO_DEVICE)
            fprintf(export->list.stream, "MemcpyHtoD,0x%016" PRIx64 ",%" PRIu64 "\n", operation->copy.destination,
                    operation->copy.bytes);
        else if (operation->kind == OPERATION_LAUNCH && operation->launch.untraced_reason)
            accelsim_note(export->notes, NOTE_UNTRACED, "launches that were not traced are left out, such as %.200s",
                          operation->launch.name);
        else if (operation->kind == OPERATION_LAUNCH && !export_launch(export, i, error))
            return false;
    }
    return new_file_close(&export->list, error);
}

static bool commit_all(struct export *export, struct error *error)
{
    for (size_t i = 0; i < export->kernels.count; i++)
        if (!new_file_commit(&export->kernels.items[i], error))
            return false;
    return new_file_commit(&export->list, error);
}

bool accelsim_export(struct trace *trace, const char *folder, struct accelsim_notes *notes, struct error *error)
{
    bool is_new_folder = mkdir(folder, 0777) == 0;
    if (!is_new_folder && errno != EEXIST)
        return fail(error, "cannot make the folder %s: %s; choose another", folder, strerror(errno));
    struct export export = {.trace = trace, .folder = folder, .notes = notes};
    bool is_done = begin_file(&export, "kernelslist.g", &export.list, error) && export_operations(&export, error) &&
                   commit_all(&export, error);
    for (size_t i = 0; i < export.kernels.count; i++)
        new_file_free(&export.kernels.items[i]);
    array_free(&export.kernels);
    new_file_free(&export.list);
    if (!is_done && is_new_folder)
        rmdir(folder);
    return is_done;
}
