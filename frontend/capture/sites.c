/* Chooses the sites, and reads from each instruction's text which registers hold what the trace needs. */
#include "frontend/capture/sites.h"

#include "common/target.h"
#include "frontend/capture/ring.h"
#include "traces/operands.h"
#include "traces/operation.h"

#include <string.h>

static struct scalar number(uint32_t value)
{
    return (struct scalar){SCALAR_NUMBER, .number = value};
}

static struct scalar uniform_after(unsigned first, unsigned distance)
{
    return first + distance < SASS_URZ ? (struct scalar){SCALAR_UNIFORM, .number = first + distance} : number(0);
}

/* Operands that are absent read as 0. */
static struct scalar scalar_of(const struct sass_operand *operand)
{
    switch (operand ? operand->kind : SASS_NAME) {
    case SASS_REGISTER:
        return operand->number == SASS_RZ ? number(0) : (struct scalar){SCALAR_REGISTER, .number = operand->number};
    case SASS_UNIFORM:
        return uniform_after(operand->number, 0);
    case SASS_PREDICATE:
    case SASS_UNIFORM_PREDICATE:
        if (operand->number == SASS_PT)
            return number(operand->negated ? 0 : ALL_LANES);
        return (struct scalar){operand->kind == SASS_PREDICATE ? SCALAR_BALLOT : SCALAR_UNIFORM_BALLOT,
                               operand->negated, operand->number};
    case SASS_INTEGER:
        return number((uint32_t)operand->value);
    case SASS_CONSTANT:
        return operand->number == 0 ? (struct scalar){SCALAR_CONSTANT, .number = (uint32_t)operand->value} : number(0);
    default:
        return number(0);
    }
}

static const struct sass_operand *operand_at(const struct sass_instruction *sass, unsigned index)
{
    return index < sass->operand_count ? &sass->operands[index] : NULL;
}

static const struct sass_operand *last_operand(const struct sass_instruction *sass)
{
    return operand_at(sass, sass->operand_count - 1);
}

static const struct sass_operand *operand_of_kind(const struct sass_instruction *sass, enum sass_operand_kind kind)
{
    for (unsigned i = 0; i < sass->operand_count; i++)
        if (sass->operands[i].kind == kind)
            return &sass->operands[i];
    return NULL;
}

static bool is_predicate(const struct sass_operand *operand)
{
    return operand && (operand->kind == SASS_PREDICATE || operand->kind == SASS_UNIFORM_PREDICATE);
}

static struct scalar second_predicate(const struct sass_instruction *sass)
{
    return is_predicate(last_operand(sass)) ? scalar_of(last_operand(sass)) : number(ALL_LANES);
}

/* ---- Addresses. ---- */

/* A reduction or a prefetch can be generic too, but only ever reaches global memory. */
static bool is_generic_access(const struct sass_instruction *sass)
{
    enum opcode_class class = sass->info->class;
    return sass->info->space == SPACE_GENERIC && class != CLASS_REDUCTION && class != CLASS_PREFETCH;
}

/* Only the .RED form of an arrival can reach another block. */
static enum lane_space space_of(const struct sass_instruction *sass, bool is_wide)
{
    if (is_wide)
        return is_generic_access(sass) ? LANE_SPACE_GENERIC : LANE_SPACE_PLAIN;
    bool is_own = sass_has_flag(sass, OPCODE_OWN_SHARED) && !sass_has_modifier(sass, "RED");
    return is_own ? LANE_SPACE_OWN_SHARED : LANE_SPACE_PLAIN;
}

static void add_lane_source(struct site *site, const struct sass_instruction *sass, const struct sass_operand *address)
{
    if (!address)
        return;
    bool is_wide =
        address->kind == SASS_ADDRESS && sass->info->class != CLASS_REMOTE_STORE && sass_address_is_wide(sass, address);
    site->lane_sources[site->lane_source_count++] = (struct lane_source){
        .base = address->base,
        .uniform = address->uniform,
        .scale = address->scale ? address->scale : 1,
        .space = space_of(sass, is_wide),
        .is_wide = is_wide,
        .base_is_pair = is_wide && address->base_bits != 32 && address->base != SASS_RZ,
        .offset_bytes = address->value,
    };
}

