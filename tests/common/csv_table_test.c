#include "common/csv_table.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static bool is_refused_as(const char *text, const char *cause)
{
    struct error error = {""};
    struct csv_table table = {0};
    bool is_read = csv_table_read(scratch_file("table.csv", text), &table, &error);
    csv_table_free(&table);
    return !is_read && strstr(error.message, cause);
}

TEST(a_table_is_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "name,value\na,1\n\"b,;c\",2\n",
        "\xef\xbb\xbfname,value\r\na,1\r\n\"b,;c\",2",
        "My results;\r;\rName;VALUE\r a ;1\r\r\"b,;c\";2\r;\r",
        "name\tvalue\n\t\na\t1\nb,;c\t2\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error error;
        struct csv_table table = {0};
        CU_ASSERT_FATAL(csv_table_read(scratch_file("table.csv", texts[i]), &table, &error) && table.row_count == 2);
        CU_ASSERT_STRING_EQUAL(csv_table_field(&table, 0, "name"), "a");
        CU_ASSERT_STRING_EQUAL(csv_table_field(&table, 1, "name"), "b,;c");
        CU_ASSERT_STRING_EQUAL(csv_table_field(&table, 1, "value"), "2");
        csv_table_free(&table);
    }
}

TEST(a_fault_names_the_row_as_a_spreadsheet_counts_it)
{
    CU_ASSERT(is_refused_as("a,b\r\n\r\n1,2\r\n3\r\n", "row 4: 1 fields under 2 headings"));
    CU_ASSERT(is_refused_as("a,b\n1,\"2\n3,4\n", "row 2: a quote is stray or never closed"));
    CU_ASSERT(is_refused_as("My \"best\" table\na,b\n1,\"2\" or so\n3,\"4\"\n", "row 3: a quote is stray"));
    CU_ASSERT(is_refused_as("a,b,c\n1,2,3\n4,5", "row 3: the file ends after 2 of 3 cells"));
    CU_ASSERT(is_refused_as("", "no row of headings"));
}
