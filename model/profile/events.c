#include "model/profile/events.h"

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

enum { NAME_BYTES = 160, MAX_FILE_GIB = 4, MAX_DEPTH = 64 };

/* YAJL keeps a token that is not yet whole, and scans it again with each buffer. */
enum { MAX_MIB_WITHOUT_KEY = 2 };

/* Real profiles shrink 10 to 30 times. A file that inflates far more is refused early, and not at MAX_FILE_GIB. */
enum { MAX_INFLATION = 200, FREELY_INFLATED_BYTES = 16 * MIB };

/* Depths count from the array of events. */
enum { DEPTH_EVENTS = 1, DEPTH_EVENT, DEPTH_ARGS };

enum key {
    KEY_OTHER,
    KEY_EVENTS,
    KEY_DEVICES,
    KEY_CATEGORY,
    KEY_NAME,
    KEY_THREAD,
    KEY_START,
    KEY_DURATION,
    KEY_EXTERNAL_ID,
    KEY_SEQUENCE,
    KEY_COUNT
};

static const char *const key_names[KEY_COUNT] = {"",    "traceEvents", "deviceProperties", "cat", "name", "tid", "ts",
                                                 "dur", "External id", "Sequence number"};

struct launch_time {
    int64_t external_id;
    double time_us;
};

struct reading {
    struct event_list *list;
    ARRAY(struct launch_time) launches;
    bool is_out_of_memory;
    int depth, events_depth; /* the second is 0 outside the array of events */
    enum key section, key;
    size_t bytes_without_key;