static void add_addresses(struct site *site, const struct sass_instruction *sass)
{
    if (sass->info->class == CLASS_ASYNC_COPY)
        add_lane_source(site, sass, sass_address(sass, 1));
    bool is_constant = sass->info->record == RECORD_CONSTANT_INDEX;
    add_lane_source(site, sass, is_constant ? operand_of_kind(sass, SASS_CONSTANT) : sass_address(sass, 0));
    if (sass->info->class == CLASS_REMOTE_STORE && site->lane_source_count) { /* the pair's high half is the mbarrier */
        struct lane_source data = site->lane_sources[0];
        site->lane_sources[site->lane_source_count++] =
            (struct lane_source){data.base + (data.base != SASS_RZ), SASS_URZ, .scale = 1};
    }
}

/* ---- One function for each family of instructions. ---- */

static void plan_access(struct site *site, const struct sass_instruction *sass)
{
    site->form = FORM_ACCESS;
    site->scalars[0] = second_predicate(sass);
    add_addresses(site, sass);
}

static void plan_exit(struct site *site, const struct sass_instruction *sass)
{
    site->form = FORM_EXIT;
    site->scalars[0] = second_predicate(sass);
}

/* NANOSLEEP.SYNCS ends with its mbarrier's phase, and its operand is only a limit. */
static void plan_sleep(struct site *site, const struct sass_instruction *sass)
{
    site->form = FORM_VALUE;
    site->scalars[0] = sass_has_modifier(sass, "SYNCS") ? number(0) : scalar_of(last_operand(sass));
}

static void plan_barrier(struct site *site, const struct sass_instruction *sass)
{
    for (unsigned i = 0; i < BARRIER_VALUE_COUNT; i++)
        site->scalars[i] = is_predicate(operand_at(sass, i)) ? number(0) : scalar_of(operand_at(sass, i));
    bool is_packed = site->scalars[0].kind == SCALAR_REGISTER && site->scalars[1].kind == SCALAR_REGISTER;
    site->form = is_packed ? FORM_PACKED_BARRIER : FORM_BARRIER;
}

static void plan_arrival(struct site *site, const struct sass_instruction *sass)
{
    enum { OPERAND = 2 };
    static const struct {
        const char *modifier;
        uint8_t amounts[3]; /* as FORM_ARRIVAL has them */
    } forms[] = {
        {"A1T0", {1, 0, 0}},       {"ART0", {OPERAND, 0, 0}}, {"A0T1", {0, 1, 0}},
        {"A0TR", {0, OPERAND, 0}}, {"A0TX", {0, 0, OPERAND}}, {"ARVCNT", {1, 0, 0}},
        {"TRANSCNT", {0, 0, 1}},   {"CCTL", {0, 0, 0}},       {NULL, {1, OPERAND, 0}},
    };
    size_t form = 0;
    while (forms[form].modifier && !sass_has_modifier(sass, forms[form].modifier))
        form++;
    site->form = FORM_ARRIVAL;
    for (size_t i = 0; i < COUNT_OF(forms[form].amounts); i++)
        site->scalars[i] =
            forms[form].amounts[i] == OPERAND ? scalar_of(last_operand(sass)) : number(forms[form].amounts[i]);
}

static void plan_mbarrier(struct site *site, const struct sass_instruction *sass)
{
    add_addresses(site, sass);
    if (sass_has_modifier(sass, "EXCH")) {
        site->form = FORM_MBARRIER_INIT;
        site->scalars[0] = scalar_of(last_operand(sass));
        site->scalars[1] = site->scalars[0]; /* the upper half, with the phase */
        site->scalars[1].number += site->scalars[1].kind != SCALAR_NUMBER;
    } else if (sass_has_modifier(sass, "PHASECHK")) {
        site->form = FORM_PHASE_TEST;
        site->scalars[0] = scalar_of(last_operand(sass));
        site->scalars[1] = scalar_of(operand_at(sass, 0));
        site->comes_after = true;
    } else {
        plan_arrival(site, sass);
    }
}

static unsigned uniform_of_address(const struct sass_instruction *sass, unsigned index)
{
    return sass_address(sass, index) ? sass_address(sass, index)->uniform : SASS_URZ;
}

