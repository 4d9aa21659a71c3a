#include "cli/report/timeline.h"

#include "cli/output/json.h"
#include "cli/output/terminal.h"
#include "cli/report/explain.h"
#include "cli/report/parts.h"
#include "common/names.h"
#include "common/text.h"

/* Slices on one track must not overlap, so an SM has a track for each block that it holds at once. */
enum { TRACKS_PER_SM = MAX_WARPS_PER_SM };

struct track {
    uint64_t process, thread;
};

static void begin_event(yajl_gen json, const char *phase, const char *name, struct track track)
{
    json_begin_object(json, NULL);
    json_text(json, "ph", phase);
    json_text(json, "name", name);
    json_count(json, "pid", track.process);
    json_count(json, "tid", track.thread);
}

static void end_event(yajl_gen json)
{
    json_end_object(json);
    json_end_object(json);
}

/* Takes `name`. */
static void write_label(yajl_gen json, const char *kind, struct track track, char *name)
{
    begin_event(json, "M", kind, track);
    json_begin_object(json, "args");
    json_text(json, "name", allocated(name));
    end_event(json);
    free(name);
}

/* Leaves its arguments open. */
static void begin_slice(yajl_gen json, const char *category, const char *name, struct track track, double start_us,
                        double time_us)
{
    begin_event(json, "X", name, track);
    json_text(json, "cat", category);
    json_number(json, "ts", start_us);
    json_number(json, "dur", time_us);
    json_begin_object(json, "args");
}

static void write_kernel(yajl_gen json, const struct kernel_result *kernel, uint64_t process)
{
    char *name = allocated(name_demangled(kernel->name));
    begin_slice(json, "kernel", name, (struct track){process, kernel->stream + 1}, kernel->start_us, kernel->time_us);
    json_count(json, "operation", kernel->operation);
    json_text(json, "method", kernel->method);
    if (kernel->range)
        json_text(json, "range", kernel->range);
    if (!kernel_is_untraced(kernel))
        json_text(json, "why", explain_limiter(kernel).text);
    end_event(json);
    free(name);
}

static void write_streams(yajl_gen json, const struct prediction *prediction, uint64_t process)
{
    const struct result *result = &prediction->result;
    uint64_t stream_count = 0;
    write_label(json, "process_name", (struct track){process, 0},
                text_format("%s streams", prediction->card->arch.name));
    for (size_t i = 0; i < result->kernels.count; i++) {
        write_kernel(json, &result->kernels.items[i], process);
        stream_count = max_u64(stream_count, result->kernels.items[i].stream + 1);
    }
    for (size_t i = 0; i < result->copies.count; i++) {
        const struct copy_result *copy = &result->copies.items[i];
        begin_slice(json, "copy", copy->kind, (struct track){process, copy->stream + 1}, copy->start_us, copy->time_us);
        json_count(json, "bytes", copy->bytes);
        end_event(json);
        stream_count = max_u64(stream_count, copy->stream + 1);
    }
    for (unsigned stream = 0; stream < stream_count; stream++)
        write_label(json, "thread_name", (struct track){process, stream + 1}, text_format("stream %u", stream));
}

static int compare_spans(const void *first, const void *second)
{
    const struct block_span *a = first, *b = second;
    if (a->sm != b->sm)
        return a->sm < b->sm ? -1 : 1;
    if (a->start_us != b->start_us)
        return a->start_us < b->start_us ? -1 : 1;
    return (a->block > b->block) - (a->block < b->block);
}

/* `spans` are those of one SM, by their start. */
static void write_sm(yajl_gen json, const struct prediction *prediction, const struct block_span *spans, size_t count,
                     uint64_t process)
{
    double free_from_us[TRACKS_PER_SM] = {0};
    unsigned track_count = 0;
    for (const struct block_span *span = spans; span < spans + count; span++) {
        unsigned slot = 0;
        while (slot + 1 < TRACKS_PER_SM && free_from_us[slot] > span->start_us)
            slot++;
        free_from_us[slot] = span->end_us;
        struct track track = {process, 1 + span->sm * TRACKS_PER_SM + slot};
        if (slot == track_count)
            write_label(json, "thread_name", track, text_format("SM %03u slot %02u", span->sm, track_count++));
        char *name =
            allocated(name_shortened(prediction->trace->operations[span->operation].launch.name, SHOWN_NAME_BYTES));
        begin_slice(json, "block", name, track, span->start_us, span->end_us - span->start_us);
        json_count(json, "block", span->block);
        end_event(json);
        free(name);
    }
}

static void write_blocks(yajl_gen json, const struct prediction *prediction, uint64_t process)
{
    size_t count = prediction->blocks.count;
    if (!count)
        return;
    struct block_span *spans = prediction->blocks.items;
    qsort(spans, count, sizeof *spans, compare_spans);
    write_label(
        json, "process_name", (struct track){process, 0},
        text_format("%s SMs%s", prediction->card->arch.name, count == MAX_LOGGED_BLOCKS ? " (first blocks)" : ""));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && spans[end].sm == spans[first].sm)
            end++;
        write_sm(json, prediction, spans + first, end - first, process);
    }
}

void write_timeline(const struct report *report, FILE *stream)
{
    yajl_gen json = json_begin(stream);
    yajl_gen_config(json, yajl_gen_beautify, 0);
    json_text(json, "displayTimeUnit", "ns");
    json_begin_array(json, "traceEvents");
    for (size_t i = 0; i < report->count; i++) {
        if (report->predictions[i].failure)
            continue;
        write_streams(json, &report->predictions[i], 2 * i + 1);
        write_blocks(json, &report->predictions[i], 2 * i + 2);
    }
    json_end_array(json);
    json_end(json);
}
