/* Kernel names, and suggestions for misspelt words. The mangled names follow the Itanium C++ ABI. */
#include "common/names.h"
#include "common/text.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

static bool is_and_free(char *text, const char *expected)
{
    bool is_equal = !strcmp(text, expected);
    free(text);
    return is_equal;
}

TEST(only_mangled_names_are_demangled)
{
    CU_ASSERT(is_and_free(name_demangled("_Z3addPfi"), "add(float*, int)"));
    CU_ASSERT(is_and_free(name_demangled("f"), "f"));
    CU_ASSERT(is_and_free(name_demangled("_Z9broken"), "_Z9broken"));
}

TEST(a_short_name_keeps_its_template_arguments)
{
    CU_ASSERT(is_and_free(name_shortened("_Z4tileILi32EEvPFviE", 64), "tile<32>"));
    CU_ASSERT(is_and_free(name_shortened("abcdefghijklmnopqrstuvwxyz", 12), "abcdef...xyz"));
}

TEST(a_filter_sees_both_spellings)
{
    struct error error;
    struct name_filter filter;
    CU_ASSERT_FATAL(name_filter_compile(&filter, "^add\\(|^_Z3mul", &error));
    CU_ASSERT(name_filter_keeps(&filter, "_Z3addPfi"));
    CU_ASSERT(name_filter_keeps(&filter, "_Z3mulPfi"));
    CU_ASSERT_FALSE(name_filter_keeps(&filter, "_Z3subPfi"));
    name_filter_free(&filter);
    CU_ASSERT_FALSE(name_filter_compile(&filter, "add(", &error));
}

static const char *meant_by(const char *word)
{
    struct nearest nearest = {.word = word};
    nearest_consider(&nearest, "sim");
    nearest_consider(&nearest, "simulate");
    nearest_consider(&nearest, "capture");
    return nearest.best ? nearest.best : "nothing";
}

TEST(only_a_close_name_is_suggested)
{
    CU_ASSERT_STRING_EQUAL(meant_by("smi"), "sim");
    CU_ASSERT_STRING_EQUAL(meant_by("SIMULAET"), "simulate");
    CU_ASSERT_STRING_EQUAL(meant_by("cap"), "capture");
    CU_ASSERT_STRING_EQUAL(meant_by("render"), "nothing");
}