/* The first operand starts a row of registers: the shared address and the mbarrier, if any, then the coordinates. */
static void plan_tensor_copy(struct site *site, const struct sass_instruction *sass)
{
    unsigned row = uniform_of_address(sass, 0);
    unsigned leading = sass->info->class == CLASS_BULK_LOAD ? 2 : sass->info->class != CLASS_BULK_PREFETCH;
    site->form = FORM_TENSOR_COPY;
    site->map_uniform = uniform_of_address(sass, 1);
    for (char rank[] = "1D"; rank[0] <= '5'; rank[0]++)
        if (sass_has_modifier(sass, rank))
            site->tensor_rank = rank[0] - '0';
    for (unsigned i = 0; i < leading; i++)
        site->scalars[i] = uniform_after(row, i);
    site->scalars[2] = scalar_of(operand_of_kind(sass, SASS_UNIFORM));
    for (unsigned i = 0; i < site->tensor_rank; i++)
        site->scalars[3 + i] = uniform_after(row, leading + i);
}

/* The modifiers name the destination's space and then the source's, and a shared destination has an mbarrier. */
static void plan_bulk_copy(struct site *site, const struct sass_instruction *sass)
{
    unsigned destination = uniform_of_address(sass, 0), source = uniform_of_address(sass, 1);
    bool is_load = strstr(sass->mnemonic, ".S.G"), is_between_blocks = strstr(sass->mnemonic, ".S.S");
    unsigned far = is_load ? source : destination;
    site->form = FORM_BULK_COPY;
    site->scalars[0] = uniform_after(is_load ? destination : source, 0);
    site->scalars[1] = is_load || is_between_blocks ? uniform_after(destination, 1) : number(0);
    site->scalars[2] = scalar_of(operand_of_kind(sass, SASS_UNIFORM));
    site->scalars[3] = uniform_after(far, 0);
    site->scalars[4] = is_between_blocks ? number(GENERIC_SHARED_BASE >> 32) : uniform_after(far, 1);
}

static void plan_recorded(struct site *site, const struct sass_instruction *sass, const struct instruction *instruction)
{
    static void (*const families[RECORD_KIND_COUNT])(struct site *, const struct sass_instruction *) = {
        [RECORD_EXIT] = plan_exit,
        [RECORD_SLEEP] = plan_sleep,
        [RECORD_BARRIER] = plan_barrier,
        [RECORD_MBARRIER] = plan_mbarrier,
        [RECORD_TENSOR_COPY] = plan_tensor_copy,
        [RECORD_BULK_COPY] = plan_bulk_copy,
    };
    (families[sass->info->record] ? families[sass->info->record] : plan_access)(site, sass);
    site->guard = scalar_of(&sass->guard);
    site->signals = instruction->flags & INSTRUCTION_SIGNALS;
    if (instruction->flags & INSTRUCTION_POLLS) {
        site->scalars[1] = (struct scalar){.kind = SCALAR_SIGNAL_CLOCK};
        site->comes_after = true;
    }
}

/* ---- The list. ---- */

/* From WARPSYNC.COLLECTIVE to ENDCOLLECTIVE, or 1 for any other instruction. */
static uint32_t uncut_count(const struct sass_listing *listing, uint32_t at)
{
    if (sass_is(&listing->instructions[at], "WARPSYNC") && sass_has_modifier(&listing->instructions[at], "COLLECTIVE"))
        for (uint32_t i = at + 1; i < listing->count; i++)
            if (sass_is(&listing->instructions[i], "ENDCOLLECTIVE"))
                return i - at + 1;
    return 1;
}

static bool needs_operands(const struct sass_instruction *sass, const struct instruction *instruction)
{
    return (instruction->flags & INSTRUCTION_RECORDED) && !(sass->guard.number == SASS_PT && sass->guard.negated);
}

static void mark_heads(bool *is_head, const struct sass_listing *listing, const struct code *code)
{
    is_head[0] = true;
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sass_instruction *sass = &listing->instructions[i];
        int64_t target_bytes = 0;
        is_head[i] |= needs_operands(sass, &code->instructions[i]) || uncut_count(listing, i) > 1;
        is_head[i + 1] |= sass_has_flag(sass, OPCODE_REGROUPS_LANES);
        if (sass_target(sass, &target_bytes) && (uint64_t)target_bytes / SASS_INSTRUCTION_BYTES < listing->count)
            is_head[target_bytes / SASS_INSTRUCTION_BYTES] = true;
    }
}

