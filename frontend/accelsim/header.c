#include "frontend/accelsim/header.h"

#include "common/array.h"
#include "frontend/accelsim/fields.h"
#include "traces/format.h"
#include "traces/operation_record.h"

#include <string.h>

/* "1.2" counts as 1. */
static bool take_version(const char **at, uint64_t *number)
{
    char *end;
    *number = strtoull(*at, &end, 10);
    return end != *at;
}

static const struct {
    const char *key;
    size_t offset;
    bool (*take)(const char **at, uint64_t *number);
} number_rows[] = {
    {"-shmem", offsetof(struct kernel_header, shared_bytes), take_decimal},
    {"-nregs", offsetof(struct kernel_header, registers_per_thread), take_decimal},
    {"-binary version", offsetof(struct kernel_header, target_sm), take_decimal},
    {"-cuda stream id", offsetof(struct kernel_header, stream), take_decimal},
    {"-shmem base_addr", offsetof(struct kernel_header, shared_base), take_hex},
    {"-local mem base_addr", offsetof(struct kernel_header, local_base), take_hex},
    {"-accelsim tracer version", offsetof(struct kernel_header, tracer_version), take_version},
    {"-enable lineinfo", offsetof(struct kernel_header, has_line_numbers), take_decimal},
};

/* An unknown key is no fault. */
static bool read_setting(const char *line, struct kernel_header *header)
{
    const char *value;
    if ((value = value_of(line, "-kernel name"))) {
        free(header->name);
        header->name = strdup(value);
        return true;
    }
    if ((value = value_of(line, "-grid dim")))
        return take_dimensions(&value, &header->grid);
    if ((value = value_of(line, "-block dim")))
        return take_dimensions(&value, &header->block);
    for (size_t i = 0; i < COUNT_OF(number_rows); i++)
        if ((value = value_of(line, number_rows[i].key)))
            return number_rows[i].take(&value, (uint64_t *)((char *)header + number_rows[i].offset));
    return true;
}

static bool check_header(const struct text_file *file, const struct kernel_header *header, struct error *error)
{
    if (!header->name)
        return fail_in(file, error, "no '-kernel name' line came before this one; give an Accel-Sim text trace");
    const char *fault = launch_shape_fault(header->grid, header->block);
    if (fault)
        return fail_in(file, error, "the header gives %s; mend '-grid dim' or '-block dim'", fault);
    return header->shared_bytes <= LIMIT_SHARED_BYTES ||
           fail_in(file, error, "the header gives more shared memory than any GPU has; mend '-shmem'");
}

bool kernel_header_read(struct text_file *file, struct kernel_header *header, struct error *error)
{
    char *line;
    while (text_file_next(file, &line, error)) {
        if (!line || *line != '-') {
            text_file_unread(file);
            return check_header(file, header, error);
        }
        if (!read_setting(line, header))
            return fail_in(file, error, "cannot read the value in '%.60s'; mend it or trace the kernel again", line);
    }
    return false;
}
