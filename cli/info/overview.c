/* A trace's origin, totals and operations, as tables or JSON. */
#include "cli/info/calls.h"
#include "cli/info/views.h"
#include "cli/output/format.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "common/names.h"
#include "common/text.h"
#include "common/units.h"
#include "traces/survey.h"

enum { NAME_COLUMNS = 56, LISTED_DEPENDENCES_BYTES = 64, NOTES_BYTES = 512 };
static const double NS_PER_US = 1000;

static const char *const copy_kinds[] = {[COPY_HOST_TO_DEVICE] = "host to device",
                                         [COPY_DEVICE_TO_HOST] = "device to host",
                                         [COPY_DEVICE_TO_DEVICE] = "device to device",
                                         [COPY_MEMSET] = "memset"};

static const char *copy_kind_name(const struct operation *operation)
{
    return operation_is_peer_copy(operation) ? "peer to peer" : copy_kinds[operation->copy.kind];
}

/* Of the whole trace, whatever is selected. */
struct totals {
    uint64_t warp_instructions;
    uint32_t kinds[OPERATION_HOST_WAIT + 1], untraced, calls, streams;
};

static struct totals add_up(const struct trace_summary *summary)
{
    struct totals totals = {0};
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        totals.kinds[operation->kind]++;
        totals.streams = (uint32_t)max_u64(totals.streams, operation->stream + 1);
        totals.untraced += operation->launch.untraced_reason && !operation->launch.call;
        totals.calls += operation_is_call(operation);
        totals.warp_instructions += operation->launch.untraced_reason ? 0 : operation->launch.warp_instructions;
    }
    return totals;
}

/* Read before anything is printed, so that a damaged trace gives an error alone. */
static struct launch_size *read_sizes(const struct selection *selection, struct error *error)
{
    uint32_t count = trace_summary(selection->trace)->operation_count;
    struct launch_size *sizes = allocated(calloc((size_t)count + 1, sizeof *sizes));
    for (uint32_t i = 0; i < count; i++) {
        if (selection->shows[i] && !launch_size(selection->trace, i, &sizes[i], error)) {
            free(sizes);
            return NULL;
        }
    }
    return sizes;
}

static void print_heading(const char *path, const struct trace_summary *summary)
{
    struct totals totals = add_up(summary);
    struct table table = {.alignment = "ll"};
    table_cell(&table, "trace");
    table_cell(&table, "%s, format %u, made by %s", path, summary->format_version, summary->producer);
    table_cell(&table, "device");
    table_cell(&table, summary->device_count > 1 ? "%s, %u GPUs" : "%s", *summary->device ? summary->device : "unknown",
               summary->device_count);
    table_cell(&table, "program");
    table_cell(&table, "%s%s", summary->incomplete_reason ? "INCOMPLETE: " : "ran to its end",
               summary->incomplete_reason ? summary->incomplete_reason : "");
    table_cell(&table, "operations");
    table_cell(&table, "launches: %u (untraced: %u), copies: %u, host waits: %u, streams: %u",
               totals.kinds[OPERATION_LAUNCH], totals.untraced, totals.kinds[OPERATION_COPY],
               totals.kinds[OPERATION_HOST_WAIT], totals.streams);
    if (totals.calls) {
        table_cell(&table, "library calls");
        table_cell(&table, "%u of the launches", totals.calls);
    }
    add_memory_peaks_row(&table, &summary->memory);
    table_cell(&table, "warp instructions");
    table_cell(&table, "%s", format_count((double)totals.warp_instructions).text);
    table_cell(&table, "size");
    table_cell(&table, totals.warp_instructions ? "%s, %.3g bytes per warp instruction" : "%s",
               format_bytes((double)summary->file_bytes).text,
               (double)summary->file_bytes / (double)max_u64(totals.warp_instructions, 1));
    table_print(&table, stdout);
}