static struct site plan_site(const struct sass_listing *listing, const struct code *code, uint32_t first)
{
    bool stays = encoding_of(listing->target_sm)->has_absolute_lepc && sass_is(&listing->instructions[first], "LEPC");
    uint32_t at = first + (stays && first + 1 < listing->count);
    const struct sass_instruction *sass = &listing->instructions[at];
    struct site site = {at, first, .moved_count = uncut_count(listing, at), .map_uniform = SASS_URZ,
                        .guard = number(ALL_LANES)};
    if (needs_operands(sass, &code->instructions[at])) {
        plan_recorded(&site, sass, &code->instructions[at]);
    } else if (site.moved_count > 1) {
        site.form = FORM_COLLECTIVE;
        site.scalars[0] = sass_has_modifier(sass, "ALL") ? number(ALL_LANES) : scalar_of(operand_at(sass, 0));
    }
    return site;
}

static void add_windows(struct site *site, uint32_t target_sm)
{
    site->sends_windows = true;
    for (unsigned half = 0; half < 2; half++) {
        site->scalars[WINDOW_SHARED_LOW + half] =
            (struct scalar){SCALAR_CONSTANT, .number = BANK_SHARED_WINDOW + 4 * half};
        site->scalars[WINDOW_LOCAL_LOW + half] =
            (struct scalar){SCALAR_CONSTANT, .number = BANK_LOCAL_WINDOW + 4 * half};
    }
    if (target_has(target_sm, TARGET_CLUSTERS)) { /* the shared window is then in a special register */
        site->scalars[WINDOW_SHARED_LOW] = number(0);
        site->scalars[WINDOW_SHARED_HIGH] = (struct scalar){SCALAR_SPECIAL, .number = SPECIAL_SHARED_WINDOW};
    }
}

static void finish_site(struct site *site, const struct code *code)
{
    for (uint32_t i = site->first; i < site->first + site->count; i++)
        if (code->instructions[i].flags & INSTRUCTION_RECORDED)
            site->has_idle_neighbours |= i != site->at || site->form == FORM_NONE;
    unsigned sent = 0;
    for (unsigned i = 0; i < MAX_SCALARS; i++)
        sent += site->scalars[i].kind != SCALAR_NUMBER;
    site->map_offset = RECORD_UNIT_BYTES * (1 + divide_up(sent, SCALARS_PER_UNIT));
    site->lanes_offset = site->map_offset;
    if (site->map_uniform != SASS_URZ)
        site->lanes_offset += TENSOR_MAP_BYTES / MAP_BYTES_PER_UNIT * RECORD_UNIT_BYTES;
    site->record_bytes = site->lanes_offset;
    for (unsigned i = 0; i < site->lane_source_count; i++)
        site->record_bytes += WARP_LANES * lane_source_bytes(&site->lane_sources[i]);
}

static bool has_generic_access(const struct sass_listing *listing)
{
    for (uint32_t i = 0; i < listing->count; i++)
        if (is_generic_access(&listing->instructions[i]))
            return true;
    return false;
}

bool sites_plan(site_list *sites, const struct sass_listing *listing, const struct code *code, const bool *is_entry,
                struct error *error)
{
    bool *is_head = calloc(listing->count + 1, sizeof *is_head), has_memory = is_head;
    if (has_memory)
        mark_heads(is_head, listing, code);
    for (uint32_t first = 0, end = 0; has_memory && first < listing->count; first = end) {
        struct site site = plan_site(listing, code, first);
        end = site.at + site.moved_count;
        while (end < listing->count && !is_head[end] && !is_entry[end])
            end++;
        site.count = end - first;
        if (first == 0 && has_generic_access(listing))
            add_windows(&site, listing->target_sm);
        finish_site(&site, code);
        has_memory = array_push(sites, site);
    }
    free(is_head);
    return has_memory || fail_out_of_memory(error);
}
