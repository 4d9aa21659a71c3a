/* The linker puts these in place of zlib's functions (--wrap), so that a changed byte of a trace reaches its decoder.
 * The last keeps a copy of each small trace that the unit tests seal, as a seed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

uLong __wrap_crc32(uLong crc, const Bytef *bytes, uInt count)
{
    return 0;
}

int __wrap_compress(Bytef *to, uLongf *to_bytes, const Bytef *from, uLong from_bytes)
{
    return Z_BUF_ERROR;
}

int __real_rename(const char *from, const char *to);

int __wrap_rename(const char *from, const char *to)
{
    static unsigned seed_count;
    char bytes[16 << 10], path[FILENAME_MAX];
    const char *folder = getenv("FUZZ_SEEDS");
    FILE *trace = folder && strstr(to, ".wct") ? fopen(from, "rb") : NULL;
    size_t count = trace ? fread(bytes, 1, sizeof bytes, trace) : 0;
    snprintf(path, sizeof path, "%s/seed-%u", folder ? folder : "", seed_count++);
    FILE *seed = count && count < sizeof bytes ? fopen(path, "wb") : NULL;
    if (seed) {
        fwrite(bytes, 1, count, seed);
        fclose(seed);
    }
    if (trace)
        fclose(trace);
    return __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier,misc-unused-parameters)