static void add_context_cells(struct table *table, const struct operation *operation)
{
    table_cell(table, "%s", operation->measured_ns > 0 ? format_time(operation->measured_ns / NS_PER_US).text : "-");
    table_cell(table, "%u", operation->stream);
    char notes[NOTES_BYTES] = "";
    for (uint32_t i = 0; i < operation->dependence_count; i++)
        text_append(notes, LISTED_DEPENDENCES_BYTES, i ? ",%u" : "; after %u", operation->dependences[i]);
    if (operation->device)
        text_append(notes, sizeof notes, "; on GPU %u", operation->device);
    if (operation_is_peer_copy(operation))
        text_append(notes, sizeof notes, "; GPU %u to %u", operation->source_device, operation->destination_device);
    if (operation->graph_launch)
        text_append(notes, sizeof notes, "; graph launch %u", operation->graph_launch);
    const struct launch *launch = &operation->launch;
    if (dimensions_volume(launch->cluster) > 1)
        text_append(notes, sizeof notes, "; cluster %ux%ux%u", launch->cluster.x, launch->cluster.y, launch->cluster.z);
    if (launch->flags & LAUNCH_COOPERATIVE)
        text_append(notes, sizeof notes, "; cooperative");
    if (launch->flags & LAUNCH_PROGRAMMATIC)
        text_append(notes, sizeof notes, "; programmatic");
    if (operation->kind == OPERATION_LAUNCH && launch->parent != NO_OPERATION)
        text_append(notes, sizeof notes, "; child of %u", launch->parent);
    if (launch->weight > 1)
        text_append(notes, sizeof notes, "; stands for %g", launch->weight);
    if (launch->whole_grid.x && launch->weight > 1)
        text_append(notes, sizeof notes, "; of the grid %s", format_dimensions(launch->whole_grid).text);
    if (operation->operator_name)
        text_append(notes, sizeof notes, "; %s", operation->operator_name);
    if (operation->module)
        text_append(notes, sizeof notes, "; in %s", operation->module);
    if (operation->range)
        table_cell(table, "range %s%s", operation->range, notes);
    else
        table_cell(table, "%s", *notes ? notes + 2 : "");
}

static void add_launch_row(struct table *table, const struct operation *operation, const struct launch_size *size)
{
    const struct launch *launch = &operation->launch;
    char *name = shown_name(launch->name, NAME_COLUMNS);
    table_cell(table, "%s", name);
    free(name);
    table_cell(table, "%s", format_dimensions(launch->grid).text);
    table_cell(table, "%s", format_dimensions(launch->block).text);
    table_cell(table, "%u", launch->registers_per_thread);
    table_cell(table, "%s", format_bytes(launch->shared_bytes).text);
    table_cell(table, "%s",
               launch->untraced_reason ? "untraced" : format_count((double)launch->warp_instructions).text);
    table_cell(table, "%s", launch->untraced_reason ? "-" : format_bytes((double)size->block_bytes).text);
    add_context_cells(table, operation);
}

static void add_call_row(struct table *table, const struct operation *operation)
{
    table_cell(table, "%.*s", NAME_COLUMNS, operation->launch.name);
    add_call_cell(table, operation->launch.call);
    add_context_cells(table, operation);
}

static void add_other_row(struct table *table, const struct operation *operation)
{
    const struct copy *copy = &operation->copy;
    bool is_copy = operation->kind == OPERATION_COPY;
    table_cell(table, "%s%s", is_copy ? copy_kind_name(operation) : "host waits",
               copy->host_is_pinned ? ", pinned" : "");
    table_cell(table, "%s", is_copy ? format_bytes((double)copy->bytes).text : "");
    add_context_cells(table, operation);
}

static void start_row(struct table *table, const char *headings, uint32_t index)
{
    if (!table->cells.count)
        table_cells(table, headings);
    table_cell(table, "%u", index);
}

bool print_overview_table(const struct selection *selection, struct error *error)
{
    struct launch_size *sizes = read_sizes(selection, error);
    if (!sizes)
        return false;
    const struct trace_summary *summary = trace_summary(selection->trace);
    print_heading(selection->path, summary);
    struct table launches = {.alignment = "rlrrrrrrrrl"}, others = {.alignment = "rlrrrl"};
    struct table untraced = {.alignment = "rl"}, calls = {.alignment = "rllrrl"};
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        if (selection->shows[i] && operation_is_call(operation)) {
            start_row(&calls, "#|library call|computes|measured|stream|", i);
            add_call_row(&calls, operation);
            continue;
        }
        if (selection->shows[i] && operation->kind == OPERATION_LAUNCH) {
            start_row(&launches, "#|kernel|grid|block|registers|shared|warp instructions|stored|measured|stream|", i);
            add_launch_row(&launches, operation, &sizes[i]);
        } else if (selection->shows[i]) {
            start_row(&others, "#|copy or wait|size|measured|stream|", i);
            add_other_row(&others, operation);
        }
        if (selection->shows[i] && operation->launch.untraced_reason) {
            start_row(&untraced, "#|untraced because", i);
            table_cell(&untraced, "%s", operation->launch.untraced_reason);
        }
    }
    struct table *tables[] = {&launches, &calls, &untraced, &others};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i]->cells.count) {
            putchar('\n');
            table_print(tables[i], stdout);
        }
    }
    free(sizes);
    return true;
}

static void json_optional(struct json *json, const char *key, bool is_known, double number)
{
    if (is_known)
        json_number(json, key, number);
    else
        json_text(json, key, NULL);
}

