#include "sim/memory/index.h"

#include "common/array.h"
#include "sim/policy.h"

static uint32_t modulo_set(uint32_t line, uint32_t sets)
{
    return line % sets;
}

/* The bits next above the index are folded into it. */
static uint32_t xor_set(uint32_t line, uint32_t sets)
{
    unsigned bits = 31 - (unsigned)__builtin_clz(sets);
    return (line ^ (line >> bits & ((1U << bits) - 1))) % sets;
}

static bool is_prime(uint32_t number)
{
    for (uint32_t divisor = 2; divisor <= number / divisor; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

/* Modulo a prime, consecutive lines fill every set alike, and so do lines at any smaller stride. */
static uint32_t prime_sets(uint32_t sets)
{
    while (!is_prime(sets))
        sets--;
    return sets;
}

static const struct set_index indices[] = {
    {.name = "hash"},
    {.name = "modulo", .set_of = modulo_set},
    {.name = "prime", .set_of = modulo_set, .sets_used = prime_sets},
    {.name = "xor", .set_of = xor_set},
};

const struct set_index *set_index_named(const char *cache_key, const char *name, struct error *error)
{
    struct policy_table table = {cache_key, "index", indices, COUNT_OF(indices), sizeof *indices};
    return policy_named(table, name, error);
}
