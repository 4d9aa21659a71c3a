#include "results/json_writer.h"

#include "common/escape.h"
#include "common/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_to_stream(void *stream, const char *text, size_t bytes)
{
    fwrite(text, 1, bytes, stream);
}

static void write_string(struct json *json, const char *text)
{
    char *valid = text_escape(text, true);
    if (!valid) {
        json->lacked_memory = true;
        return;
    }
    yajl_gen_string(json->generator, (const unsigned char *)valid, strlen(valid));
    free(valid);
}

static void write_key(struct json *json, const char *key)
{
    if (key)
        write_string(json, key);
}

struct json *json_open(FILE *stream)
{
    struct json *json = calloc(1, sizeof *json);
    if (!json || !(json->generator = yajl_gen_alloc(NULL))) {
        free(json);
        return NULL;
    }
    yajl_gen_config(json->generator, yajl_gen_beautify, 1);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
    yajl_gen_config(json->generator, yajl_gen_print_callback, write_to_stream, stream);
    yajl_gen_map_open(json->generator);
    return json;
}

bool json_close(struct json *json)
{
    bool is_whole = !json->lacked_memory;
    yajl_gen_map_close(json->generator);
    yajl_gen_free(json->generator);
    free(json);
    return is_whole;
}

void json_begin_object(struct json *json, const char *key)
{
    write_key(json, key);
    yajl_gen_map_open(json->generator);
}

void json_end_object(struct json *json)
{
    yajl_gen_map_close(json->generator);
}

void json_begin_array(struct json *json, const char *key)
{
    write_key(json, key);
    yajl_gen_array_open(json->generator);
}

void json_end_array(struct json *json)
{
    yajl_gen_array_close(json->generator);
}

void json_text(struct json *json, const char *key, const char *text)
{
    write_key(json, key);
    if (text)
        write_string(json, text);
    else
        yajl_gen_null(json->generator);
}

void json_digits(struct json *json, const char *key, const char *digits)
{
    write_key(json, key);
    yajl_gen_number(json->generator, digits, strlen(digits));
}

void json_number(struct json *json, const char *key, double number)
{
    if (isfinite(number))
        json_digits(json, key, format_plain(number).text);
    else
        json_text(json, key, NULL);
}

void json_count(struct json *json, const char *key, uint64_t count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    json_digits(json, key, digits);
}

void json_flag(struct json *json, const char *key, bool flag)
{
    write_key(json, key);
    yajl_gen_bool(json->generator, flag);
}

void json_dimensions(struct json *json, const char *key, struct dimensions size)
{
    json_begin_array(json, key);
    json_count(json, NULL, size.x);
    json_count(json, NULL, size.y);
    json_count(json, NULL, size.z);
    json_end_array(json);
}
