#include "traces/copy.h"

#include "traces/barriers.h"
#include "traces/operation_record.h"
#include "traces/reader_state.h"
#include "traces/writer_state.h"

#include <string.h>
#include <sys/stat.h>

typedef ARRAY(uint32_t) index_set;

struct copied_stream {
    uint32_t number;     /* in the copy, plus 1; 0 until something on it is kept */
    uint32_t last_index; /* of its last operation in the source, plus 1 */
};

struct copied_operation {
    bool is_kept;
    index_set stand_ins; /* its own index in the copy; or, if left out, the kept operations that it waited for */
};

enum { KNOWN_DIRECTORIES = 1024 };

/* Many launches may share their blocks, which need copying only once. */
struct copied_directory {
    uint64_t source_offset, offset;
};

struct copier {
    struct trace_writer *writer;
    struct trace *source;
    struct copy_options options;
    uint32_t *code_ids; /* in the copy, plus 1 */
    struct copied_stream *streams;
    struct copied_operation *operations;
    struct copied_directory directories[KNOWN_DIRECTORIES]; /* by a hash of the source's offset */
    uint32_t stream_count, graph_launch_count;
};

static const char *short_path(const char *path, const char *root)
{
    size_t length = strlen(root);
    while (length > 0 && root[length - 1] == '/')
        length--;
    if (!strncmp(path, root, length) && path[length] == '/')
        return path + length + 1;
    return *path == '/' ? strrchr(path, '/') + 1 : path;
}

static bool add_code(struct copier *copier, struct code code, uint32_t *code_id, struct error *error)
{
    const struct copy_options *options = &copier->options;
    const char **files = calloc((size_t)code.file_count + 1, sizeof *files);
    struct source_hash *hashes = calloc((size_t)code.file_count + 1, sizeof *hashes);
    bool ok = (files && hashes) || fail_out_of_memory(error);
    for (uint32_t i = 0; ok && i < code.file_count; i++) {
        files[i] = options->source_root ? short_path(code.files[i], options->source_root) : code.files[i];
        if (options->hashes_sources)
            hashes[i] = traced_source_hash(code.files[i], options->compiled);
    }
    code.files = files;
    if (options->hashes_sources)
        code.file_hashes = hashes;
    ok = ok && writer_add_code(copier->writer, &code, !options->drops_listing, code_id, error);
    free(files);
    free(hashes);
    return ok;
}

static bool copy_code(struct copier *copier, uint32_t *code_id, struct error *error)
{
    uint32_t *copied = &copier->code_ids[*code_id];
    if (!*copied) {
        bool was_loaded = copier->source->codes.items[*code_id].stored;
        const struct code *code = trace_code(copier->source, *code_id, error);
        if (!code || !add_code(copier, *code, copied, error))
            return false;
        if (!was_loaded)
            trace_forget_code(copier->source, *code_id);
        ++*copied;
    }
    *code_id = *copied - 1;
    return true;
}

static bool copy_blocks(struct copier *copier, const struct launch *launch, uint64_t *offset, struct error *error)
{
    struct copied_directory *known = &copier->directories[mix_bits(*offset) % KNOWN_DIRECTORIES];
    if (known->offset && known->source_offset == *offset) {
        *offset = known->offset;
        return true;
    }
    known->source_offset = *offset;
    const struct record_input *input = &copier->source->input;
    struct record_output *output = &copier->writer->output;
    struct directory directory = {0};
    bool ok = directory_read(&directory, input, *offset, launch, error) &&
              record_output_copy(output, input, RECORD_PATTERNS, &directory.patterns_offset, error);
    for (size_t i = 0; ok && i < directory.page_offsets.count; i++)
        ok = record_output_copy(output, input, RECORD_PAGE, &directory.page_offsets.items[i], error);
    for (size_t i = 0; ok && i < directory.chunks.count; i++)
        ok = record_output_copy(output, input, RECORD_CHUNK, &directory.chunks.items[i].offset, error);
    ok = ok && directory_write(&directory, output, offset, error);
    known->offset = *offset;
    directory_free(&directory);
    return ok;
}

/* Of two operations on one stream only the later one matters, which keeps inherited sets small. */
static bool inherit(const struct copier *copier, index_set *set, uint32_t index)
{
    const struct operation *added = trace_writer_operation(copier->writer, index);
    for (size_t i = 0; i < set->count; i++) {
        if (trace_writer_operation(copier->writer, set->items[i])->stream == added->stream) {
            set->items[i] = (uint32_t)max_u64(set->items[i], index);
            return true;
        }
    }
    return array_push(set, index);
}

static bool wait_for(const struct copier *copier, index_set *set, const struct copied_operation *awaited, bool as_is)
{
    for (size_t i = 0; i < awaited->stand_ins.count; i++)
        if (!(as_is ? array_push(set, awaited->stand_ins.items[i]) : inherit(copier, set, awaited->stand_ins.items[i])))
            return false;
    return true;
}

static bool gather_dependences(const struct copier *copier, const struct operation *operation, bool is_kept,
                               index_set *set)
{
    for (uint32_t i = 0; i < operation->dependence_count; i++) {
        const struct copied_operation *awaited = &copier->operations[operation->dependences[i]];
        if (!wait_for(copier, set, awaited, is_kept && awaited->is_kept))
            return false;
    }
    const struct copied_stream *stream = &copier->streams[operation->stream];
    const struct copied_operation *previous = stream->last_index ? &copier->operations[stream->last_index - 1] : NULL;
    if (!previous || (is_kept && previous->is_kept))
        return true;
    for (size_t i = 0; i < previous->stand_ins.count; i++) {
        uint32_t index = previous->stand_ins.items[i];
        bool is_implied = is_kept && trace_writer_operation(copier->writer, index)->stream + 1 == stream->number;
        if (!is_implied && !inherit(copier, set, index))
            return false;
    }
    return true;
}

