/* Streams a profile's JSON, and keeps of each event only what a prediction needs. */
#include "frontend/profile/events.h"

#include "common/intern.h"
#include "common/numbers.h"
#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

enum { NAME_BYTES = 1024, MAX_FILE_GIB = 4, MAX_DEPTH = 64 };

/* YAJL keeps a token that is not yet whole, and scans it again with each buffer. */
enum { MAX_MIB_WITHOUT_KEY = 2 };

/* Real profiles shrink 10 to 30 times. A file that inflates far more is refused early, and not at MAX_FILE_GIB. */
enum { MAX_INFLATION = 200, FREELY_INFLATED_BYTES = 16 * MIB };

/* Depths count from the array of events. */
enum { DEPTH_EVENTS = 1, DEPTH_EVENT, DEPTH_ARGS };

enum { DEVICE_DEPTH = 3 }; /* from the top */

enum key {
    KEY_OTHER,
    KEY_EVENTS,
    KEY_DEVICES,
    KEY_STACKS,
    KEY_CATEGORY,
    KEY_NAME,
    KEY_COLLECTIVE,
    KEY_PROCESS,
    KEY_THREAD,
    KEY_GRID,
    KEY_START, /* the keys from here on each have one number */
    KEY_DURATION,
    KEY_EXTERNAL_ID,
    KEY_CORRELATION,
    KEY_SEQUENCE,
    KEY_DEVICE,
    KEY_BYTES,
    KEY_SHARED_BYTES,
    KEY_ALLOCATED,
    KEY_DEVICE_TYPE,
    KEY_ID,
    KEY_MAJOR,
    KEY_MINOR,
    KEY_SMS,
    KEY_MEMORY,
    KEY_COUNT
};

static const struct {
    const char *name;
    enum key key;
} key_names[] = {{"cat", KEY_CATEGORY},
                 {"name", KEY_NAME},
                 {"pid", KEY_PROCESS},
                 {"tid", KEY_THREAD},
                 {"ts", KEY_START},
                 {"dur", KEY_DURATION},
                 {"External id", KEY_EXTERNAL_ID},
                 {"external id", KEY_EXTERNAL_ID},
                 {"correlation", KEY_CORRELATION},
                 {"Sequence number", KEY_SEQUENCE},
                 {"device", KEY_DEVICE},
                 {"grid", KEY_GRID},
                 {"bytes", KEY_BYTES},
                 {"shared memory", KEY_SHARED_BYTES},
                 {"Collective name", KEY_COLLECTIVE},
                 {"Total Allocated", KEY_ALLOCATED},
                 {"Device Type", KEY_DEVICE_TYPE},
                 {"traceEvents", KEY_EVENTS},
                 {"with_stack", KEY_STACKS},
                 {"Call stack", KEY_STACKS},
                 {"deviceProperties", KEY_DEVICES},
                 {"computeProperties", KEY_DEVICES},
                 {"id", KEY_ID},
                 {"computeMajor", KEY_MAJOR},
                 {"computeMinor", KEY_MINOR},
                 {"numSms", KEY_SMS},
                 {"totalGlobalMem", KEY_MEMORY}};

/* The event or device being read. Numbers that it lacks are -1. */
struct record {
    char name[NAME_BYTES], category[NAME_BYTES];
    double numbers[KEY_COUNT];
    uint32_t process, thread; /* hashes, since either may be a name */
    bool is_collective;
};

struct reading {
    struct event_list *list;
    bool is_out_of_memory, has_stacks;
    int depth, events_depth; /* the second is 0 outside the array of events */
    enum key section, key;
    size_t bytes_without_key;
    struct record record;
};

static bool equals(const unsigned char *text, size_t bytes, const char *word)
{
    return strlen(word) == bytes && !memcmp(text, word, bytes);
}

static void copy_text(char *target, size_t target_bytes, const unsigned char *text, size_t bytes)
{
    bytes = min_u64(bytes, target_bytes - 1);
    memcpy(target, text, bytes);
    target[bytes] = '\0';
}

