/* The choice among several copies of a toolkit's program. */
#include "common/text.h"
#include "frontend/sass/tools.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

#include <sys/stat.h>

static void add_copy(const char *folder, const char *release)
{
    char *name = text_format("%s/sometool", folder);
    char *script = text_format("#!/bin/sh\necho 'Cuda compilation tools, release %s, V%s.88'\n", release, release);
    mkdir(scratch_path(folder), S_IRWXU);
    chmod(scratch_file(name, script), S_IRWXU);
    free(name);
    free(script);
}

static unsigned release_chosen(const char *first, const char *second)
{
    struct error error;
    char *before = text_format("%s", getenv("PATH")),
         *folders = text_format("%s:%s", scratch_path(first), scratch_path(second));
    setenv("PATH", folders, true);
    char *path = cuda_tool_find("sometool", &error);
    setenv("PATH", before, true);
    unsigned release = path ? cuda_tool_release(path) : 0;
    free(before);
    free(folders);
    free(path);
    return release;
}

TEST(the_first_tool_of_cuda_13_is_chosen_or_else_the_newest)
{
    add_copy("debian", "11.8");
    add_copy("installer", "12.4");
    add_copy("tools", "13.0");
    add_copy("newest", "13.2");
    CU_ASSERT_EQUAL(release_chosen("installer", "tools"), 13000);
    CU_ASSERT_EQUAL(release_chosen("tools", "newest"), 13000);
    CU_ASSERT_EQUAL(release_chosen("debian", "installer"), 12040);
    CU_ASSERT_EQUAL(release_chosen("installer", "debian"), 12040);
    CU_ASSERT_EQUAL(release_chosen("debian", "absent"), 11080);
}
