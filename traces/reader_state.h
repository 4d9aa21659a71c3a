/* An open trace, as the files behind reader.h and copy.h see it. */
#ifndef TRACES_READER_STATE_H
#define TRACES_READER_STATE_H

#include "traces/code_record.h"
#include "traces/reader.h"
#include "traces/records.h"

struct code_entry {
    uint64_t offset;
    struct stored_code *stored; /* NULL until asked for */
};

struct trace {
    struct record_input input;
    struct trace_summary summary;
    ARRAY(struct sink) contents; /* the records that strings point into */
    ARRAY(struct operation) operations;
    ARRAY(uint64_t) directory_offsets; /* one for each operation */
    pthread_mutex_t code_lock;
    ARRAY(struct code_entry) codes;
};

/* Frees what trace_code loaded, for a caller that goes through all the code once. */
void trace_forget_code(struct trace *trace, uint32_t code_id);

#endif
