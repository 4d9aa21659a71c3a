/* Turns one warp's runs and operands into strands. Whatever is likely to differ between warps (first addresses, steps
 * that a site has not taken lately, guard masks, scattered lanes) stays out of the forms, so that warps share those. */
#include "traces/lanes.h"
#include "traces/writer_state.h"

/* A long tail of lanes becomes a page too, so that it is compressed by this thread and not held in memory. */
enum { PAGE_BYTES = 8 << 10, LANES_TAIL_BYTES = 4 << 10, RECENT_STEPS = 4 };

struct slot {
    uint64_t last;
    uint16_t recent_steps[RECENT_STEPS]; /* hashes */
    const struct pattern *pattern;       /* kept from warp to warp, as a first guess */
    uint32_t instruction, turn;          /* who set `last` */
};

struct strand_writer {
    struct sink tail, pages;
    uint32_t page_count, last_page;
};

struct warp_state {
    bool is_recording;
    uint64_t index, instructions;
    struct run run;
    uint32_t last_mask, mask_before, guard_mask;
    const struct site *next_site, *end_site;
    uint64_t last_surprise, last_start_address;
};

struct warp_recorder {
    struct launch_writer *launch;
    struct warp_state warp;
    uint32_t turn; /* counts the warps that this recorder has served */
    struct strand_writer strands[STRAND_COUNT];
    struct sink starts, finished;
    uint8_t overflow[ITEM_BYTES]; /* written in place of a strand that could not grow */
    struct slot slots[];
};

struct warp_recorder *recorder_create(struct launch_writer *launch)
{
    struct warp_recorder *recorder = calloc(1, sizeof *recorder + launch->sites.slot_count * sizeof(struct slot));
    if (recorder)
        recorder->launch = launch;
    return recorder;
}

void recorder_free(struct warp_recorder *recorder)
{
    if (!recorder)
        return;
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
        array_free(&recorder->strands[strand].tail);
        array_free(&recorder->strands[strand].pages);
    }
    array_free(&recorder->starts);
    array_free(&recorder->finished);
    free(recorder);
}

static void report_misuse(struct launch_writer *launch, const char *what)
{
    struct error error;
    error_set(&error, "%s: a warp of %s has %s; this is a fault in warpclock, so report it", launch->writer->path,
              launch->code->name, what);
    launch_writer_fail(launch, &error);
}

static void abandon(struct warp_recorder *recorder, const char *what)
{
    report_misuse(recorder->launch, what);
    recorder->warp.is_recording = false;
}

/* The caller holds the lock. */
static struct warp_recorder *take_recorder(struct launch_writer *launch)
{
    if (launch->idle_recorders.count)
        return launch->idle_recorders.items[--launch->idle_recorders.count];
    struct warp_recorder *recorder = recorder_create(launch);
    if (recorder && array_reserve(&launch->idle_recorders, launch->recorders.count + 1) &&
        array_push(&launch->recorders, recorder))
        return recorder;
    recorder_free(recorder);
    launch->failed = !fail_out_of_memory(&launch->failure);
    return NULL;
}

struct warp_recorder *recorder_begin(struct launch_writer *launch, uint64_t block_index, unsigned warp)
{
    unsigned block_warps = warps_of_block(launch->block);
    if (block_index >= dimensions_volume(launch->grid) || warp >= block_warps)
        report_misuse(launch, "a place outside the grid");
    pthread_mutex_lock(&launch->lock);
    struct warp_recorder *recorder = launch->failed ? NULL : take_recorder(launch);
    pthread_mutex_unlock(&launch->lock);
    if (!recorder)
        return launch->dud;
    recorder->turn++;
    recorder->warp =
        (struct warp_state){.is_recording = true, .index = block_index * block_warps + warp, .last_mask = ALL_LANES};
    recorder->starts.count = 0;
    for (struct strand_writer *strand = recorder->strands; strand < recorder->strands + STRAND_COUNT; strand++) {
        strand->tail.count = strand->pages.count = 0;
        strand->page_count = strand->last_page = 0;
    }
    return recorder;
}

static void turn_page(struct warp_recorder *recorder, struct strand_writer *strand)
{
    uint32_t number = 0;
    if (!launch_writer_add_page(recorder->launch, &strand->tail, &number))
        recorder->warp.is_recording = false;
    put_varint(&strand->pages, zigzag((uint64_t)number - strand->last_page));
    strand->last_page = number;
    strand->page_count++;
    strand->tail.count = 0;
}

static inline uint8_t *begin_item(struct warp_recorder *recorder, enum strand strand)
{
    uint8_t *at = sink_room(&recorder->strands[strand].tail, ITEM_BYTES);
    return at ? at : recorder->overflow;
}

static inline void end_item(struct warp_recorder *recorder, enum strand strand, const uint8_t *end)
{
    struct strand_writer *writer = &recorder->strands[strand];
    if (writer->tail.failed)
        return;
    sink_commit(&writer->tail, end);
    if (writer->tail.count > PAGE_BYTES - ITEM_BYTES)
        turn_page(recorder, writer);
}