static int level(const struct reading *reading)
{
    return reading->events_depth ? reading->depth - reading->events_depth + DEPTH_EVENTS : 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const char *kept_name(const struct reading *reading)
{
    return intern(&reading->list->names, reading->record.name, strlen(reading->record.name) + 1, compare_names);
}

/* Categories had other names until 2022. */
static bool is_of(const struct record *record, const char *category, const char *old_category)
{
    return !strcmp(record->category, category) || !strcmp(record->category, old_category);
}

static double amount(const struct record *record, enum key key)
{
    return fmax(0, record->numbers[key]);
}

static uint32_t thread_of(const struct record *record)
{
    return record->thread ^ 31 * record->process;
}

/* A copy's name gives its direction, as in "Memcpy HtoD (Pageable -> Device)". */
static enum activity_kind copy_kind(const char *name)
{
    if (strstr(name, "PtoP"))
        return ACTIVITY_COLLECTIVE;
    return strstr(name, "Hto") ? ACTIVITY_COPY_IN : strstr(name, "toH") ? ACTIVITY_COPY_OUT : ACTIVITY_DEVICE_COPY;
}

static bool keep_activity(const struct reading *reading, enum activity_kind kind)
{
    const struct record *record = &reading->record;
    struct gpu_activity activity = {.name = kept_name(reading),
                                    .kind = kind,
                                    .start_us = record->numbers[KEY_START],
                                    .time_us = amount(record, KEY_DURATION),
                                    .bytes = amount(record, KEY_BYTES),
                                    .blocks = amount(record, KEY_GRID),
                                    .shared_bytes = amount(record, KEY_SHARED_BYTES),
                                    .correlation = (int64_t)record->numbers[KEY_CORRELATION],
                                    .external_id = (int64_t)record->numbers[KEY_EXTERNAL_ID],
                                    .device = (int64_t)amount(record, KEY_DEVICE)};
    return activity.name && array_push(&reading->list->activities, activity);
}

static bool keep_api_call(const struct reading *reading)
{
    static const struct {
        const char *word;
        enum api_kind kind;
    } rows[] = {{"GraphLaunch", API_GRAPH_LAUNCH},   {"LaunchKernel", API_LAUNCH},    {"LaunchCooperative", API_LAUNCH},
                {"BeginCapture", API_BEGIN_CAPTURE}, {"EndCapture", API_END_CAPTURE}, {"Mem", API_COPY}};
    const struct record *record = &reading->record;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strstr(record->name, rows[i].word))
            return array_push(
                &reading->list->api_calls,
                (struct api_call){.correlation = (int64_t)record->numbers[KEY_CORRELATION],
                                  .external_id = (int64_t)record->numbers[KEY_EXTERNAL_ID],
                                  .middle_us = record->numbers[KEY_START] + amount(record, KEY_DURATION) / 2,
                                  .thread = thread_of(record),
                                  .kind = rows[i].kind});
    return true;
}

static bool keep_operator(const struct reading *reading, const struct call *call)
{
    const struct record *record = &reading->record;
    struct event_list *list = reading->list;
    if (text_starts_with(record->name, "ProfilerStep#"))
        return array_push(&list->step_starts_us, record->numbers[KEY_START]);
    list->has_fused_graphs |= text_starts_with(record->name, "## Call CompiledFxGraph");
    if (!strcmp(record->category, "user_annotation") && !text_starts_with(record->name, "Optimizer.step") &&
        !text_ends_with(record->name, COMPILER_LABEL_END))
        return true;
    struct event event = {.name = kept_name(reading),
                          .call = call,
                          .start_us = record->numbers[KEY_START],
                          .end_us = record->numbers[KEY_START] + amount(record, KEY_DURATION),
                          .sequence = (int64_t)record->numbers[KEY_SEQUENCE],
                          .external_id = (int64_t)record->numbers[KEY_EXTERNAL_ID],
                          .thread = thread_of(record)};
    return event.name && array_push(&list->events, event);
}

static bool keep_event(struct reading *reading)
{
    enum { CUDA_DEVICE_TYPE = 1 };
    const struct record *record = &reading->record;
    struct event_list *list = reading->list;
    const struct call *call;
    if (!call_reader_finish(list->calls, &call))
        return false;
    if (is_of(record, "cpu_op", "Operator") || !strcmp(record->category, "user_annotation"))
        return keep_operator(reading, call);
    if (is_of(record, "cuda_runtime", "Runtime") || !strcmp(record->category, "cuda_driver"))
        return keep_api_call(reading);
    if (is_of(record, "kernel", "Kernel"))
        return keep_activity(reading, record->is_collective || text_starts_with(record->name, "nccl")
                                          ? ACTIVITY_COLLECTIVE
                                          : ACTIVITY_KERNEL);
    if (is_of(record, "gpu_memset", "Memset"))
        return keep_activity(reading, ACTIVITY_MEMSET);
    if (is_of(record, "gpu_memcpy", "Memcpy"))
        return keep_activity(reading, copy_kind(record->name));
    if (record->numbers[KEY_DEVICE_TYPE] == CUDA_DEVICE_TYPE)
        list->peak_allocated_bytes = fmax(list->peak_allocated_bytes, record->numbers[KEY_ALLOCATED]);
    return true;
}

