/* Goes through a list of copies and kernel files. */
#include "frontend/accelsim/accelsim.h"

#include "common/text.h"
#include "frontend/accelsim/fields.h"
#include "frontend/accelsim/kernel.h"
#include "traces/format.h"

#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { SPOOL_MEMORY_BYTES = 16 << 20 };

struct import {
    const char *trace_path;
    struct trace_writer *writer;
    struct accelsim_notes *notes;
    ARRAY(uint64_t) stream_handles;
    uint32_t previous_operation;
};

static bool names_kernel_file(const char *path)
{
    return strcasestr(path_base_name(path), ".trace") && !text_ends_with(path, ".wct");
}

/* A new string, or NULL. The grouped list comes first, since a folder often has both. The tracer writes a list for
 * each CUDA context, and `*count` is how many there are of that kind. */
static char *list_in_folder(const char *folder, size_t *count)
{
    static const char *const patterns[] = {"kernelslist*.g", "kernelslist*"};
    char *escaped = malloc(2 * strlen(folder) + 1), *to = escaped, *list = NULL;
    for (const char *from = folder; escaped && *from; from++)
        to += sprintf(to, strchr("\\*?[", *from) ? "\\%c" : "%c", *from);
    for (size_t i = 0; escaped && *folder && !list && i < COUNT_OF(patterns); i++) {
        char *pattern = text_format("%s/%s", escaped, patterns[i]);
        glob_t found = {0};
        if (pattern && glob(pattern, 0, NULL, &found) == 0)
            list = strdup(found.gl_pathv[0]);
        *count = found.gl_pathc;
        globfree(&found);
        free(pattern);
    }
    free(escaped);
    return list;
}

bool accelsim_takes(const char *path)
{
    size_t count;
    char *list = list_in_folder(path, &count);
    bool is_list = list || text_ends_with(path, ".g") || text_starts_with(path_base_name(path), "kernelslist");
    free(list);
    return (is_list && !text_ends_with(path, ".wct")) || names_kernel_file(path);
}

/* Events and host waits are not in the files, so each operation waits for the one before, as in Accel-Sim. */
static bool place_operation(struct import *import, uint64_t stream_handle, struct operation *operation,
                            struct error *error)
{
    while (operation->stream < import->stream_handles.count &&
           import->stream_handles.items[operation->stream] != stream_handle)
        operation->stream++;
    if (operation->stream == import->stream_handles.count && !array_push(&import->stream_handles, stream_handle))
        return fail_out_of_memory(error);
    uint32_t count = trace_writer_operation_count(import->writer);
    import->previous_operation = count - 1;
    operation->dependences = &import->previous_operation;
    operation->dependence_count =
        count && trace_writer_operation(import->writer, count - 1)->stream != operation->stream;
    return true;
}

static bool import_kernel(struct import *import, const char *path, struct error *error)
{
    struct imported_kernel kernel = {
        .path = path, .spool = spool_create(import->trace_path, SPOOL_MEMORY_BYTES), .notes = import->notes};
    struct operation operation = {.kind = OPERATION_LAUNCH};
    bool is_done = (kernel.spool || fail_out_of_memory(error)) && kernel_read(&kernel, error) &&
                   place_operation(import, kernel.header.stream, &operation, error) &&
                   kernel_record(&kernel, import->writer, operation, error);
    free(kernel.header.name);
    code_table_free(&kernel.table);
    array_free(&kernel.boxes.maps);
    hash_map_free(&kernel.boxes.map_of_shape);
    spool_free(kernel.spool);
    return is_done;
}

/* People compress, unpack and convert the files without touching the list. The result is a new string, or NULL. */
static char *find_kernel_file(const char *list_path, const char *name)
{
    static const char *const text_endings[] = {"", ".xz", ".gz", NULL};
    static const char *const binary_endings[] = {"z", "g", "g.xz", "g.gz", NULL};
    int folder_bytes = *name == '/' ? 0 : (int)(path_base_name(list_path) - list_path);
    bool is_binary = text_ends_with(name, ".tracez");
    bool is_compressed = text_ends_with(name, ".xz") || text_ends_with(name, ".gz");
    int stem_bytes = (int)(strlen(name) - (is_compressed ? strlen(".xz") : is_binary ? strlen("z") : 0));
    for (const char *const *ending = is_binary ? binary_endings : text_endings; *ending; ending++) {
        char *path = text_format("%.*s%.*s%s", folder_bytes, list_path, stem_bytes, name, *ending);
        struct stat status;
        if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
        free(path);
    }
    return NULL;
}

