/* Follows the blocks and warps of a grouped file, or the ids on the lines of a raw one. */
#include "frontend/accelsim/kernel.h"

#include "common/text.h"
#include "frontend/accelsim/fields.h"
#include "frontend/accelsim/waits.h"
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
    struct bulk_copy bulk;
    uint64_t last_bulk_address, exited_threads;
    bool names_barriers, waits_at_mbarriers; /* some line does */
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

static void note_here(const struct body *body, enum accelsim_note kind, const char *text)
{
    accelsim_note(body->kernel->notes, kind, "%s:%" PRIu64 ": %s", body->kernel->path,
                  text_file_line_number(body->file), text);
}

/* The files do not give a cluster's size, but each block's place in its cluster. */
static bool widen_cluster(struct body *body, uint64_t x, uint64_t y, uint64_t z, struct error *error)
{
    struct dimensions *size = &body->kernel->cluster;
    if ((x | y | z) < LIMIT_CLUSTER_BLOCKS) {
        *size = (struct dimensions){(uint32_t)max_u64(size->x, x + 1), (uint32_t)max_u64(size->y, y + 1),
                                    (uint32_t)max_u64(size->z, z + 1)};
        if (dimensions_volume(*size) <= LIMIT_CLUSTER_BLOCKS)
            return true;
    }
    return fail_in(body->file, error, "this block's place makes a cluster of over 32 blocks" REMEDY);
}

static void read_barrier(struct body *body, const struct trace_line *line, enum opcode_class class,
                         struct execution *execution)
{
    struct imported_kernel *kernel = body->kernel;
    kernel->barrier_count = (uint32_t)max_u64(kernel->barrier_count, 1);
    if (barrier_values(line, execution->values)) {
        execution->value_count = BARRIER_VALUE_COUNT;
        kernel->barrier_count = (uint32_t)max_u64(kernel->barrier_count, execution->values[BARRIER_ID] + 1);
        body->names_barriers |= execution->values[BARRIER_ID] || execution->values[BARRIER_THREADS];
    } else if (class == CLASS_BARRIER_ARRIVE || line->immediates[0] || line->destination_count || line->source_count) {
        kernel->has_named_barriers = false;
        note_here(body, NOTE_NAMED_BARRIER,
                  "a barrier's number or count is missing, so every barrier holds the whole block; tracer 2.0 writes "
                  "both, with ALLOW_REG_VAL_TRACING=1");
    }
}

static void read_mbarrier(struct body *body, const struct trace_line *line, const struct seen_instruction *seen,
                          struct execution *execution)
{
    execution->value_count = MBARRIER_VALUE_COUNT;
    body->waits_at_mbarriers |= seen->opcode.class == CLASS_MBARRIER_WAIT;
    if (mbarrier_values(line, seen->opcode.class, seen->instruction.mnemonic, execution->values) &&
        line->address_count) {
        body->kernel->sees_bytes_land[mbarrier_place(line->addresses[0])] |=
            (int32_t)execution->values[MBARRIER_BYTES] < 0;
        return;
    }
    body->kernel->has_mbarrier_waits = false;
    note_here(body, NOTE_MBARRIER,
              "an mbarrier's address or count is missing, so no warp waits at one and times may be low; tracer 2.0 "
              "writes them, with ALLOW_REG_VAL_TRACING=1");
}

static void read_waits(struct body *body, const struct trace_line *line, const struct seen_instruction *seen,
                       struct execution *execution)
{
    enum opcode_class class = seen->opcode.class;
    if (class == CLASS_BARRIER || class == CLASS_BARRIER_ARRIVE) {
        read_barrier(body, line, class, execution);
    } else if (class_has(class, TRAIT_MBARRIER)) {
        read_mbarrier(body, line, seen, execution);
    } else if (class == CLASS_REMOTE_STORE) {
        body->kernel->has_remote_stores = true;
        note_here(body, NOTE_REMOTE_STORE,
                  "the line does not say which mbarrier this store signals, so warps wait there for arrivals alone");
    } else if (class_has(class, TRAIT_BULK_COPY)) {
        body->kernel->has_mbarrier_waits = false;
        note_here(body, NOTE_ASYNCHRONOUS,
                  "a bulk copy has no addresses, so it moves nothing and no warp waits at an mbarrier; tracer 2.0 "
                  "writes them");
    } else if (seen->instruction.flags & INSTRUCTION_RECORDED && text_starts_with(seen->instruction.mnemonic, "EXIT")) {
        body->exited_threads += count_bits(line->mask);
    }
}

/* An execution for each box, or for each range if the instruction takes no tensor map. */
static bool add_ranges(struct body *body, uint32_t warp, struct execution *execution, bool is_fill, struct error *error)
{
    struct imported_kernel *kernel = body->kernel;
    bool takes_map = !kernel->table.seen.items[execution->id].instruction.address_set_count;
    for (size_t first = 0; first < body->bulk.ranges.count;) {
        body->last_bulk_address = execution->addresses[0] = body->bulk.ranges.items[first].address;
        if (!takes_map) {
            execution->addresses[0] = is_fill ? GENERIC_SHARED_BASE : execution->addresses[0];
            execution->values[BULK_BYTES] = body->bulk.ranges.items[first++].bytes;
        } else if (!box_take(&kernel->boxes, &body->bulk, &first, execution->id, is_fill,
                             &execution->values[BULK_TENSOR_MAP])) {
            return fail_in(body->file, error, "bulk copies of over 131,072 shapes; trace a smaller kernel");
        }
        if (!spool_add(kernel->spool, warp, execution, error))
            return false;
    }
    return true;
}

