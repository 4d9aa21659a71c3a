#include "cli/sweep/result_file.h"

#include "cli/output/terminal.h"
#include "common/new_file.h"

#include <string.h>
#include <zlib.h>

/* One description serves for writing and for reading. A checksum of all before it ends the file. */
struct archive {
    FILE *stream;
    bool is_reading, has_failed;
    uLong checksum;
};

static void pass_bytes(struct archive *archive, void *bytes, size_t count)
{
    size_t passed = archive->has_failed   ? 0
                    : archive->is_reading ? fread(bytes, 1, count, archive->stream)
                                          : fwrite(bytes, 1, count, archive->stream);
    archive->has_failed |= passed != count;
    if (archive->is_reading && archive->has_failed)
        memset(bytes, 0, count);
    archive->checksum = crc32_z(archive->checksum, bytes, count);
}

static void pass_text(struct archive *archive, char **text)
{
    enum { MAX_TEXT_BYTES = 16 << 20 };
    size_t bytes = !archive->is_reading && *text ? strlen(*text) + 1 : 0;
    pass_bytes(archive, &bytes, sizeof bytes);
    archive->has_failed |= bytes > MAX_TEXT_BYTES;
    if (archive->is_reading)
        *text = bytes && !archive->has_failed ? allocated(calloc(bytes, 1)) : NULL;
    if (*text)
        pass_bytes(archive, *text, bytes - 1);
}

/* The result does not own these, so each distinct one is kept until the program ends. */
static void pass_label(struct archive *archive, const char **label)
{
    static ARRAY(char *) kept;
    char *text = (char *)*label;
    pass_text(archive, &text);
    if (!archive->is_reading)
        return;
    size_t i = 0;
    while (text && i < kept.count && strcmp(kept.items[i], text) != 0)
        i++;
    if (text && i == kept.count)
        push_or_exit(&kept, text);
    else
        free(text);
    *label = text ? kept.items[i] : NULL;
}

static void pass_kernel(struct archive *archive, struct kernel_result *kernel)
{
    pass_bytes(archive, kernel, sizeof *kernel);
    pass_text(archive, &kernel->name);
    pass_text(archive, &kernel->range);
    pass_text(archive, &kernel->operator_name);
    pass_text(archive, &kernel->module);
    pass_text(archive, &kernel->op.text);
    pass_text(archive, &kernel->op.plan);
    pass_label(archive, &kernel->method);
    pass_label(archive, &kernel->limiter_key);
}

static void pass_copy(struct archive *archive, struct copy_result *copy)
{
    pass_bytes(archive, copy, sizeof *copy);
    pass_label(archive, &copy->kind);
}

#define pass_array(archive, array, pass_item)                            \
    do {                                                                 \
        size_t count = (array)->count;                                   \
        pass_bytes((archive), &count, sizeof count);                     \
        for (size_t i = 0; i < count && !(archive)->has_failed; i++) {   \
            if ((archive)->is_reading)                                   \
                push_or_exit((array), (__typeof__(*(array)->items)){0}); \
            pass_item((archive), &(array)->items[i]);                    \
        }                                                                \
    } while (0)

static bool pass_prediction(struct archive *archive, struct prediction *prediction)
{
    struct result *result = &prediction->result;
    pass_bytes(archive, result, offsetof(struct result, kernels)); /* its numbers; no report reads wall_steps */
    pass_array(archive, &result->kernels, pass_kernel);
    pass_array(archive, &result->copies, pass_copy);
    pass_array(archive, &result->notes, pass_text);
    pass_text(archive, &prediction->failure);
    uLong wanted = archive->checksum, stored = wanted;
    pass_bytes(archive, &stored, sizeof stored);
    return !archive->has_failed && stored == wanted;
}

bool result_file_write(const char *path, const struct prediction *prediction, struct error *error)
{
    struct new_file file = {0};
    bool is_written = new_file_begin(&file, path, error);
    if (is_written) {
        pass_prediction(&(struct archive){.stream = file.stream}, (struct prediction *)prediction);
        is_written = new_file_commit(&file, error);
    }
    new_file_free(&file);
    return is_written;
}

bool result_file_read(const char *path, struct prediction *prediction)
{
    struct archive archive = {.stream = fopen(path, "rbe"), .is_reading = true};
    if (!archive.stream)
        return false;
    struct prediction read = {0};
    bool is_whole = pass_prediction(&archive, &read);
    fclose(archive.stream);
    if (!is_whole) {
        prediction_free(&read);
        return false;
    }
    prediction->result = read.result;
    prediction->failure = read.failure;
    prediction->is_done = true;
    return true;
}
