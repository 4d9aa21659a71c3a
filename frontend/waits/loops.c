/* A loop waits if it is short, changes nothing, tries the same address on every turn, and ends on what it finds there.
 * The last two are judged by following registers through its body. */
#include "frontend/waits/loops.h"

#include "frontend/waits/joins.h"
#include "traces/operands.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LOOP_INSTRUCTIONS = 160, MAX_PEELED_DISTANCE = 48 };
enum { FILE_COUNT = REGISTERS_UNIFORM_PREDICATE + 1, FILE_SIZE = 256 };

struct register_set {
    bool has[FILE_COUNT][FILE_SIZE];
};

struct loop {
    const struct sass_instruction *sass;
    struct instruction *instructions;
    uint32_t head, end; /* `end` branches back to `head` */
};

static bool has_any(const struct register_set *set, const struct register_range *ranges, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned n = 0; n < ranges[i].count; n++)
            if (set->has[ranges[i].file][(ranges[i].first + n) % FILE_SIZE])
                return true;
    return false;
}

static bool reads_any(const struct instruction *instruction, const struct register_set *set)
{
    return has_any(set, instruction->sources, instruction->source_count);
}

static void mark(struct register_set *set, const struct register_range *ranges, unsigned count, bool value)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned n = 0; n < ranges[i].count; n++)
            set->has[ranges[i].file][(ranges[i].first + n) % FILE_SIZE] = value;
}

/* A guarded write may leave the old value. */
static void pass_on(struct register_set *set, const struct instruction *instruction, bool is_marked)
{
    if (is_marked || !(instruction->flags & INSTRUCTION_GUARDED))
        mark(set, instruction->destinations, instruction->destination_count, is_marked);
}

static bool is_strong(const struct sass_instruction *sass)
{
    return sass_has_modifier(sass, "STRONG MMIO") && sass_has_modifier(sass, "GPU SYS");
}

static bool tests_phase(const struct sass_instruction *sass)
{
    return sass_is(sass, "SYNCS.PHASECHK");
}

static bool is_swap(const struct sass_instruction *sass)
{
    return sass->info->class == CLASS_ATOMIC && sass_has_modifier(sass, "CAS CAST");
}

/* Adding zero is a common way to read. */
static bool is_attempt(const struct sass_instruction *sass)
{
    if (sass->info->class == CLASS_ATOMIC && sass->operand_count) {
        const struct sass_operand *data = &sass->operands[sass->operand_count - 1];
        bool adds_zero = sass_has_modifier(sass, "ADD OR") && data->kind == SASS_REGISTER && data->number == SASS_RZ;
        return is_swap(sass) || sass_has_modifier(sass, "EXCH") || adds_zero;
    }
    return tests_phase(sass) || (sass_may_be_global(sass, CLASS_LOAD) && is_strong(sass)) ||
           (sass->info->class == CLASS_SET_REGISTERS && sass_has_modifier(sass, "TRY_ALLOC"));
}

static bool branch_target(const struct sass_instruction *sass, uint32_t *target)
{
    int64_t offset_bytes = 0;
    if (!sass_is(sass, "BRA") || !sass_target(sass, &offset_bytes) || offset_bytes < 0)
        return false;
    *target = (uint32_t)(offset_bytes / SASS_INSTRUCTION_BYTES);
    return true;
}

/* It tries something, does no work, and holds no other loop. */
static bool only_tries(const struct loop *loop)
{
    bool tries = false;
    for (uint32_t i = loop->head, target = 0; i <= loop->end; i++) {
        const struct sass_instruction *sass = &loop->sass[i];
        if (is_attempt(sass))
            tries = true;
        else if (sass_has_flag(sass, OPCODE_DOES_WORK) ||
                 (branch_target(sass, &target) && target > loop->head && target <= i))
            return false;
    }
    return tries;
}

/* Whatever the body writes starts out as different on each turn, until it is computed afresh from what is not. */
static bool keeps_its_addresses(const struct loop *loop)
{
    struct register_set varying = {0};
    for (uint32_t i = loop->head; i <= loop->end; i++)
        mark(&varying, loop->instructions[i].destinations, loop->instructions[i].destination_count, true);
    for (uint32_t i = loop->head; i <= loop->end; i++) {
        const struct sass_operand *address = is_attempt(&loop->sass[i]) ? sass_address(&loop->sass[i], 0) : NULL;
        if (address &&
            (varying.has[REGISTERS_VECTOR][address->base] || varying.has[REGISTERS_UNIFORM][address->uniform]))
            return false;
        const struct instruction *instruction = &loop->instructions[i];
        bool varies = false; /* a guard does not change the value */
        for (unsigned n = 0; n < instruction->source_count; n++)
            varies |=
                instruction->sources[n].file <= REGISTERS_UNIFORM && has_any(&varying, &instruction->sources[n], 1);
        mark(&varying, instruction->destinations, instruction->destination_count, varies);
    }
    return true;
}

struct dependence {
    struct register_set found; /* registers that follow from what the attempts found */
    uint32_t decided_until;    /* the end of a stretch that a branch on them may skip */
    bool is_in_barrier;        /* BAR.RED has taken them in, for B2R to give back */
    bool decides_exit;
    bool swaps_what_it_found; /* an update that is tried again, and no wait for somebody else */
};

