/* The file as a whole. A sealed trace lists its code and operations at its end; a part journals them as they come. */
#include "traces/code_record.h"
#include "traces/operation_record.h"
#include "traces/writer_state.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { BATCH_BYTES = 1 << 20, NEW_FILE_MODE = 0666 };

/* These two give a descriptor for the records, or -1 and errno. */
static int create_beside(struct trace_writer *writer)
{
    struct error ignored;
    return new_file_begin(&writer->file, writer->path, &ignored)
               ? fcntl(fileno(writer->file.stream), F_DUPFD_CLOEXEC, 0)
               : -1;
}

static int create_in_place(struct trace_writer *writer)
{
    writer->is_part = true;
    return open(writer->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, NEW_FILE_MODE);
}

static struct trace_writer *create(const char *path, int (*create_file)(struct trace_writer *), struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        error_set(error, "cannot write %s: it is not a regular file; name a .wct file", path);
        return NULL;
    }
    struct trace_writer *writer = calloc(1, sizeof *writer);
    if (writer)
        writer->path = strdup(path);
    if (!writer || !writer->path) {
        free(writer);
        (void)fail_out_of_memory(error);
        return NULL;
    }
    if (record_output_open(&writer->output, create_file(writer), writer->path, error))
        return writer;
    trace_writer_discard(writer);
    return NULL;
}

struct trace_writer *trace_writer_create(const char *path, struct error *error)
{
    return create(path, create_beside, error);
}

struct trace_writer *trace_writer_create_part(const char *path, struct error *error)
{
    return create(path, create_in_place, error);
}

static void free_operation(struct written_operation *written)
{
    operation_free(&written->operation);
    array_free(&written->bytes);
    free(written);
}

void trace_writer_discard(struct trace_writer *writer)
{
    if (!writer)
        return;
    record_output_close(&writer->output);
    new_file_free(&writer->file);
    for (size_t i = 0; i < writer->operations.count; i++)
        free_operation(writer->operations.items[i]);
    array_free(&writer->operations);
    array_free(&writer->codes);
    free(writer->device);
    free(writer->path);
    free(writer);
}

/* Frees `content`. */
static bool journal(struct trace_writer *writer, enum record_tag tag, struct sink *content, struct error *error)
{
    uint64_t offset;
    bool ok = !writer->is_part || record_output_add(&writer->output, tag, content, &offset, error);
    array_free(content);
    return ok;
}

static bool journal_device(struct trace_writer *writer, struct error *error)
{
    struct sink content = {0};
    put_string(&content, writer->device);
    put_varint(&content, writer->sm_count);
    return journal(writer, RECORD_DEVICE, &content, error);
}

bool trace_writer_set_device(struct trace_writer *writer, const char *device, struct error *error)
{
    char *copy = strdup(device);
    if (!copy)
        return fail_out_of_memory(error);
    free(writer->device);
    writer->device = copy;
    return journal_device(writer, error);
}

bool trace_writer_set_sm_count(struct trace_writer *writer, uint32_t sm_count, struct error *error)
{
    writer->sm_count = sm_count;
    return journal_device(writer, error);
}

bool trace_writer_raise_memory(struct trace_writer *writer, struct memory_peaks peaks, struct error *error)
{
    struct memory_peaks *known = &writer->memory;
    struct memory_peaks raised = {
        max_u64(known->allocated_bytes, peaks.allocated_bytes), max_u64(known->tensor_bytes, peaks.tensor_bytes),
        max_u64(known->capacity_bytes, peaks.capacity_bytes), max_u64(known->wanted_bytes, peaks.wanted_bytes)};
    if (!memcmp(&raised, known, sizeof raised))
        return true;
    *known = raised;
    struct sink content = {0};
    memory_peaks_encode(known, &content);
    return journal(writer, RECORD_MEMORY, &content, error);
}

