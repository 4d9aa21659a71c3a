#include "common/hash_map.h"
#include "tests/support/test.h"

/* A plain array of counts is the reference. The keys include 0, and differ only in their high bits. */
TEST(a_hash_map_counts_as_an_array_does_while_it_grows)
{
    enum { KEYS = 5000, DRAWS = 8000 };
    HASH_MAP(uint64_t, uint32_t) map = {0};
    uint32_t counts[KEYS] = {0};
    size_t distinct = 0, wrong = 0;
    for (uint64_t draw = 0; draw < DRAWS; draw++) {
        uint64_t index = draw ? mix_bits(draw) % KEYS : 0, key = index << 48;
        uint32_t *count = hash_map_insert(&map, &key);
        wrong += !count || (*count)++ != counts[index];
        distinct += !counts[index]++;
    }
    for (uint64_t index = 0; index < KEYS; index++) {
        const uint32_t *count = hash_map_find(&map, &(uint64_t){index << 48});
        wrong += count ? !counts[index] || *count != counts[index] : counts[index] != 0;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(distinct < KEYS && map.table.count == distinct);
    hash_map_free(&map);
    CU_ASSERT_PTR_NULL(hash_map_find(&map, &(uint64_t){0}));
}

TEST(every_word_of_a_long_key_tells_keys_apart)
{
    enum { SIDE = 12 };
    struct place {
        uint64_t x, y, z;
    };
    HASH_MAP(struct place, uint64_t) map = {0};
    size_t wrong = 0;
    for (int pass = 0; pass < 2; pass++)
        for (uint64_t i = 0; i < (uint64_t)SIDE * SIDE * SIDE; i++) {
            struct place place = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
            uint64_t *value = hash_map_insert(&map, &place);
            wrong += !value || *value != (pass ? i + 1 : 0);
            if (value)
                *value = i + 1;
        }
    CU_ASSERT_EQUAL(wrong, 0);
    hash_map_free(&map);
}
