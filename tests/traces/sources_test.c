#include "traces/traced_sources.h"

#include "common/text.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "traces/source_file.h"

#include <time.h>
#include <unistd.h>

/* The digests are the examples of FIPS 180-2, and that of no bytes. */
TEST(the_hash_is_sha_256)
{
    struct source_hash hash = source_hash_of("abc", 3);
    CU_ASSERT(hash.is_known && !memcmp(hash.bytes,
                                       "\xba\x78\x16\xbf\x8f\x01\xcf\xea\x41\x41\x40\xde\x5d\xae\x22\x23"
                                       "\xb0\x03\x61\xa3\x96\x17\x7a\x9c\xb4\x10\xff\x61\xf2\x00\x15\xad",
                                       32));
    static char million[1000000];
    memset(million, 'a', sizeof million);
    CU_ASSERT(!memcmp(source_hash_of(million, sizeof million).bytes, "\xcd\xc7\x6e\x5c\x99\x14\xfb\x92", 8));
    CU_ASSERT(!memcmp(source_hash_of("", 0).bytes, "\xe3\xb0\xc4\x42\x98\xfc\x1c\x14", 8));
}

static bool gets_hash(const char *name, const char *text)
{
    return traced_source_hash(scratch_file(name, text), NULL).is_known;
}

TEST(of_a_compiled_program_only_files_that_declare_gpu_code_are_sources)
{
    CU_ASSERT(gets_hash("add.py", "import triton\n@triton.jit\ndef add(x):\n    pass\n"));
    CU_ASSERT(gets_hash("standard.py", "@core._tensor_member_fn\n@jit\ndef cdiv(x, div):\n    pass\n"));
    CU_ASSERT(gets_hash("add.cu", "__global__ void add() {}\n"));
    CU_ASSERT(gets_hash("mma.h", "CUTLASS_HOST_DEVICE\nvoid operator()() {}\n"));
    CU_ASSERT(!gets_hash("settings.py", "ADMIN = 'me@jit.example'\nCUDA_DEVICE = 0\n"));
    CU_ASSERT(!gets_hash("keys.h", "#define DEVICE_KEY \"dummy\"\n"));
    CU_ASSERT(!gets_hash("notes.txt", "__global__\n"));
    CU_ASSERT_EQUAL(symlink(scratch_path("notes.txt"), scratch_path("notes.cu")), 0);
    CU_ASSERT(!traced_source_hash(scratch_path("notes.cu"), NULL).is_known);
    CU_ASSERT_EQUAL(mkfifo(scratch_path("pipe.cu"), S_IRWXU), 0);
    CU_ASSERT(!traced_source_hash(scratch_path("pipe.cu"), NULL).is_known);
}

TEST(of_a_program_that_was_just_compiled_only_what_the_compiler_read_is_a_source)
{
    const char *plain = scratch_file("plain.h", "1"), *odd = scratch_file("a b#$.h", "2");
    const char *unread = scratch_file("unread.cu", "__global__ void add() {}\n");
    char *rules = text_format("main.o: %s \\\n %s\n", plain, scratch_path("a\\ b\\#$$.h"));
    struct compiled_files compiled = {0};
    CU_ASSERT(compiled_files_add_rules(&compiled, rules));
    CU_ASSERT(traced_source_hash(plain, &compiled).is_known && traced_source_hash(odd, &compiled).is_known);
    CU_ASSERT(!traced_source_hash(unread, &compiled).is_known);
    CU_ASSERT(!traced_source_hash(scratch_file("plain.h", "edited"), &compiled).is_known);
    array_free(&compiled);
    free(rules);
}

TEST(python_that_was_written_during_the_run_is_a_source_only_as_the_program_read_it)
{
    const char *text = "@triton.jit\ndef add():\n    pass\n";
    const char *read = scratch_file("read.py", text), *edited = scratch_file("edited.py", text);
    struct compiled_files compiled = {.run_start.tv_sec = 1};
    CU_ASSERT(compiled_files_add(&compiled, read) && compiled_files_add(&compiled, edited));
    scratch_file("edited.py", "@triton.jit\ndef subtract():\n    pass\n");
    CU_ASSERT(traced_source_hash(read, &compiled).is_known && !traced_source_hash(edited, &compiled).is_known);
    compiled.run_start.tv_sec = time(NULL) + 1;
    CU_ASSERT(traced_source_hash(edited, &compiled).is_known);
    array_free(&compiled);
}
