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

static int rising(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

TEST(sorting_searching_and_walking_take_an_empty_array_too)
{
    ARRAY(int) digits = {0};
    int number = 0;
    array_sort(&digits, rising);
    FOR_EACH (digit, &digits)
        number++;
    CU_ASSERT_PTR_NULL(array_search(&digits, &number, rising));
    CU_ASSERT(array_push(&digits, 3) && array_push(&digits, 1) && array_push(&digits, 2));
    array_sort(&digits, rising);
    FOR_EACH (digit, &digits)
        number = 10 * number + *digit;
    CU_ASSERT_EQUAL(number, 123);
    CU_ASSERT_PTR_EQUAL(array_search(&digits, &(int){3}, rising), digits.items + 2);
    array_free(&digits);
}

TEST(a_size_that_overflows_is_refused)
{
    ARRAY(uint64_t) words = {0};
    CU_ASSERT_FALSE(array_reserve(&words, SIZE_MAX / 4));
    CU_ASSERT_EQUAL(words.capacity, 0);
    array_free(&words);
}
