/* Perfetto drops a slice that overlaps another on its track, even by a nanosecond of rounding. So times are rounded
 * first, and a stream or an SM gets as many tracks as it has slices at once. */
#include "cli/report/timeline.h"

#include "cli/output/json.h"
#include "cli/output/terminal.h"
#include "cli/report/caveats.h"
#include "cli/report/explain.h"
#include "cli/report/parts.h"
#include "common/names.h"
#include "common/text.h"

#include <inttypes.h>
#include <math.h>

enum slice_kind { SLICE_KERNEL, SLICE_COPY, SLICE_BLOCK };

struct slice {
    uint32_t place; /* a stream, or for a block an SM */
    uint64_t start_ns, end_ns;
    enum slice_kind kind;
    size_t index; /* among those of its kind */
};

/* What Perfetto calls a process, whose threads are its tracks. */
struct process {
    struct json *json;
    const struct prediction *prediction;
    uint64_t id, last_track;
    ARRAY(struct slice) slices;
};

static void begin_event(const struct process *process, const char *phase, const char *name, uint64_t track)
{
    json_begin_object(process->json, NULL);
    json_text(process->json, "ph", phase);
    json_text(process->json, "name", name);
    json_count(process->json, "pid", process->id);
    json_count(process->json, "tid", track);
}

static void end_event(const struct process *process)
{
    json_end_object(process->json);
    json_end_object(process->json);
}

/* Takes `name`. */
static void write_label(const struct process *process, const char *kind, uint64_t track, char *name)
{
    begin_event(process, "M", kind, track);
    json_begin_object(process->json, "args");
    json_text(process->json, "name", allocated(name));
    end_event(process);
    free(name);
}

static void write_microseconds(struct json *json, const char *key, uint64_t ns)
{
    char digits[32] = "";
    text_append(digits, sizeof digits, "%" PRIu64 ".%03" PRIu64, ns / 1000, ns % 1000);
    json_digits(json, key, digits);
}

/* Leaves its arguments open. Takes `name`. */
static void begin_slice(const struct process *process, const struct slice *slice, uint64_t track, char *name)
{
    static const char *const categories[] = {[SLICE_KERNEL] = "kernel", [SLICE_COPY] = "copy", [SLICE_BLOCK] = "block"};
    begin_event(process, "X", allocated(name), track);
    json_text(process->json, "cat", categories[slice->kind]);
    write_microseconds(process->json, "ts", slice->start_ns);
    write_microseconds(process->json, "dur", slice->end_ns - slice->start_ns);
    json_begin_object(process->json, "args");
    free(name);
}

static void write_slice(const struct process *process, const struct slice *slice, uint64_t track)
{
    const struct prediction *prediction = process->prediction;
    struct json *json = process->json;
    if (slice->kind == SLICE_KERNEL) {
        const struct kernel_result *kernel = &prediction->result.kernels.items[slice->index];
        begin_slice(process, slice, track, name_demangled(kernel->name));
        json_count(json, "operation", kernel->operation);
        json_text(json, "method", kernel->method);
        if (kernel->range)
            json_text(json, "range", kernel->range);
        if (kernel->operator_name)
            json_text(json, "torch_operator", kernel->operator_name);
        if (kernel->module)
            json_text(json, "module", kernel->module);
        if (kernel->is_call && kernel->op.text)
            json_text(json, "operator", kernel->op.text);
        if (kernel_is_explained(kernel))
            json_text(json, "why", explain_limiter(prediction->card, kernel).text);
    } else if (slice->kind == SLICE_COPY) {
        const struct copy_result *copy = &prediction->result.copies.items[slice->index];
        begin_slice(process, slice, track, strdup(copy->kind));
        json_count(json, "bytes", copy->bytes);
    } else {
        const struct block_span *span = &prediction->blocks.items[slice->index];
        begin_slice(process, slice, track,
                    shown_name(prediction->trace->operations[span->operation].launch.name, SHOWN_NAME_BYTES));
        json_count(json, "block", span->block);
    }
    end_event(process);
}

static char *track_name(const struct slice *slice, size_t lane)
{
    if (slice->kind == SLICE_BLOCK)
        return text_format("SM %03u slot %02zu", slice->place, lane);
    return text_format("stream %u%s", slice->place, lane ? ", overlapping" : "");
}