static bool keep_device(const struct reading *reading)
{
    const struct record *record = &reading->record;
    struct profiled_device device = {.id = (int64_t)amount(record, KEY_ID),
                                     .major = amount(record, KEY_MAJOR),
                                     .minor = amount(record, KEY_MINOR),
                                     .sms = amount(record, KEY_SMS),
                                     .memory_bytes = amount(record, KEY_MEMORY)};
    text_append(device.name, sizeof device.name, "%s", record->name);
    return array_push(&reading->list->devices, device);
}

static bool is_in_device(const struct reading *reading)
{
    return reading->section == KEY_DEVICES && reading->depth == DEVICE_DEPTH;
}

static int take_number(void *context, const char *text, size_t bytes)
{
    struct reading *reading = context;
    struct record *record = &reading->record;
    enum key key = reading->key;
    if (key == KEY_OTHER && level(reading) >= DEPTH_ARGS)
        call_reader_number(reading->list->calls, text, bytes);
    if (key == KEY_PROCESS || key == KEY_THREAD)
        *(key == KEY_PROCESS ? &record->process : &record->thread) =
            (uint32_t)crc32(0, (const unsigned char *)text, (unsigned)bytes);
    if (key < KEY_GRID)
        return true;
    char digits[48];
    copy_text(digits, sizeof digits, (const unsigned char *)text, bytes);
    double number = fmax(-0x1p62, fmin(strtod(digits, NULL), 0x1p62));
    record->numbers[key] = key == KEY_GRID ? fmin(fabs(record->numbers[key]) * number, 0x1p62) : number;
    return true;
}

static int take_string(void *context, const unsigned char *text, size_t bytes)
{
    struct reading *reading = context;
    struct record *record = &reading->record;
    if (reading->key == KEY_NAME && (level(reading) == DEPTH_EVENT || is_in_device(reading))) {
        copy_text(record->name, sizeof record->name, text, bytes);
    } else if (reading->key == KEY_CATEGORY && level(reading) == DEPTH_EVENT) {
        copy_text(record->category, sizeof record->category, text, bytes);
        reading->has_stacks |= !strcmp(record->category, "python_function");
    } else if (reading->key == KEY_OTHER && level(reading) >= DEPTH_ARGS) {
        call_reader_string(reading->list->calls, (const char *)text, bytes);
    } else if (reading->key == KEY_THREAD || reading->key == KEY_PROCESS || (bytes && isdigit(*text))) {
        return take_number(context, (const char *)text, bytes); /* a thread may be named, and a number quoted */
    }
    return true;
}

static int take_key(void *context, const unsigned char *text, size_t bytes)
{
    struct reading *reading = context;
    reading->key = KEY_OTHER;
    for (size_t i = 0; i < COUNT_OF(key_names) && bytes && !reading->key && level(reading) <= DEPTH_ARGS; i++)
        if (*text == (unsigned char)*key_names[i].name && equals(text, bytes, key_names[i].name))
            reading->key = key_names[i].key;
    if (reading->depth == 1)
        reading->section = reading->key;
    if (level(reading) == DEPTH_ARGS)
        call_reader_key(reading->list->calls, (const char *)text, bytes);
    reading->has_stacks |= reading->key == KEY_STACKS;
    reading->record.is_collective |= reading->key == KEY_COLLECTIVE;
    reading->bytes_without_key = 0;
    return true;
}

static int begin_map(void *context)
{
    struct reading *reading = context;
    struct record *record = &reading->record;
    reading->depth++;
    if (level(reading) == DEPTH_EVENT || is_in_device(reading)) {
        *record->name = *record->category = '\0';
        record->process = record->thread = 0;
        record->is_collective = false;
        for (enum key key = 0; key < KEY_COUNT; key++)
            record->numbers[key] = -1;
    }
    return reading->depth < MAX_DEPTH;
}

static int end_map(void *context)
{
    struct reading *reading = context;
    reading->is_out_of_memory =
        (level(reading) == DEPTH_EVENT && !keep_event(reading)) || (is_in_device(reading) && !keep_device(reading));
    reading->depth--;
    return !reading->is_out_of_memory;
}

/* The events are the outermost array, or the one under "traceEvents". */
static int begin_array(void *context)
{
    struct reading *reading = context;
    reading->depth++;
    if (reading->depth == 1 || (reading->depth == 2 && reading->section == KEY_EVENTS))
        reading->events_depth = reading->depth;
    if (level(reading) > DEPTH_ARGS)
        call_reader_begin_array(reading->list->calls);
    return reading->depth < MAX_DEPTH;
}

static int end_array(void *context)
{
    struct reading *reading = context;
    if (level(reading) > DEPTH_ARGS)
        call_reader_end_array(reading->list->calls);
    if (level(reading) == DEPTH_EVENTS)
        reading->events_depth = 0;
    reading->depth--;
    return true;
}

