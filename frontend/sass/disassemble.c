/* Runs nvdisasm on raw code. Its time then depends on the kernel alone, however large the cubin around it is. */
#include "common/target.h"
#include "frontend/sass/listing.h"
#include "frontend/sass/tools.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *run_nvdisasm(char *program, const uint8_t *code, size_t bytes, uint32_t target_sm, struct error *error)
{
    char *text = NULL;
    int file = memfd_create("sass", MFD_CLOEXEC);
    if (file >= 0 && pwrite(file, code, bytes, 0) == (ssize_t)bytes) {
        char target[16];
        bool is_specific = target_is_known(target_sm) && target_has(target_sm, TARGET_SPECIFIC_VARIANT);
        snprintf(target, sizeof target, "SM%u%s", target_sm, is_specific ? "a" : "");
        text = cuda_tool_output((char *[]){program, "-ndf", "-b", target, "/dev/stdin", NULL}, file, error);
    } else {
        error_set(error, "cannot hand code to nvdisasm: %s", strerror(errno));
    }
    if (file >= 0)
        close(file);
    return text;
}

/* It is kept, since choosing among several copies runs each. */
static char *find_nvdisasm(struct error *error)
{
    static char *_Atomic found;
    char *program = found;
    if (!program)
        found = program = cuda_tool_find("nvdisasm", error);
    return program;
}

const char *sass_disassembler_version(struct error *error)
{
    static char *_Atomic known;
    char *version = known, *program = version ? NULL : find_nvdisasm(error);
    if (program)
        known = version = cuda_tool_output((char *[]){program, "--version", NULL}, -1, error);
    return version;
}

bool sass_disassemble(const uint8_t *code, size_t bytes, uint32_t target_sm, struct sass_listing *listing,
                      struct error *error)
{
    *listing = (struct sass_listing){0};
    char *program = find_nvdisasm(error);
    char *text = program ? run_nvdisasm(program, code, bytes, target_sm, error) : NULL;
    bool done = text && sass_parse_listing(text, code, bytes, target_sm, listing, error);
    free(text);
    return done;
}
