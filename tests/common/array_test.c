#include "common/array.h"

#include "tests/support/test.h"

#include <stdint.h>

TEST(an_array_keeps_its_items_as_it_grows)
{
    ARRAY(int) squares = {0};
    for (int i = 0; i < 100; i++)
        CU_ASSERT(array_push(&squares, i * i));
    CU_ASSERT_EQUAL(squares.count, 100);
    for (size_t i = 0; i < squares.count; i++)
        CU_ASSERT_EQUAL(squares.items[i], (int)(i * i));
    array_free(&squares);
}

TEST(a_size_that_overflows_is_refused)
{
    ARRAY(uint64_t) words = {0};
    CU_ASSERT_FALSE(array_reserve(&words, SIZE_MAX / 4));
    CU_ASSERT_EQUAL(words.capacity, 0);
    array_free(&words);
}