/* PyTorch writes some names without escaping them, and then exporting again would give the same bytes. */
static const char *json_remedy(const struct reading *reading, bool is_cut_short)
{
    if (is_cut_short || !reading->events_depth)
        return "export it again with export_chrome_trace";
    return reading->has_stacks ? "PyTorch can write broken names for Python's stacks, so record without with_stack"
                               : "if PyTorch wrote it so, keep quotes, backslashes and control characters out of the "
                                 "names given to record_function, and record without with_stack";
}

static bool refuse_json(const char *path, yajl_handle parser, const struct reading *reading, uint64_t offset,
                        bool is_cut_short, struct error *error)
{
    if (reading->is_out_of_memory)
        return fail_out_of_memory(error);
    unsigned char *cause = yajl_get_error(parser, false, NULL, 0);
    const char *words = reading->depth >= MAX_DEPTH ? "nested too deeply" : cause ? (const char *)cause : "";
    error_set(error, "%s is not whole JSON near byte %ju (%.*s); %s", path, (uintmax_t)offset,
              (int)strcspn(words, "\n"), words, json_remedy(reading, is_cut_short));
    yajl_free_error(parser, cause);
    return false;
}

static bool refuse_size(const char *path, struct error *error)
{
    return fail(error, "%s holds over %d GiB; profile fewer steps", path, MAX_FILE_GIB);
}

static bool check_limits(const char *path, gzFile file, const struct reading *reading, uint64_t offset,
                         struct error *error)
{
    if (offset > MAX_FILE_GIB * GIB)
        return refuse_size(path, error);
    if (reading->bytes_without_key > MAX_MIB_WITHOUT_KEY * MIB)
        return fail(error, "%s has a value or a gap of over %d MiB before byte %ju; give a PyTorch profile", path,
                    MAX_MIB_WITHOUT_KEY, (uintmax_t)offset);
    z_off_t stored_bytes = gzoffset(file); /* -1 in a pipe */
    return offset <= FREELY_INFLATED_BYTES || stored_bytes < 0 || offset / MAX_INFLATION <= (uint64_t)stored_bytes ||
           fail(error, "%s inflates over %d times, unlike a profile; if it is one, unpack it first", path,
                MAX_INFLATION);
}

static bool parse(const char *path, gzFile file, yajl_handle parser, struct reading *reading, struct error *error)
{
    unsigned char buffer[64 * KIB + 1];
    uint64_t offset = 0;
    int bytes, status;
    for (; (bytes = gzread(file, buffer, sizeof buffer - 1)) > 0; offset += (uint64_t)bytes) {
        buffer[bytes] = '\0';
        size_t skipped = offset == 0 ? text_mark_bytes((const char *)buffer) : 0;
        if (!check_limits(path, file, reading, offset, error))
            return false;
        reading->bytes_without_key += (size_t)bytes;
        if (yajl_parse(parser, buffer + skipped, (size_t)bytes - skipped) != yajl_status_ok)
            return refuse_json(path, parser, reading, offset + skipped + yajl_get_bytes_consumed(parser), false, error);
    }
    const char *cause = gzerror(file, &status);
    if (status != Z_OK)
        return fail(error, "cannot read %s; check the file, or export it again", cause);
    return yajl_complete_parse(parser) == yajl_status_ok || refuse_json(path, parser, reading, offset, true, error);
}

bool event_list_read(const char *path, struct event_list *list, struct error *error)
{
    static const yajl_callbacks callbacks = {.yajl_number = take_number,
                                             .yajl_string = take_string,
                                             .yajl_start_map = begin_map,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = end_map,
                                             .yajl_start_array = begin_array,
                                             .yajl_end_array = end_array};
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size > MAX_FILE_GIB * GIB)
        return refuse_size(path, error);
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return fail_to_read(error, path, errno);
    struct reading reading = {.list = list};
    list->calls = call_reader_create();
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reading);
    bool ok = ((parser && list->calls) || fail_out_of_memory(error)) &&
              yajl_config(parser, yajl_dont_validate_strings, 1) && parse(path, file, parser, &reading, error) &&
              (event_list_link(list) || fail_out_of_memory(error));
    if (parser)
        yajl_free(parser);
    gzclose(file);
    return ok;
}

void event_list_free(struct event_list *list)
{
    tdestroy(list->names, free);
    call_reader_free(list->calls);
    array_free(&list->events);
    array_free(&list->activities);
    array_free(&list->api_calls);
    array_free(&list->devices);
    array_free(&list->step_starts_us);
    *list = (struct event_list){0};
}