static enum run_mask classify_mask(const struct warp_state *warp, uint32_t mask)
{
    if (mask == warp->last_mask)
        return RUN_MASK_SAME;
    if (mask == ALL_LANES)
        return RUN_MASK_ALL;
    return mask == (warp->last_mask ^ warp->mask_before) ? RUN_MASK_OTHER_SIDE : RUN_MASK_GIVEN;
}

static void flush_run(struct warp_recorder *recorder)
{
    struct warp_state *warp = &recorder->warp;
    if (warp->run.count == 0)
        return;
    enum run_mask kind = classify_mask(warp, warp->run.active_mask);
    uint8_t *at = store_varint(begin_item(recorder, STRAND_RUNS), warp->run.first);
    at = store_varint(at, warp->run.count << RUN_MASK_BITS | kind);
    if (kind == RUN_MASK_GIVEN)
        at = store_word(at, warp->run.active_mask);
    end_item(recorder, STRAND_RUNS, at);
    if (kind != RUN_MASK_SAME) {
        warp->mask_before = warp->last_mask;
        warp->last_mask = warp->run.active_mask;
    }
}

static void refuse_long_warp(struct warp_recorder *recorder)
{
    struct error error;
    error_set(&error, "%s: a warp of %s runs over 4,294,967,296 instructions; trace a smaller problem",
              recorder->launch->writer->path, recorder->launch->code->name);
    launch_writer_fail(recorder->launch, &error);
    recorder->warp.is_recording = false;
}

void recorder_run(struct warp_recorder *recorder, struct run run)
{
    struct warp_state *warp = &recorder->warp;
    const struct launch_writer *launch = recorder->launch;
    if (!warp->is_recording || run.count == 0)
        return;
    if (warp->next_site != warp->end_site) {
        abandon(recorder, "a recorded instruction without operands");
        return;
    }
    if ((uint64_t)run.first + run.count > launch->code->instruction_count) {
        abandon(recorder, "a run outside its code");
        return;
    }
    warp->next_site = launch->sites.sites + launch->sites.sites_before[run.first];
    warp->end_site = launch->sites.sites + launch->sites.sites_before[run.first + run.count];
    if (run.first == warp->run.first + warp->run.count && run.active_mask == warp->run.active_mask) {
        warp->run.count += run.count;
    } else {
        flush_run(recorder);
        warp->run = run;
    }
    warp->instructions += run.count;
    if (warp->instructions > LIMIT_WARP_INSTRUCTIONS)
        refuse_long_warp(recorder);
}

static void put_mask(struct warp_recorder *recorder, uint32_t mask)
{
    end_item(recorder, STRAND_SURPRISES, store_word(begin_item(recorder, STRAND_SURPRISES), mask));
}

static void put_surprise(struct warp_recorder *recorder, uint64_t number)
{
    end_item(recorder, STRAND_SURPRISES, store_scaled(begin_item(recorder, STRAND_SURPRISES), number));
}

static bool slot_is_set(const struct warp_recorder *recorder, const struct slot *slot, uint32_t instruction)
{
    return slot->turn == recorder->turn && slot->instruction == instruction;
}

/* An address starts from the previous site's first, since unrolled code keeps that distance in every warp. */
static enum step_escape start_slot(struct warp_recorder *recorder, struct slot *slot, uint32_t instruction,
                                   uint64_t number, bool is_address)
{
    *slot = (struct slot){.last = number, .pattern = slot->pattern, .instruction = instruction, .turn = recorder->turn};
    if (recorder->starts.count == LIMIT_WARP_STARTS * sizeof number) {
        put_surprise(recorder, number);
        return STEP_ABSOLUTE;
    }
    uint64_t start = is_address ? number - recorder->warp.last_start_address : number;
    if (is_address)
        recorder->warp.last_start_address = number;
    put_bytes(&recorder->starts, &start, sizeof start);
    return STEP_START;
}

static bool step_is_recent(struct slot *slot, uint64_t step)
{
    uint16_t hash = (uint16_t)(step * UINT64_C(0x9e3779b97f4a7c15) >> 48);
    uint16_t carried = hash;
    for (unsigned i = 0; i < RECENT_STEPS; i++) {
        uint16_t older = slot->recent_steps[i];
        slot->recent_steps[i] = carried;
        if (older == hash)
            return true;
        carried = older;
    }
    return false;
}

static inline uint8_t *store_step(struct warp_recorder *recorder, uint8_t *at, struct slot *slot, uint32_t instruction,
                                  uint64_t number, bool is_address)
{
    if (!slot_is_set(recorder, slot, instruction) &&
        (slot->turn != recorder->turn || recorder->starts.count < LIMIT_WARP_STARTS * sizeof number)) {
        *at = (uint8_t)start_slot(recorder, slot, instruction, number, is_address);
        return at + 1;
    }
    uint64_t step = number - slot->last;
    slot->last = number;
    if (step == 0 || step_is_recent(slot, step))
        return store_scaled(at, step);
    *at = step == recorder->warp.last_surprise ? STEP_SAME_SURPRISE : STEP_SURPRISE;
    if (*at == STEP_SURPRISE)
        put_surprise(recorder, step);
    recorder->warp.last_surprise = step;
    return at + 1;
}

