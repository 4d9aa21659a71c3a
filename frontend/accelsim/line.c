#include "frontend/accelsim/line.h"

#include "common/text.h"
#include "frontend/accelsim/fields.h"

#include <ctype.h>
#include <string.h>

enum { MASK_DIGITS = 8, MAX_PREFIX_FIELDS = 16, MAX_LISTED_REGISTERS = 16, MAX_OPCODE_BYTES = 96 };
#define MAX_PC (UINT64_C(1) << 28)

enum address_mode { MODE_LIST, MODE_STRIDE, MODE_DELTAS };

/* The tracer's own comment on the layout is wrong in several versions, but the mask always stands out. */
bool line_layout_find(const char *text, const struct kernel_header *header, struct line_layout *layout)
{
    *layout = (struct line_layout){.tracer_version = header->tracer_version};
    for (skip_field(&text); field_bytes(text) != MASK_DIGITS; layout->prefix_fields++)
        if (!skip_field(&text) || layout->prefix_fields == MAX_PREFIX_FIELDS)
            return false;
    layout->has_line_number = header->has_line_numbers && layout->prefix_fields;
    return true;
}

static bool take_prefix(const char **at, const struct line_layout *layout, struct trace_line *line)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < layout->prefix_fields; i++) {
        if (!take_decimal(at, &number))
            return false;
        if (i < CLUSTER_ID_FIELDS)
            line->ids[i] = number;
    }
    line->source_line = layout->has_line_number && number <= INT32_MAX ? (uint32_t)number : 0;
    return true;
}

static bool skip_registers(const char **at, unsigned *listed)
{
    uint64_t count;
    if (!take_decimal(at, &count) || count > MAX_LISTED_REGISTERS)
        return false;
    for (*listed = (unsigned)count; count; count--)
        if (!strchr("RUP", **at) || !skip_field(at))
            return false;
    return true;
}

static bool take_lane_addresses(const char **at, uint64_t mode, struct trace_line *line)
{
    unsigned count = line->address_count = count_bits(line->mask);
    uint64_t *addresses = line->addresses, step = 0;
    if (mode == MODE_LIST) {
        for (unsigned i = 0; i < count; i++)
            if (!text_starts_with(*at, "0x") || !take_hex(at, &addresses[i]))
                return false;
        return true;
    }
    if (mode > MODE_DELTAS || !take_hex(at, addresses) || (mode == MODE_STRIDE && !take_decimal(at, &step)))
        return false;
    for (unsigned i = 1; i < count; i++) {
        if (mode == MODE_DELTAS && !take_decimal(at, &step))
            return false;
        addresses[i] = addresses[i - 1] + step;
    }
    return true;
}

/* Each register has "1 VALUE" if all lanes agree, and else "32 VALUE...". */
static bool take_values(const char *at, struct trace_line *line)
{
    for (unsigned i = 0; i < line->destination_count + line->source_count; i++) {
        uint64_t count;
        if (!take_decimal(&at, &count) || (count != 1 && count != WARP_LANES))
            return false;
        for (unsigned lane = count > 1 && line->mask ? lowest_bit(line->mask) : 0; lane; lane--, count--)
            skip_field(&at);
        if (!take_hex(&at, &line->last_value))
            return false;
        while (--count)
            skip_field(&at);
        if (!i)
            line->first_value = line->last_value;
    }
    return true;
}

static void take_tail(const char *at, const struct line_layout *layout, bool may_have_more_lanes,
                      struct trace_line *line)
{
    unsigned most_immediates = (layout->tracer_version >= 4) + (layout->tracer_version >= 5);
    while (line->immediate_count < most_immediates && take_decimal(&at, &line->immediates[line->immediate_count]))
        line->immediate_count++;
    if (text_starts_with(at, "Val")) {
        skip_field(&at);
        line->has_values = take_values(at, line);
        return;
    }
    if (text_starts_with(at, "NoVal"))
        skip_field(&at);
    line->has_extra_fields = *at && !may_have_more_lanes;
}

/* Only 2.0 writes the flag, so in version 5 it is there if a width and an immediate still follow it. */
static bool take_commit_flag(const char **at, const struct line_layout *layout, struct trace_line *line)
{
    const char *rest = *at;
    unsigned fields = 0;
    while (skip_field(&rest))
        fields++;
    uint64_t flag = 0;
    if (layout->tracer_version >= 5 && fields > 2 && !take_decimal(at, &flag))
        return false;
    line->commits_group = flag;
    return true;
}

static const char *parse_operands(const char *at, const char *opcode, const struct line_layout *layout,
                                  struct trace_line *line)
{
    uint64_t width, mode = MODE_STRIDE;
    if ((text_starts_with(opcode + 1, "GMMA") && !take_commit_flag(&at, layout, line)) || !take_decimal(&at, &width))
        return "access width";
    if ((text_starts_with(opcode, "UTMA") || text_starts_with(opcode, "UBLK")) && text_starts_with(at, "0x")) {
        line->bulk_fields = at;
        line->width_bytes = width;
        return NULL;
    }
    if (width && (!take_decimal(&at, &mode) || !take_lane_addresses(&at, mode, line)))
        return "addresses";
    /* Early tracers listed the lanes that a predicate turned off, too. */
    take_tail(at, layout, layout->tracer_version <= 3 && mode != MODE_STRIDE, line);
    return NULL;
}

static const char *parse_instruction(const char *text, const struct line_layout *layout, struct trace_line *line)
{
    uint64_t pc, mask;
    line->commits_group = line->has_extra_fields = line->has_values = false;
    line->immediates[0] = line->immediates[1] = line->last_value = line->immediate_count = line->address_count = 0;
    line->bulk_fields = NULL;
    if (!take_prefix(&text, layout, line))
        return "leading numbers";
    if (!take_hex(&text, &pc) || pc >= MAX_PC)
        return "PC";
    if (field_bytes(text) != MASK_DIGITS || !take_hex(&text, &mask))
        return "mask";
    line->pc = (uint32_t)pc;
    line->mask = (uint32_t)mask;
    line->spelling = text;
    if (!skip_registers(&text, &line->destination_count))
        return "destinations";
    const char *opcode = text;
    if (!isalpha((unsigned char)*opcode) || field_bytes(opcode) > MAX_OPCODE_BYTES || !skip_field(&text))
        return "opcode";
    if (text_starts_with(opcode, "REPLAY_"))
        return "opcode";
    if (!skip_registers(&text, &line->source_count))
        return "sources";
    line->spelling_bytes = (size_t)(text - line->spelling);
    return parse_operands(text, opcode, layout, line);
}

/* A raw marker lacks some of the numbers that the file's other lines start with, so it fails anywhere. */
const char *trace_line_parse(const char *text, const struct line_layout *layout, struct trace_line *line)
{
    const char *fault = parse_instruction(text, layout, line);
    line->is_marker = fault && strstr(text, " REPLAY_");
    return line->is_marker ? NULL : fault;
}
