/* Opens a trace: its catalog or journal, its operations, and its code on demand. */
#include "traces/operation_record.h"
#include "traces/reader_state.h"

/* The content lives as long as the trace. */
static bool read_kept(struct trace *trace, uint64_t offset, enum record_tag tag, struct source *source,
                      struct error *error)
{
    if (!array_push(&trace->contents, (struct sink){0}))
        return fail_out_of_memory(error);
    struct sink *content = &trace->contents.items[trace->contents.count - 1];
    if (!record_input_read(&trace->input, offset, tag, content, error))
        return false;
    *source = source_of(content);
    return true;
}

static bool add_operation(struct trace *trace, struct source bytes, struct error *error)
{
    uint32_t index = (uint32_t)trace->operations.count;
    if (!array_push(&trace->operations, (struct operation){0}) || !array_push(&trace->directory_offsets, 0))
        return fail_out_of_memory(error);
    struct operation *operation = &trace->operations.items[index];
    if (!operation_decode(bytes, operation, &trace->directory_offsets.items[index]))
        return fail_damaged(error, &trace->input, "a malformed operation");
    const char *fault = operation_fault(operation, index, trace->codes.count);
    return !fault ||
           fail(error, "%s is damaged (operation %u has %s); make the trace anew", trace->input.path, index, fault);
}

static bool read_operations(struct trace *trace, uint64_t offset, struct error *error)
{
    struct source batch;
    if (!read_kept(trace, offset, RECORD_OPERATIONS, &batch, error))
        return false;
    if (!source_left(&batch))
        return fail_damaged(error, &trace->input, "an empty list of operations");
    while (source_left(&batch))
        if (!add_operation(trace, get_section(&batch), error))
            return false;
    return true;
}

static bool add_code(struct trace *trace, uint64_t offset, struct error *error)
{
    if (trace->codes.count == LIMIT_OPERATIONS)
        return fail_damaged(error, &trace->input, "more kernels than the format allows");
    return array_push(&trace->codes, (struct code_entry){offset, NULL}) || fail_out_of_memory(error);
}

/* From the records' headers, before any is inflated. */
static bool check_batch_sizes(const struct trace *trace, struct source offsets, struct error *error)
{
    struct record_header header;
    for (uint64_t count = 1, bytes = 0; source_left(&offsets); count++) {
        if (!record_input_peek(&trace->input, get_varint(&offsets), &header))
            return fail_damaged(error, &trace->input, "a record is missing");
        bytes += header.content_bytes;
        if (count > LIMIT_OPERATIONS || bytes > LIMIT_OPERATION_BYTES)
            return fail_damaged(error, &trace->input, "its list of operations is past the format's limit");
    }
    return true;
}

static bool count_devices(struct trace *trace, struct error *error)
{
    uint64_t last = 0;
    FOR_EACH (operation, &trace->operations) {
        last = max_u64(last, operation->device);
        last = max_u64(last, max_u64(operation->destination_device, operation->source_device));
    }
    trace->summary.device_count = (uint32_t)last + 1;
    return last < LIMIT_DEVICES || fail_damaged(error, &trace->input, "more GPUs than the format allows");
}

static bool read_catalog(struct trace *trace, struct error *error)
{
    uint64_t offset;
    struct source catalog;
    if (!record_input_find_catalog(&trace->input, &offset, error) ||
        !read_kept(trace, offset, RECORD_CATALOG, &catalog, error))
        return false;
    if (get_varint(&catalog) & ~(uint64_t)KNOWN_FEATURES)
        return fail_too_new(error, &trace->input);
    trace->summary.producer = get_string(&catalog);
    trace->summary.device = get_string(&catalog);
    trace->summary.incomplete_reason = get_string(&catalog);
    struct source codes = get_section(&catalog);
    struct source batches = get_section(&catalog);
    trace->summary.sm_count = get_optional_u32(&catalog);
    trace->summary.memory = memory_peaks_decode(&catalog);
    if (!check_batch_sizes(trace, batches, error))
        return false;
    while (source_left(&codes))
        if (!add_code(trace, get_varint(&codes), error))
            return false;
    while (source_left(&batches))
        if (!read_operations(trace, get_varint(&batches), error))
            return false;
    if (catalog.failed || codes.failed)
        return fail_damaged(error, &trace->input, "a malformed catalog");
    return count_devices(trace, error);
}

static bool read_device(struct trace *trace, uint64_t offset, struct error *error)
{
    struct source source;
    if (!read_kept(trace, offset, RECORD_DEVICE, &source, error))
        return false;
    trace->summary.device = get_string(&source);
    trace->summary.sm_count = get_optional_u32(&source);
    return true;
}