/* A guess left by another warp is taken only where a search would give the same, so that equal warps get equal forms
 * whichever recorder serves them. */
static const struct pattern *find_pattern(struct warp_recorder *recorder, struct slot *slot, uint32_t instruction,
                                          uint32_t mask, const uint64_t *addresses)
{
    const struct pattern *guess = slot->pattern;
    if (guess && (mask & ~guess->mask) == 0 && (mask & (mask - 1)) &&
        (mask == guess->mask || guess->is_affine || slot_is_set(recorder, slot, instruction)) &&
        pattern_matches(guess, mask, addresses))
        return guess;
    const struct pattern *found = pattern_table_find(recorder->launch->patterns, mask, addresses);
    if (found)
        slot->pattern = found;
    return found;
}

static uint8_t *store_addresses(struct warp_recorder *recorder, uint8_t *at, struct slot *slot, uint32_t instruction,
                                uint32_t mask, const uint64_t *addresses)
{
    const struct pattern *pattern = find_pattern(recorder, slot, instruction, mask, addresses);
    uint64_t anchor;
    if (pattern)
        anchor = addresses[lowest_bit(mask)] - (uint64_t)pattern->lanes.offsets_bytes[lowest_bit(mask)];
    else
        end_item(recorder, STRAND_LANES, lanes_store(begin_item(recorder, STRAND_LANES), mask, addresses, &anchor));
    at = store_varint(at, pattern ? pattern->lanes.id : PATTERN_INLINE);
    return store_step(recorder, at, slot, instruction, anchor, true);
}

static enum guard_mask put_guard(struct warp_recorder *recorder, uint32_t mask)
{
    if (mask == 0)
        return GUARD_NONE;
    if (mask == recorder->warp.run.active_mask)
        return GUARD_ACTIVE;
    if (mask == recorder->warp.guard_mask)
        return GUARD_SAME;
    recorder->warp.guard_mask = mask;
    put_mask(recorder, mask);
    return GUARD_GIVEN;
}

void recorder_operands(struct warp_recorder *recorder, uint32_t instruction, const struct lane_operands *operands)
{
    struct warp_state *warp = &recorder->warp;
    if (!warp->is_recording)
        return;
    if (warp->next_site == warp->end_site || warp->next_site->instruction != instruction) {
        abandon(recorder, "operands that are not those of its next recorded instruction");
        return;
    }
    const struct site site = *warp->next_site++;
    uint32_t mask = operands->mask & warp->run.active_mask;
    uint8_t *head = begin_item(recorder, STRAND_FORMS);
    uint8_t *at = head + 1;
    *head = (uint8_t)put_guard(recorder, mask);
    struct slot *slot = &recorder->slots[site.first_slot];
    for (unsigned set = 0; mask && set < site.address_set_count; set++, slot++) {
        uint32_t set_mask = operands->address_masks[set] & mask;
        if (set_mask != mask) {
            *head |= 1U << (GUARD_BITS + set);
            put_mask(recorder, set_mask);
        }
        if (set_mask)
            at = store_addresses(recorder, at, slot, instruction, set_mask, operands->addresses[set]);
    }
    for (unsigned i = 0; mask && i < site.value_count; i++, slot++)
        at = store_step(recorder, at, slot, instruction, (uint64_t)(int32_t)operands->values[i], false);
    end_item(recorder, STRAND_FORMS, at);
}

static void put_sequence(struct sink *warp, const struct strand_writer *strand)
{
    uint8_t count[VARINT_BYTES];
    size_t count_bytes = (size_t)(store_varint(count, strand->page_count) - count);
    put_varint(warp, count_bytes + strand->pages.count + strand->tail.count);
    put_bytes(warp, count, count_bytes);
    put_bytes(warp, strand->pages.items, strand->pages.count);
    put_bytes(warp, strand->tail.items, strand->tail.count);
    warp->failed |= strand->pages.failed || strand->tail.failed;
}

static void finish_warp(struct warp_recorder *recorder)
{
    flush_run(recorder);
    if (recorder->strands[STRAND_LANES].tail.count >= LANES_TAIL_BYTES)
        turn_page(recorder, &recorder->strands[STRAND_LANES]);
    struct sink *finished = &recorder->finished;
    finished->count = 0;
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        put_sequence(finished, &recorder->strands[strand]);
    put_bytes(finished, recorder->starts.items, recorder->starts.count);
    finished->failed |= recorder->starts.failed;
    launch_writer_add_warp(recorder->launch, recorder->warp.index, finished);
}

void recorder_end(struct warp_recorder *recorder)
{
    struct launch_writer *launch = recorder->launch;
    if (recorder->warp.is_recording && recorder->warp.next_site != recorder->warp.end_site)
        abandon(recorder, "a recorded instruction without operands");
    if (!recorder->warp.is_recording)
        return;
    finish_warp(recorder);
    recorder->warp.is_recording = false;
    pthread_mutex_lock(&launch->lock);
    launch->warp_instructions += recorder->warp.instructions;
    launch->idle_recorders.items[launch->idle_recorders.count++] = recorder;
    pthread_mutex_unlock(&launch->lock);
}