static bool store_code(struct trace_writer *writer, const struct sink *content, uint32_t *code_id, struct error *error)
{
    struct written_code code = {.fingerprint = fingerprint_of(RECORD_CODE, content)};
    for (*code_id = 0; *code_id < writer->codes.count; ++*code_id)
        if (fingerprints_equal(writer->codes.items[*code_id].fingerprint, code.fingerprint))
            return true;
    if (!array_reserve(&writer->codes, writer->codes.count + 1))
        return fail_out_of_memory(error);
    return record_output_add(&writer->output, RECORD_CODE, content, &code.offset, error) &&
           array_push(&writer->codes, code);
}

bool writer_add_code(struct trace_writer *writer, const struct code *code, bool with_listing, uint32_t *code_id,
                     struct error *error)
{
    uint32_t culprit;
    const char *fault = code_fault(code, &culprit);
    if (fault)
        return fail(error, "cannot trace %s: it has %s (at instruction %u); leave this kernel out",
                    code->name ? code->name : "a kernel", fault, culprit);
    struct sink content = {0};
    code_encode(code, with_listing, &content);
    bool ok = store_code(writer, &content, code_id, error);
    array_free(&content);
    return ok;
}

bool trace_writer_add_code(struct trace_writer *writer, const struct code *code, uint32_t *code_id, struct error *error)
{
    return writer_add_code(writer, code, true, code_id, error);
}

uint32_t trace_writer_operation_count(const struct trace_writer *writer)
{
    return (uint32_t)writer->operations.count;
}

const struct operation *trace_writer_operation(const struct trace_writer *writer, uint32_t index)
{
    return &writer->operations.items[index]->operation;
}

void trace_writer_set_measured(struct trace_writer *writer, uint32_t index, double measured_ns)
{
    if (index >= writer->operations.count || !is_amount(measured_ns))
        return;
    writer->operations.items[index]->operation.measured_ns = measured_ns;
    struct sink content = {0};
    put_varint(&content, index);
    put_double(&content, measured_ns);
    struct error ignored; /* the output keeps a failed write for the next call to report */
    journal(writer, RECORD_MEASURED, &content, &ignored);
}

/* Decoding its own bytes gives the writer a deep copy. */
static bool keep_operation(struct trace_writer *writer, struct written_operation *written, struct error *error)
{
    size_t bytes = VARINT_BYTES + written->bytes.count;
    if (writer->operation_bytes + bytes > LIMIT_OPERATION_BYTES)
        return fail(error, "%s: the list of operations would pass the limit of %d MiB; trace a shorter region",
                    writer->path, LIMIT_OPERATION_BYTES >> 20);
    if (written->bytes.failed || !array_reserve(&writer->operations, writer->operations.count + 1) ||
        !operation_decode(source_of(&written->bytes), &written->operation, &written->directory_offset))
        return fail_out_of_memory(error);
    struct sink content = {0};
    put_section(&content, &written->bytes);
    if (!journal(writer, RECORD_OPERATIONS, &content, error))
        return false;
    writer->operation_bytes += bytes;
    writer->features |= (operation_is_call(&written->operation) ? FEATURE_LIBRARY_CALLS : 0) |
                        (written->operation.launch.distinct ? FEATURE_BUFFERS : 0);
    writer->operations.items[writer->operations.count++] = written;
    return true;
}

static bool number_device(struct trace_writer *writer, uint32_t *device)
{
    uint32_t number = 0;
    while (number < writer->device_count && writer->given_devices[number] != *device)
        number++;
    if (number == LIMIT_DEVICES)
        return false;
    if (number == writer->device_count)
        writer->given_devices[writer->device_count++] = *device;
    *device = number;
    return true;
}

/* A part keeps the numbers that it is given, so that the parts of several processes agree. */
static bool number_devices(struct trace_writer *writer, struct operation *operation)
{
    return writer->is_part ||
           (number_device(writer, &operation->device) &&
            (!operation_is_peer_copy(operation) || (number_device(writer, &operation->source_device) &&
                                                    number_device(writer, &operation->destination_device))));
}