/* `slices` are those of one place, by their start. */
static void write_place(struct process *process, const struct slice *slices, size_t count)
{
    ARRAY(uint64_t) free_from_ns = {0};
    for (const struct slice *slice = slices; slice < slices + count; slice++) {
        size_t lane = 0;
        while (lane < free_from_ns.count && free_from_ns.items[lane] > slice->start_ns)
            lane++;
        uint64_t track = process->last_track + 1 + lane;
        if (lane < free_from_ns.count) {
            free_from_ns.items[lane] = slice->end_ns;
        } else {
            push_or_exit(&free_from_ns, slice->end_ns);
            write_label(process, "thread_name", track, track_name(slice, lane));
        }
        write_slice(process, slice, track);
    }
    process->last_track += free_from_ns.count;
    array_free(&free_from_ns);
}

static int compare_slices(const void *first, const void *second)
{
    const struct slice *a = first, *b = second;
    const uint64_t keys[][2] = {{a->place, b->place},
                                {a->start_ns, b->start_ns},
                                {a->end_ns, b->end_ns},
                                {a->kind, b->kind},
                                {a->index, b->index}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Writes the slices that were added, if any, as the next process. */
static void write_process(struct process *process, const char *title)
{
    struct slice *slices = process->slices.items;
    size_t count = process->slices.count;
    if (!count)
        return;
    qsort(slices, count, sizeof *slices, compare_slices);
    process->id++;
    struct value_text caveats = describe_caveats(process->prediction);
    write_label(
        process, "process_name", 0,
        text_format("%s %s%s%s", process->prediction->card->arch.name, title, *caveats.text ? ", " : "", caveats.text));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && slices[end].place == slices[first].place)
            end++;
        write_place(process, slices + first, end - first);
    }
    process->slices.count = 0;
}

static void add_slice(struct process *process, enum slice_kind kind, size_t index, uint32_t place, double start_us,
                      double end_us)
{
    push_or_exit(&process->slices, (struct slice){place, (uint64_t)llround(start_us * 1e3),
                                                  (uint64_t)llround(fmax(start_us, end_us) * 1e3), kind, index});
}

static void write_streams(struct process *process, uint32_t device)
{
    const struct result *result = &process->prediction->result;
    for (size_t i = 0; i < result->kernels.count; i++) {
        const struct kernel_result *kernel = &result->kernels.items[i];
        if (kernel->device == device)
            add_slice(process, SLICE_KERNEL, i, kernel->stream, kernel->start_us, kernel->start_us + kernel->time_us);
    }
    for (size_t i = 0; i < result->copies.count; i++) {
        const struct copy_result *copy = &result->copies.items[i];
        if (copy->device == device)
            add_slice(process, SLICE_COPY, i, copy->stream, copy->start_us, copy->start_us + copy->time_us);
    }
    char title[32] = "streams";
    if (result->device_count > 1)
        text_append(title, sizeof title, " of GPU %u", device);
    write_process(process, title);
}

static void write_gpu(struct process *process)
{
    const struct prediction *prediction = process->prediction;
    for (uint32_t device = 0; !device || device < prediction->result.device_count; device++)
        write_streams(process, device);
    for (size_t i = 0; i < prediction->blocks.count; i++) {
        const struct block_span *span = &prediction->blocks.items[i];
        add_slice(process, SLICE_BLOCK, i, span->sm, span->start_us, span->end_us);
    }
    write_process(process, prediction->blocks.count == MAX_LOGGED_BLOCKS ? "SMs (first blocks)" : "SMs");
}

void write_timeline(const struct report *report, FILE *stream)
{
    struct process process = {.json = json_begin(stream)};
    yajl_gen_config(process.json->generator, yajl_gen_beautify, 0);
    json_text(process.json, "displayTimeUnit", "ns");
    json_begin_array(process.json, "traceEvents");
    for (size_t i = 0; i < report->count; i++) {
        process.prediction = &report->predictions[i];
        if (!process.prediction->failure)
            write_gpu(&process);
    }
    json_end_array(process.json);
    json_end(process.json);
    array_free(&process.slices);
}