static bool read_measured(struct trace *trace, uint64_t offset, struct error *error)
{
    struct source source;
    if (!read_kept(trace, offset, RECORD_MEASURED, &source, error))
        return false;
    uint64_t index = get_varint(&source);
    double measured_ns = get_double(&source);
    if (source.failed || index >= trace->operations.count || !is_amount(measured_ns))
        return fail_damaged(error, &trace->input, "a malformed measurement");
    trace->operations.items[index].measured_ns = measured_ns;
    return true;
}

static bool read_memory(struct trace *trace, uint64_t offset, struct error *error)
{
    struct source source;
    if (!read_kept(trace, offset, RECORD_MEMORY, &source, error))
        return false;
    trace->summary.memory = memory_peaks_decode(&source);
    return !source.failed || fail_damaged(error, &trace->input, "a malformed peak of memory");
}

/* Records are appended one at a time, so a kill can only have cut the last. */
static bool read_journal(struct trace *trace, struct error *error)
{
    static bool (*const handlers[])(struct trace *, uint64_t, struct error *) = {[RECORD_CODE] = add_code,
                                                                                 [RECORD_OPERATIONS] = read_operations,
                                                                                 [RECORD_DEVICE] = read_device,
                                                                                 [RECORD_MEASURED] = read_measured,
                                                                                 [RECORD_MEMORY] = read_memory};
    struct record_header header;
    for (uint64_t offset = FILE_HEADER_BYTES; record_input_peek(&trace->input, offset, &header);
         offset += sizeof header + header.stored_bytes)
        if (header.tag < COUNT_OF(handlers) && handlers[header.tag] && !handlers[header.tag](trace, offset, error))
            return false;
    return true;
}

static struct trace *open_with(const char *path, bool (*read_contents)(struct trace *, struct error *),
                               struct error *error)
{
    struct trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        (void)fail_out_of_memory(error);
        return NULL;
    }
    pthread_mutex_init(&trace->code_lock, NULL);
    if (!record_input_open(&trace->input, path, error) || !read_contents(trace, error)) {
        trace_close(trace);
        return NULL;
    }
    struct trace_summary *summary = &trace->summary;
    summary->format_version = trace->input.version;
    summary->producer = summary->producer ? summary->producer : "";
    summary->device = summary->device ? summary->device : "";
    summary->file_bytes = trace->input.file_bytes;
    summary->operation_count = (uint32_t)trace->operations.count;
    summary->operations = trace->operations.items;
    return trace;
}

struct trace *trace_open(const char *path, struct error *error)
{
    return open_with(path, read_catalog, error);
}

struct trace *trace_open_part(const char *path, struct error *error)
{
    return open_with(path, read_journal, error);
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    for (size_t i = 0; i < trace->codes.count; i++)
        stored_code_free(trace->codes.items[i].stored);
    for (size_t i = 0; i < trace->operations.count; i++)
        operation_free(&trace->operations.items[i]);
    for (size_t i = 0; i < trace->contents.count; i++)
        array_free(&trace->contents.items[i]);
    array_free(&trace->codes);
    array_free(&trace->operations);
    array_free(&trace->directory_offsets);
    array_free(&trace->contents);
    record_input_close(&trace->input);
    free(trace);
}

const struct trace_summary *trace_summary(const struct trace *trace)
{
    return &trace->summary;
}

static bool load_code(const struct trace *trace, struct code_entry *entry, struct error *error)
{
    struct stored_code *stored = calloc(1, sizeof *stored);
    if (!stored)
        return fail_out_of_memory(error);
    bool ok = record_input_read(&trace->input, entry->offset, RECORD_CODE, &stored->content, error) &&
              (code_decode(stored) || fail_damaged(error, &trace->input, "malformed code"));
    if (ok)
        entry->stored = stored;
    else
        stored_code_free(stored);
    return ok;
}

const struct code *trace_code(struct trace *trace, uint32_t code_id, struct error *error)
{
    if (code_id >= trace->codes.count) {
        error_set(error, "%s has no code number %u; take the number from a traced launch", trace->input.path, code_id);
        return NULL;
    }
    struct code_entry *entry = &trace->codes.items[code_id];
    pthread_mutex_lock(&trace->code_lock);
    const struct code *code = entry->stored || load_code(trace, entry, error) ? &entry->stored->code : NULL;
    pthread_mutex_unlock(&trace->code_lock);
    return code;
}

void trace_forget_code(struct trace *trace, uint32_t code_id)
{
    stored_code_free(trace->codes.items[code_id].stored);
    trace->codes.items[code_id].stored = NULL;
}
