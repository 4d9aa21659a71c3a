/* CUnit tests that register themselves: write `TEST(name) { CU_ASSERT...; }` in any file under tests/. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <CUnit/CUnit.h>

void test_register(const char *file, const char *name, CU_TestFunc run);

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

#endif
