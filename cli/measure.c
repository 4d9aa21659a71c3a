/* `warpclock measure`: lists how long each kernel of an untouched program takes on the GPU at hand. */
#include "cli/command.h"
#include "cli/output/csv.h"
#include "cli/output/json.h"
#include "cli/output/table.h"
#include "cli/output/terminal.h"
#include "cli/region.h"
#include "common/names.h"
#include "common/units.h"
#include "frontend/capture/timings.h"

#include <stdio.h>
#include <unistd.h>

enum { NAME_COLUMNS = 60 };

static const char *const copy_names[] = {[COPY_HOST_TO_DEVICE] = "host to device",
                                         [COPY_DEVICE_TO_HOST] = "device to host",
                                         [COPY_DEVICE_TO_DEVICE] = "device to device",
                                         [COPY_MEMSET] = "memset"};

static void print_table(const struct timings *timings)
{
    struct table table = {.alignment = "lllrrr"};
    table_cells(&table, "kernel|grid|block|stream|start (ns)|duration (ns)");
    for (size_t i = 0; i < timings->list.count; i++) {
        const struct timing_record *record = &timings->list.items[i].record;
        if (record->kind != TIMING_KERNEL)
            continue;
        char *name = allocated(name_shortened(timings->list.items[i].name, NAME_COLUMNS));
        table_cell(&table, "%s", name);
        free(name);
        table_cell(&table, "%u x %u x %u", record->grid.x, record->grid.y, record->grid.z);
        table_cell(&table, "%u x %u x %u", record->block.x, record->block.y, record->block.z);
        table_cell(&table, "%u", record->stream);
        table_cell(&table, "%s", format_count((double)record->start_ns).text);
        table_cell(&table, "%s", format_count((double)record->duration_ns).text);
    }
    table_print(&table, stdout);
}

static void print_csv(const struct timings *timings)
{
    struct csv_row row = {.stream = stdout};
    csv_headings(&row, "name,grid_x,grid_y,grid_z,block_x,block_y,block_z,stream,start_ns,duration_ns,region");
    csv_end_row(&row);
    for (size_t i = 0; i < timings->list.count; i++) {
        const struct timing_record *record = &timings->list.items[i].record;
        const uint64_t numbers[] = {record->grid.x,  record->grid.y,   record->grid.z,
                                    record->block.x, record->block.y,  record->block.z,
                                    record->stream,  record->start_ns, record->duration_ns};
        if (record->kind != TIMING_KERNEL)
            continue;
        csv_text(&row, timings->list.items[i].name);
        for (size_t column = 0; column < COUNT_OF(numbers); column++)
            csv_number(&row, (double)numbers[column]);
        csv_number(&row, timings->list.items[i].region);
        csv_end_row(&row);
    }
}

static void json_timings(struct json *json, const char *key, const struct timings *timings, enum timing_kind kind)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < timings->list.count; i++) {
        const struct timing_record *record = &timings->list.items[i].record;
        if (record->kind != kind)
            continue;
        json_begin_object(json, NULL);
        if (kind == TIMING_KERNEL) {
            json_text(json, "name", timings->list.items[i].name);
            json_dimensions(json, "grid", record->grid);
            json_dimensions(json, "block", record->block);
        } else {
            json_text(json, "kind", copy_names[record->copy_kind % COUNT_OF(copy_names)]);
            json_count(json, "bytes", record->bytes);
        }
        json_count(json, "stream", record->stream);
        json_count(json, "start_ns", record->start_ns);
        json_count(json, "duration_ns", record->duration_ns);
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_json(const struct timings *timings)
{
    struct json *json = json_begin(stdout);
    json_count(json, "schema", 1);
    json_timings(json, "kernels", timings, TIMING_KERNEL);
    json_timings(json, "copies", timings, TIMING_COPY);
    json_end(json);
}

static bool report(const struct session *session, const struct session_options *options, enum output_format format,
                   struct error *error)
{
    static void (*const printers[])(const struct timings *) = {
        [FORMAT_TABLE] = print_table, [FORMAT_JSON] = print_json, [FORMAT_CSV] = print_csv};
    struct timings timings;
    if (!timings_read(&timings, session, options, error))
        return false;
    bool has_kernels = timings.kernel_count > 0;
    if (has_kernels)
        printers[format](&timings);
    timings_free(&timings);
    if (!has_kernels)
        return session_explain_silence(session, options, error);
    return !session->failure.message[0] || fail(error, "the list may be incomplete: %s", session->failure.message);
}

static enum status run(const struct arguments *arguments, struct error *error)
{
    struct session_options options;
    struct session session;
    enum output_format format = FORMAT_TABLE;
    if (!region_options(arguments, &options, error) || !option_format(arguments, &format, error))
        return STATUS_WRONG_USAGE;
    char prefix[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(prefix, sizeof prefix, "%s/warpclock", temporary && temporary[0] ? temporary : P_tmpdir);
    if (!session_run(&session, &options, SESSION_TIME, prefix, STDERR_FILENO, error))
        return STATUS_FAILED;
    bool is_done = report(&session, &options, format, error);
    session_close(&session);
    return status_of(is_done);
}

static const struct option_row options[] = {
    REGION_OPTIONS, {.name = "json", .help = "print JSON, with copies"}, {.name = "csv", .help = "print CSV"}, {0}};

const struct command measure_command = {
    .name = "measure",
    .summary = "time a program's kernels on a real GPU",
    .usage = "[OPTIONS] -- PROGRAM [ARGS]",
    .description =
        "Runs the program untouched and lists each launch with its duration on the GPU, as CUPTI's activity\n"
        "records give it. The program's own output goes to stderr.\n",
    .syntax = {options, .takes_program = true},
    .run = run,
};
