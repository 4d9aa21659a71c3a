/* Streams one JSON object. `key` is NULL for the items of an array. Write errors stay on the stream. */
#ifndef RESULTS_JSON_WRITER_H
#define RESULTS_JSON_WRITER_H

#include "traces/operation.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

struct json {
    yajl_gen generator;
    bool lacked_memory; /* so something is missing from the text */
};

/* These open and close the outermost object. They give NULL and false when memory ran out. */
struct json *json_open(FILE *stream);
bool json_close(struct json *json);

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* A NULL text and a number that is not finite become null. */
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, double number);
void json_count(struct json *json, const char *key, uint64_t count);
void json_digits(struct json *json, const char *key, const char *digits);
void json_flag(struct json *json, const char *key, bool flag);
void json_dimensions(struct json *json, const char *key, struct dimensions size);

#endif
