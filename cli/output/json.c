#include "cli/output/json.h"

#include "cli/output/terminal.h"
#include "common/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void write_to_stream(void *stream, const char *text, size_t bytes)
{
    fwrite(text, 1, bytes, stream);
}

static void write_string(yajl_gen json, const char *text)
{
    char *valid = escape_bad_utf8(text);
    yajl_gen_string(json, (const unsigned char *)valid, strlen(valid));
    free(valid);
}

static void write_key(yajl_gen json, const char *key)
{
    if (key)
        write_string(json, key);
}

yajl_gen json_begin(FILE *stream)
{
    yajl_gen json = allocated(yajl_gen_alloc(NULL));
    yajl_gen_config(json, yajl_gen_beautify, 1);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_config(json, yajl_gen_print_callback, write_to_stream, stream);
    yajl_gen_map_open(json);
    return json;
}

void json_end(yajl_gen json)
{
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}

void json_begin_object(yajl_gen json, const char *key)
{
    write_key(json, key);
    yajl_gen_map_open(json);
}

void json_end_object(yajl_gen json)
{
    yajl_gen_map_close(json);
}

void json_begin_array(yajl_gen json, const char *key)
{
    write_key(json, key);
    yajl_gen_array_open(json);
}

void json_end_array(yajl_gen json)
{
    yajl_gen_array_close(json);
}

void json_text(yajl_gen json, const char *key, const char *text)
{
    write_key(json, key);
    if (text)
        write_string(json, text);
    else
        yajl_gen_null(json);
}

void json_digits(yajl_gen json, const char *key, const char *digits)
{
    write_key(json, key);
    yajl_gen_number(json, digits, strlen(digits));
}

void json_number(yajl_gen json, const char *key, double number)
{
    if (isfinite(number))
        json_digits(json, key, format_plain(number).text);
    else
        json_text(json, key, NULL);
}

void json_count(yajl_gen json, const char *key, uint64_t count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    json_digits(json, key, digits);
}

void json_flag(yajl_gen json, const char *key, bool flag)
{
    write_key(json, key);
    yajl_gen_bool(json, flag);
}

void json_dimensions(yajl_gen json, const char *key, struct dimensions size)
{
    json_begin_array(json, key);
    json_count(json, NULL, size.x);
    json_count(json, NULL, size.y);
    json_count(json, NULL, size.z);
    json_end_array(json);
}
