/* Follows the blocks and warps of a grouped file, or the ids on the lines of a raw one. */
#include "frontend/accelsim/kernel.h"

#include "common/text.h"
#include "frontend/accelsim/fields.h"
#include "traces/format.h"

#include <inttypes.h>
#include <string.h>

#define REMEDY "; mend it or trace the kernel again"

struct body {
    struct imported_kernel *kernel;
    struct text_file *file;
    struct line_layout layout;
    bool has_layout, is_in_block, has_block, has_warp;
    uint64_t ids[ID_FIELDS];
    uint64_t lines_left; /* of those that "insts" announced */
};

static bool find_warp(const struct body *body, const uint64_t *ids, uint32_t *warp, struct error *error)
{
    struct dimensions grid = body->kernel->header.grid;
    unsigned block_warps = warps_of_block(body->kernel->header.block);
    if (ids[0] >= grid.x || ids[1] >= grid.y || ids[2] >= grid.z || ids[3] >= block_warps)
        return fail_in(body->file, error,
                       "warp %" PRIu64 " of block %" PRIu64 ",%" PRIu64 ",%" PRIu64 " is outside the launch" REMEDY,
                       ids[3], ids[0], ids[1], ids[2]);
    *warp = (uint32_t)(((ids[2] * grid.y + ids[1]) * grid.x + ids[0]) * block_warps + ids[3]);
    return true;
}

static void note_losses(const struct body *body, const struct trace_line *line, enum opcode_class class)
{
    struct accelsim_notes *notes = body->kernel->notes;
    const char *path = body->kernel->path;
    uint64_t number = text_file_line_number(body->file);
    if (line->has_extra_fields)
        accelsim_note(notes, NOTE_EXTRA_FIELDS, "%s:%" PRIu64 ": unknown fields at the end of a line were skipped",
                      path, number);
    if (class == CLASS_BARRIER_ARRIVE || (class == CLASS_BARRIER && line->immediate))
        accelsim_note(notes, NOTE_NAMED_BARRIER, "%s:%" PRIu64 ": named barriers hold the whole block, as in Accel-Sim",
                      path, number);
    if (class >= CLASS_MBARRIER_INIT && class <= CLASS_BULK_PREFETCH)
        accelsim_note(notes, NOTE_ASYNCHRONOUS,
                      "%s:%" PRIu64 ": no warp waits at an mbarrier, and a bulk copy moves consecutive bytes, so times "
                      "may be low; 'warpclock capture' records both in full",
                      path, number);
}

static bool check_place(struct body *body, const char *text, struct error *error)
{
    if (body->kernel->is_grouped && !body->lines_left--)
        return fail_in(body->file, error, "a line that no 'insts =' announced" REMEDY);
    if (body->has_layout)
        return true;
    body->has_layout = line_layout_find(text, &body->kernel->header, &body->layout);
    if (!body->has_layout)
        return fail_in(body->file, error, "cannot read the mask of '%.60s'" REMEDY, text);
    return body->kernel->is_grouped || body->layout.prefix_fields >= ID_FIELDS ||
           fail_in(body->file, error, "an instruction outside #BEGIN_TB, with no block and warp before it" REMEDY);
}

static bool read_instruction(struct body *body, const char *text, struct error *error)
{
    struct imported_kernel *kernel = body->kernel;
    struct trace_line line;
    if (!check_place(body, text, error))
        return false;
    const char *fault = trace_line_parse(text, &body->layout, &line);
    if (fault)
        return fail_in(body->file, error, "cannot read the %s of '%.60s'" REMEDY, fault, text);
    if (line.is_marker)
        return true;
    uint32_t warp;
    struct execution execution;
    if (!find_warp(body, body->kernel->is_grouped ? body->ids : line.ids, &warp, error) ||
        !code_table_find(&kernel->table, &line, body->file, &execution.id, error))
        return false;
    note_losses(body, &line, kernel->table.seen.items[execution.id].opcode.class);
    execution.mask = line.mask;
    execution.bulk_bytes = line.bulk_bytes;
    execution.address_count = line.address_count;
    memcpy(execution.addresses, line.addresses, line.address_count * sizeof *line.addresses);
    kernel->line_count++;
    return spool_add(kernel->spool, warp, &execution, error);
}

static bool read_setting(struct body *body, const char *text)
{
    const char *value;
    if ((value = value_of(text, "thread block"))) {
        struct dimensions place = {0};
        body->has_block = body->is_in_block && take_dimensions(&value, &place);
        memcpy(body->ids, (uint64_t[]){place.x, place.y, place.z, 0}, sizeof body->ids);
        return body->has_block;
    }
    if ((value = value_of(text, "warp")))
        return body->has_warp = body->has_block && take_decimal(&value, &body->ids[3]);
    if ((value = value_of(text, "insts"))) {
        bool is_read = body->has_warp && take_decimal(&value, &body->lines_left);
        body->has_warp = false;
        return is_read;
    }
    return true;
}

static bool read_structure(struct body *body, const char *text, struct error *error)
{
    bool begins = text_starts_with(text, "#BEGIN_TB"), ends = text_starts_with(text, "#END_TB");
    if (*text == '#' && !begins && !ends)
        return true;
    if (body->lines_left)
        return fail_in(body->file, error, "the warp before this has %" PRIu64 " lines fewer than its 'insts'" REMEDY,
                       body->lines_left);
    if (begins || ends ? body->is_in_block == begins : !read_setting(body, text))
        return fail_in(body->file, error, "'%.60s' is malformed or out of place" REMEDY, text);
    if (begins || ends) {
        body->kernel->is_grouped = true;
        body->is_in_block = begins;
        body->has_block = body->has_warp = false;
    }
    return true;
}

static bool read_body(struct body *body, struct error *error)
{
    char *text;
    while (text_file_next(body->file, &text, error)) {
        if (!text)
            return !body->is_in_block ||
                   fail_in(body->file, error, "the file ends inside a block, so it was cut short; copy it again");
        bool is_structure = *text == '#' || (*text > '9' && strchr(text, '='));
        if (!(is_structure ? read_structure(body, text, error) : read_instruction(body, text, error)))
            return false;
    }
    return false;
}

bool kernel_read(struct imported_kernel *kernel, struct error *error)
{
    struct body body = {.kernel = kernel, .file = text_file_open(kernel->path, error)};
    bool is_read = body.file && kernel_header_read(body.file, &kernel->header, error) && read_body(&body, error) &&
                   (kernel->line_count || fail_in(body.file, error, "the file ends before any instruction" REMEDY));
    text_file_close(body.file);
    return is_read;
}
