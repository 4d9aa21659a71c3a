#include "traces/survey.h"

#include "traces/cursor.h"
#include "traces/operation_record.h"
#include "traces/reader_state.h"

struct survey {
    struct site_table sites;
    struct execution_count *changes; /* from the previous instruction's count, so that a run costs two updates */
    uint64_t instructions;
};

static bool survey_warp(struct survey *survey, struct warp_cursor *cursor)
{
    struct operands operands;
    for (struct run run; cursor_next_run(cursor, &run);) {
        uint32_t end = run.first + run.count;
        survey->instructions += run.count;
        survey->changes[run.first].warps++;
        survey->changes[end].warps--;
        survey->changes[run.first].lanes += count_bits(run.active_mask);
        survey->changes[end].lanes -= count_bits(run.active_mask);
        for (uint32_t site = survey->sites.sites_before[run.first]; site < survey->sites.sites_before[end]; site++)
            cursor_next_operands(cursor, &operands);
    }
    return cursor_is_used_up(cursor);
}

static bool survey_blocks(struct survey *survey, const struct trace *trace, const struct launch *launch,
                          struct launch_reader *reader, struct error *error)
{
    bool is_exact = true;
    for (uint64_t index = 0; is_exact && index < dimensions_volume(launch->grid); index++) {
        struct block_trace *block = launch_read_block(reader, index, error);
        if (!block)
            return false;
        for (unsigned warp = 0; is_exact && warp < warps_of_block(launch->block); warp++)
            is_exact = survey_warp(survey, block_warp(block, warp));
        block_release(block);
    }
    if (!launch_stayed_intact(reader, error))
        return false;
    return (is_exact && survey->instructions == launch->warp_instructions) ||
           fail_damaged(error, &trace->input, "a launch's warps do not match its code or its total");
}

static void add_counts(const struct survey *survey, uint32_t instruction_count, struct execution_count *counts)
{
    struct execution_count count = {0};
    for (uint32_t i = 0; i < instruction_count; i++) {
        count.warps += survey->changes[i].warps;
        count.lanes += survey->changes[i].lanes;
        counts[i].warps += count.warps;
        counts[i].lanes += count.lanes;
    }
}

bool launch_survey(struct trace *trace, uint32_t operation_index, struct execution_count *counts, struct error *error)
{
    struct launch_reader *reader = launch_open(trace, operation_index, error);
    if (!reader)
        return false;
    const struct launch *launch = &trace->operations.items[operation_index].launch;
    const struct code *code = trace_code(trace, launch->code_id, error);
    struct survey survey = {.changes = calloc((size_t)code->instruction_count + 1, sizeof *survey.changes)};
    bool ok = ((survey.changes && site_table_build(&survey.sites, code)) || fail_out_of_memory(error)) &&
              survey_blocks(&survey, trace, launch, reader, error);
    if (ok && counts)
        add_counts(&survey, code->instruction_count, counts);
    site_table_free(&survey.sites);
    free(survey.changes);
    launch_close(reader);
    return ok;
}

bool trace_verify(struct trace *trace, struct error *error)
{
    if (!record_input_check_all(&trace->input, error))
        return false;
    for (uint32_t i = 0; i < trace->operations.count; i++)
        if (operation_is_traced(&trace->operations.items[i]) && !launch_survey(trace, i, NULL, error))
            return false;
    return true;
}

static bool add_record(const struct trace *trace, uint64_t offset, uint64_t *bytes, struct error *error)
{
    struct record_header header;
    if (!record_input_peek(&trace->input, offset, &header))
        return fail_damaged(error, &trace->input, "a record is missing");
    *bytes += sizeof header + header.stored_bytes;
    return true;
}

bool launch_size(struct trace *trace, uint32_t operation_index, struct launch_size *size, struct error *error)
{
    *size = (struct launch_size){0};
    const struct operation *operation = &trace->operations.items[operation_index];
    if (!operation_is_traced(operation))
        return true;
    uint64_t offset = trace->directory_offsets.items[operation_index];
    uint64_t *bytes = &size->block_bytes;
    struct directory directory = {0};
    bool ok = directory_read(&directory, &trace->input, offset, &operation->launch, error) &&
              add_record(trace, trace->codes.items[operation->launch.code_id].offset, &size->code_bytes, error) &&
              add_record(trace, offset, bytes, error) && add_record(trace, directory.patterns_offset, bytes, error);
    for (size_t i = 0; ok && i < directory.page_offsets.count; i++)
        ok = add_record(trace, directory.page_offsets.items[i], bytes, error);
    for (size_t i = 0; ok && i < directory.chunks.count; i++)
        ok = add_record(trace, directory.chunks.items[i].offset, bytes, error);
    directory_free(&directory);
    return ok;
}
