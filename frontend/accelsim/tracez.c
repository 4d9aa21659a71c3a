#include "frontend/accelsim/tracez.h"

#include "common/numbers.h"
#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { BUFFER_BYTES = 1 << 20, INPUT_BYTES = 64 << 10 }; /* the first holds the header, and the dictionary */

/* The index has these for each block, and after them a warp_entry for each of its warps. */
struct block_entry {
    uint32_t place[3], cluster[3], place_in_cluster[3], rank, warp_count;
};

/* The lines of each chunk follow it, as 32-bit numbers. */
struct warp_entry {
    uint32_t line_count, chunk_count;
    uint64_t offset;
};

struct tracez {
    const char *path;
    FILE *data, *index; /* two places in the one file */
    ZSTD_DCtx *zstd;
    ZSTD_inBuffer input;
    uint32_t blocks_left, warp_count, next_warp, chunks_left, chunk_bytes_left;
    bool is_in_block, is_in_chunk;
    size_t given_bytes;          /* of `own_text` */
    char own_text[BUFFER_BYTES]; /* the header, or the lines around those of a warp */
    char compressed[BUFFER_BYTES];
};

static bool fail_damaged(const struct tracez *file, struct error *error)
{
    return fail(error, "%s is damaged, cut short or no .tracez file of Accel-Sim 2.0; copy it again", file->path);
}

static bool take(FILE *stream, void *to, size_t bytes)
{
    return fread(to, 1, bytes, stream) == bytes;
}

static bool read_start(struct tracez *file)
{
    int character = EOF;
    for (size_t i = 0; i < BUFFER_BYTES - 1 && (character = getc(file->data)) > 0; i++)
        file->own_text[i] = (char)character;
    struct {
        uint32_t dictionary_bytes, usual_chunk_lines;
    } settings;
    uint64_t index_offset;
    return character == 0 && take(file->data, &settings, sizeof settings) &&
           settings.dictionary_bytes <= BUFFER_BYTES && take(file->data, file->compressed, settings.dictionary_bytes) &&
           !ZSTD_isError(ZSTD_DCtx_loadDictionary(file->zstd, file->compressed, settings.dictionary_bytes)) &&
           fseeko(file->index, -(off_t)sizeof index_offset, SEEK_END) == 0 &&
           take(file->index, &index_offset, sizeof index_offset) &&
           fseeko(file->index, (off_t)index_offset, SEEK_SET) == 0 &&
           take(file->index, &file->blocks_left, sizeof file->blocks_left);
}

struct tracez *tracez_open(const char *path, struct error *error)
{
    struct tracez *file = calloc(1, sizeof *file);
    if (!file || !(file->zstd = ZSTD_createDCtx())) {
        (void)fail_out_of_memory(error);
    } else if (!(file->data = fopen(path, "rbe")) || !(file->index = fopen(path, "rbe"))) {
        (void)fail_to_read(error, path, errno);
    } else {
        file->path = path;
        if (read_start(file))
            return file;
        fail_damaged(file, error);
    }
    tracez_close(file);
    return NULL;
}

void tracez_close(struct tracez *file)
{
    if (!file)
        return;
    if (file->data)
        fclose(file->data);
    if (file->index)
        fclose(file->index);
    ZSTD_freeDCtx(file->zstd);
    free(file);
}

#define say(file, ...) text_append((file)->own_text, sizeof(file)->own_text, __VA_ARGS__)

static bool begin_block(struct tracez *file)
{
    struct block_entry block;
    if (!take(file->index, &block, sizeof block))
        return false;
    say(file, "\n#BEGIN_TB\nthread block = %u,%u,%u\ncluster cta = %u,%u,%u\n", block.place[0], block.place[1],
        block.place[2], block.place_in_cluster[0], block.place_in_cluster[1], block.place_in_cluster[2]);
    file->blocks_left--;
    file->warp_count = block.warp_count;
    file->next_warp = 0;
    return file->is_in_block = true;
}

/* A warp's data starts with its two counts again. It must lie after the last warp's, so that no byte is read twice. */
static bool begin_warp(struct tracez *file)
{
    struct warp_entry warp;
    uint32_t counts[2];
    if (!take(file->index, &warp, sizeof warp) ||
        fseeko(file->index, (off_t)(warp.chunk_count * sizeof(uint32_t)), SEEK_CUR) != 0 ||
        (off_t)warp.offset < ftello(file->data) || fseeko(file->data, (off_t)warp.offset, SEEK_SET) != 0 ||
        !take(file->data, counts, sizeof counts))
        return false;
    say(file, "warp = %u\ninsts = %u\n", file->next_warp++, warp.line_count);
    file->chunks_left = warp.chunk_count;
    return counts[0] == warp.line_count && counts[1] == warp.chunk_count;
}

/* A chunk is its size and one frame, whose last line has no newline. */
static bool inflate_chunk(struct tracez *file, ZSTD_outBuffer *output)
{
    if (file->input.pos == file->input.size) {
        file->input = (ZSTD_inBuffer){file->compressed, min_u64(file->chunk_bytes_left, INPUT_BYTES), 0};
        file->chunk_bytes_left -= (uint32_t)file->input.size;
        if (!take(file->data, file->compressed, file->input.size))
            return false;
    }
    size_t status = ZSTD_decompressStream(file->zstd, output, &file->input);
    bool has_input = file->input.pos < file->input.size || file->chunk_bytes_left;
    if (status)
        return !ZSTD_isError(status) && (output->pos || has_input);
    file->is_in_chunk = false;
    say(file, "\n");
    return !has_input;
}

static bool step(struct tracez *file, ZSTD_outBuffer *output)
{
    file->given_bytes = 0;
    *file->own_text = '\0';
    if (file->is_in_chunk)
        return inflate_chunk(file, output);
    if (file->chunks_left) {
        file->chunks_left--;
        return file->is_in_chunk = take(file->data, &file->chunk_bytes_left, sizeof file->chunk_bytes_left);
    }
    if (!file->is_in_block)
        return begin_block(file);
    if (file->next_warp < file->warp_count)
        return begin_warp(file);
    say(file, "#END_TB\n");
    file->is_in_block = false;
    return true;
}

bool tracez_read(struct tracez *file, char *text, size_t room, size_t *bytes, struct error *error)
{
    ZSTD_outBuffer output = {text, room, 0};
    while (!output.pos && !file->own_text[file->given_bytes] && (file->is_in_block || file->blocks_left))
        if (!step(file, &output))
            return fail_damaged(file, error);
    size_t own_bytes = strnlen(file->own_text + file->given_bytes, room - output.pos);
    memcpy(text + output.pos, file->own_text + file->given_bytes, own_bytes);
    file->given_bytes += own_bytes;
    *bytes = output.pos + own_bytes;
    return true;
}
