/* Streams one JSON object. `key` is NULL for the items of an array. Write errors stay on the stream. */
#ifndef CLI_OUTPUT_JSON_H
#define CLI_OUTPUT_JSON_H

#include "traces/operation.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

/* These open and close the outermost object. */
yajl_gen json_begin(FILE *stream);
void json_end(yajl_gen json);

void json_begin_object(yajl_gen json, const char *key);
void json_end_object(yajl_gen json);
void json_begin_array(yajl_gen json, const char *key);
void json_end_array(yajl_gen json);

/* A NULL text and a number that is not finite become null. */
void json_text(yajl_gen json, const char *key, const char *text);
void json_number(yajl_gen json, const char *key, double number);
void json_count(yajl_gen json, const char *key, uint64_t count);
void json_digits(yajl_gen json, const char *key, const char *digits);
void json_flag(yajl_gen json, const char *key, bool flag);
void json_dimensions(yajl_gen json, const char *key, struct dimensions size);

#endif
