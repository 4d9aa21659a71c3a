/* Takes the JSON under each event's "args", token by token, and keeps one copy of each different call. */
#ifndef FRONTEND_PROFILE_CALL_READER_H
#define FRONTEND_PROFILE_CALL_READER_H

#include "model/aten/call.h"

struct call_reader;

struct call_reader *call_reader_create(void);      /* NULL when memory ran out */
void call_reader_free(struct call_reader *reader); /* and all its calls */

void call_reader_key(struct call_reader *reader, const char *text, size_t bytes);
void call_reader_begin_array(struct call_reader *reader);
void call_reader_end_array(struct call_reader *reader);
void call_reader_number(struct call_reader *reader, const char *text, size_t bytes);
void call_reader_string(struct call_reader *reader, const char *text, size_t bytes);

/* Ends an event. `*call` is NULL if no shapes were recorded. False when memory ran out. */
bool call_reader_finish(struct call_reader *reader, const struct call **call);

#endif