bool writer_add_operation(struct trace_writer *writer, const struct operation *operation, uint64_t directory_offset,
                          struct error *error)
{
    uint32_t index = trace_writer_operation_count(writer);
    const char *fault = operation_fault(operation, index, writer->codes.count);
    if (!fault && operation_is_traced(operation) && !directory_offset)
        fault = "neither blocks nor a reason for their absence";
    struct operation numbered = *operation;
    if (!fault && !number_devices(writer, &numbered))
        fault = "a GPU past the limit of 256";
    if (fault)
        return fail(error, "%s: operation %u has %s; trace a region without it", writer->path, index, fault);
    struct written_operation *written = calloc(1, sizeof *written);
    if (!written)
        return fail_out_of_memory(error);
    operation_encode(&numbered, directory_offset, &written->bytes);
    if (keep_operation(writer, written, error))
        return true;
    free_operation(written);
    return false;
}

bool trace_writer_add_operation(struct trace_writer *writer, const struct operation *operation, struct error *error)
{
    return writer_add_operation(writer, operation, 0, error);
}

bool trace_writer_add_call(struct trace_writer *writer, const struct operation *place, const char *function,
                           const struct library_call *call, struct error *error)
{
    const struct dimensions one = {1, 1, 1};
    struct operation operation = *place;
    operation.kind = OPERATION_LAUNCH;
    operation.launch = (struct launch){.name = function,
                                       .untraced_reason = LIBRARY_CALL,
                                       .grid = one,
                                       .block = one,
                                       .cluster = one,
                                       .carveout_percent = CARVEOUT_DEFAULT,
                                       .parent = NO_OPERATION,
                                       .priority = place->launch.priority,
                                       .weight = 1,
                                       .call = call};
    return writer_add_operation(writer, &operation, 0, error);
}

bool trace_writer_repeat_launch(struct trace_writer *writer, uint32_t earlier, const struct operation *operation,
                                struct error *error)
{
    const struct written_operation *original = writer->operations.items[earlier];
    struct operation repeated = *operation;
    repeated.launch = original->operation.launch;
    repeated.launch.buffers = operation->launch.buffers ? operation->launch.buffers : repeated.launch.buffers;
    return writer_add_operation(writer, &repeated, original->directory_offset, error);
}

static bool write_operations(struct trace_writer *writer, struct sink *offsets, struct error *error)
{
    struct sink batch = {0};
    struct sink one = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < writer->operations.count; i++) {
        const struct written_operation *written = writer->operations.items[i];
        one.count = 0;
        operation_encode(&written->operation, written->directory_offset, &one);
        put_section(&batch, &one);
        if (batch.count < BATCH_BYTES && i + 1 < writer->operations.count)
            continue;
        uint64_t offset = 0;
        ok = record_output_add(&writer->output, RECORD_OPERATIONS, &batch, &offset, error);
        put_varint(offsets, offset);
        batch.count = 0;
    }
    array_free(&batch);
    array_free(&one);
    return ok;
}

static bool write_catalog(struct trace_writer *writer, const char *producer, const char *incomplete_reason,
                          uint64_t *offset, struct error *error)
{
    struct sink catalog = {0};
    struct sink offsets = {0};
    put_varint(&catalog, (writer->device_count > 1 ? FEATURE_SEVERAL_DEVICES : 0) | writer->features);
    put_string(&catalog, producer);
    put_string(&catalog, writer->device);
    put_string(&catalog, incomplete_reason);
    for (size_t i = 0; i < writer->codes.count; i++)
        put_varint(&offsets, writer->codes.items[i].offset);
    put_section(&catalog, &offsets);
    offsets.count = 0;
    bool ok = write_operations(writer, &offsets, error);
    put_section(&catalog, &offsets);
    put_varint(&catalog, writer->sm_count);
    if (memcmp(&writer->memory, &(struct memory_peaks){0}, sizeof writer->memory) != 0)
        memory_peaks_encode(&writer->memory, &catalog);
    ok = ok && record_output_add(&writer->output, RECORD_CATALOG, &catalog, offset, error);
    array_free(&catalog);
    array_free(&offsets);
    return ok;
}

bool trace_writer_seal(struct trace_writer *writer, const char *producer, const char *incomplete_reason,
                       struct error *error)
{
    uint64_t offset;
    bool ok = write_catalog(writer, producer, incomplete_reason, &offset, error) &&
              record_output_seal(&writer->output, offset, error) && new_file_commit(&writer->file, error);
    trace_writer_discard(writer);
    return ok;
}
