#include "tests/frontend/capture/played_kernel.h"

#include "common/text.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <string.h>

enum { LISTING_BYTES = 4096 };

static void plan(struct instrumented_kernel *kernel, const char *text)
{
    char listing[LISTING_BYTES] = "";
    bool is_entry[MAX_PLAYED_STEPS] = {false};
    size_t bytes = 0;
    struct error error;
    for (const char *line = text; *line; line = strchr(line, '\n') + 1, bytes += SASS_INSTRUCTION_BYTES)
        text_append(listing, sizeof listing, "/*%04zx*/ %.*s ;\n", bytes, (int)strcspn(line, "\n"), line);
    CU_ASSERT_FATAL(sass_parse_listing(listing, NULL, bytes, 90, &kernel->listing, &error) &&
                    sass_code_build("played", &kernel->listing, NULL, &kernel->code, &error) &&
                    wait_plan_build(&kernel->waits, &kernel->listing, &kernel->code, &error) &&
                    sites_plan(&kernel->sites, &kernel->listing, &kernel->code.code, is_entry, &error));
}

void played_begin(struct played_kernel *played, const char *text, uint32_t warps)
{
    const struct dimensions kept_grid = {1, 1, 1};
    struct error error;
    *played = (struct played_kernel){.rings.layout = {PLAYED_RINGS, .bytes = PLAYED_RING_BYTES}};
    played->operation.launch = (struct launch){.name = "played",
                                               .grid = {2, 1, 1},
                                               .block = {warps * WARP_LANES, 1, 1},
                                               .cluster = {1, 1, 1},
                                               .parent = NO_OPERATION,
                                               .weight = 1};
    plan(&played->kernel, text);
    played->rings.memory = malloc(ring_memory_bytes(&played->rings.layout));
    played->writer = trace_writer_create(scratch_path("played.wct"), &error);
    CU_ASSERT_FATAL(played->rings.memory && played->writer &&
                    trace_writer_add_code(played->writer, &played->kernel.code.code, &(uint32_t){0}, &error));
    rings_reset(&played->rings);
    played->decoder =
        decoder_create(&played->kernel, &played->operation.launch, kept_grid, &played->rings, played->writer, &error);
    CU_ASSERT_PTR_NOT_NULL_FATAL(played->decoder);
}

static void write_body(uint8_t *to, const struct site *site, const struct played_record *record)
{
    for (size_t offset = RECORD_UNIT_BYTES; offset < site->lanes_offset; offset += RECORD_UNIT_BYTES)
        to[offset] = 1;
    for (size_t i = 0, sent = 0; i < MAX_SCALARS; i++) {
        size_t word = 4 * (1 + sent / SCALARS_PER_UNIT) + 1 + sent % SCALARS_PER_UNIT;
        if (site->scalars[i].kind == SCALAR_NUMBER)
            continue;
        memcpy(to + word * sizeof(uint32_t), &record->scalars[i], sizeof(uint32_t));
        sent++;
    }
    to += site->lanes_offset;
    for (unsigned set = 0; set < site->lane_source_count; set++) {
        uint32_t bytes = lane_source_bytes(&site->lane_sources[set]);
        for (unsigned lane = 0; lane < WARP_LANES; lane++, to += bytes) {
            uint64_t address = (record->address + lane * record->stride) | UINT64_C(1) << (8 * bytes - 1);
            memcpy(to, &address, bytes);
        }
    }
}

static void send_to(struct played_kernel *played, uint32_t ring, uint32_t site_index,
                    const struct played_record *record)
{
    const struct site *site = &played->kernel.sites.items[site_index];
    uint32_t active_mask = record->active_mask ? record->active_mask : ALL_LANES;
    struct record_header header = {site_index + 1, record->warp, active_mask, record->is_skipped ? 0 : active_mask};
    uint8_t *to = ring_record(&played->rings, ring, played->positions[ring]);
    if (!record->is_skipped)
        write_body(to, site, record);
    memcpy(to, &header, sizeof header);
    played->positions[ring] += site->record_bytes;
    decoder_read_ring(played->decoder, ring);
}

void played_send(struct played_kernel *played, struct played_record record)
{
    const site_list *sites = &played->kernel.sites;
    uint32_t index = 0;
    while (index < sites->count && sites->items[index].at != record.at)
        index++;
    CU_ASSERT_FATAL(index < sites->count);
    if (sites->items[index].scalars[1].kind == SCALAR_SIGNAL_CLOCK)
        record.scalars[1] = (uint32_t)played->positions[PLAYED_RINGS];
    send_to(played, record.warp % PLAYED_RINGS, index, &record);
    if (sites->items[index].signals)
        send_to(played, PLAYED_RINGS, index, &record);
}

static void read_warp(struct warp_cursor *cursor, const struct code *code, struct replayed_warp *replayed)
{
    *replayed = (struct replayed_warp){0};
    for (struct run run; cursor_next_run(cursor, &run);) {
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            struct operands operands = {0};
            if (code->instructions[i].flags & INSTRUCTION_RECORDED)
                cursor_next_operands(cursor, &operands);
            if (replayed->count++ >= MAX_PLAYED_STEPS)
                continue;
            __auto_type step = &replayed->steps[replayed->count - 1];
            const struct address_set *set = &operands.addresses[0];
            step->instruction = i;
            step->active_mask = run.active_mask;
            memcpy(step->values, operands.values, sizeof step->values);
            if (operands.mask && code->instructions[i].address_set_count && set->mask) {
                step->first_address = set->base;
                step->last_address = set->base + set->pattern->offsets_bytes[WARP_LANES - 1];
            }
        }
    }
}

static bool read_back(unsigned warp, struct replayed_warp *replayed, struct error *error)
{
    struct trace *trace = trace_open(scratch_path("played.wct"), error);
    struct launch_reader *launch = trace ? launch_open(trace, 0, error) : NULL;
    struct block_trace *block = launch ? launch_read_block(launch, 0, error) : NULL;
    if (block) {
        read_warp(block_warp(block, warp), trace_code(trace, 0, error), replayed);
        block_release(block);
    }
    if (launch)
        launch_close(launch);
    trace_close(trace);
    return block;
}

bool played_finish(struct played_kernel *played, unsigned warp, struct replayed_warp *replayed, struct error *error)
{
    bool is_decoded = decoder_finish(played->decoder, &played->operation, error);
    if (!is_decoded)
        trace_writer_discard(played->writer);
    bool is_written = is_decoded && trace_writer_seal(played->writer, "capture", NULL, error);
    instrumented_kernel_free(&played->kernel);
    free(played->rings.memory);
    return is_written && read_back(warp, replayed, error);
}