/* Bytes with no global address still count on the mbarrier. They are a box out of bounds, or a copy between blocks. */
static bool add_bulk_copy(struct body *body, uint32_t warp, struct execution *execution, struct error *error)
{
    struct bulk_copy *bulk = &body->bulk;
    bool has_fill = bulk->fill_bytes && bulk->mbarrier;
    if (!execution->mask || (!bulk->ranges.count && !has_fill))
        return spool_add(body->kernel->spool, warp, execution, error);
    execution->address_count = 1;
    execution->value_count = BULK_PLAIN_VALUE_COUNT;
    execution->values[BULK_MBARRIER] = bulk->mbarrier;
    body->kernel->sees_bytes_land[mbarrier_place(bulk->mbarrier)] |= bulk->mbarrier != 0;
    execution->values[BULK_MULTICAST] = bulk->multicast_mask;
    if (!add_ranges(body, warp, execution, false, error))
        return false;
    bulk->ranges.count = 0;
    if (has_fill && !array_push(&bulk->ranges, (struct tensor_range){body->last_bulk_address, bulk->fill_bytes}))
        return fail_out_of_memory(error);
    return add_ranges(body, warp, execution, true, error);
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
    if (!fault && !line.is_marker && line.bulk_fields &&
        !bulk_copy_parse(line.bulk_fields, line.width_bytes, &body->bulk))
        fault = "bulk copy";
    if (fault)
        return fail_in(body->file, error, "cannot read the %s of '%.60s'" REMEDY, fault, text);
    if (line.is_marker)
        return true;
    uint32_t warp;
    struct execution execution;
    if (!find_warp(body, body->kernel->is_grouped ? body->ids : line.ids, &warp, error) ||
        !code_table_find(&kernel->table, &line, body->file, &execution.id, error))
        return false;
    const uint64_t *place = line.ids + FIRST_PLACE_IN_CLUSTER;
    if (body->layout.prefix_fields >= CLUSTER_ID_FIELDS && !widen_cluster(body, place[0], place[1], place[2], error))
        return false;
    if (line.has_extra_fields)
        note_here(body, NOTE_EXTRA_FIELDS, "unknown fields at the end of a line were skipped");
    kernel->line_count++;
    execution.mask = line.mask;
    execution.address_count = line.address_count;
    execution.value_count = 0;
    memset(execution.values, 0, sizeof execution.values);
    memcpy(execution.addresses, line.addresses, line.address_count * sizeof *line.addresses);
    const struct seen_instruction *seen = &kernel->table.seen.items[execution.id];
    if (line.bulk_fields && seen->instruction.value_count >= BULK_PLAIN_VALUE_COUNT)
        return add_bulk_copy(body, warp, &execution, error);
    if (line.mask)
        read_waits(body, &line, seen, &execution);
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
    const char *value = value_of(text, "cluster cta");
    struct dimensions place;
    if (value && take_dimensions(&value, &place))
        return widen_cluster(body, place.x, place.y, place.z, error);
    if (value || (begins || ends ? body->is_in_block == begins : !read_setting(body, text)))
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

/* In an excerpt, the warps that others wait for may be missing, and so may the rest of a cluster. */
static void allow_for_missing_warps(const struct body *body)
{
    struct imported_kernel *kernel = body->kernel;
    struct dimensions grid = kernel->header.grid, *cluster = &kernel->cluster;
    if (grid.x % cluster->x || grid.y % cluster->y || grid.z % cluster->z) {
        accelsim_note(kernel->notes, NOTE_CLUSTER,
                      "%s: clusters of %ux%ux%u do not fill the grid, so blocks run singly", kernel->path, cluster->x,
                      cluster->y, cluster->z);
        *cluster = (struct dimensions){1, 1, 1};
        kernel->has_mbarrier_waits = false;
    }
    if (body->exited_threads >= dimensions_volume(grid) * dimensions_volume(kernel->header.block))
        return;
    kernel->has_named_barriers = kernel->has_mbarrier_waits = false;
    if (body->names_barriers || body->waits_at_mbarriers)
        accelsim_note(kernel->notes, NOTE_NAMED_BARRIER,
                      "%s: some threads never exit, so every barrier holds the whole block, and no warp waits at an "
                      "mbarrier",
                      kernel->path);
}

bool kernel_read(struct imported_kernel *kernel, struct error *error)
{
    kernel->cluster = (struct dimensions){1, 1, 1};
    kernel->has_named_barriers = kernel->has_mbarrier_waits = true;
    struct body body = {.kernel = kernel, .file = text_file_open(kernel->path, error)};
    bool is_read = body.file && kernel_header_read(body.file, &kernel->header, error) && read_body(&body, error) &&
                   (kernel->line_count || fail_in(body.file, error, "the file ends before any instruction" REMEDY));
    if (is_read)
        allow_for_missing_warps(&body);
    text_file_close(body.file);
    array_free(&body.bulk.ranges);
    return is_read;
}