static bool import_listed_kernel(struct import *import, const struct text_file *list, const char *name,
                                 struct error *error)
{
    char *path = find_kernel_file(text_file_path(list), name);
    if (!path)
        return fail_in(list, error, "cannot find %.200s, plain, .xz or .gz; put it beside the list or remove this line",
                       name);
    bool is_done = import_kernel(import, path, error);
    free(path);
    return is_done;
}

static bool import_copy(struct import *import, const struct text_file *list, const char *line, struct error *error)
{
    struct operation operation = {.kind = OPERATION_COPY, .copy.kind = COPY_HOST_TO_DEVICE};
    const char *at = strchr(line, ',') + 1;
    at += strspn(at, " ");
    if (!take_hex(&at, &operation.copy.destination) || !take_decimal(&at, &operation.copy.bytes) ||
        operation.copy.bytes > LIMIT_COPY_BYTES)
        return fail_in(list, error, "cannot read '%.60s'; write MemcpyHtoD,ADDRESS,BYTES with at most 1 TiB", line);
    if (*at)
        accelsim_note(import->notes, NOTE_EXTRA_FIELDS,
                      "%s:%" PRIu64 ": unknown fields at the end of a line were skipped", text_file_path(list),
                      text_file_line_number(list));
    return place_operation(import, 0, &operation, error) &&
           trace_writer_add_operation(import->writer, &operation, error);
}

static bool import_command(struct import *import, const struct text_file *list, const char *line, struct error *error)
{
    if (text_starts_with(line, "MemcpyHtoD,"))
        return import_copy(import, list, line, error);
    if (*line != '#' && (text_starts_with(line, "kernel") || names_kernel_file(line)))
        return import_listed_kernel(import, list, line, error);
    accelsim_note(import->notes, NOTE_SKIPPED_COMMAND,
                  "%s:%" PRIu64 ": lines that are neither a kernel nor a MemcpyHtoD were skipped", text_file_path(list),
                  text_file_line_number(list));
    return true;
}

static bool import_lines(struct import *import, struct text_file *list, struct error *error)
{
    char *line;
    while (text_file_next(list, &line, error)) {
        if (!line)
            return trace_writer_operation_count(import->writer) ||
                   fail(error, "%s lists no kernel and no copy; give Accel-Sim's kernelslist.g", text_file_path(list));
        if (text_starts_with(line, "-kernel name") && !trace_writer_operation_count(import->writer))
            return import_kernel(import, text_file_path(list), error);
        if (!import_command(import, list, line, error))
            return false;
    }
    return false;
}

static bool import_path(struct import *import, const char *path, struct error *error)
{
    size_t count = 0;
    char *found = list_in_folder(path, &count);
    if (found && count > 1)
        accelsim_note(import->notes, NOTE_MISSING_WORK,
                      "%s is one of %zu lists in its folder, and the others are left out; name each list by itself",
                      found, count);
    struct text_file *list = text_file_open(found ? found : path, error);
    bool is_done = list && import_lines(import, list, error);
    text_file_close(list);
    free(found);
    return is_done;
}

bool accelsim_import(const char *path, const char *trace_path, struct accelsim_notes *notes, struct error *error)
{
    struct import import = {.trace_path = trace_path, .writer = trace_writer_create(trace_path, error), .notes = notes};
    bool is_done = import.writer && import_path(&import, path, error);
    array_free(&import.stream_handles);
    const char *missing = notes->texts[NOTE_MISSING_WORK];
    if (is_done)
        return trace_writer_seal(import.writer, "import", *missing ? missing : NULL, error);
    trace_writer_discard(import.writer);
    return false;
}
