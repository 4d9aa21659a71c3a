/* The files are laid out as Accel-Sim 2.0's post-processor writes them. */
#include "frontend/accelsim/accelsim.h"

#include "common/text.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "tests/traces/file_bytes.h"

#include <zstd.h>

#define HEADER "-kernel name = k\n-grid dim = (2,1,1)\n-block dim = (64,1,1)\n-accelsim tracer version = 6\n\n#format\n"
#define DICTIONARY "ffffffff 1 R4 LDG.E 1 R2 4 1 0x7f0000000000 4 0 0 NoVal "
#define LAST_CHUNK "0010 ffffffff 0 BAR.SYNC 0 0 3 64 Val \n0020 ffffffff 0 EXIT 0 0 0 0 NoVal "

static void put_words(struct sink *sink, const uint32_t *words, size_t count)
{
    put_bytes(sink, words, count * sizeof *words);
}

static void put_chunk(struct sink *file, const char *lines, size_t dictionary_bytes)
{
    char frame[256];
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    uint32_t bytes = (uint32_t)ZSTD_compress_usingDict(zstd, frame, sizeof frame, lines, strlen(lines), DICTIONARY,
                                                       dictionary_bytes, 3);
    ZSTD_freeCCtx(zstd);
    put_words(file, &bytes, 1);
    put_bytes(file, frame, bytes);
}

/* Two blocks of one cluster, and the same as text. */
static struct sink make_files(uint32_t dictionary_bytes, char *text, size_t text_bytes)
{
    struct sink file = {0}, index = {0};
    put_bytes(&file, HEADER, sizeof HEADER);
    put_words(&file, (uint32_t[]){dictionary_bytes, 1}, 2);
    put_bytes(&file, DICTIONARY, dictionary_bytes);
    put_words(&index, (uint32_t[]){2}, 1);
    text_append(text, text_bytes, HEADER);
    for (uint32_t block = 0; block < 2; block++) {
        put_words(&index, (uint32_t[]){block, 0, 0, 0, 0, 0, block, 0, 0, block, 2}, 11);
        text_append(text, text_bytes, "#BEGIN_TB\nthread block = %u,0,0\ncluster cta = %u,0,0\n", block, block);
        for (uint32_t warp = 0; warp < 2; warp++) {
            char load[96] = "";
            text_append(load, sizeof load, "0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x7f000000%u%u00 4 0 0 NoVal ", block,
                        warp);
            put_words(&index, (uint32_t[]){3, 2, (uint32_t)file.count, 0, 1, 2}, 6);
            put_words(&file, (uint32_t[]){3, 2}, 2);
            put_chunk(&file, load, dictionary_bytes);
            put_chunk(&file, LAST_CHUNK, dictionary_bytes);
            text_append(text, text_bytes, "warp = %u\ninsts = 3\n%s\n" LAST_CHUNK "\n", warp, load);
        }
        text_append(text, text_bytes, "#END_TB\n");
    }
    put_words(&index, (uint32_t[]){(uint32_t)file.count, 0}, 2);
    put_bytes(&file, index.items, index.count);
    array_free(&index);
    return file;
}

static bool imports(const char *path, const char *trace_name)
{
    struct error error;
    return accelsim_import(path, scratch_path(trace_name), &(struct accelsim_notes){0}, &error);
}

TEST(a_tracez_gives_the_trace_that_its_text_gives)
{
    for (uint32_t dictionary_bytes = 0; dictionary_bytes < sizeof DICTIONARY; dictionary_bytes += strlen(DICTIONARY)) {
        char text[2048] = "";
        struct sink file = make_files(dictionary_bytes, text, sizeof text);
        save_bytes(scratch_path("kernel-1.tracez"), file.items, file.count);
        CU_ASSERT_FATAL(imports(scratch_file("kernelslist.g", "kernel-1.tracez\n"), "binary.wct") &&
                        imports(scratch_file("text.traceg", text), "text.wct"));
        struct sink a = load_bytes(scratch_path("binary.wct")), b = load_bytes(scratch_path("text.wct"));
        CU_ASSERT(a.count == b.count && !memcmp(a.items, b.items, a.count));
        array_free(&a);
        array_free(&b);
        array_free(&file);
    }
}

TEST(a_tracez_that_is_cut_anywhere_is_refused)
{
    char text[2048] = "";
    struct sink file = make_files(0, text, sizeof text);
    const char *path = scratch_path("cut.tracez");
    for (size_t count = 0; count < file.count; count += 7) {
        save_bytes(path, file.items, count);
        CU_ASSERT(!imports(path, "cut.wct"));
    }
    array_free(&file);
}
