#include "sim/sm/paces.h"

#include <stdlib.h>

enum { LEAST_PLACES = 4096, MOST_PLACES = 65536, PLACES_PER_INSTRUCTION = 2 };

/* What other blocks wait for must be replayed. */
static uint32_t *count_stops(const struct program *program)
{
    uint32_t *counts = calloc(program->code->instruction_count + (size_t)1, sizeof *counts);
    for (uint32_t i = 0; counts && i < program->code->instruction_count; i++) {
        const struct op *op = &program->ops[i];
        counts[i + 1] = counts[i] + (op->flags & (OP_POLLS | OP_SIGNALS) || op->class == CLASS_REMOTE_STORE);
    }
    return counts;
}

struct paces *paces_create(const struct program *program, uint32_t worker_count, uint64_t cycle)
{
    struct paces *paces = malloc(sizeof *paces);
    if (!paces)
        return NULL;
    uint32_t count = LEAST_PLACES;
    while (count < MOST_PLACES && count < PLACES_PER_INSTRUCTION * program->code->instruction_count)
        count *= 2;
    *paces = (struct paces){.place_count = count,
                            .worker_count = worker_count,
                            .sums = calloc((size_t)count * worker_count, sizeof *paces->sums),
                            .known = calloc(count, sizeof *paces->known),
                            .stops_before = count_stops(program),
                            .first_cycle = cycle};
    if (paces->sums && paces->known && paces->stops_before)
        return paces;
    paces_free(paces);
    return NULL;
}

void paces_free(struct paces *paces)
{
    if (!paces)
        return;
    free(paces->sums);
    free(paces->known);
    free(paces->stops_before);
    free(paces);
}

static struct run_sums take_sums(struct paces *paces, uint32_t place)
{
    struct run_sums all = {0};
    for (size_t worker = 0; worker < paces->worker_count; worker++) {
        struct run_sums *sums = &paces->sums[worker * paces->place_count + place];
        if (!sums->count)
            continue;
        all = (struct run_sums){all.keys + sums->keys, all.cycles + sums->cycles, all.count + sums->count};
        *sums = (struct run_sums){0};
    }
    return all;
}

static void take_in(struct paces *paces, uint32_t place)
{
    struct run_sums sums = take_sums(paces, place);
    struct run_pace *pace = &paces->known[place];
    if (!sums.count)
        return;
    uint64_t key = sums.keys / sums.count;
    bool is_one_kind = key * sums.count == sums.keys && pace_place(paces, key) == place;
    if (key != pace->key)
        *pace = (struct run_pace){.key = is_one_kind ? key : 0};
    pace->cycles = (pace->cycles * pace->weight + (double)sums.cycles) / (pace->weight + (double)sums.count);
    pace->weight += (double)sums.count;
}

void paces_learn(struct paces *paces, double kept_share)
{
    double cycles = 0, ops = 0;
    for (uint32_t place = 0; place < paces->place_count; place++) {
        struct run_pace *pace = &paces->known[place];
        pace->weight *= kept_share;
        take_in(paces, place);
        cycles += pace->key ? pace->cycles * pace->weight : 0;
        ops += (uint32_t)pace->key * pace->weight;
    }
    paces->op_cycles = ops > 0 ? cycles / ops : 0;
}