static bool add_renumbered(struct copier *copier, uint32_t index, const index_set *dependences, struct error *error)
{
    struct operation operation = copier->source->operations.items[index];
    struct copied_stream *stream = &copier->streams[operation.stream];
    if (!stream->number)
        stream->number = ++copier->stream_count;
    operation.stream = stream->number - 1;
    operation.dependences = dependences->items;
    operation.dependence_count = (uint32_t)dependences->count;
    if (operation.graph_launch)
        operation.graph_launch += copier->graph_launch_count;
    struct launch *launch = &operation.launch;
    if (operation.kind == OPERATION_LAUNCH && launch->parent != NO_OPERATION) {
        const struct copied_operation *parent = &copier->operations[launch->parent];
        launch->parent = parent->is_kept ? parent->stand_ins.items[0] : NO_OPERATION;
    }
    /* An older trace's count of barriers comes from the listing, so it is stored before that is dropped. */
    if (operation_is_traced(&operation) && copier->options.drops_listing &&
        !trace_barrier_count(copier->source, index, &launch->barrier_count, error))
        return false;
    uint64_t offset = operation_is_traced(&operation) ? copier->source->directory_offsets.items[index] : 0;
    if (operation_is_traced(&operation) &&
        !(copy_code(copier, &launch->code_id, error) && copy_blocks(copier, launch, &offset, error)))
        return false;
    return writer_add_operation(copier->writer, &operation, offset, error);
}

static bool copy_operation(struct copier *copier, uint32_t index, struct error *error)
{
    const struct operation *operation = &copier->source->operations.items[index];
    struct copied_operation *copied = &copier->operations[index];
    copied->is_kept = !copier->options.keeps || copier->options.keeps[index];
    if (!gather_dependences(copier, operation, copied->is_kept, &copied->stand_ins))
        return fail_out_of_memory(error);
    copier->streams[operation->stream].last_index = index + 1;
    if (!copied->is_kept)
        return true;
    uint32_t new_index = trace_writer_operation_count(copier->writer);
    if (!add_renumbered(copier, index, &copied->stand_ins, error))
        return false;
    copied->stand_ins.count = 0;
    return array_push(&copied->stand_ins, new_index) || fail_out_of_memory(error);
}

static bool copy_operations(struct copier *copier, struct error *error)
{
    struct trace_writer *writer = copier->writer;
    for (uint32_t i = 0; i < trace_writer_operation_count(writer); i++) {
        const struct operation *operation = trace_writer_operation(writer, i);
        copier->stream_count = (uint32_t)max_u64(copier->stream_count, operation->stream + 1);
        copier->graph_launch_count = (uint32_t)max_u64(copier->graph_launch_count, operation->graph_launch);
    }
    const struct trace_summary *summary = trace_summary(copier->source);
    if (!writer->device && *summary->device && !trace_writer_set_device(writer, summary->device, error))
        return false;
    if (!writer->sm_count && !trace_writer_set_sm_count(writer, summary->sm_count, error))
        return false;
    if (!trace_writer_raise_memory(writer, summary->memory, error) ||
        !trace_writer_raise_memory(writer, copier->options.memory, error))
        return false;
    for (uint32_t i = 0; i < summary->operation_count; i++)
        if (!copy_operation(copier, i, error))
            return false;
    return true;
}

bool trace_writer_append_trace(struct trace_writer *writer, struct trace *source, struct copy_options options,
                               struct error *error)
{
    struct copier copier = {.writer = writer,
                            .source = source,
                            .options = options,
                            .code_ids = calloc(source->codes.count + 1, sizeof *copier.code_ids),
                            .streams = calloc(LIMIT_STREAMS, sizeof *copier.streams),
                            .operations = calloc(source->operations.count + 1, sizeof *copier.operations)};
    bool ok = ((copier.code_ids && copier.streams && copier.operations) || fail_out_of_memory(error)) &&
              copy_operations(&copier, error);
    for (size_t i = 0; copier.operations && i < source->operations.count; i++)
        array_free(&copier.operations[i].stand_ins);
    free(copier.code_ids);
    free(copier.streams);
    free(copier.operations);
    return ok;
}

bool trace_writer_append_part(struct trace_writer *writer, const char *part_path, struct error *error)
{
    struct stat status;
    if (stat(part_path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size < FILE_HEADER_BYTES)
        return true; /* its process died before writing anything */
    struct trace *part = trace_open_part(part_path, error);
    bool ok = part && trace_writer_append_trace(writer, part, (struct copy_options){.hashes_sources = true}, error);
    trace_close(part);
    return ok;
}

bool trace_write_copy(struct trace *source, const char *path, struct copy_options options, const char *producer,
                      const char *incomplete_reason, struct error *error)
{
    struct trace_writer *writer = trace_writer_create(path, error);
    if (writer && trace_writer_append_trace(writer, source, options, error))
        return trace_writer_seal(writer, producer, incomplete_reason, error);
    trace_writer_discard(writer);
    return false;
}
