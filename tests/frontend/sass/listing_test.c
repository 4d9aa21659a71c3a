#include "frontend/sass/code.h"

#include "tests/support/test.h"

TEST(only_a_predicate_guards_an_instruction)
{
    static const char text[] =
        "/*0000*/ @!P1 EXIT ;\n/*0010*/ @PR EXIT ;\n/*0020*/ @R4 EXIT ;\n/*0030*/ @[R2] EXIT ;\n";
    struct error error;
    struct sass_listing listing;
    struct sass_code code;
    CU_ASSERT_FATAL(sass_parse_listing(text, NULL, 4 * SASS_INSTRUCTION_BYTES, 90, &listing, &error));
    CU_ASSERT_FATAL(sass_code_build("kernel", &listing, NULL, &code, &error));
    for (unsigned i = 0; i < 4; i++) {
        CU_ASSERT_EQUAL(code.instructions[i].source_count, i == 0);
        CU_ASSERT_EQUAL((code.instructions[i].flags & INSTRUCTION_GUARDED) != 0, i == 0);
    }
    sass_code_free(&code);
    sass_listing_free(&listing);
}
