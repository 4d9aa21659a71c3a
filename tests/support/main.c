/* Runs the CUnit tests, one suite per file. An argument keeps only the files whose path contains it. */
#include "tests/support/test.h"

#include "common/array.h"

#include <CUnit/Basic.h>
#include <string.h>

struct test {
    const char *file, *name;
    CU_TestFunc run;
};

static ARRAY(struct test) tests;

void test_register(const char *file, const char *name, CU_TestFunc run)
{
    if (!array_push(&tests, (struct test){file, name, run}))
        abort();
}

static bool add_test(const struct test *test)
{
    CU_pSuite suite = CU_get_suite(test->file);
    if (!suite)
        suite = CU_add_suite(test->file, NULL, NULL);
    return suite && CU_add_test(suite, test->name, test->run);
}

int main(int argc, char **argv)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    for (size_t i = 0; i < tests.count; i++)
        if ((argc < 2 || strstr(tests.items[i].file, argv[1])) && !add_test(&tests.items[i]))
            return EXIT_FAILURE;
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_failure_records() == 0 && CU_get_number_of_tests_run() > 0;
    CU_cleanup_registry();
    array_free(&tests);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