    /* The event being read. */
    struct event event;
    char name[NAME_BYTES], category[NAME_BYTES];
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

static bool keep_event(struct reading *reading)
{
    struct event_list *list = reading->list;
    struct event event = reading->event;
    const char *category = reading->category;
    if (!call_reader_finish(list->calls, &event.call))
        return false;
    if (!strcasecmp(category, "kernel") || !strcmp(category, "gpu_memset") ||
        (!strcmp(category, "gpu_memcpy") && strstr(reading->name, "DtoD"))) {
        list->kernel_us += event.end_us;
        return array_push(&reading->launches, (struct launch_time){event.external_id, event.end_us});
    }
    bool is_label = !strcmp(category, "user_annotation");
    if (is_label ? !text_starts_with(reading->name, "Optimizer.step")
                 : strcmp(category, "cpu_op") != 0 && strcmp(category, "Operator") != 0)
        return true;
    event.end_us += event.start_us;
    event.name = intern(&list->names, reading->name, strlen(reading->name) + 1, compare_names);
    return event.name && array_push(&list->events, event);
}

static int take_number(void *context, const char *text, size_t bytes)
{
    struct reading *reading = context;
    if (level(reading) >= DEPTH_ARGS)
        call_reader_number(reading->list->calls, text, bytes);
    if (!reading->events_depth || reading->key == KEY_OTHER)
        return true;
    char digits[48];
    copy_text(digits, sizeof digits, (const unsigned char *)text, bytes);
    double number = fmax(-0x1p62, fmin(strtod(digits, NULL), 0x1p62));
    struct event *event = &reading->event;
    int at = level(reading);
    if (at == DEPTH_EVENT && reading->key == KEY_THREAD)
        event->thread = (uint32_t)crc32(0, (const unsigned char *)text, (unsigned)bytes);
    else if (at == DEPTH_EVENT && reading->key == KEY_START)
        event->start_us = number;
    else if (at == DEPTH_EVENT && reading->key == KEY_DURATION)
        event->end_us = fmax(0, number);
    else if (at == DEPTH_ARGS && reading->key == KEY_EXTERNAL_ID)
        event->external_id = (int64_t)number;
    else if (at == DEPTH_ARGS && reading->key == KEY_SEQUENCE)
        event->sequence = (int64_t)number;
    return true;
}

static int take_string(void *context, const unsigned char *text, size_t bytes)
{
    struct reading *reading = context;
    if (level(reading) == DEPTH_EVENT && reading->key == KEY_NAME) {
        copy_text(reading->name, sizeof reading->name, text, bytes);
    } else if (level(reading) == DEPTH_EVENT && reading->key == KEY_CATEGORY) {
        copy_text(reading->category, sizeof reading->category, text, bytes);
    } else if (level(reading) >= DEPTH_ARGS && reading->key == KEY_OTHER) {
        call_reader_string(reading->list->calls, (const char *)text, bytes);
    } else if (reading->section == KEY_DEVICES && reading->key == KEY_NAME && !*reading->list->device) {
        copy_text(reading->list->device, sizeof reading->list->device, text, bytes);
    } else if (reading->key == KEY_THREAD ||
               (bytes && isdigit(*text))) { /* a thread may be named, and a number quoted */
        return take_number(context, (const char *)text, bytes);
    }
    return true;
}

static int take_key(void *context, const unsigned char *text, size_t bytes)
{
    struct reading *reading = context;
    reading->key = KEY_OTHER;
    for (enum key key = 1; key < KEY_COUNT && !reading->key; key++)
        if (bytes && *text == (unsigned char)*key_names[key] && equals(text, bytes, key_names[key]))
            reading->key = key;
    if (reading->depth == 1)
        reading->section = reading->key;
    if (level(reading) == DEPTH_ARGS)
        call_reader_key(reading->list->calls, (const char *)text, bytes);
    reading->bytes_without_key = 0;
    return true;
}

static int begin_map(void *context)
{
    struct reading *reading = context;
    reading->depth++;
    if (level(reading) == DEPTH_EVENT) {
        reading->event = (struct event){.sequence = -1, .external_id = -1};
        *reading->name = *reading->category = '\0';
    }
    return reading->depth < MAX_DEPTH;
}

static int end_map(void *context)
{
    struct reading *reading = context;
    reading->is_out_of_memory = level(reading) == DEPTH_EVENT && !keep_event(reading);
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

static bool refuse_json(const char *path, yajl_handle parser, const struct reading *reading, uint64_t offset,
                        struct error *error)
{
    if (reading->is_out_of_memory)
        return fail_out_of_memory(error);
    unsigned char *cause = yajl_get_error(parser, false, NULL, 0);
    const char *words = reading->depth >= MAX_DEPTH ? "nested too deeply" : cause ? (const char *)cause : "";
    error_set(error, "%s is not whole JSON near byte %ju (%.*s); export it again with export_chrome_trace", path,
              (uintmax_t)offset, (int)strcspn(words, "\n"), words);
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
            return refuse_json(path, parser, reading, offset + skipped + yajl_get_bytes_consumed(parser), error);
    }
    const char *cause = gzerror(file, &status);
    if (status != Z_OK)
        return fail(error, "cannot read %s; check the file, or export it again", cause);
    return yajl_complete_parse(parser) == yajl_status_ok || refuse_json(path, parser, reading, offset, error);
}

static int compare_ids(const void *a, const void *b)
{
    int64_t of_a = ((const struct event *)a)->external_id, of_b = ((const struct event *)b)->external_id;
    return (of_a > of_b) - (of_a < of_b);
}

/* Old profiles have whole microseconds, so a parent and its child can tie; the parent has the lower id. */
static int compare_places(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->start_us != b->start_us)
        return a->start_us < b->start_us ? -1 : 1;
    return a->end_us != b->end_us ? (a->end_us > b->end_us ? -1 : 1) : compare_ids(a, b);
}

static void arrange(const struct reading *reading)
{
    struct event *events = reading->list->events.items;
    size_t count = reading->list->events.count;
    if (reading->launches.count)
        qsort(events, count, sizeof *events, compare_ids);
    for (size_t i = 0; i < reading->launches.count; i++) {
        struct event *event = bsearch(&(struct event){.external_id = reading->launches.items[i].external_id}, events,
                                      count, sizeof *events, compare_ids);
        if (event && event->external_id >= 0)
            event->kernel_us += reading->launches.items[i].time_us;
    }
    qsort(events, count, sizeof *events, compare_places);
    for (size_t i = count; i-- > 0;) {
        uint32_t end = (uint32_t)i + 1;
        /* By its middle, since times are rounded. */
        while (end < count && events[end].thread == events[i].thread &&
               (events[end].start_us + events[end].end_us) / 2 < events[i].end_us)
            end = events[end].end;
        events[i].end = end;
    }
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
              yajl_config(parser, yajl_dont_validate_strings, 1) && parse(path, file, parser, &reading, error);
    if (ok && list->events.count)
        arrange(&reading);
    if (parser)
        yajl_free(parser);
    gzclose(file);
    array_free(&reading.launches);
    return ok;
}

void event_list_free(struct event_list *list)
{
    tdestroy(list->names, free);
    call_reader_free(list->calls);
    array_free(&list->events);
    *list = (struct event_list){0};
}