static void follow(struct dependence *dependence, const struct loop *loop, uint32_t index)
{
    const struct sass_instruction *sass = &loop->sass[index];
    bool reads_found = reads_any(&loop->instructions[index], &dependence->found);
    bool depends = reads_found || index < dependence->decided_until;
    uint32_t target = 0;
    if (depends && branch_target(sass, &target) && target > index && target <= loop->end)
        dependence->decided_until = (uint32_t)max_u64(dependence->decided_until, target);
    else if (depends && sass_is(sass, "BRA EXIT"))
        dependence->decides_exit = true;
    if (is_swap(sass) && sass->operand_count >= 2)
        dependence->swaps_what_it_found |=
            dependence->found.has[REGISTERS_VECTOR][sass->operands[sass->operand_count - 2].number];
    dependence->is_in_barrier |= depends && sass_is(sass, "BAR");
    pass_on(&dependence->found, &loop->instructions[index],
            depends || is_attempt(sass) || (dependence->is_in_barrier && sass_is(sass, "B2R")));
}

/* Twice, since a turn may test what the one before it read. */
static struct dependence follow_attempts(const struct loop *loop)
{
    struct dependence dependence = {0};
    for (int turn = 0; turn < 2; turn++) {
        dependence.decided_until = 0;
        for (uint32_t i = loop->head; i <= loop->end; i++)
            follow(&dependence, loop, i);
    }
    return dependence;
}

static void set_polls(struct wait_plan *plan, struct instruction *instruction)
{
    instruction->flags |= INSTRUCTION_POLLS;
    instruction->value_count = POLL_VALUE_COUNT;
    plan->polls_memory = true;
}

/* The compiler often copies the first turn to before the loop, and a wait that is over at once ends there. */
static void mark_poll(struct wait_plan *plan, const struct loop *loop, uint32_t index)
{
    set_polls(plan, &loop->instructions[index]);
    for (uint32_t i = loop->head; i-- > 0 && loop->head - i <= MAX_PEELED_DISTANCE;) {
        if (strcmp(loop->sass[i].mnemonic, loop->sass[index].mnemonic) == 0 && is_attempt(&loop->sass[i])) {
            set_polls(plan, &loop->instructions[i]);
            break;
        }
    }
}

/* A loop with a barrier keeps its turns: were warps to drop different numbers, they would never meet. */
static void consider_loop(struct wait_plan *plan, const struct loop *loop)
{
    if (!only_tries(loop) || !keeps_its_addresses(loop))
        return;
    struct dependence dependence = follow_attempts(loop);
    if (!dependence.decides_exit)
        return;
    bool has_barrier = false;
    for (uint32_t i = loop->head; i <= loop->end; i++)
        has_barrier |= sass_has_flag(&loop->sass[i], OPCODE_BARRIER);
    for (uint32_t i = loop->head; i <= loop->end; i++) {
        plan->roles[i].loop_head = has_barrier ? NO_LOOP : loop->head;
        plan->roles[i].is_attempt = is_attempt(&loop->sass[i]);
        bool reads_global =
            sass_may_be_global(&loop->sass[i], CLASS_LOAD) || sass_may_be_global(&loop->sass[i], CLASS_ATOMIC);
        if (plan->roles[i].is_attempt && reads_global && !dependence.swaps_what_it_found)
            mark_poll(plan, loop, i);
    }
}

/* Nobody waits for a floating-point sum, and there can be very many. */
static bool may_signal(const struct sass_instruction *sass)
{
    if (sass_may_be_global(sass, CLASS_ATOMIC) || sass_may_be_global(sass, CLASS_REDUCTION))
        return !sass_has_modifier(sass, "RN FTZ");
    return sass_may_be_global(sass, CLASS_STORE) && is_strong(sass);
}

/* False if the filter would have nothing to do. */
static bool finish_roles(struct wait_plan *plan, const struct sass_listing *listing, struct instruction *instructions)
{
    bool waits = plan->polls_memory;
    for (uint32_t i = listing->count; i-- > 0;) {
        const struct sass_instruction *sass = &listing->instructions[i];
        struct wait_role *role = &plan->roles[i];
        if (plan->polls_memory && may_signal(sass) && !(instructions[i].flags & INSTRUCTION_POLLS))
            instructions[i].flags |= INSTRUCTION_SIGNALS;
        role->tests_phase = tests_phase(sass);
        role->synchronizes = (instructions[i].flags & INSTRUCTION_SIGNALS) || sass_has_flag(sass, OPCODE_SYNCHRONIZES);
        bool ends_step = i + 1 == listing->count || role->join != JOIN_NONE ||
                         (instructions[i].flags & INSTRUCTION_RECORDED) || role->synchronizes ||
                         role[1].loop_head != role->loop_head;
        role->step_end = ends_step ? i : role[1].step_end;
        waits |= role->tests_phase || role->join != JOIN_NONE || role->loop_head != NO_LOOP;
    }
    return waits;
}

bool wait_plan_build(struct wait_plan *plan, const struct sass_listing *listing, struct sass_code *code,
                     struct error *error)
{
    *plan = (struct wait_plan){&code->code, .roles = calloc(listing->count + 1, sizeof *plan->roles)};
    if (!plan->roles)
        return fail_out_of_memory(error);
    for (uint32_t i = 0; i < listing->count; i++)
        plan->roles[i].loop_head = NO_LOOP;
    for (uint32_t i = 0; i < listing->count; i++) {
        struct loop loop = {listing->instructions, code->instructions, .end = i};
        if (branch_target(&listing->instructions[i], &loop.head) && loop.head < i &&
            i - loop.head < MAX_LOOP_INSTRUCTIONS)
            consider_loop(plan, &loop);
    }
    joins_mark(plan->roles, listing);
    if (!finish_roles(plan, listing, code->instructions))
        wait_plan_free(plan);
    return true;
}

void wait_plan_free(struct wait_plan *plan)
{
    free(plan->roles);
    plan->roles = NULL;
}