static void json_launch(struct json *json, const struct launch *launch, const struct launch_size *size)
{
    char *name = allocated(name_demangled(launch->name));
    json_text(json, "name", name);
    free(name);
    json_text(json, "mangled_name", launch->name);
    json_text(json, "untraced_reason", launch->call ? NULL : launch->untraced_reason);
    if (launch->call)
        json_call(json, launch->call);
    json_dimensions(json, "grid", launch->grid);
    if (launch->whole_grid.x)
        json_dimensions(json, "whole_grid", launch->whole_grid);
    json_dimensions(json, "block", launch->block);
    json_dimensions(json, "cluster", launch->cluster);
    json_count(json, "registers_per_thread", launch->registers_per_thread);
    json_count(json, "shared_bytes", launch->shared_bytes);
    json_count(json, "local_bytes_per_thread", launch->local_bytes_per_thread);
    json_optional(json, "barriers", launch->barrier_count, launch->barrier_count);
    json_optional(json, "carveout_percent", launch->carveout_percent != CARVEOUT_DEFAULT, launch->carveout_percent);
    json_count(json, "priority", launch->priority);
    json_flag(json, "cooperative", launch->flags & LAUNCH_COOPERATIVE);
    json_flag(json, "programmatic", launch->flags & LAUNCH_PROGRAMMATIC);
    json_optional(json, "parent", launch->parent != NO_OPERATION, launch->parent);
    json_number(json, "weight", launch->weight);
    json_count(json, "tensor_maps", launch->tensor_map_count);
    json_count(json, "warp_instructions", launch->warp_instructions);
    json_count(json, "stored_code_bytes", size->code_bytes);
    json_count(json, "stored_block_bytes", size->block_bytes);
}

static void json_operation(struct json *json, uint32_t index, const struct operation *operation,
                           const struct launch_size *size)
{
    json_begin_object(json, NULL);
    json_count(json, "index", index);
    if (operation->kind == OPERATION_LAUNCH)
        json_launch(json, &operation->launch, size);
    if (operation->kind == OPERATION_COPY) {
        json_text(json, "kind", copy_kind_name(operation));
        json_count(json, "bytes", operation->copy.bytes);
        json_count(json, "destination", operation->copy.destination);
        json_count(json, "source", operation->copy.source);
        json_flag(json, "pinned", operation->copy.host_is_pinned);
        bool is_peer = operation_is_peer_copy(operation);
        json_optional(json, "destination_device", is_peer, operation->destination_device);
        json_optional(json, "source_device", is_peer, operation->source_device);
    }
    json_count(json, "device", operation->device);
    json_count(json, "thread", operation->thread);
    json_count(json, "stream", operation->stream);
    json_begin_array(json, "after");
    for (uint32_t i = 0; i < operation->dependence_count; i++)
        json_count(json, NULL, operation->dependences[i]);
    json_end_array(json);
    json_optional(json, "graph_launch", operation->graph_launch, operation->graph_launch);
    json_text(json, "range", operation->range);
    if (operation->kind == OPERATION_LAUNCH) {
        json_text(json, "torch_operator", operation->operator_name);
        json_text(json, "module", operation->module);
    }
    json_optional(json, "measured_us", operation->measured_ns > 0, operation->measured_ns / NS_PER_US);
    json_end_object(json);
}

static void json_heading(struct json *json, const struct trace_summary *summary)
{
    struct totals totals = add_up(summary);
    json_count(json, "schema", 1);
    json_count(json, "format_version", summary->format_version);
    json_text(json, "producer", summary->producer);
    json_text(json, "device", summary->device);
    json_optional(json, "sm_count", summary->sm_count, summary->sm_count);
    json_count(json, "devices", summary->device_count);
    json_flag(json, "complete", !summary->incomplete_reason);
    json_text(json, "incomplete_reason", summary->incomplete_reason);
    json_count(json, "file_bytes", summary->file_bytes);
    json_count(json, "warp_instructions", totals.warp_instructions);
    json_optional(json, "bytes_per_warp_instruction", totals.warp_instructions,
                  (double)summary->file_bytes / (double)max_u64(totals.warp_instructions, 1));
    json_count(json, "untraced_kernels", totals.untraced);
    json_count(json, "library_calls", totals.calls);
    json_memory_peaks(json, &summary->memory);
    json_count(json, "streams", totals.streams);
}

bool print_overview_json(const struct selection *selection, struct error *error)
{
    static const char *const lists[] = {
        [OPERATION_LAUNCH] = "kernels", [OPERATION_COPY] = "copies", [OPERATION_HOST_WAIT] = "host_waits"};
    struct launch_size *sizes = read_sizes(selection, error);
    if (!sizes)
        return false;
    const struct trace_summary *summary = trace_summary(selection->trace);
    struct json *json = json_begin(stdout);
    json_heading(json, summary);
    for (size_t kind = 0; kind < COUNT_OF(lists); kind++) {
        json_begin_array(json, lists[kind]);
        for (uint32_t i = 0; i < summary->operation_count; i++)
            if (selection->shows[i] && summary->operations[i].kind == kind)
                json_operation(json, i, &summary->operations[i], &sizes[i]);
        json_end_array(json);
    }
    json_end(json);
    free(sizes);
    return true;
}
